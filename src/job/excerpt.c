#include "job/excerpt.h"

#include "job/job.h"

#include <stdlib.h>

typedef struct Excerpt {
    WeftJob *job;
    ExcerptVisitor *visit;
    void *user;
    WeftImage *frames;
} Excerpt;

static WeftStatus visit_step(const Excerpt *excerpt, const WeftTimeline *timeline,
                             const WeftImage *read, WeftError *error) {
    WeftJob *job = excerpt->job;
    TRY(log_check_cancelled(&job->log, error));
    for (int camera = 0; camera < job->position.frame.image_count; camera++)
        excerpt->frames[camera] = read[job->position.sources[camera]];
    return excerpt->visit(excerpt->user, excerpt->frames, inputs_time(&job->inputs, timeline),
                          error);
}

static WeftStatus visit_first(const Excerpt *excerpt, WeftError *error) {
    WeftJob *job = excerpt->job;
    if (!job->inputs.timeline)
        TRY(inputs_start(job, job->settings.params.start, 0, error));
    return visit_step(excerpt, job->inputs.timeline, job->inputs.frames, error);
}

static WeftStatus visit_steps(const Excerpt *excerpt, double start, int count, WeftError *error) {
    Inputs *inputs = &excerpt->job->inputs;
    inputs_stop(inputs);
    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.offsets = inputs->offsets;
    params.start = start;
    params.frame_count = count;
    params.until_shortest = true;
    WeftTimeline *timeline = NULL;
    WeftStatus reading =
        weft_timeline_create(inputs->readers, inputs->count, &params, &timeline, error);
    WeftStatus visiting = WEFT_OK;
    const WeftImage *read = NULL;
    while (!reading && !visiting && !(reading = weft_timeline_read(timeline, &read, error)) && read)
        visiting = visit_step(excerpt, timeline, read, error);
    weft_timeline_destroy(timeline);
    return visiting || reading == WEFT_ERROR_DATA ? visiting : reading;
}

WeftStatus excerpt_read(WeftJob *job, double start, int count, ExcerptVisitor *visit, void *user,
                        WeftError *error) {
    const Excerpt excerpt = {job, visit, user,
                             calloc((size_t)job->position.frame.image_count, sizeof(WeftImage))};
    if (!excerpt.frames)
        return FAIL_MEMORY(error);
    const WeftStatus status = job->inputs.still || !job->inputs.seekable
                                  ? visit_first(&excerpt, error)
                                  : visit_steps(&excerpt, start, count, error);
    free(excerpt.frames);
    return status;
}
