#include "job/development.h"

#include "job/job.h"
#include "job/outputs.h"

#include <string.h>
#include <strings.h>

enum { PRIMARIES_BT709 = 1, PRIMARIES_BT2020 = 9, PRIMARIES_DISPLAY_P3 = 12 };

/* For an ICC file, BT.2020 holds nearly all real colours until the writer converts them. */
int development_primaries(const char *profile) {
    if (!profile || !strcasecmp(profile, "srgb"))
        return PRIMARIES_BT709;
    return strcasecmp(profile, "p3") ? PRIMARIES_BT2020 : PRIMARIES_DISPLAY_P3;
}

static bool is_dng(const WeftMediaInfo *info) {
    return info->file_type && !strcmp(info->file_type, "dng");
}

/* A file that the reader has developed gives no sensor. */
static bool is_developed(const WeftMediaInfo *info) {
    return info->sensor || is_dng(info) ||
           (info->file_type && !strcmp(info->file_type, "camera raw"));
}

static int input_of(const WeftJob *job, int camera) {
    const bool shares_inputs = job->rig && job->inputs.count != weft_rig_camera_count(job->rig);
    return shares_inputs ? weft_rig_camera_source(job->rig, camera) : camera;
}

/* A project may have been made from the uncropped picture, as dcraw gives it. */
bool development_wants_uncropped(const WeftJob *job, int input) {
    const WeftMediaInfo *info = job->inputs.infos[input];
    if (!job->rig || !is_dng(info))
        return false;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++)
        if (input_of(job, index) == input)
            return camera.width != info->picture.width || camera.height != info->picture.height;
    return false;
}

static WeftStatus match_white_balance(WeftJob *job, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    const int anchor = job->settings.stitch.anchor;
    const int cameras = job->rig ? weft_rig_camera_count(job->rig) : inputs->count;
    const int input = anchor >= 1 && anchor <= cameras ? input_of(job, anchor - 1) + 1 : 0;
    return weft_reader_match_white_balance(inputs->readers, inputs->count,
                                           input <= inputs->count ? input : 0, error);
}

/* Raw files that are developed to sRGB or P3 need nothing more, and the writer tags them. */
static WeftStatus settle_profile(WeftJob *job, bool all_are_developed, WeftError *error) {
    Settings *settings = &job->settings;
    const bool is_file = settings->reading.primaries == PRIMARIES_BT2020;
    if (!settings->profile || !settings->output_count || (all_are_developed && !is_file))
        return WEFT_OK;
    if (all_are_developed && settings->demosaic.linear)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: a profile has its own curve, so the result cannot be linear as well; ask "
                    "for one of the two",
                    settings->profile);
    settings->writing.profile = settings->profile;
    for (int index = 0; index < settings->output_count; index++) {
        const WeftWriterParams writing = output_writing(job, index);
        TRY(weft_writer_check(settings->params.outputs[index], &writing, error));
    }
    return WEFT_OK;
}

WeftStatus development_settle(WeftJob *job, WeftError *error) {
    int developed = 0;
    for (int index = 0; index < job->inputs.count; index++)
        developed += is_developed(job->inputs.infos[index]);
    TRY(match_white_balance(job, error));
    return settle_profile(job, developed == job->inputs.count, error);
}
