#include "media/telemetry/insta360.h"

#include "media/names.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/protobuf.h"

enum { CONTENT_STITCHED = 6 };
enum { STREAMS_ONE = 1, STREAMS_REVERSED = 4 };
enum { FIRST_TRACK_IS_LENS_1 = 1 };

/* Newer cameras wrap the trailer in the last of a few boxes, whose start outlasts a cut. */
static bool has_trailer_box(const CameraFile *file) {
    enum { MAX_BOXES = 8 };
    Blob rest = file->is_still ? (Blob){0} : file->bytes;
    Chunk box = {0};
    for (int count = 0; count < MAX_BOXES && chunk_next(CHUNKS_ISO, &rest, &box) && rest.bytes;)
        count++;
    return chunk_is(&box, "inst");
}

bool insta360_is_own(const CameraFile *file) {
    return trailer_is_present(file->bytes) || has_trailer_box(file) ||
           name_has_extension(file->path, "insv insp");
}

static bool is_reversed(Blob message) {
    const double first_track = protobuf_number(message, FIELD_FIRST_TRACK, 0);
    return first_track ? first_track == FIRST_TRACK_IS_LENS_1
                       : protobuf_number(message, FIELD_STREAMS, 0) == STREAMS_REVERSED;
}

/* The pictures' shapes tell the layout, since a preview has the metadata of its recording. Flat
 * cameras, and 360 cameras that film with one lens, write the same trailer. */
static Layout find_layout(const CameraFile *file, const Trailer *trailer) {
    if (insta360_lens_count(trailer) == 1)
        return LAYOUT_NONE;
    if (camera_file_has_aspect(file, 2))
        return LAYOUT_ONE_FRAME;
    if (file->is_still || !camera_file_has_aspect(file, 1))
        return LAYOUT_NONE;
    if (file->has_two_tracks)
        return is_reversed(trailer->message) ? LAYOUT_REVERSED_TRACKS : LAYOUT_TWO_TRACKS;
    return protobuf_number(trailer->message, FIELD_STREAMS, 0) == STREAMS_ONE ? LAYOUT_NONE
                                                                              : LAYOUT_TWO_FILES;
}

static void warn_of_damage(Findings *findings, bool has_metadata) {
    FINDINGS_WARN(findings, "its Insta360 trailer is %s, so %s",
                  trailer_is_present(findings->file->bytes) ? "damaged" : "missing or cut off",
                  has_metadata ? "some of its motion data may be lost"
                               : "its stored calibration and motion data are lost");
}

void insta360_read(Findings *findings) {
    const CameraFile *file = findings->file;
    if (!insta360_is_own(file))
        return;
    findings->telemetry.source = "Insta360";
    Trailer trailer;
    const bool is_whole = trailer_parse(file->bytes, &trailer);
    const bool has_metadata = trailer.message.bytes || trailer.json.bytes;
    /* The second lens's file never has a trailer. */
    if (!is_whole && (findings->own_lens != 1 || trailer_is_present(file->bytes)))
        warn_of_damage(findings, has_metadata);
    if (protobuf_number(trailer.message, FIELD_CONTENT, 0) == CONTENT_STITCHED)
        return;
    if (!findings->chapter)
        findings->layout = find_layout(file, &trailer);
    if (!has_metadata)
        return;
    if (!findings->chapter && findings->layout)
        insta360_read_lenses(findings, &trailer);
    insta360_read_motion(findings, &trailer);
}
