#include "media/telemetry/formats.h"

#include "base/util.h"

void formats_read(Findings *findings, const CameraFile *file) {
    static void (*const parsers[])(Findings *) = {
        insta360_read, fusion_read,  gopro_max_read, gopro_read,
        theta_read,    gear360_read, dji_read,       camm_read,
    };
    findings->file = file;
    for (int index = 0; index < COUNT_OF(parsers); index++)
        parsers[index](findings);
    if (!findings->chapter && findings->camera_count && file->quarter_turns) {
        FINDINGS_WARN(findings, "its stored calibration is left out, since a tag turns its frames");
        findings->camera_count = 0;
    }
    findings_end_chapter(findings);
}
