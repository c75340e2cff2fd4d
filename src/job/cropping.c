#include "job/cropping.h"

#include "job/crop_loss.h"
#include "job/job.h"
#include "job/view.h"

/* A crop that loses more detail than this part of the pictures' area is reported. A spire against
 * the sky is about so much. */
#define MUCH_DETAIL 0.001
/* Players expect a whole sphere, so one that has this part of its height is filled to the poles. */
#define MOST_OF_SPHERE 0.8

static bool is_window_whole(const WeftView *view) {
    const WeftRect window = weft_view_window(view);
    return window.right - window.left == view->width && window.bottom - window.top == view->height;
}

/* Whether the caller has said how much is to be shown, in any way but by a crop. */
static bool is_view_given(const WeftJob *job) {
    const Settings *settings = &job->settings;
    return settings->stitch.view || settings->reframes || settings->params.path ||
           view_has_given_canvas(&settings->params) ||
           job->view.projection == WEFT_PROJECTION_GROUND;
}

/* A missing zenith or nadir is what filling is for. */
static void keep_sphere_whole(WeftView *view) {
    const WeftRect window = weft_view_window(view);
    const double rows = view->width * view->stretch / 2, above = (rows - view->height) / 2;
    const double top = (above + window.top) / rows, bottom = (above + window.bottom) / rows;
    if (view->projection == WEFT_PROJECTION_EQUIRECT && view->hfov == 360 &&
        window.right - window.left == view->width &&
        (top < 0.01 || bottom > 0.99 || bottom - top > MOST_OF_SPHERE))
        view->window = (WeftRect){0};
}

/* Moves one end of a window's side outward, if that makes its length even. */
static void make_even(int *start, int *end, int canvas) {
    if ((*end - *start) % 2 && *end < canvas)
        ++*end;
    else if ((*end - *start) % 2 && *start > 0)
        --*start;
}

static bool may_be_video(const WeftJob *job) {
    const Settings *settings = &job->settings;
    if (settings->params.kind == WEFT_JOB_CALIBRATE)
        return !job->inputs.count || !job->inputs.still;
    bool is_video = false;
    for (int index = 0; index < settings->output_count; index++)
        is_video |= weft_writer_is_video(settings->params.outputs[index]);
    return is_video;
}

static WeftStatus crop_to_bounds(WeftJob *job, bool is_implied, WeftError *error) {
    WeftView *view = &job->view;
    /* Filling alone does not change a canvas that a project chose. */
    const bool grows =
        !view_has_given_canvas(&job->settings.params) && !(is_implied && job->has_project_view);
    TRY(weft_rig_bound_view(job->rig, view, grows, error));
    if (is_implied)
        keep_sphere_whole(view);
    if (may_be_video(job) && view->window.right) {
        make_even(&view->window.left, &view->window.right, view->width);
        make_even(&view->window.top, &view->window.bottom, view->height);
    }
    return WEFT_OK;
}

static WeftStatus crop_to_rect(WeftView *view, WeftRect rect, WeftError *error) {
    if (rect.right > view->width || rect.bottom > view->height)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "the crop %d,%d,%d,%d reaches past the canvas, which is %dx%d; it is the left, "
                    "top, right and bottom, in pixels of that",
                    rect.left, rect.top, rect.right, rect.bottom, view->width, view->height);
    view->window = rect;
    return WEFT_OK;
}

WeftStatus cropping_adjust_view(WeftJob *job, WeftJobParams params, WeftError *error) {
    WeftView *view = &job->view;
    /* The window fitted what the cameras covered before they were levelled. */
    const bool is_stale =
        aim_has_turned_rig(job) && view->window.right && !job->settings.stitch.view && !params.crop;
    job->keeps_project_crop = job->has_project_view && !is_window_whole(view) && !is_stale;
    if (is_stale) {
        view->window = (WeftRect){0};
        params.crop = WEFT_CROP_AUTO;
    }
    TRY(view_aim(view, job->rig, &params, error));
    job->keeps_project_crop &= !is_window_whole(view);
    const bool is_implied = job->settings.stitch.fills && !job->settings.params.crop &&
                            !job->keeps_project_crop && !is_view_given(job);
    if (is_implied || params.crop == WEFT_CROP_BOUNDS)
        TRY(crop_to_bounds(job, is_implied, error));
    else if (params.crop == WEFT_CROP_AUTO)
        TRY(weft_rig_crop_view(job->rig, view, error));
    else if (params.crop == WEFT_CROP_GIVEN)
        TRY(crop_to_rect(view, params.crop_rect, error));
    if (params.width)
        TRY(weft_view_resize(view, params.width, 0, error));
    return weft_view_check(view, error);
}

/* The bounds stop where the projection would stretch the picture too far. */
static void report_bounds(WeftJob *job) {
    const CropLoss loss = crop_loss_measure(job);
    if (loss.lost >= 0.005)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: %.0f%% of the pictures lies beyond what the %s projection can show; for all "
                 "of it, choose equirect",
                 job->info.name, 100 * loss.lost, weft_projection_name(job->view.projection));
}

static void report_default(WeftJob *job) {
    const CropLoss loss = crop_loss_measure(job);
    if (loss.lost_detail > MUCH_DETAIL)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "the crop leaves out %.0f%% of the pictures; to keep that, crop to the bounds, or "
                 "fill the gaps",
                 100 * loss.lost);
}

void cropping_report(WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    const WeftView *view = &job->view;
    const bool fills = job->settings.stitch.fills;
    const bool is_sphere = view->projection == WEFT_PROJECTION_EQUIRECT && view->hfov == 360 &&
                           view->width * view->stretch <= 2 * view->height + 1 &&
                           is_window_whole(view);
    if (is_sphere || !view_has_hfov(view) || view_has_given_canvas(params))
        return;
    const bool is_default = !params->crop && !is_view_given(job);
    if (is_default && fills && job->keeps_project_crop)
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: its own crop is kept, and only that is filled; for more, crop to the bounds",
                 job->info.name);
    else if (params->crop == WEFT_CROP_BOUNDS || (is_default && fills && !job->has_project_view))
        report_bounds(job);
    else if (is_default && !job->has_project_view && !view_is_turned(params))
        report_default(job);
}
