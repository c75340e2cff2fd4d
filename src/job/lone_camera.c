#include "job/lone_camera.h"

#include "base/camera_size.h"
#include "base/cube.h"
#include "job/geometry.h"
#include "job/job.h"
#include "job/known_masks.h"
#include "job/picture_kind.h"
#include "job/rig_fit.h"

#include <math.h>
#include <stdlib.h>

/* Returns the frames' width over their height, as they are meant to be shown. */
static double true_aspect(const WeftJob *job) {
    const WeftMediaInfo *info = job->inputs.infos[0];
    if (job->settings.params.input_aspect)
        return job->settings.params.input_aspect;
    return (info->pixel_aspect > 0 ? info->pixel_aspect : 1) * info->picture.width /
           info->picture.height;
}

static bool is_two_to_one(double aspect) {
    return fabs(aspect - 2) < 0.02;
}

/* The view of an equirectangular picture that has the horizon in its middle. One that would reach
 * past the poles is taken to be squeezed, and to end at them. */
static WeftView equirect_view(const WeftJob *job, double aspect) {
    const WeftImage *picture = &job->inputs.pictures[0];
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = picture->width;
    view.height = picture->height;
    view.hfov = job->settings.params.fov ? job->settings.params.fov : 360;
    if (view.hfov / aspect > 179)
        aspect = view.hfov / 180;
    view.stretch = aspect * view.height / view.width;
    return view;
}

/* Finds the view of a panorama that has no tag to go by, and says what it had to guess. */
static WeftStatus guess_view(WeftJob *job, WeftPictureKind kind, WeftView *view, WeftError *error) {
    const char *name = job->info.name;
    const bool is_told = job->settings.params.lens == WEFT_LENS_HINT_EQUIRECT;
    const double aspect = true_aspect(job);
    const bool is_band = aspect > 2 && (kind == WEFT_PICTURE_RING || is_told);
    const bool is_whole = kind == WEFT_PICTURE_EQUIRECT && !job->settings.params.fov;
    if (!is_told && !is_two_to_one(aspect) && !is_band && !is_whole)
        return FAIL(
            error, WEFT_ERROR_DATA,
            "%s: it is not twice as wide as high, and has no tag that fits it; for a squeezed "
            "sphere, a part of one or a camera's picture, say what its lens is",
            name);
    *view = equirect_view(job, is_whole ? 2 : aspect);
    if (job->settings.params.fov)
        return WEFT_OK;
    if (is_two_to_one(aspect) && kind == WEFT_PICTURE_ORDINARY &&
        picture_kind_edges_differ(job->inputs.frames))
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it is taken for a sphere by its shape, but its left and right edges do not "
                 "seem to join; if it is none, say what its lens is",
                 name);
    else if (!is_two_to_one(aspect) && is_band && !is_whole)
        log_line(&job->log, is_told ? WEFT_LOG_INFO : WEFT_LOG_WARNING,
                 "%s: it is taken for an equirectangular band of 360 by %.0f degrees, with the "
                 "horizon in its middle",
                 name, 360 / aspect);
    else if (!is_two_to_one(aspect))
        log_line(&job->log, is_told ? WEFT_LOG_INFO : WEFT_LOG_WARNING,
                 "%s: it is not twice as wide as high, and is taken for a whole sphere that has "
                 "been squeezed",
                 name);
    return WEFT_OK;
}

static WeftStatus make_cube(WeftJob *job, bool is_eac, WeftError *error) {
    const char *name = job->info.name;
    if (job->settings.params.fov)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: a cube map takes no field of view", name);
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = is_eac ? WEFT_PROJECTION_EAC : WEFT_PROJECTION_CUBEMAP;
    view.width = job->inputs.pictures[0].width;
    view.height = job->inputs.pictures[0].height;
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s: its faces are laid out as %s", name,
             weft_projection_name(view.projection));
    return name_failure(name, weft_rig_create_for_panorama(&view, name, &job->rig, error), error);
}

static WeftStatus make_panorama(WeftJob *job, WeftPictureKind seen, WeftError *error) {
    const WeftMediaInfo *info = job->inputs.infos[0];
    const WeftJobParams *params = &job->settings.params;
    /* Faces that are seen to join outweigh a tag, which cannot tell of an equi-angular layout. */
    if (params->lens > WEFT_LENS_HINT_EQUIRECT || picture_is_cube(seen))
        return make_cube(job, params->lens == WEFT_LENS_HINT_EAC || seen == WEFT_PICTURE_EAC,
                         error);
    const bool is_told = params->lens == WEFT_LENS_HINT_EQUIRECT;
    const bool follows_tag = info->view && !params->fov && !params->input_aspect &&
                             (!is_told || info->view->projection == WEFT_PROJECTION_EQUIRECT) &&
                             (is_told || picture_kind_tag_fits(info) || seen == WEFT_PICTURE_RING ||
                              seen == WEFT_PICTURE_EQUIRECT);
    job->follows_tag = follows_tag;
    WeftView view;
    if (follows_tag)
        view = *info->view;
    else
        TRY(guess_view(job, seen, &view, error));
    /* A cube map is drawn as it is stored, whatever pose its tag gives it. */
    if (projection_is_cube(view.projection))
        view.yaw = view.pitch = view.roll = 0;
    return name_failure(info->name,
                        weft_rig_create_for_panorama(&view, info->name, &job->rig, error), error);
}

/* A fisheye's field of view is that of its circle, if it shows one. */
static WeftStatus fit_circle(WeftJob *job, WeftCamera *camera, WeftError *error) {
    camera->lens = WEFT_LENS_CIRCULAR_FISHEYE;
    TRY(known_circle_find(job, 0, camera, error));
    const WeftRect crop = camera->crop;
    if (crop.right <= crop.left) {
        camera->lens = WEFT_LENS_FISHEYE;
        return WEFT_OK;
    }
    camera->hfov *= CLEAR_FRACTION * camera->width / (crop.right - crop.left);
    camera->shift[0] = (crop.left + crop.right - camera->width) / 2.0;
    camera->shift[1] = (crop.top + crop.bottom - camera->height) / 2.0;
    return WEFT_OK;
}

static WeftStatus make_hinted_lens(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const WeftImage *picture = &job->inputs.pictures[0];
    if (!params->fov)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: its lens also needs a field of view",
                    job->info.name);
    if (params->lens == WEFT_LENS_HINT_RECTILINEAR && params->fov >= 179)
        return FAIL(error, WEFT_ERROR_USAGE, "a rectilinear lens sees less than 179 degrees");
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = picture->width;
    camera.height = (int)fmax(round(picture->width / true_aspect(job)), 1);
    if (camera.height != picture->height)
        camera.input_aspect = true_aspect(job);
    camera.hfov = params->fov;
    if (params->lens == WEFT_LENS_HINT_FISHEYE)
        TRY(fit_circle(job, &camera, error));
    TRY(weft_rig_create(&job->rig, error));
    return name_failure(job->info.name,
                        weft_rig_add_camera(job->rig, &camera, job->info.name, error), error);
}

/* A camera's small sizes are multiples of 16, so that 848x480 holds the picture of 3840x2160. */
static void allow_slight_squeeze(WeftJob *job) {
    const KnownLens *lens = job->lenses.items;
    const WeftImage *picture = &job->inputs.pictures[0];
    const int width = lens->camera.width, height = lens->camera.height;
    if (!lens->has_size || lens->camera.input_aspect || job->settings.params.input_aspect ||
        shapes_agree(picture->width, picture->height, width, height) ||
        fabs((double)picture->width * height / picture->height / width - 1) > 0.01)
        return;
    job->settings.params.input_aspect = (double)width / height;
    log_line(&job->log, WEFT_LOG_WARNING,
             "%s: its lens is calibrated for %dx%d, and the %dx%d of %s is taken to be that "
             "picture, slightly squeezed",
             lens->file, width, height, picture->width, picture->height, job->info.name);
}

/* A lens file describes the picture as it is stored, so the camera is rolled to make it upright. */
static WeftStatus make_known_lens(WeftJob *job, WeftError *error) {
    static const double rolls[9] = {[3] = 180, [6] = 90, [8] = -90};
    allow_slight_squeeze(job);
    TRY(geometry_make_rig(job, error));
    WeftCamera camera;
    weft_rig_get_camera(job->rig, 0, &camera, sizeof camera);
    camera.roll = rolls[job->inputs.infos[0]->orientation];
    return weft_rig_set_camera(job->rig, 0, &camera, error);
}

/* With no geometry that was measured on the stored picture, a still is read upright. */
static WeftStatus turn_upright(WeftJob *job, WeftError *error) {
    if (job->inputs.infos[0]->orientation <= 1 || !job->inputs.seekable)
        return WEFT_OK;
    char *name = strdup(job->info.name);
    job->settings.reads_upright = true;
    const WeftStatus status =
        name ? inputs_open(job, (const char *[]){name}, 1, error) : FAIL_MEMORY(error);
    free(name);
    job->info.name = status ? NULL : job->inputs.infos[0]->name;
    return status;
}

static WeftStatus judge_picture(WeftJob *job, WeftPictureKind *seen, WeftError *error) {
    TRY(inputs_start(job, job->settings.params.start, 0, error));
    TRY(rig_fit_judge(job, 0, seen, error));
    if (picture_kind_tag_fits(job->inputs.infos[0]))
        return WEFT_OK;
    if (*seen == WEFT_PICTURE_CIRCULAR_FISHEYE)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it shows one fisheye circle, and no sphere; say what its lens is",
                    job->info.name);
    if (*seen == WEFT_PICTURE_STEREO)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it seems to be stereo, as its halves show the same scene; crop it to one "
                    "eye first, or if it is one sphere, say so",
                    job->info.name);
    return WEFT_OK;
}

static WeftStatus make_rig(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (job->inputs.infos[0]->stereo)
        return FAIL(
            error, WEFT_ERROR_DATA,
            "%s: it is tagged as stereo, with a view for each eye; crop it to one eye first",
            job->info.name);
    if (job->lenses.count)
        return job->lenses.count == 1 ? make_known_lens(job, error) : WEFT_OK;
    if (!params->lens && params->fov)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: a field of view is given for its lens, but not the lens's kind",
                    job->info.name);
    TRY(turn_upright(job, error));
    if (params->lens == WEFT_LENS_HINT_RECTILINEAR || params->lens == WEFT_LENS_HINT_FISHEYE)
        return make_hinted_lens(job, error);
    WeftPictureKind seen = WEFT_PICTURE_UNKNOWN;
    if (!params->lens)
        TRY(judge_picture(job, &seen, error));
    if (seen != WEFT_PICTURE_DUAL_FISHEYE)
        return make_panorama(job, seen, error);
    /* A stitch starts earlier, for its lead-in. */
    if (job->inputs.seekable && !job->inputs.still)
        inputs_stop(&job->inputs);
    return WEFT_OK;
}

WeftStatus lone_camera_make_rig(WeftJob *job, WeftError *error) {
    const WeftLensHint lens = job->settings.params.lens;
    const bool is_unstitched = job->telemetry && job->telemetry->is_unstitched;
    if (lens == WEFT_LENS_HINT_FLAT)
        return WEFT_OK;
    if (lens >= WEFT_LENS_HINT_EQUIRECT && job->inputs.count > 1)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: a finished sphere is one input, not %d",
                    job->info.name, job->inputs.count);
    if (lens < WEFT_LENS_HINT_EQUIRECT &&
        (!job->settings.reframes || job->inputs.count > 1 || lens == WEFT_LENS_HINT_DUAL_FISHEYE ||
         (is_unstitched && !lens && !job->lenses.count)))
        return WEFT_OK;
    TRY(make_rig(job, error));
    /* One picture has no overlaps, so nothing is matched, and no frame depends on an earlier one.
     */
    WeftStitchParams *stitch = &job->settings.stitch;
    if (job->rig) {
        stitch->seam = WEFT_SEAM_HOLD;
        stitch->exposure = WEFT_EXPOSURE_NONE;
        stitch->parallax = WEFT_PARALLAX_NONE;
    }
    return WEFT_OK;
}
