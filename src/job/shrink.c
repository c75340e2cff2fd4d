#include "job/shrink.h"

#include "job/job.h"
#include "job/outputs.h"

#include <math.h>

/* Inputs with fewer pixels in all are quick to decode whole. */
#define LEAST_PIXELS 0x1p26
/* The stitcher's own mip levels leave at least this many source pixels to an output pixel. */
#define LEAST_PITCH 1.5

enum { MOST_SHRINK = 8, LATTICE = 8 };

/* Returns how many of a camera's pixels lie between two of the output's, around a point of
 * its picture. It is infinite if the output does not show that point. */
static double pitch_at(const WeftJob *job, int camera, double x, double y) {
    const WeftRect window = weft_view_window(&job->view);
    double direction[3], shown[3][2];
    for (int point = 0; point < 3; point++)
        if (!weft_rig_to_direction(job->rig, camera, x + (point == 1), y + (point == 2),
                                   direction) ||
            !weft_view_from_direction(&job->view, direction, &shown[point][0], &shown[point][1]))
            return INFINITY;
    if (shown[0][0] < 0 || shown[0][0] > window.right - window.left || shown[0][1] < 0 ||
        shown[0][1] > window.bottom - window.top)
        return INFINITY;
    /* Towards a pole, rows are stretched and show no more detail, so the other axis counts. */
    const double across[2] = {shown[1][0] - shown[0][0], shown[2][0] - shown[0][0]};
    const double down[2] = {shown[1][1] - shown[0][1], shown[2][1] - shown[0][1]};
    return 1 / sqrt(job->view.projection == WEFT_PROJECTION_EQUIRECT
                        ? down[0] * down[0] + down[1] * down[1]
                        : fabs(across[0] * down[1] - across[1] * down[0]));
}

static int choose_shrink(const WeftJob *job) {
    double pitch = INFINITY;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        const double scale =
            (double)job->inputs.pictures[job->position.sources[index]].width / camera.width;
        for (int row = 0; row < LATTICE && !camera.disabled; row++)
            for (int column = 0; column < LATTICE; column++)
                pitch = fmin(pitch,
                             scale * pitch_at(job, index, (column + 0.5) * camera.width / LATTICE,
                                              (row + 0.5) * camera.height / LATTICE));
    }
    int shrink = 1;
    while (isfinite(pitch) && shrink < MOST_SHRINK && pitch >= 2 * shrink * LEAST_PITCH)
        shrink *= 2;
    return shrink;
}

static bool are_large_photos(const Inputs *inputs) {
    double pixels = 0;
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *info = inputs->infos[index];
        if (info->file_type && !strcmp(info->file_type, "jpeg"))
            pixels += (double)info->picture.width * info->picture.height;
    }
    return inputs->still && pixels >= LEAST_PIXELS;
}

WeftStatus shrink_inputs(WeftJob *job, WeftError *error) {
    const WeftReaderParams *reading = &job->settings.reading;
    const bool is_mosaic = reading->pattern || reading->bits;
    if (!outputs_hold_one_picture(job) || job->aim.key_count || is_mosaic ||
        !are_large_photos(&job->inputs))
        return WEFT_OK;
    const int shrink = choose_shrink(job);
    if (shrink == 1)
        return WEFT_OK;
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s: JPEGs are decoded up to %d times smaller",
             job->info.name, shrink);
    job->settings.reading.shrink = shrink;
    return inputs_reopen(job, error);
}
