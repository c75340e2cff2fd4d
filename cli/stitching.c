#include "stitching.h"

#include "outputs.h"

#include <stdlib.h>
#include <strings.h>

static WeftStatus parse_seam(const Option *option, const char *text, void *field,
                             WeftError *error) {
    return parse_choice(option, strcasecmp(text, "center") ? text : "centre", field, error);
}

const Option overlap_options[] = {
    OPTION("--seam", "auto|hold|centre", parse_seam, WeftStitchParams, seam,
           "follow the content; find once and keep; or by geometry alone"),
    OPTION("--blend", "multiband|feather|none", parse_choice, WeftStitchParams, blend,
           "how the two sides of a seam are mixed"),
    OPTION("--exposure", "auto|rig|none", parse_choice, WeftStitchParams, exposure,
           "match the cameras from their overlaps; as the project says; or not at all"),
    {0},
};

WeftStatus stitching_init(Stitching *stitching, Run *run, int camera_count, WeftError *error) {
    *stitching = (Stitching){.run = run, .camera_count = camera_count};
    stitching->sources = calloc((size_t)camera_count, sizeof *stitching->sources);
    stitching->frames = calloc((size_t)camera_count, sizeof *stitching->frames);
    if (!stitching->sources || !stitching->frames)
        return FAIL_MEMORY(error);
    for (int camera = 0; camera < camera_count; camera++)
        stitching->sources[camera] = camera;
    return WEFT_OK;
}

void stitching_close(Stitching *stitching) {
    weft_stitcher_destroy(stitching->stitcher);
    free(stitching->sources);
    free(stitching->frames);
    *stitching = (Stitching){0};
}

const WeftImage *stitching_frames(Stitching *stitching, const WeftImage *input_frames) {
    for (int camera = 0; camera < stitching->camera_count; camera++)
        stitching->frames[camera] = input_frames[stitching->sources[camera]];
    return stitching->frames;
}

/* The first input's picture, in a format that loses nothing of any input. */
static WeftImage richest_picture(const Inputs *inputs) {
    WeftImage richest = inputs->pictures[0];
    bool deep = false, coloured = false, alpha = false, same = true, all_yuv = true;
    for (int index = 0; index < inputs->count; index++) {
        const WeftImage *picture = &inputs->pictures[index];
        const WeftFormatInfo *format = weft_format_info(picture->format);
        deep |= format->depth > 8;
        coloured |= format->model != WEFT_MODEL_GRAY;
        alpha |= format->component_count == 4;
        same &= picture->format == richest.format && format->model != WEFT_MODEL_BAYER;
        all_yuv &= format->model == WEFT_MODEL_YUV;
    }
    if (same)
        return richest;
    if (all_yuv) {
        for (int index = 1; index < inputs->count; index++) {
            const WeftFormatInfo *best = weft_format_info(richest.format);
            const WeftFormatInfo *format = weft_format_info(inputs->pictures[index].format);
            const int finer_chroma = best->chroma_shift_x + best->chroma_shift_y -
                                     format->chroma_shift_x - format->chroma_shift_y;
            if (format->depth > best->depth || (format->depth == best->depth && finer_chroma > 0))
                richest.format = inputs->pictures[index].format;
        }
        return richest;
    }
    const WeftFormat formats[][2] = {{WEFT_FORMAT_GRAY, WEFT_FORMAT_GRAY16},
                                     {WEFT_FORMAT_RGB24, WEFT_FORMAT_RGB48},
                                     {WEFT_FORMAT_RGBA, WEFT_FORMAT_RGBA64}};
    return (WeftImage){
        .format = formats[coloured + alpha][deep],
        .width = richest.width,
        .height = richest.height,
        .color = {.transfer = richest.color.transfer, .primaries = richest.color.primaries}};
}

WeftStatus stitching_suit_output(const Run *run, const Inputs *inputs, Size size,
                                 WeftStitchParams *params, WeftError *error) {
    WeftImage picture = richest_picture(inputs);
    picture.width = size.width;
    picture.height = size.height;
    const WeftWriterParams writing = output_params(run, inputs);
    TRY(weft_writer_choose_format(run->options.output, &writing, &picture, error));
    params->format = picture.format;
    params->color = picture.color;
    params->still = inputs->still || weft_writer_is_still(run->options.output);
    params->progress = show_progress;
    params->user = "planning";
    return WEFT_OK;
}

int stitching_lead_in(const WeftStitchParams *params) {
    enum { SETTLING_FRAMES = 60 };
    const bool remembers = params->seam == WEFT_SEAM_AUTO || params->exposure == WEFT_EXPOSURE_AUTO;
    return remembers && !params->still ? SETTLING_FRAMES : 0;
}

static WeftStatus process(void *state, const WeftImage *frames, const WeftImage *results,
                          WeftError *error) {
    Stitching *stitching = state;
    return weft_stitcher_run(stitching->stitcher, stitching_frames(stitching, frames), results,
                             error);
}

static WeftStatus dump(void *state, const WeftImage *frames, WeftError *error) {
    Stitching *stitching = state;
    return weft_stitcher_dump(stitching->stitcher, stitching_frames(stitching, frames),
                              dump_picture, stitching->run, error);
}

Work stitching_work(Stitching *stitching) {
    return (Work){.state = stitching, .process = process, .dump = dump};
}
