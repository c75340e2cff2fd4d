#include "base/params.h"
#include "base/pool.h"
#include "base/util.h"
#include "media/clock.h"
#include "media/report.h"
#include "media/timeline_input.h"

#include <math.h>
#include <string.h>

enum { MAX_HELD = 16, FRAMES_AHEAD = 3 };

/* Live steps run this far behind the clock, so that frames which arrive with jitter are still in
 * time. */
#define LIVE_DELAY 0.1
/* Live steps are skipped once they are this late. */
#define LIVE_SLACK 0.25
/* When every live input has hung up, the timeline waits this long for one to come back. */
#define LIVE_GRACE 3.0
/* The timeline waits at most this long for live inputs to work off their backlog. */
#define MAX_CATCH_UP_SECONDS 2.0
#define MAX_LIVE_OFFSET 10.0

struct WeftTimeline {
    WeftTimelineInfo info;
    WeftTimelineParams params;
    int count;
    TimelineInput *inputs;
    /* These hold each input's own time at step 0, and at the start. */
    double *time_offsets, *origins;
    WeftImage *images; /* This ring has `held` rows, each with an image for every input. */
    Frame **frames;    /* These references keep the pixels of `images` valid. */
    Frame **last_row;  /* These are the frames that the last read gave, if it gave any. */
    int64_t first, next, skipped, reads, delivered;
    double clock_zero; /* Step 0 of a live run is due at this reading of clock_now. */
    bool ended;
};

void weft_timeline_defaults(WeftTimelineParams *params, size_t size) {
    const WeftTimelineParams defaults = {.held = 1};
    params_write(params, size, &defaults, sizeof defaults);
}

static WeftStatus check(WeftReader *const *readers, int count, const WeftTimelineParams *params,
                        WeftError *error) {
    if (!(params->start >= 0 && params->start <= MAX_SECONDS))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the start is %g s; expected 0 to %.0f",
                    params->start, MAX_SECONDS);
    if (params->frame_count < 0 || params->lead_in < 0 || params->held < 1 ||
        params->held > MAX_HELD || (params->rate.frames && !rate_is_valid(params->rate)))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a timeline's rate or a count is out of range");
    if (!(params->patience >= 0))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the patience is %g s; expected 0 or more",
                    params->patience);
    for (int index = 0; index < count; index++) {
        if (!readers[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT, "reader %d is NULL", index);
        for (int other = 0; other < index; other++)
            if (readers[other] == readers[index])
                return FAIL(error, WEFT_ERROR_ARGUMENT, "reader %d is given twice", other);
        if (params->offsets && !(fabs(params->offsets[index]) <= MAX_SECONDS))
            return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: its offset is out of range",
                        weft_reader_info(readers[index])->name);
    }
    return WEFT_OK;
}

static double offset_of(const WeftTimeline *timeline, int index) {
    return timeline->params.offsets ? timeline->params.offsets[index] : 0;
}

/* Chooses the rate and the first step, and finds each input's own time at that step. */
static void plan(WeftTimeline *timeline) {
    const WeftTimelineParams *params = &timeline->params;
    WeftTimelineInfo *info = &timeline->info;
    double least = 0, most_live = -INFINITY;
    *info = (WeftTimelineInfo){.still = true, .rate = params->rate, .origins = timeline->origins};
    for (int index = 0; index < timeline->count; index++) {
        const WeftMediaInfo *input = &timeline->inputs[index].source->info;
        if (input->still)
            continue;
        info->still = false;
        info->live |= input->live;
        if (!info->rate.frames)
            info->rate = input->rate;
        if (input->live)
            most_live = MAX(most_live, offset_of(timeline, index));
        else
            least = MIN(least, offset_of(timeline, index));
    }
    if (!info->rate.frames)
        info->rate = timeline->inputs[0].source->info.rate;
    const double period = rate_seconds(info->rate, 1);
    timeline->first = info->still ? 0 : llround(params->start / period);
    info->lead_in = info->live ? 0 : (int)MIN(params->lead_in, timeline->first);
    timeline->next = timeline->first - info->lead_in;
    timeline->clock_zero = clock_now() + LIVE_DELAY;

    double length = params->until_shortest ? INFINITY : 0;
    bool known = !info->live;
    for (int index = 0; index < timeline->count; index++) {
        const Source *source = timeline->inputs[index].source;
        if (source->info.still)
            continue;
        /* A live input cannot be read ahead of the clock, so the others are delayed instead. */
        timeline->time_offsets[index] =
            offset_of(timeline, index) +
            (source->info.live ? timeline->clock_zero - LIVE_DELAY - source->epoch - most_live
                               : -least);
        timeline->origins[index] =
            timeline->time_offsets[index] + rate_seconds(info->rate, timeline->first);
        const double left = MAX(source->info.duration - timeline->origins[index], 0);
        length = params->until_shortest ? MIN(length, left) : MAX(length, left);
        known &= source->info.duration > 0;
    }
    info->frame_count = known ? llround(MIN(length, MAX_SECONDS) / period) : 0;
    if (params->frame_count && (!known || params->frame_count < info->frame_count))
        info->frame_count = params->frame_count;
    if (info->still)
        info->frame_count = 1;
}

static WeftStatus start_prefetchers(WeftTimeline *timeline, WeftError *error) {
    for (int index = 0; index < timeline->count; index++) {
        TimelineInput *input = &timeline->inputs[index];
        Source *source = input->source;
        if (source->info.still)
            continue;
        int capacity = FRAMES_AHEAD;
        if (source->info.live) {
            const double delay =
                timeline->clock_zero - source->epoch - timeline->time_offsets[index];
            if (delay > MAX_LIVE_OFFSET + 2 * LIVE_DELAY)
                return FAIL(error, WEFT_ERROR_LIMIT,
                            "%s: live inputs may be offset by %.0f s at most", source->info.name,
                            MAX_LIVE_OFFSET);
            capacity += (int)MIN((delay + LIVE_SLACK) / rate_seconds(source->own_rate, 1), 1000);
        }
        const double time =
            timeline->time_offsets[index] + rate_seconds(timeline->info.rate, timeline->next);
        source->needed_from = source->info.live ? 0 : timeline->origins[index];
        source->intact_from = 0;
        /* The sound of a pipe comes with its pictures, and may lie behind the last of them. */
        const int64_t count =
            source->info.seekable && !timeline->info.live ? timeline->params.frame_count : 0;
        const double end =
            count ? timeline->origins[index] + rate_seconds(timeline->info.rate, count - 1)
                  : INFINITY;
        TRY(prefetcher_start(source, time, end, capacity, &input->prefetcher, error));
    }
    return WEFT_OK;
}

/* A live input buffers a second or more while it and the others are opened. That backlog is decoded
 * in a burst, so if the clock ran already, the pictures would race and most of their sound would be
 * cut. The clock therefore starts only when every live input has caught up with its sender. */
static void start_clock(WeftTimeline *timeline) {
    const double created = timeline->clock_zero - LIVE_DELAY;
    for (int index = 0; index < timeline->count; index++) {
        Source *source = timeline->inputs[index].source;
        while (source->info.live && !source->is_caught_up && !source_is_stopped(source) &&
               clock_now() < created + MAX_CATCH_UP_SECONDS)
            clock_sleep(LIVE_POLL_SECONDS);
    }
    const double waited = clock_now() - created;
    timeline->clock_zero += waited;
    for (int index = 0; index < timeline->count; index++)
        if (timeline->inputs[index].source->info.live) {
            timeline->time_offsets[index] += waited;
            timeline->origins[index] += waited;
        }
}

WeftStatus weft_timeline_create(WeftReader *const *readers, int count,
                                const WeftTimelineParams *given, WeftTimeline **result,
                                WeftError *error) {
    if (!readers || count < 1 || !result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a timeline needs readers, and a place for it");
    *result = NULL;
    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    TRY(params_read(&params, sizeof params, given, error));
    TRY(check(readers, count, &params, error));

    WeftTimeline *timeline = calloc(1, sizeof *timeline);
    const size_t columns = (size_t)count, slots = columns * (size_t)params.held;
    if (!timeline || !(timeline->inputs = calloc(columns, sizeof(TimelineInput))) ||
        !(timeline->time_offsets = calloc(columns, sizeof(double))) ||
        !(timeline->origins = calloc(columns, sizeof(double))) ||
        !(timeline->images = calloc(slots, sizeof(WeftImage))) ||
        !(timeline->frames = calloc(slots, sizeof(Frame *)))) {
        weft_timeline_destroy(timeline);
        return FAIL_MEMORY(error);
    }
    timeline->params = params;
    timeline->count = count;
    for (int index = 0; index < count; index++) {
        reader_reset(readers[index]);
        timeline->inputs[index].reader = reader_ref(readers[index]);
        timeline->inputs[index].source = reader_source(readers[index]);
        timeline->inputs[index].patience = params.patience;
    }
    plan(timeline);
    const WeftStatus status = start_prefetchers(timeline, error);
    if (status) {
        weft_timeline_destroy(timeline);
        return status;
    }
    start_clock(timeline);
    *result = timeline;
    return WEFT_OK;
}

void weft_timeline_destroy(WeftTimeline *timeline) {
    if (!timeline)
        return;
    for (int index = 0; index < timeline->count; index++) {
        prefetcher_stop(timeline->inputs[index].prefetcher);
        frame_unref(&timeline->inputs[index].current);
    }
    for (int slot = 0; slot < timeline->count * timeline->params.held; slot++)
        frame_unref(&timeline->frames[slot]);
    for (int index = 0; index < timeline->count; index++)
        weft_reader_close(timeline->inputs[index].reader);
    free(timeline->inputs);
    free(timeline->time_offsets);
    free(timeline->origins);
    free(timeline->images);
    free(timeline->frames);
    free(timeline);
}

const WeftTimelineInfo *weft_timeline_info(const WeftTimeline *timeline) {
    return timeline ? &timeline->info : NULL;
}

void weft_timeline_settle(WeftTimeline *timeline) {
    for (int index = 0; timeline && !timeline->ended && index < timeline->count; index++)
        if (timeline->inputs[index].prefetcher && timeline->inputs[index].source->info.seekable)
            prefetcher_settle(timeline->inputs[index].prefetcher);
}

static bool all_are_disconnected(const WeftTimeline *timeline) {
    for (int index = 0; index < timeline->count; index++) {
        const TimelineInput *input = &timeline->inputs[index];
        if (input->prefetcher && !input->ended && !prefetcher_is_disconnected(input->prefetcher))
            return false;
    }
    return true;
}

bool weft_timeline_ready(WeftTimeline *timeline) {
    if (!timeline || timeline->ended)
        return true;
    const double time = rate_seconds(timeline->info.rate, timeline->next);
    if (timeline->info.live &&
        (clock_now() < timeline->clock_zero + time || all_are_disconnected(timeline)))
        return false;
    for (int index = 0; index < timeline->count; index++)
        if (!timeline_input_is_ready(&timeline->inputs[index],
                                     timeline->time_offsets[index] + time))
            return false;
    return true;
}

WeftFrame *weft_timeline_retain(WeftTimeline *timeline, int input) {
    if (!timeline || !timeline->last_row || input < 0 || input >= timeline->count)
        return NULL;
    return frame_ref(timeline->last_row[input]);
}

double weft_timeline_timestamp(const WeftTimeline *timeline, int input) {
    if (!timeline || !timeline->last_row || input < 0 || input >= timeline->count ||
        timeline->inputs[input].is_lost)
        return NAN;
    return timeline->last_row[input]->time;
}

int64_t weft_timeline_skipped(const WeftTimeline *timeline) {
    return timeline ? timeline->skipped : 0;
}

static int compare_sizes(const void *one, const void *other) {
    const TimelineInput *a = *(TimelineInput *const *)one, *b = *(TimelineInput *const *)other;
    const size_t first = weft_image_packed_bytes(&a->source->info.picture);
    const size_t second = weft_image_packed_bytes(&b->source->info.picture);
    return first != second ? (first < second) - (first > second) : (a > b) - (a < b);
}

static void decode_still(void *context, int index, int worker) {
    (void)worker;
    TimelineInput *input = ((TimelineInput **)context)[index];
    Source *source = input->source;
    if (!source->info.still)
        return;
    WeftError *failure = &input->failure;
    failure->status = report_named(source_is_stopped(source)
                                       ? FAIL_STOPPED(failure, source)
                                       : source_read_still(source, &input->current, failure),
                                   source->info.name, failure);
}

/* The largest come first, so that the threads end at about the same time. */
static WeftStatus decode_stills(WeftTimeline *timeline, WeftError *error) {
    TimelineInput **order = (TimelineInput **)calloc((size_t)timeline->count, sizeof(void *));
    if (!order)
        return FAIL_MEMORY(error);
    for (int index = 0; index < timeline->count; index++)
        order[index] = &timeline->inputs[index];
    qsort((void *)order, (size_t)timeline->count, sizeof(void *), compare_sizes);
    const WeftStatus status = pool_run_once(timeline->inputs[0].source->params.threads,
                                            timeline->count, decode_still, (void *)order, error);
    free((void *)order);
    return status;
}

/* Waits until the next live step is due. If it is long overdue, this skips to the step that is due
 * now. */
static WeftStatus wait_for_clock(WeftTimeline *timeline, WeftError *error) {
    const WeftRate rate = timeline->info.rate;
    const double called = clock_now(),
                 due = timeline->clock_zero + rate_seconds(rate, timeline->next);
    for (double now = called;; now = clock_now()) {
        for (int index = 0; index < timeline->count; index++)
            if (source_is_stopped(timeline->inputs[index].source))
                return FAIL_STOPPED(error, timeline->inputs[index].source);
        const bool disconnected = all_are_disconnected(timeline);
        timeline->ended = disconnected && now > called + LIVE_GRACE;
        for (int index = 0; timeline->ended && index < timeline->count; index++)
            if (timeline->inputs[index].source->info.live)
                SOURCE_WARN(timeline->inputs[index].source,
                            "has hung up or been unplugged, so the run ends at %.3f s",
                            rate_seconds(rate, timeline->next));
        if (timeline->ended || (!disconnected && now >= due)) {
            if (now > due + LIVE_SLACK)
                timeline->skipped = (int64_t)((now - due) / rate_seconds(rate, 1));
            timeline->next += timeline->skipped;
            return WEFT_OK;
        }
        clock_sleep(disconnected ? POLL_SECONDS : MIN(due - now, POLL_SECONDS));
    }
}

/* Moves an input on. If that fails at damage, the message gives the first step after it. */
static WeftStatus advance(WeftTimeline *timeline, int index, double time, WeftError *error) {
    TimelineInput *input = &timeline->inputs[index];
    const double offset = timeline->time_offsets[index];
    const WeftStatus status = timeline_input_advance(input, offset + time, error);
    if (status != WEFT_ERROR_DATA || !error || !(input->source->intact_from > 0))
        return status;
    const double period = rate_seconds(timeline->info.rate, 1);
    const double start = period * ceil((input->source->intact_from - offset) / period - 0.05);
    return FAIL(error, status, "%s; go on with a start of %.3f s", error->message, start);
}

static WeftStatus step(WeftTimeline *timeline, WeftError *error) {
    if (!timeline->reads)
        TRY(decode_stills(timeline, error));
    if (timeline->info.live)
        TRY(wait_for_clock(timeline, error));
    const double time = rate_seconds(timeline->info.rate, timeline->next);
    bool moving = timeline->info.still;
    const TimelineInput *ended = NULL;
    for (int index = 0; index < timeline->count; index++) {
        TimelineInput *input = &timeline->inputs[index];
        TRY(advance(timeline, index, time, error));
        moving |= input->prefetcher && !input->ended;
        ended = !ended && input->ended ? input : ended;
    }
    timeline->ended |= !moving || (ended && timeline->params.until_shortest);
    if (timeline->ended && !timeline->delivered && ended)
        return FAIL(error, WEFT_ERROR_DATA, "%s: ends at %.3f s, before the start at %.3f s",
                    ended->source->info.name, ended->end,
                    timeline->origins[ended - timeline->inputs]);
    /* The steps of the lead-in are not shown, so what they lack does not matter. */
    for (int index = 0; index < timeline->count; index++)
        if (!timeline->ended && timeline->next >= timeline->first)
            timeline_input_warn(&timeline->inputs[index], timeline->time_offsets[index] + time,
                                timeline->info.rate);
    return WEFT_OK;
}

WeftStatus weft_timeline_read(WeftTimeline *timeline, const WeftImage **frames, WeftError *error) {
    if (!timeline || !frames)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the timeline or the place for frames is NULL");
    *frames = NULL;
    timeline->last_row = NULL;
    timeline->skipped = 0;
    if (timeline->ended)
        return WEFT_OK;
    const int row = (int)(timeline->reads % timeline->params.held) * timeline->count;
    for (int index = 0; index < timeline->count; index++)
        frame_unref(&timeline->frames[row + index]);
    const WeftStatus status = step(timeline, error);
    timeline->ended |= status != WEFT_OK;
    if (timeline->ended)
        return status;

    for (int index = 0; index < timeline->count; index++) {
        timeline->frames[row + index] = frame_ref(timeline->inputs[index].current);
        timeline->images[row + index] = timeline->frames[row + index]->image;
        if (timeline->inputs[index].is_lost)
            memset(timeline->images[row + index].planes, 0, sizeof timeline->images->planes);
    }
    *frames = &timeline->images[row];
    timeline->last_row = &timeline->frames[row];
    timeline->reads++;
    timeline->delivered += timeline->next++ >= timeline->first;
    timeline->ended = timeline->info.still || (timeline->params.frame_count &&
                                               timeline->delivered == timeline->params.frame_count);
    return WEFT_OK;
}
