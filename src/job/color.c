#include "job/color.h"

#include "job/job.h"
#include "job/outputs.h"

#include <string.h>

static WeftModel model_of(const WeftImage *picture) {
    return weft_format_info(picture->format)->model;
}

static bool has_alpha(const WeftImage *picture) {
    return weft_format_info(picture->format)->component_count == 4;
}

WeftStatus color_match_inputs(WeftJob *job, WeftError *error) {
    Inputs *inputs = &job->inputs;
    if (job->settings.params.kind == WEFT_JOB_CALIBRATE)
        return WEFT_OK;
    TRY(weft_reader_match_profiles(inputs->readers, inputs->count, error));
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs->infos[index];
        /* A picture that is converted may have become deeper. */
        if (!info->software_format)
            inputs->pictures[index] = info->picture;
    }
    return WEFT_OK;
}

static bool is_untagged(const WeftImage *picture) {
    return model_of(picture) == WEFT_MODEL_YUV && !picture->color.matrix;
}

/* Tells whether BT.601 samples must be converted to stand beside, or be stored as, this picture. */
static bool differs_from_bt601(const WeftImage *picture) {
    const WeftModel model = model_of(picture);
    return model == WEFT_MODEL_YUV ? picture->color.matrix > WEFT_MATRIX_BT601
                                   : model != WEFT_MODEL_GRAY;
}

static bool inputs_differ_from_bt601(const Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++)
        if (differs_from_bt601(&inputs->pictures[index]))
            return true;
    return false;
}

static bool names_other_matrix(const Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++)
        if (model_of(&inputs->pictures[index]) == WEFT_MODEL_YUV &&
            differs_from_bt601(&inputs->pictures[index]))
            return true;
    return false;
}

/* Most HD video that names no matrix is in fact BT.709. A smaller one is in doubt only beside a
 * camera that names another matrix. */
static void warn_of_guessed_matrix(WeftJob *job) {
    enum { SD_WIDTH = 1024, SD_HEIGHT = 576 };
    const Inputs *inputs = &job->inputs;
    if (job->settings.reading.headerless.format)
        return;
    for (int index = 0; index < inputs->count; index++) {
        const WeftImage *picture = &inputs->pictures[index];
        if (is_untagged(picture) && (picture->width > SD_WIDTH || picture->height > SD_HEIGHT ||
                                     names_other_matrix(inputs)))
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: names no colour matrix, and is read as BT.601; if it is BT.709, as most "
                     "HD video is, give the input option colorspace=bt709",
                     inputs->infos[index]->name);
    }
}

/* Numbered pictures are stills too, so the extension alone is asked about. */
static bool holds_stills(const char *output) {
    const char *extension = strrchr(output, '.');
    return extension && !strstr(output, "://") && weft_writer_is_still(extension);
}

/* A video is tagged with codes, and those are unset for a profile that has none. */
static void warn_of_lost_profile(WeftJob *job, const char *output) {
    const WeftMediaInfo *first = job->inputs.infos[0];
    if (first->profile && !first->picture.color.primaries && !holds_stills(output) &&
        !job->settings.profile && job->settings.params.kind != WEFT_JOB_EDGES &&
        model_of(&first->picture) != WEFT_MODEL_BAYER)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: cannot hold the ICC profile \"%s\", so its colours will look wrong; convert "
                 "the pictures to sRGB, Display P3 or BT.2020 first",
                 output, first->profile);
}

WeftStatus color_check_outputs(WeftJob *job, WeftError *error) {
    const Settings *settings = &job->settings;
    if (!job->info.picture_count)
        return WEFT_OK;
    bool converts = inputs_differ_from_bt601(&job->inputs);
    for (int index = 0; index < settings->output_count; index++) {
        const char *output = settings->params.outputs[index];
        const WeftImage picture = output_picture(job, index);
        WeftImage stored = picture;
        const WeftWriterParams writing = output_writing(job, index);
        TRY(weft_writer_choose_format(output, &writing, &stored, error));
        converts |= model_of(&picture) != WEFT_MODEL_GRAY && differs_from_bt601(&stored);
        warn_of_lost_profile(job, output);
        /* A caller who names a format without alpha has asked for it to be dropped. */
        job->drops_alpha |= job_is_filter(job) && has_alpha(&picture) && !has_alpha(&stored) &&
                            !settings->writing.format;
    }
    if (converts)
        warn_of_guessed_matrix(job);
    return WEFT_OK;
}

/* Whether every byte of the alpha has this value. */
static bool alpha_is_all(const WeftImage *image, uint8_t byte) {
    const WeftFormatInfo *format = weft_format_info(image->format);
    const WeftComponent *alpha = &format->components[3];
    const WeftPlane *plane = &image->planes[alpha->plane];
    uint8_t other = 0;
    for (int y = 0; y < image->height && !other; y++) {
        const uint8_t *at = (const uint8_t *)plane->data + plane->offset +
                            (size_t)y * plane->stride + alpha->offset;
        for (int x = 0; x < image->width; x++, at += alpha->step)
            other |= (at[0] ^ byte) | (at[format->sample_bytes - 1] ^ byte);
    }
    return !other;
}

bool color_is_transparent(const WeftImage *image) {
    return has_alpha(image) && alpha_is_all(image, 0);
}

void color_check_alpha(WeftJob *job, const WeftImage *frame) {
    if (!job->drops_alpha || frame->memory != WEFT_MEMORY_HOST || alpha_is_all(frame, UINT8_MAX))
        return;
    job->drops_alpha = false;
    log_line(&job->log, WEFT_LOG_WARNING,
             "%s: cannot hold the alpha of %s, so what is transparent there will show; to keep it, "
             "write .png or .tif pictures",
             job->settings.params.outputs[0], job->info.name);
}
