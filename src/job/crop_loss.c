#include "job/crop_loss.h"

#include "base/image.h"
#include "base/util.h"
#include "job/job.h"

#include <math.h>

/* A picture is cut into at most MOST_CELLS by MOST_CELLS. Across the middle of a cell lie RUNS runs
 * of pixels, whose means are free of noise. */
enum { MOST_CELLS = 48, FEWEST_CELLS = 12, MOST_POINTS = 1 << 16, RUNS = 8 };

/* Two neighbouring runs differ by more than this part of white at an edge, and by less in clouds.
 */
#define LEAST_CONTRAST 0.06
/* A ragged edge is no deeper than this part of the window's shorter side. */
#define TRIM_DEPTH 0.08
#define ASSUMED_DETAIL 0.2

static const WeftImage *readable_frame(const WeftJob *job, int camera) {
    if (!job->inputs.frames)
        return NULL;
    const WeftImage *frame = &job->inputs.frames[job->position.sources[camera]];
    const WeftFormatInfo *format = weft_format_info(frame->format);
    const bool is_plain = frame->memory == WEFT_MEMORY_HOST && frame->planes[0].data &&
                          format->sample_bytes <= 2 && !format->group_samples &&
                          frame->color.transfer != WEFT_TRANSFER_RADIANCE;
    return is_plain ? frame : NULL;
}

/* Returns the mean of green or luma, from 0 to 1. */
static double mean_of_run(const WeftImage *frame, int left, int length, int y) {
    const WeftFormatInfo *format = weft_format_info(frame->format);
    const WeftComponent *component = &format->components[format->model == WEFT_MODEL_RGB];
    const uint8_t *row = image_row(frame, component->plane, y) + component->offset;
    double sum = 0;
    for (int x = left; x < left + length; x++) {
        const uint8_t *sample = row + (size_t)MIN(x, frame->width - 1) * component->step;
        sum += format->sample_bytes == 1 ? *sample : (sample[0] | sample[1] << 8) >> format->shift;
    }
    const double mean = sum / length / (1 << (frame->bits ? frame->bits : format->depth));
    return format->model == WEFT_MODEL_BAYER ? sqrt(mean) : mean;
}

static bool has_detail(const WeftImage *frame, int cells, int column, int row) {
    /* An even length takes as much of each colour of a mosaic. */
    const int length = ROUND_UP(DIVIDE_UP(frame->width, cells * RUNS), 2);
    const int left = frame->width * column / cells;
    const int right = frame->width * (column + 1) / cells;
    const int y = frame->height * (2 * row + 1) / (2 * cells);
    double before = mean_of_run(frame, left, length, y);
    for (int x = left + length; x <= right; x += length) {
        const double mean = mean_of_run(frame, x, length, y);
        if (fabs(mean - before) > LEAST_CONTRAST)
            return true;
        before = mean;
    }
    return false;
}

/* Returns how many pixels outside the window a direction lies, or 0. */
static double distance_outside(const WeftView *view, const double direction[3]) {
    const WeftRect window = weft_view_window(view);
    double x, y;
    if (!weft_view_from_direction(view, direction, &x, &y))
        return INFINITY;
    return fmax(fmax(fmax(-1 - x, x - (window.right - window.left)),
                     fmax(-1 - y, y - (window.bottom - window.top))),
                0);
}

/* Any crop of a row of photos loses their corners, where no subject is framed. */
static bool is_in_corner(int cells, int column, int row) {
    const int x = 2 * column + 1 - cells, y = 2 * row + 1 - cells;
    return x * x + y * y > cells * cells;
}

/* Adds to counts of cells, and returns how many of its cells the camera uses. */
static int measure_camera(const WeftJob *job, int index, int cells, CropLoss *loss) {
    const WeftRect window = weft_view_window(&job->view);
    const double trim = TRIM_DEPTH * MIN(window.right - window.left, window.bottom - window.top);
    const WeftImage *frame = readable_frame(job, index);
    WeftCamera camera;
    weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
    int used = 0;
    for (int row = 0; row < cells; row++)
        for (int column = 0; column < cells; column++) {
            double direction[3];
            if (!weft_rig_to_direction(job->rig, index, camera.width * (column + 0.5) / cells,
                                       camera.height * (row + 0.5) / cells, direction) ||
                !weft_rig_camera_sees(job->rig, index, direction))
                continue;
            const double distance = distance_outside(&job->view, direction);
            used++;
            loss->lost += distance > 0;
            if (distance > trim && !is_in_corner(cells, column, row))
                loss->lost_detail += frame ? has_detail(frame, cells, column, row) : ASSUMED_DETAIL;
        }
    return used;
}

CropLoss crop_loss_measure(const WeftJob *job) {
    const int count = weft_rig_camera_count(job->rig);
    const int cells = CLAMP((int)sqrt((double)MOST_POINTS / count), FEWEST_CELLS, MOST_CELLS);
    CropLoss loss = {0};
    int used = 0;
    for (int index = 0; index < count; index++) {
        const double before = loss.lost;
        used += measure_camera(job, index, cells, &loss);
        if (loss.lost > before)
            weft_spool_trim(job->memory.spool);
    }
    return (CropLoss){loss.lost / MAX(used, 1), loss.lost_detail / MAX(used, 1)};
}
