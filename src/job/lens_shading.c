#include "job/lens_shading.h"

#include "base/host_device.h"
#include "base/util.h"
#include "job/job.h"

#include <math.h>
#include <stdlib.h>
#include <weft/scale.h>

enum {
    /* A copy's shorter side is at most this long. Many pictures get the next, to save memory,
     * and very many the last, as each is then only a few pixels of the panorama. */
    FINE_SIDE = 768,
    COARSE_SIDE = 256,
    TINY_SIDE = 96,
    MOST_FINE_INPUTS = 8,
    MOST_COARSE_INPUTS = 64,
    PANORAMA_SIDE = 1024,
    KNOTS = WEFT_SHADING_STEPS + 1,
};

/* What one moment shows of one camera. */
typedef struct Losses {
    double of[3][KNOTS];
} Losses;

static WeftStatus begin(WeftJob *job, WeftError *error) {
    LensShading *shading = &job->lens_shading;
    TRY(host_device_open(job->settings.params.threads, &shading->device, error));
    shading->inputs = calloc(job->inputs.count, sizeof *shading->inputs);
    return shading->inputs ? WEFT_OK : FAIL_MEMORY(error);
}

static int copy_side(const WeftJob *job) {
    const int count = job->inputs.count;
    return count > MOST_COARSE_INPUTS ? TINY_SIDE
           : count > MOST_FINE_INPUTS ? COARSE_SIDE
                                      : FINE_SIDE;
}

uint64_t lens_shading_bytes(const WeftJob *job) {
    double bytes = 0;
    for (int input = 0; input < job->inputs.count; input++) {
        const WeftMediaInfo *info = job->inputs.infos[input];
        const double scale =
            fmin((double)copy_side(job) / MIN(info->picture.width, info->picture.height), 1);
        bytes += (double)weft_image_packed_bytes(&info->picture) * scale * scale *
                 (info->still ? 1 : MOMENTS);
    }
    return (uint64_t)bytes;
}

static WeftStatus keep_copy(WeftJob *job, int input, const WeftImage *frame, WeftError *error) {
    LensShading *shading = &job->lens_shading;
    if (!shading->inputs)
        TRY(begin(job, error));
    Thumbnails *kept = &shading->inputs[input];
    const int factor =
        MIN(DIVIDE_UP(MIN(frame->width, frame->height), copy_side(job)), WEFT_MAX_SCALE_FACTOR);
    WeftImage *copy = &kept->frames[kept->count];
    *copy = (WeftImage){.format = frame->format,
                        .width = DIVIDE_UP(frame->width, factor),
                        .height = DIVIDE_UP(frame->height, factor),
                        .bits = frame->bits,
                        .color = frame->color};
    TRY(weft_image_alloc(copy, error));
    kept->count++;
    WeftDevice *device = frame->memory == WEFT_MEMORY_HOST ? shading->device : job->info.device;
    return weft_scale_down(device, frame, copy, factor, NULL, error);
}

void lens_shading_add_frame(WeftJob *job, int input, const WeftImage *frame) {
    if (!job->lens_shading.failure.status)
        keep_copy(job, input, frame, &job->lens_shading.failure);
}

static int count_moments(const WeftJob *job) {
    int count = 1;
    for (int input = 0; input < job->inputs.count; input++)
        count = MAX(count, job->lens_shading.inputs[input].count);
    return count;
}

static void gather_frames(const WeftJob *job, int moment, WeftImage *frames) {
    const int cameras = weft_rig_camera_count(job->rig);
    for (int camera = 0; camera < cameras; camera++) {
        const int input =
            cameras == job->inputs.count ? camera : weft_rig_camera_source(job->rig, camera);
        const Thumbnails *kept = &job->lens_shading.inputs[input];
        frames[camera] = kept->frames[MIN(moment, kept->count - 1)];
    }
}

/* Only the stitcher's exposure is of use, so the rest is as cheap as it can be. */
static WeftStatus create_stitcher(const WeftJob *job, const WeftImage *frames,
                                  WeftStitcher **stitcher, WeftError *error) {
    WeftView view;
    weft_rig_get_view(job->rig, &view, sizeof view);
    const WeftRect window = weft_view_window(&view);
    const int width = window.right - window.left, longest = MAX(width, window.bottom - window.top);
    if (longest > PANORAMA_SIDE)
        TRY(weft_view_resize(&view, MAX((int)((int64_t)width * PANORAMA_SIDE / longest), 1), 0,
                             error));
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &view;
    params.still = true;
    params.seam = WEFT_SEAM_CENTRE;
    params.blend = WEFT_BLEND_NONE;
    params.stacks = WEFT_STACKS_NONE;
    return weft_stitcher_create(job->lens_shading.device, job->rig, frames,
                                weft_rig_camera_count(job->rig), &params, stitcher, error);
}

static WeftStatus stitch_moments(const WeftJob *job, WeftStitcher *stitcher, WeftImage *frames,
                                 const WeftImage *panorama, Losses (*found)[MOMENTS],
                                 WeftError *error) {
    for (int moment = 0; moment < count_moments(job); moment++) {
        gather_frames(job, moment, frames);
        TRY(weft_stitcher_run(stitcher, frames, panorama, error));
        for (int camera = 0; camera < weft_rig_camera_count(job->rig); camera++)
            TRY(weft_stitcher_get_shading(stitcher, camera, found[camera][moment].of, error));
    }
    return WEFT_OK;
}

static WeftStatus measure(const WeftJob *job, WeftImage *frames, Losses (*found)[MOMENTS],
                          WeftError *error) {
    WeftStitcher *stitcher = NULL;
    gather_frames(job, 0, frames);
    TRY(create_stitcher(job, frames, &stitcher, error));
    WeftImage panorama = *weft_stitcher_output(stitcher, 0);
    WeftStatus status = weft_image_alloc(&panorama, error);
    if (!status)
        status = stitch_moments(job, stitcher, frames, &panorama, found, error);
    weft_image_free(&panorama);
    weft_stitcher_destroy(stitcher);
    return status;
}

/* The median ignores a moment that is black, or in which something blocks a lens. */
static double median_loss(const Losses *moments, int count, int color, int knot) {
    double sorted[MOMENTS] = {0};
    for (int moment = 0; moment < count; moment++)
        insert_sorted(sorted, moment, moments[moment].of[color][knot]);
    return sorted[count / 2];
}

static WeftStatus set_shading(WeftRig *rig, int index, const Losses *moments, int count,
                              WeftError *error) {
    WeftCamera camera;
    weft_rig_get_camera(rig, index, &camera, sizeof camera);
    for (int color = 0; color < 3; color++)
        for (int knot = 0; knot < KNOTS; knot++)
            camera.shading[color][knot] = median_loss(moments, count, color, knot);
    return weft_rig_set_camera(rig, index, &camera, error);
}

static WeftStatus find_shading(WeftJob *job, WeftError *error) {
    const int cameras = weft_rig_camera_count(job->rig);
    WeftImage *frames = calloc(cameras, sizeof *frames);
    Losses(*found)[MOMENTS] = calloc(cameras, sizeof *found);
    WeftStatus status = frames && found ? measure(job, frames, found, error) : FAIL_MEMORY(error);
    for (int camera = 0; camera < cameras && !status; camera++)
        status = set_shading(job->rig, camera, found[camera], count_moments(job), error);
    free(frames);
    free(found);
    return status;
}

void lens_shading_save(WeftJob *job) {
    WeftError *failure = &job->lens_shading.failure;
    if (failure->status || find_shading(job, failure))
        log_line(&job->log, WEFT_LOG_VERBOSE, "%s: the rig has no lens shading: %s", job->info.name,
                 failure->message);
}

void lens_shading_release(WeftJob *job) {
    LensShading *shading = &job->lens_shading;
    for (int input = 0; shading->inputs && input < job->inputs.count; input++)
        for (int moment = 0; moment < shading->inputs[input].count; moment++)
            weft_image_free(&shading->inputs[input].frames[moment]);
    free(shading->inputs);
    weft_device_close(shading->device);
    *shading = (LensShading){0};
}
