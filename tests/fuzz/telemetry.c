/* A camera's file, as one chapter and as two: its readings are finite and in order, and its rig
 * can be saved. Each mdat box but the first stands for a packet of any data track. */
#include "media/telemetry/formats.h"
#include "readings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Blob input;

static bool read_track(const char *path, const char *format, PacketVisitor *visit, void *context) {
    (void)path, (void)format;
    Blob rest = input;
    int index = -1;
    for (Chunk box; chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "mdat") && index++ >= 0 &&
            !visit(context, &(DataPacket){box.body, index - 1, 1}))
            break;
    return true;
}

static void parse(const CameraFile *file, int chapters) {
    Findings *findings = findings_create(NULL, NULL);
    const WeftTelemetry *found = &findings->telemetry;
    for (int chapter = 0; chapter < chapters; chapter++)
        formats_read(findings, file);
    char *text = NULL;
    if (findings_finish(findings, (const char *[]){"first", "second"}, NULL) ||
        !readings_are_sound(found) || found->is_unstitched != (found->input_count > 0) ||
        (found->rig && (weft_rig_source_count(found->rig) != found->input_count ||
                        weft_rig_format(found->rig, NULL, &text, NULL))))
        abort();
    free(text);
    weft_telemetry_free(&findings->telemetry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CameraFile file;
    input = (Blob){data, size};
    if (camera_file_parse(&file, size % 7 ? "a.mp4" : "a.insv", input)) {
        file.read_track = read_track;
        parse(&file, 1 + (int)(size % 2));
    }
    return 0;
}
