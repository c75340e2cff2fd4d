#include "inputs.h"

#include "outputs.h"

#include <stdlib.h>
#include <string.h>
#include <weft/rig.h>

static WeftStatus check_names(const Run *run, const char *const *names, int count,
                              WeftError *error) {
    if (!count)
        return FAIL_USAGE(error, "no input is named");
    if (count > WEFT_MAX_CAMERAS)
        return FAIL_USAGE(error, "%s: too many inputs: there are %d, and the limit is %d",
                          names[WEFT_MAX_CAMERAS], count, WEFT_MAX_CAMERAS);
    if (run->options.sound > count)
        return FAIL_USAGE(error, "--sound %d: there are only %d inputs", run->options.sound, count);
    int piped = 0;
    for (int index = 0; index < count; index++)
        if ((piped += !strcmp(names[index], "-")) > 1)
            return FAIL_USAGE(error, "-: standard input can be only one of the inputs");
    return WEFT_OK;
}

WeftStatus inputs_open(Run *run, const char *const *names, int count, bool as_stored,
                       Inputs *inputs, WeftError *error) {
    TRY(check_names(run, names, count, error));
    inputs->readers = (WeftReader **)calloc((size_t)count, sizeof *inputs->readers);
    inputs->pictures = calloc((size_t)count, sizeof *inputs->pictures);
    inputs->previous = calloc((size_t)count, sizeof *inputs->previous);
    inputs->offsets = calloc((size_t)count, sizeof *inputs->offsets);
    if (!inputs->readers || !inputs->pictures || !inputs->previous || !inputs->offsets)
        return FAIL_MEMORY(error);
    WeftReaderParams params = run->options.reading;
    params.as_stored = as_stored;
    params.threads = run->options.threads;
    params.peers = count;
    params.warn = say_warning;
    params.stop = is_interrupted;
    inputs->count = count;
    inputs->still = true;
    for (int index = 0; index < count; index++) {
        TRY(weft_reader_open(names[index], &params, &inputs->readers[index], error));
        const WeftMediaInfo *info = inputs_info(inputs, index);
        inputs->pictures[index] = info->picture;
        inputs->still &= info->still;
        say(TALK_VERBOSE, "%s: %dx%d %s", names[index], info->picture.width, info->picture.height,
            weft_format_info(info->picture.format)->name);
        /* So that the output is the same whatever decodes the input. */
        if (info->software_format)
            inputs->pictures[index].format = info->software_format;
        if (index + 1 == run->options.sound && !info->has_sound)
            return FAIL(error, WEFT_ERROR_DATA, "%s: it has no sound for --sound", names[index]);
    }
    if (!run->inputs)
        run->inputs = inputs;
    TRY(output_spare(run->options.output, inputs, error));
    return output_spare(run->options.stats, inputs, error);
}

static WeftStatus limit_to_one_picture(const Run *run, const Inputs *inputs,
                                       WeftTimelineParams *params, WeftError *error) {
    const CommonOptions *options = &run->options;
    const char *way_out = "for more, name a video, or numbered pictures such as shot%04d.png";
    if (options->frames > 1 && !inputs->still)
        return FAIL_USAGE(error, "%s: it holds one picture, not %d; %s", options->output,
                          options->frames, way_out);
    if (!options->frames && inputs_info(inputs, 0)->frame_count > 1)
        say(TALK_NORMAL, "%s: it holds one picture, so it gets the frame at %g s; %s",
            options->output, options->start, way_out);
    params->frame_count = 1;
    return WEFT_OK;
}

WeftStatus inputs_start(Run *run, Inputs *inputs, int lead_in, WeftError *error) {
    if (inputs->timeline)
        return WEFT_OK;
    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.offsets = inputs->offsets;
    params.start = run->options.start;
    params.frame_count = run->options.frames;
    params.lead_in = lead_in;
    params.held = 2;
    if (run->options.output && weft_writer_is_still(run->options.output))
        TRY(limit_to_one_picture(run, inputs, &params, error));
    TRY(weft_timeline_create(inputs->readers, inputs->count, &params, &inputs->timeline, error));
    const WeftStatus status = inputs_advance(inputs, error);
    if (status == WEFT_ERROR_DATA && params.start > 0)
        set_failure(error, status, "%s (with --start %g)", error->message, params.start);
    TRY(status);
    if (!inputs->frames)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frames", inputs_info(inputs, 0)->name);
    return WEFT_OK;
}

WeftStatus inputs_advance(Inputs *inputs, WeftError *error) {
    if (inputs->frames)
        memcpy(inputs->previous, inputs->frames, (size_t)inputs->count * sizeof *inputs->previous);
    inputs->frames = NULL;
    return weft_timeline_read(inputs->timeline, &inputs->frames, error);
}

void inputs_close(Inputs *inputs) {
    weft_timeline_destroy(inputs->timeline);
    for (int index = 0; index < inputs->count; index++)
        weft_reader_close(inputs->readers[index]);
    free((void *)inputs->readers);
    free(inputs->pictures);
    free(inputs->previous);
    free(inputs->offsets);
    *inputs = (Inputs){0};
}
