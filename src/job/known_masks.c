#include "job/known_masks.h"

#include "base/camera_size.h"
#include "base/lens_models.h"
#include "base/mask_corners.h"
#include "job/calibration.h"
#include "job/job.h"

int known_mask_count(const WeftJob *job) {
    const char *const *masks = job->settings.params.masks;
    int count = 0;
    while (masks && masks[count])
        count++;
    return count;
}

static const char *mask_name(const WeftJob *job, int index) {
    return job->settings.params.masks[known_mask_count(job) > 1 ? index : 0];
}

WeftStatus known_mask_read(WeftJob *job, int index, WeftReader **reader, const WeftImage **mask,
                           WeftError *error) {
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    params.as_stored = true;
    params.threads = job->settings.params.threads;
    TRY(weft_reader_open(mask_name(job, index), &params, reader, error));
    return moment_read(*reader, 0, mask, NULL, error);
}

static WeftStatus set_mask(WeftJob *job, int index, const WeftImage *mask, const char *name,
                           WeftError *error) {
    WeftCamera camera;
    weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
    if (!camera.input_aspect &&
        !shapes_agree(mask->width, mask->height, camera.width, camera.height))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: this mask is %dx%d, and its camera's pictures have another shape, %dx%d",
                    name, mask->width, mask->height, camera.width, camera.height);
    return name_failure(name, weft_rig_set_mask(job->rig, index, mask, error), error);
}

WeftStatus known_masks_apply(WeftJob *job, WeftError *error) {
    const int count = known_mask_count(job), cameras = weft_rig_camera_count(job->rig);
    if (count > 1 && count != cameras)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: there are %d masks for %d cameras; give one for all, or one for each",
                    mask_name(job, 0), count, cameras);
    for (int index = 0; index < count; index++) {
        WeftReader *reader = NULL;
        const WeftImage *mask;
        WeftStatus status = known_mask_read(job, index, &reader, &mask, error);
        for (int camera = index; !status && camera < cameras; camera += count)
            status = set_mask(job, camera, mask, mask_name(job, index), error);
        weft_reader_close(reader);
        TRY(status);
    }
    return WEFT_OK;
}

static bool lacks_circle(const WeftCamera *camera) {
    return lens_model_is_fisheye(camera->intrinsics.model) && !camera->disabled &&
           camera->crop.right <= camera->crop.left;
}

/* The middle of a recording is seldom black, and is the same whatever part of it is stitched. */
static WeftStatus find_in_middle(WeftJob *job, const WeftMediaInfo *input, WeftCamera *camera,
                                 WeftError *error) {
    WeftReaderParams params = inputs_reader_params(job);
    params.warn = NULL;
    WeftReader *reader = NULL;
    const WeftImage *frame;
    TRY(weft_reader_open(input->name, &params, &reader, error));
    WeftStatus status = moment_read(reader, input->duration / 2, &frame, NULL, error);
    if (status == WEFT_ERROR_DATA)
        status = moment_read(reader, 0, &frame, NULL, error);
    if (!status)
        status = calibration_find_circle(job->info.device, frame, camera, error);
    weft_reader_close(reader);
    return status;
}

WeftStatus known_circle_find(WeftJob *job, int input, WeftCamera *camera, WeftError *error) {
    Inputs *inputs = &job->inputs;
    if (inputs->seekable && !inputs->still)
        return find_in_middle(job, inputs->infos[input], camera, error);
    if (!inputs->timeline)
        TRY(inputs_start(job, job->settings.params.start, 0, error));
    weft_spool_trim(job->memory.spool);
    return calibration_find_circle(job->info.device, &inputs->frames[input], camera, error);
}

WeftStatus known_circles_find(WeftJob *job, WeftError *error) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        bool is_settled = !job->inputs.count || !lacks_circle(&camera);
        if (!is_settled)
            TRY(mask_gives_circle(job->rig, index, &is_settled, error));
        if (is_settled)
            continue;
        const int input = job->position.sources[index];
        TRY(known_circle_find(job, input, &camera, error));
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
        const WeftRect crop = camera.crop;
        if (crop.right > crop.left)
            log_line(&job->log, WEFT_LOG_VERBOSE, "%s: its circle is %dx%d, at %d, %d",
                     job->inputs.infos[input]->name, crop.right - crop.left, crop.bottom - crop.top,
                     crop.left, crop.top);
    }
    return WEFT_OK;
}
