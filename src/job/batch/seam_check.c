/* Each lens's view of the seam is drawn as a strip, and patches of one strip are sought in the
 * other by normalised cross-correlation. Parallax moves a patch only across the seam, and only one
 * way. Any other shift is an error of the rig. */
#include "job/batch/seam_check.h"

#include "base/exact_math.h"
#include "base/rotation.h"
#include "base/util.h"
#include "job/batch/survey.h"
#include "job/job.h"
#include "job/moments.h"

#include <math.h>
#include <weft/convert.h>

enum {
    SAMPLES_A_DEGREE = 4,
    COLUMNS = 360 * SAMPLES_A_DEGREE,
    PATCH_COLUMNS = 24,
    PATCH_ROWS = 20,
    REACH_ALONG = 8,
    REACH_ACROSS = 16,
    ROWS = PATCH_ROWS + 2 * REACH_ACROSS,
    TOLERANCE = 1,     /* A shift of this many samples is no error. */
    PEAK_RADIUS = 3,   /* Scores further from the best than this belong to other matches. */
    LEAST_PATCHES = 6, /* Fewer prove nothing. */
    UNSEEN = -1,
};

#define LEAST_DEVIATION 4.0 /* A patch whose grey levels vary by less is plain. */
#define GOOD_SCORE 0.8
#define POOR_SCORE 0.6
#define CLEAR_LEAD 0.05

typedef int16_t Strip[ROWS][COLUMNS];

typedef struct Tally {
    int detailed, unmatched; /* Patches with detail, and those that look like nothing near them. */
    int located, misplaced;  /* Patches with one clear match, and those for which it is an error. */
} Tally;

static int sample(const WeftImage *gray, double x, double y) {
    const int left = CLAMP((int)x, 0, gray->width - 2), top = CLAMP((int)y, 0, gray->height - 2);
    const uint8_t *at = (const uint8_t *)gray->planes[0].data + top * gray->planes[0].stride + left;
    const uint8_t *below = at + gray->planes[0].stride;
    const double right = CLAMP(x - left, 0, 1), down = CLAMP(y - top, 0, 1);
    return (int)((1 - down) * (at[0] + right * (at[1] - at[0])) +
                 down * (below[0] + right * (below[1] - below[0])));
}

/* The rows run towards the first lens's axis. */
static void draw_strip(const WeftRig *rig, int index, const WeftImage *gray, Strip strip) {
    WeftCamera first, camera;
    weft_rig_get_camera(rig, 0, &first, sizeof first);
    weft_rig_get_camera(rig, index, &camera, sizeof camera);
    const Matrix3 axes = matrix_from_pose(first.yaw, first.pitch, first.roll);
    for (int row = 0; row < ROWS; row++) {
        const SinCos across = exact_sincos_degrees((row - (ROWS - 1) / 2.0) / SAMPLES_A_DEGREE);
        for (int column = 0; column < COLUMNS; column++) {
            const SinCos along = exact_sincos_degrees((double)column / SAMPLES_A_DEGREE);
            double ray[3], x, y;
            for (int axis = 0; axis < 3; axis++)
                ray[axis] =
                    across.cos * (along.cos * axes.rows[0][axis] + along.sin * axes.rows[1][axis]) +
                    across.sin * axes.rows[2][axis];
            const bool is_seen = weft_rig_camera_sees(rig, index, ray) &&
                                 weft_rig_from_direction(rig, index, ray, &x, &y);
            strip[row][column] =
                (int16_t)(is_seen ? sample(gray, (x + 0.5) * gray->width / camera.width - 0.5,
                                           (y + 0.5) * gray->height / camera.height - 0.5)
                                  : UNSEEN);
        }
    }
}

/* Makes a grey copy in which a pixel spans about one sample of the strip. */
static WeftStatus reduce(WeftDevice *device, const WeftImage *frame, WeftImage *gray,
                         WeftImage *small, WeftError *error) {
    const int factor = CLAMP(MIN(frame->width, frame->height) / (180 * SAMPLES_A_DEGREE), 1,
                             WEFT_MAX_SCALE_FACTOR);
    *gray = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = frame->width, .height = frame->height};
    *small = (WeftImage){.format = WEFT_FORMAT_GRAY,
                         .width = DIVIDE_UP(frame->width, factor),
                         .height = DIVIDE_UP(frame->height, factor)};
    TRY(weft_image_alloc(gray, error));
    TRY(weft_image_alloc(small, error));
    TRY(weft_convert(device, frame, gray, error));
    return weft_scale_down(device, gray, small, factor, NULL, error);
}

static WeftStatus draw_input(WeftJob *job, const WeftRig *rig, int input, Strip strips[2],
                             WeftError *error) {
    const WeftMediaInfo *info = job->inputs.infos[input];
    WeftReaderParams params = inputs_reader_params(job);
    params.undeveloped = params.keeps_radiance = false;
    params.warn = NULL;
    params.shrink = survey_shrink(&job->inputs.pictures[input], 180 * SAMPLES_A_DEGREE);
    const Span span = inputs_span(&job->inputs);
    const double time = info->still ? 0 : (span.start + span.end) / 2 + job->inputs.offsets[input];
    WeftReader *reader = NULL;
    const WeftImage *frame = NULL;
    WeftImage gray = {0}, small = {0};
    WeftStatus status = weft_reader_open(info->name, &params, &reader, error);
    if (!status)
        status = moment_read(reader, time, &frame, NULL, error);
    if (!status)
        status = reduce(job->info.device, frame, &gray, &small, error);
    for (int camera = 0; camera < 2 && !status; camera++)
        if (weft_rig_camera_source(rig, camera) == input)
            draw_strip(rig, camera, &small, strips[camera]);
    weft_image_free(&gray);
    weft_image_free(&small);
    weft_reader_close(reader);
    return status;
}

/* Returns the correlation of what both lenses see, or NAN if that is too little or plain. */
static double score_shift(Strip strips[2], int left, int along, int across) {
    int64_t count = 0, sums[2] = {0}, squares[2] = {0}, products = 0;
    for (int row = REACH_ACROSS; row < REACH_ACROSS + PATCH_ROWS; row++)
        for (int column = left; column < left + PATCH_COLUMNS; column++) {
            const int64_t one = strips[0][row][column];
            const int64_t other = strips[1][row + across][(column + along + COLUMNS) % COLUMNS];
            if (one == UNSEEN || other == UNSEEN)
                continue;
            count++;
            sums[0] += one, sums[1] += other;
            squares[0] += one * one, squares[1] += other * other;
            products += one * other;
        }
    const double spreads[] = {(double)(count * squares[0] - sums[0] * sums[0]),
                              (double)(count * squares[1] - sums[1] * sums[1])};
    const double least = LEAST_DEVIATION * (double)count;
    if (4 * count < (int64_t)PATCH_ROWS * PATCH_COLUMNS ||
        MIN(spreads[0], spreads[1]) < least * least)
        return NAN;
    return (double)(count * products - sums[0] * sums[1]) / sqrt(spreads[0] * spreads[1]);
}

static void tally_patch(Strip strips[2], int left, Tally *tally) {
    enum { WIDTH = 2 * REACH_ALONG + 1, SHIFTS = WIDTH * (2 * REACH_ACROSS + 1) };
    double scores[SHIFTS];
    int best = SHIFTS / 2;
    for (int at = 0; at < SHIFTS; at++)
        scores[at] = score_shift(strips, left, at % WIDTH - REACH_ALONG, at / WIDTH - REACH_ACROSS);
    if (isnan(scores[best]))
        return;
    for (int at = 0; at < SHIFTS; at++)
        best = scores[at] > scores[best] ? at : best;
    tally->detailed++;
    tally->unmatched += scores[best] < POOR_SCORE;
    for (int at = 0; at < SHIFTS; at++)
        if (MAX(abs(at % WIDTH - best % WIDTH), abs(at / WIDTH - best / WIDTH)) > PEAK_RADIUS &&
            scores[at] > scores[best] - CLEAR_LEAD)
            return;
    if (scores[best] < GOOD_SCORE)
        return;
    tally->located++;
    tally->misplaced +=
        abs(best % WIDTH - REACH_ALONG) > TOLERANCE || best / WIDTH - REACH_ACROSS < -TOLERANCE;
}

WeftStatus seam_check(WeftJob *job, const WeftRig *rig, bool *fits, WeftError *error) {
    Strip *strips = calloc(2, sizeof *strips);
    WeftStatus status = strips ? WEFT_OK : FAIL_MEMORY(error);
    for (int input = 0; input < job->inputs.count && !status; input++)
        status = draw_input(job, rig, input, strips, error);
    Tally tally = {0};
    for (int left = 0; left < COLUMNS && !status; left += PATCH_COLUMNS)
        tally_patch(strips, left, &tally);
    free(strips);
    log_line(&job->log, WEFT_LOG_VERBOSE,
             "%s: of %d patches on its seam, %d match nothing; of %d clear matches, %d are out",
             job->info.name, tally.detailed, tally.unmatched, tally.located, tally.misplaced);
    *fits = (tally.located < LEAST_PATCHES || 4 * tally.misplaced < tally.located) &&
            (tally.unmatched < 2 * LEAST_PATCHES || 3 * tally.unmatched < 2 * tally.detailed);
    /* The stitch itself tells of a damaged video, and keeps what comes before the damage. */
    return status == WEFT_ERROR_DATA ? WEFT_OK : status;
}
