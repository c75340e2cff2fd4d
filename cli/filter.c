#include "filter.h"

typedef struct Filtering {
    Run *run;
    const Filter *filter;
    void *settings;
} Filtering;

static WeftStatus process(void *state, const WeftImage *frames, const WeftImage *results,
                          WeftError *error) {
    const Filtering *job = state;
    const WeftStatus status = job->filter->apply(job->run, job->settings, frames, results, error);
    return blame(job->run->names[0], status, error);
}

static WeftStatus dump(void *state, const WeftImage *frames, WeftError *error) {
    const Filtering *job = state;
    const WeftStatus status = job->filter->dump(job->run, job->settings, frames, error);
    return blame(job->run->names[0], status, error);
}

static WeftStatus filter_inputs(Filtering *job, Inputs *inputs, WeftError *error) {
    Run *run = job->run;
    const Filter *filter = job->filter;
    TRY(inputs_open(run, (const char *const *)run->names, run->name_count, filter->as_stored,
                    inputs, error));
    TRY(run_open_device(run, error));
    TRY(inputs_start(run, inputs, 0, error));
    Output output = {run->options.output, inputs->pictures[0], output_params(run, inputs)};
    const double aspect = inputs_info(inputs, 0)->pixel_aspect;
    if (aspect > 0)
        output.params.pixel_aspect = aspect;
    const WeftStatus status =
        filter->describe(run, job->settings, inputs_info(inputs, 0), &output, error);
    TRY(blame(run->names[0], status, error));
    const Work work = {.state = job, .process = process, .dump = filter->dump ? dump : NULL};
    return frame_loop(run, inputs, &work, &output, 1, error);
}

WeftStatus filter_run(Run *run, const Filter *filter, void *settings, WeftError *error) {
    if (run->name_count > 1)
        return FAIL_USAGE(error, "%s: too many inputs: this command takes one", run->names[1]);
    Filtering job = {run, filter, settings};
    Inputs inputs = {0};
    const WeftStatus status = filter_inputs(&job, &inputs, error);
    inputs_close(&inputs);
    return status;
}
