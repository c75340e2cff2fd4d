/* Google's Camera Motion Metadata: a track whose packets each hold one reading. */
#include "base/util.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/numbers.h"

enum { ORIENTATION = 0, EXPOSURE = 1, GYRO = 2, ACCELEROMETER = 3, HEADER_BYTES = 4 };

typedef struct Parser {
    Findings *findings;
    Matrix3 axes;
    /* Orientations are read in a second pass, and only for the sensors that are missing. */
    bool has_orientations, wants_rates, wants_forces, is_second_pass;
    Orientation orientation;
} Parser;

/* The world's y axis points down. */
static void read_orientation(Parser *parser, double time, const double vector[3]) {
    Findings *findings = parser->findings;
    const Matrix3 rotation = rotation_from_vector(vector);
    const double *down = rotation.rows[1];
    if (parser->wants_rates)
        findings_add_turn(findings, &parser->axes, &parser->orientation, time, &rotation);
    if (parser->wants_forces)
        findings_add(findings, &findings->forces, time, &parser->axes,
                     (const double[]){-GRAVITY * down[0], -GRAVITY * down[1], -GRAVITY * down[2]});
}

static void read_values(Parser *parser, uint64_t type, double time, Blob values) {
    Findings *findings = parser->findings;
    double vector[3];
    for (size_t axis = 0; axis < 3; axis++)
        vector[axis] = float_from_bits(blob_little_endian(values, 4 * axis, 4));
    parser->has_orientations |= type == ORIENTATION;
    if (parser->is_second_pass) {
        if (type == ORIENTATION)
            read_orientation(parser, time, vector);
    } else if (type == EXPOSURE) {
        findings_set_readout(findings, (double)blob_little_endian(values, 4, 4) / 1e9);
    } else if (type == GYRO || type == ACCELEROMETER) {
        findings_add(findings, type == GYRO ? &findings->rates : &findings->forces, time,
                     &parser->axes, vector);
    }
}

/* Some cameras put several readings in one packet. Makers add types of their own. */
static bool read_packet(void *context, const DataPacket *packet) {
    static const size_t sizes[] = {12, 8, 12, 12, 12, 24, 56, 12};
    Parser *parser = context;
    for (Blob rest = packet->bytes; rest.bytes >= HEADER_BYTES;) {
        const uint64_t type = blob_little_endian(rest, 2, 2);
        if (type >= COUNT_OF(sizes))
            break;
        const Blob values = blob_part(rest, HEADER_BYTES, sizes[type]);
        if (values.data)
            read_values(parser, type, packet->time, values);
        else if (type <= ACCELEROMETER && rest.bytes == packet->bytes.bytes)
            parser->findings->is_log_damaged = true;
        rest = blob_from(rest, HEADER_BYTES + sizes[type]);
    }
    return true;
}

void camm_read(Findings *findings) {
    const CameraFile *file = findings->file;
    if (!camera_file_has_track(file, "camm") || log_has_grown(&findings->rates) ||
        findings->telemetry.is_stabilised)
        return;
    /* A maker's note of gravity is kept only if the track has no forces. */
    const Log forces = findings->forces;
    findings->forces.count = forces.earlier;
    if (!findings->telemetry.source)
        findings->telemetry.source = "CAMM";
    Parser parser = {.findings = findings, .axes = IDENTITY};
    if (camera_file_user_data(file, "RMKN").data)
        parser.axes = theta_axes(findings);
    findings_read_track(findings, "camm", read_packet, &parser);
    parser.wants_rates = !log_has_grown(&findings->rates);
    parser.wants_forces = !log_has_grown(&findings->forces);
    parser.is_second_pass = true;
    if (parser.has_orientations && (parser.wants_rates || parser.wants_forces))
        findings_read_track(findings, "camm", read_packet, &parser);
    if (!log_has_grown(&findings->forces))
        findings->forces.count = forces.count;
}
