/* DJI's Osmo 360 has a track for each fisheye. The formula of its lenses and the axes of its
 * attitudes are not published, so only the readout time is read. */
#include "media/names.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/protobuf.h"

static bool read_first_packet(void *context, const DataPacket *packet) {
    const Blob readout = protobuf_bytes(protobuf_bytes(packet->bytes, 1), 4);
    findings_set_readout(context, protobuf_number(readout, 1, 0) / 1e9);
    return false;
}

void dji_read(Findings *findings) {
    const CameraFile *file = findings->file;
    if (findings->telemetry.source || !file->has_two_tracks || !camera_file_has_aspect(file, 1) ||
        !(camera_file_has_track(file, "djmd") || name_has_extension(file->path, "osv")))
        return;
    findings->telemetry.source = "DJI";
    findings->layout = LAYOUT_TWO_TRACKS;
    findings_read_track(findings, "djmd", read_first_packet, findings);
}
