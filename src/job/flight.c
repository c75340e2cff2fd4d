#include "job/flight.h"

#include "base/util.h"
#include "job/job.h"
#include "job/outputs.h"
#include "job/path.h"
#include "job/view.h"

#include <math.h>

WeftStatus flight_read(WeftJob *job, WeftError *error) {
    const char *name = job->settings.params.path;
    Aim *aim = &job->aim;
    return name ? path_read(name, &job->log, &aim->keys, &aim->key_lines, &aim->key_count, error)
                : WEFT_OK;
}

/* Returns NAN if no key has that value. */
static double largest(const Aim *aim, KeyValue which) {
    double most = NAN;
    for (int index = 0; index < aim->key_count; index++)
        most = fmax(most, key_value(&aim->keys[index], which));
    return most;
}

bool flight_wants_flat(const WeftJob *job) {
    WeftView own;
    weft_rig_get_view(job->rig, &own, sizeof own);
    return job->settings.params.projection == -1 && !job->settings.stitch.view &&
           own.projection != WEFT_PROJECTION_GROUND && own.projection != WEFT_PROJECTION_PANINI &&
           largest(&job->aim, KEY_HFOV) < 180;
}

bool flight_zooms_sphere(const WeftJob *job) {
    for (int index = 0; index < job->aim.key_count; index++)
        if (fabs(job->aim.keys[index].hfov - job->view.hfov) > 0)
            return job->view.projection == WEFT_PROJECTION_EQUIRECT;
    return false;
}

static void warn_of_ignored(WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    const WeftKeyFrame given = {0, params->yaw, params->pitch, params->roll, params->hfov};
    for (KeyValue which = 0; which < KEY_VALUES; which++) {
        if (isnan(largest(&job->aim, which)))
            continue;
        if (which == KEY_HFOV && !view_has_hfov(&job->view))
            log_line(&job->log, WEFT_LOG_WARNING, "%s: its hfov has no effect on the %s projection",
                     params->path, weft_projection_name(job->view.projection));
        else if (!isnan(key_value(&given, which)))
            log_line(
                &job->log, WEFT_LOG_WARNING,
                "%s: it sets the %s, so the %g degrees that were given for that have no effect",
                params->path, key_value_name(which), key_value(&given, which));
    }
}

static bool is_any_seen(const WeftRig *rig, const WeftView *view) {
    enum { COLUMNS = 65, ROWS = 33, POINTS = COLUMNS * ROWS };
    const WeftRect window = weft_view_window(view);
    int likely = 0;
    /* The middle comes first, as it is the likeliest to be seen. */
    for (int tried = 0; tried < POINTS; tried++) {
        const int point = (POINTS / 2 + tried) % POINTS;
        const int column = point % COLUMNS, row = point / COLUMNS;
        const double x = window.left + (window.right - window.left - 1.0) * column / (COLUMNS - 1);
        const double y = window.top + (window.bottom - window.top - 1.0) * row / (ROWS - 1);
        if (view_is_seen_at(rig, view, x, y, &likely))
            return true;
    }
    return false;
}

/* A stitcher refuses a first view that no camera sees, but the job's own need never be shown. */
static void check_sight(WeftJob *job) {
    /* A tracker's path has a key in every frame, and a sample of those is enough. */
    enum { MOST_CHECKED = 1000 };
    Aim *aim = &job->aim;
    bool has_planned = is_any_seen(job->rig, &job->view);
    /* Where a steadied view looks in the rig is known only as the frames come. */
    bool warns = !job->info.stabilises;
    for (int key = 0; key < aim->key_count; key += DIVIDE_UP(aim->key_count, MOST_CHECKED)) {
        WeftView view = job->view;
        weft_path_view(aim->keys, aim->key_count, aim->keys[key].time, &view);
        const bool is_seen = is_any_seen(job->rig, &view);
        if (is_seen && !has_planned)
            aim->planned = view;
        if (!is_seen && warns)
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: line %d: the key at %g s looks where no camera sees, so it is black",
                     job->settings.params.path, aim->key_lines[key], aim->keys[key].time);
        has_planned |= is_seen;
        warns &= is_seen;
    }
}

WeftStatus flight_check_view(WeftJob *job, WeftError *error) {
    Aim *aim = &job->aim;
    aim->planned = job->view;
    for (int key = 0; key < aim->key_count; key++)
        if (path_check_key(aim->keys[key], &job->view, error))
            return FAIL(error, WEFT_ERROR_DATA, "%s: line %d: %s", job->settings.params.path,
                        aim->key_lines[key], error->message);
    warn_of_ignored(job);
    /* What a camera sees of the ground is no matter of direction alone. */
    if (aim->key_count && job->view.projection != WEFT_PROJECTION_GROUND)
        check_sight(job);
    return WEFT_OK;
}

void flight_check_times(WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    const Inputs *inputs = &job->inputs;
    if (inputs->still && job->aim.key_count > 1 && outputs_hold_one_picture(job))
        log_line(
            &job->log, params->start ? WEFT_LOG_INFO : WEFT_LOG_WARNING,
            "%s: one picture shows only the view at %g s; for the whole path, write a video or "
            "numbered pictures",
            params->path, params->start);
    if (inputs->still || !job->aim.key_count)
        return;
    /* The count of frames may have been cut short, and the span ends with the shortest input. */
    const Span span = inputs_span(inputs);
    const double end = fmax(span.end - span.start,
                            (double)(inputs->first + inputs->frame_count) * inputs_period(inputs));
    if (span.end > span.start && job->aim.keys[0].time >= end)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: its first key is at %g s, and %s ends at %.3f s, so the view stays still; t "
                 "is in seconds",
                 params->path, job->aim.keys[0].time, inputs->infos[0]->name, end);
}
