#include "job/known_lenses.h"

#include "base/camera_size.h"
#include "job/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

WeftStatus known_import(WeftJob *job, const char *name, WeftRig **rig, const WeftImportInfo **info,
                        WeftError *error) {
    WeftImportParams params;
    weft_import_defaults(&params, sizeof params);
    if (job->settings.params.lens != WEFT_LENS_HINT_FLAT)
        params.lens = job->settings.params.lens;
    params.warn = log_warning;
    params.user = &job->log;
    return weft_import(name, &params, rig, info, error);
}

static WeftStatus add_lenses(KnownLenses *known, const WeftRig *rig, const char *file,
                             bool has_size, WeftError *error) {
    const int count = known->count + weft_rig_camera_count(rig);
    if (count > WEFT_MAX_CAMERAS)
        return FAIL(error, WEFT_ERROR_LIMIT, "%s: there are more than %d lenses", file,
                    WEFT_MAX_CAMERAS);
    KnownLens *items = realloc(known->items, count * sizeof *items);
    if (!items)
        return FAIL_MEMORY(error);
    known->items = items;
    for (int index = 0; known->count < count; index++) {
        KnownLens *lens = &items[known->count++];
        *lens = (KnownLens){.file = file, .has_size = has_size};
        weft_rig_get_camera(rig, index, &lens->camera, sizeof lens->camera);
    }
    return WEFT_OK;
}

WeftStatus known_lenses_read(WeftJob *job, WeftError *error) {
    for (const char *const *file = job->settings.params.lens_files; file && *file; file++) {
        WeftRig *rig;
        const WeftImportInfo *info;
        TRY(known_import(job, *file, &rig, &info, error));
        const WeftStatus status = add_lenses(&job->lenses, rig, *file, info->has_size, error);
        weft_rig_destroy(rig);
        TRY(status);
    }
    return WEFT_OK;
}

/* Without a size, only a centre far from the middle shows that the frames have another. */
static void doubt_size(WeftJob *job, const char *file, const WeftCamera *camera) {
    const double *centre = camera->intrinsics.centre;
    if (fabs(centre[0] / camera->width - 0.5) > 0.12 ||
        fabs(centre[1] / camera->height - 0.5) > 0.12)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it gives no size, and its centre at %.0f, %.0f is far from the middle of "
                 "frames of %dx%d; if it was calibrated at another size, add that to the file",
                 file, centre[0], centre[1], camera->width, camera->height);
}

WeftStatus known_rig_take_sizes(WeftJob *job, WeftError *error) {
    if (!job->inputs.count)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it gives no size for its pictures; name one from each camera",
                    job->info.name);
    WeftCamera camera;
    for (int index = 0; index < job->inputs.count; index++) {
        weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        camera.width = job->inputs.pictures[index].width;
        camera.height = job->inputs.pictures[index].height;
        doubt_size(job, job->info.name, &camera);
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
    }
    return WEFT_OK;
}

static void copy_lens(const WeftCamera *from, WeftCamera *to) {
    if (from->crop.right > from->crop.left || to->crop.right <= to->crop.left ||
        !from->intrinsics.model) {
        to->lens = from->lens;
        to->crop = from->crop;
    }
    to->intrinsics = from->intrinsics;
    to->hfov = from->hfov;
    to->input_aspect = from->input_aspect;
    to->same_lens_as = -1;
    memcpy(to->distortion, from->distortion, sizeof to->distortion);
    memcpy(to->shift, from->shift, sizeof to->shift);
    memcpy(to->readout, from->readout, sizeof to->readout);
    memcpy(to->shear, from->shear, sizeof to->shear);
}

WeftStatus known_lens_apply(WeftJob *job, int index, int count, const WeftMediaInfo *input,
                            WeftCamera *camera, WeftError *error) {
    const KnownLenses *known = &job->lenses;
    if (known->count != 1 && known->count != count)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: there are %d lenses for %d cameras; give one for all, or one for each",
                    known->items[0].file, known->count, count);
    KnownLens lens = known->items[known->count > 1 ? index : 0];
    const WeftImage own = {.width = camera->width, .height = camera->height};
    const WeftMediaInfo no_input = {.picture = own};
    input = input ? input : &no_input;
    const WeftImage *size = own.width ? &own : &input->picture;
    if (!lens.has_size) {
        lens.camera.width = input->picture.width;
        lens.camera.height = input->picture.height;
        if (known->count > 1 || !index)
            doubt_size(job, lens.file, &lens.camera);
    }
    if (job->settings.params.input_aspect)
        lens.camera.input_aspect = job->settings.params.input_aspect;
    const int height = lens.camera.input_aspect && !own.width
                           ? (int)lround(size->width / lens.camera.input_aspect)
                           : size->height;
    if (!shapes_agree(size->width, height, lens.camera.width, lens.camera.height))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: its lens is calibrated for %dx%d, and %s has another shape, %dx%d; "
                    "calibrate in the mode that the camera records in",
                    lens.file, lens.camera.width, lens.camera.height,
                    own.width ? "the rig's camera" : input->name, size->width, size->height);
    lens_scale(&lens.camera, size->width, height);
    camera->width = size->width;
    camera->height = height;
    copy_lens(&lens.camera, camera);
    return WEFT_OK;
}
