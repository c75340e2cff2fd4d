#include "frame_loop.h"

typedef struct Loop {
    Run *run;
    Inputs *inputs;
    const Work *work;
    WeftWriter *writers[MAX_OUTPUTS];
    int writer_count;
    WeftImage results[MAX_OUTPUTS]; /* lent, and not written yet */
    bool has_lent, takes_turns;
} Loop;

/* With so few cores, codecs that run beside the work only hold up its threads in turn. */
static bool should_take_turns(const Run *run, const Inputs *inputs) {
    enum { FEW_CORES = 4 };
    const WeftDeviceInfo *device = weft_device_info(run->device);
    return !device->is_gpu && !weft_timeline_info(inputs->timeline)->live &&
           weft_core_count() <= FEW_CORES;
}

static WeftStatus make_frame(Loop *loop, bool is_kept, WeftError *error) {
    for (int index = 0; index < loop->writer_count && !loop->has_lent; index++)
        TRY(weft_writer_lend(loop->writers[index], &loop->results[index], error));
    loop->has_lent = !is_kept;
    if (loop->takes_turns)
        weft_timeline_settle(loop->inputs->timeline);
    for (int index = 0; index < loop->writer_count && loop->takes_turns; index++)
        weft_writer_settle(loop->writers[index]);
    const double start = seconds_now();
    TRY(loop->work->process(loop->work->state, loop->inputs->frames, loop->results, error));
    if (!is_kept)
        return WEFT_OK;
    stats_add_frame(&loop->run->stats, seconds_now() - start);
    for (int index = 0; index < loop->writer_count; index++) {
        weft_writer_skip(loop->writers[index], weft_timeline_skipped(loop->inputs->timeline));
        TRY(weft_writer_write(loop->writers[index], &loop->results[index], error));
    }
    return WEFT_OK;
}

static WeftStatus make_frames(Loop *loop, WeftError *error) {
    const WeftTimelineInfo *timeline = weft_timeline_info(loop->inputs->timeline);
    const Stats *stats = &loop->run->stats;
    const double start = seconds_now();
    for (int64_t step = -timeline->lead_in; loop->inputs->frames; step++) {
        if (is_interrupted(NULL))
            return FAIL(error, WEFT_ERROR_CANCELLED, "interrupted");
        TRY(make_frame(loop, step >= 0, error));
        if (!timeline->still)
            show_frame_progress(stats->frames, timeline->frame_count, seconds_now() - start);
        TRY(inputs_advance(loop->inputs, error));
    }
    return WEFT_OK;
}

static WeftStatus write_outputs(Loop *loop, const Output *outputs, WeftError *error) {
    Run *run = loop->run;
    for (int index = 0; index < loop->writer_count; index++) {
        const Output *output = &outputs[index];
        WeftWriterParams params = output->params;
        params.settles = loop->takes_turns;
        TRY(weft_writer_open(output->name, &output->picture, &params, &loop->writers[index],
                             error));
    }
    const WeftStatus status = make_frames(loop, error);
    if (status == WEFT_ERROR_CANCELLED && run->stats.frames)
        say(TALK_NORMAL, "%s: interrupted; it ends after %lld frames", outputs[0].name,
            (long long)run->stats.frames);
    else if (status)
        return status;
    for (int index = 0; index < loop->writer_count; index++)
        TRY(weft_writer_finish(loop->writers[index], error));
    say(TALK_VERBOSE, "%s: %dx%d, %lld frames, %.2f ms of work each", outputs[0].name,
        outputs[0].picture.width, outputs[0].picture.height, (long long)run->stats.frames,
        stats_ms_per_frame(&run->stats));
    return WEFT_OK;
}

WeftStatus frame_loop(Run *run, Inputs *inputs, const Work *work, const Output *outputs,
                      int output_count, WeftError *error) {
    Loop loop = {.run = run,
                 .inputs = inputs,
                 .work = work,
                 .writer_count = output_count,
                 .takes_turns = should_take_turns(run, inputs)};
    const WeftStatus status = write_outputs(&loop, outputs, error);
    for (int index = 0; index < output_count; index++) {
        WeftWriter *writer = loop.writers[index];
        const char *kept = status && writer ? weft_writer_salvage(writer) : NULL;
        if (kept)
            say(TALK_ERROR, "%s: it has the frames that were made before the failure", kept);
        weft_writer_close(writer);
    }
    if (!status && run->options.dump && work->dump)
        return work->dump(work->state, inputs->previous, error);
    return status;
}
