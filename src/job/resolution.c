#include "job/resolution.h"

#include "base/calibration_limits.h"
#include "base/util.h"
#include "base/vector.h"
#include "job/in_strips.h"
#include "job/job.h"

#include <math.h>

/* A loss of less than this is rounding. */
#define NEARLY_ALL 0.98

static int window_width(const WeftView *view) {
    const WeftRect window = weft_view_window(view);
    return window.right - window.left;
}

/* Returns the middle one of the angles that a pixel spans at the centre of each picture. */
static double camera_pitch(const WeftRig *rig) {
    double pitches[WEFT_MAX_CAMERAS], rays[2][3];
    int count = 0;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++) {
        const double x = camera.width / 2.0 + camera.shift[0];
        const double y = camera.height / 2.0 + camera.shift[1];
        if (!camera.disabled && weft_rig_to_direction(rig, index, x - 1, y, rays[0]) &&
            weft_rig_to_direction(rig, index, x, y, rays[1]))
            insert_sorted(pitches, count++, vector_angle(rays[0], rays[1]));
    }
    return count ? pitches[count / 2] : INFINITY;
}

static double view_pitch(WeftView view) {
    double rays[2][3];
    view.window = (WeftRect){0};
    for (int side = 0; side < 2; side++)
        weft_view_to_direction(&view, view.width / 2.0 - side, view.height / 2.0, rays[side]);
    return vector_angle(rays[0], rays[1]);
}

static bool outputs_take_rows(const WeftJob *job) {
    const Settings *settings = &job->settings;
    bool all_do = in_strips_are_used(job);
    for (int output = 0; output < settings->output_count; output++)
        all_do &= weft_writer_takes_rows(settings->params.outputs[output], &settings->writing);
    return all_do;
}

/* Calibration lowers the resolution only of a canvas that would pass its limits. */
static bool is_at_limit(const WeftView *view) {
    return (double)view->width * view->height >= NEARLY_ALL * CALIBRATION_VIEW_PIXELS ||
           view->width >= NEARLY_ALL * CALIBRATION_VIEW_WIDTH;
}

WeftStatus resolution_restore(WeftJob *job, double *fraction, WeftError *error) {
    WeftView *view = &job->view;
    const Settings *settings = &job->settings;
    *fraction = 0;
    if (has_rig(&settings->params) || settings->stitch.view || settings->reframes ||
        !job->inputs.still || job->inputs.count < 3 || !is_at_limit(view))
        return WEFT_OK;
    *fraction = fmin(camera_pitch(job->rig) / view_pitch(*view), 1);
    if (*fraction > NEARLY_ALL || !outputs_take_rows(job))
        return WEFT_OK;
    const double scale =
        fmin(1 / *fraction, (double)WEFT_MAX_SIDE / MAX(view->width, view->height));
    *fraction *= scale;
    return weft_view_resize(view, (int)(window_width(view) * scale), 0, error);
}

static bool outputs_hold(const WeftJob *job, const WeftView *view) {
    const Settings *settings = &job->settings;
    const WeftRect window = weft_view_window(view);
    for (int output = 0; output < settings->output_count && !settings->splits_faces; output++) {
        const int factor = output ? settings->stitch.copy_factors[output - 1] : 1;
        WeftImage picture = {.format = WEFT_FORMAT_RGB24,
                             .width = DIVIDE_UP(window.right - window.left, factor),
                             .height = DIVIDE_UP(window.bottom - window.top, factor)};
        if (weft_writer_choose_format(settings->params.outputs[output], &settings->writing,
                                      &picture, NULL) == WEFT_ERROR_LIMIT)
            return false;
    }
    return true;
}

WeftStatus resolution_fit(WeftJob *job, double fraction, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (!fraction || params->width || params->canvas_width || !job->settings.output_count)
        return WEFT_OK;
    const WeftView whole = job->view;
    int width = window_width(&whole);
    while (outputs_take_rows(job) && width > 1 && !outputs_hold(job, &job->view)) {
        job->view = whole;
        width -= DIVIDE_UP(width, 256);
        TRY(weft_view_resize(&job->view, width, 0, error));
    }
    const double full = window_width(&whole) / fraction;
    if (width < NEARLY_ALL * full)
        log_line(
            &job->log, WEFT_LOG_WARNING,
            "%s: it has %.0f%% of the pictures' resolution; all of it is a width of %.0f pixels, "
            "which %s",
            params->outputs[0], 100 * width / full, full,
            full <= WEFT_MAX_SIDE ? "a TIFF can have" : "is more than any output can have");
    return WEFT_OK;
}
