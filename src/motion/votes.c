#include "motion/votes.h"

#include "base/error.h"
#include "base/rotation.h"
#include "base/util.h"

/* The axes are tried in batches, so that the compiler can use vectors without reordering a sum. */
enum { BATCH = 32 };

#define GOLDEN_ANGLE 2.399963229728653
/* An upright edge still votes if it leans by about this much, as trees do. */
#define LEAN RADIANS(3.0)
/* Level ground is about this uneven. */
#define UNEVENNESS RADIANS(0.7)

typedef struct Batch {
    float x[BATCH], y[BATCH], z[BATCH];
    float upright[BATCH], chance[BATCH], crowd[BATCH], flat[BATCH], support[BATCH], offset[BATCH];
} Batch;

static float positive_part(float value) {
    return 0.5F * (value + fabsf(value));
}

static void add_votes(Batch *restrict batch, const Segment *segment) {
    const double limit = 6 * (segment->variance + LEAN * LEAN);
    const float mx = (float)segment->middle[0], my = (float)segment->middle[1],
                mz = (float)segment->middle[2], nx = (float)segment->normal[0],
                ny = (float)segment->normal[1], nz = (float)segment->normal[2];
    const float sharpness = (float)(1 / limit), weight = (float)segment->weight;
    /* These give the variance of its vote if its direction is random: any direction, and one within
     * the wide bump. */
    const float chance = (float)(segment->weight * segment->weight * sqrt(limit) * 0.4 / EXACT_PI);
    const float crowd = weight * weight / 8;
    const float blur = (float)(segment->variance / 4 + UNEVENNESS * UNEVENNESS);
    const float length = (float)segment->length;
    for (int at = 0; at < BATCH; at++) {
        const float height = batch->x[at] * mx + batch->y[at] * my + batch->z[at] * mz;
        const float miss = batch->x[at] * nx + batch->y[at] * ny + batch->z[at] * nz;
        /* Near the axis, all segments point at it, so they count for less. */
        const float lever = 1.0001F - height * height;
        /* A wide bump is taken from a narrow one of the same area. Foreshortened texture, whose
         * directions vary slowly, then gives no vote. */
        const float lean = miss * miss * sharpness / lever;
        const float narrow = positive_part(1 - lean), wide = positive_part(1 - lean * (1.0F / 9));
        batch->upright[at] += weight * lever * (narrow * narrow - wide * wide * (1.0F / 3));
        batch->support[at] += weight * lever * narrow;
        batch->offset[at] += weight * lever * narrow * height;
        batch->chance[at] += chance * lever * lever;
        batch->crowd[at] += crowd * lever * lever * wide * wide;
        /* A horizontal line is a / b times as likely to have this direction as any line is. With
         * 40% of such lines, the logarithm is close to this quotient, which is also bounded. */
        const float a = sqrtf(height * height + blur), b = 1 - miss * miss + blur;
        batch->flat[at] += length * 2 * (a - b) / (a + 4 * b);
    }
}

static void count_batch(const Segments *segments, Vote *votes, int count) {
    Batch batch = {0};
    for (int at = 0; at < count; at++) {
        batch.x[at] = (float)votes[at].axis[0];
        batch.y[at] = (float)votes[at].axis[1];
        batch.z[at] = (float)votes[at].axis[2];
    }
    for (int index = 0; index < segments->count; index++)
        add_votes(&batch, &segments->items[index]);
    for (int at = 0; at < count; at++) {
        /* A landscape has few edges that are anywhere near upright, so chance gives less there. */
        const float chance = MIN(batch.chance[at], (batch.chance[at] + 3 * batch.crowd[at]) / 4);
        votes[at].upright = batch.upright[at] / sqrtf(chance);
        votes[at].flat = batch.flat[at] / segments->length;
        votes[at].offset = batch.offset[at] / (batch.support[at] + 1);
    }
}

WeftStatus votes_count(const Segments *segments, const double centre[3], double radius, double step,
                       Votes *votes, WeftError *error) {
    /* The axes lie on a Fibonacci spiral, on which each takes this much of the sphere's height. */
    const double slice = step * step / (2 * EXACT_PI);
    votes->count = (int)((1 - exact_cos(MIN(radius, EXACT_PI / 2))) / slice) + 1;
    votes->items = calloc(votes->count, sizeof *votes->items);
    if (!votes->items)
        return FAIL_MEMORY(error);
    const Matrix3 frame = rotation_aligning(centre, (double[3]){0, 0, 1});
    for (int index = 0; index < votes->count; index++) {
        const double z = 1 - index * slice, across = sqrt(1 - z * z);
        const SinCos turn = exact_sincos(index * GOLDEN_ANGLE);
        matrix_undo(&frame, (double[3]){across * turn.cos, across * turn.sin, z},
                    votes->items[index].axis);
    }
    for (int first = 0; first < votes->count; first += BATCH)
        count_batch(segments, votes->items + first, MIN(votes->count - first, BATCH));
    return WEFT_OK;
}
