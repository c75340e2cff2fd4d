#include "calib/feature.h"

#include <vl/sift.h>

#include "calib/picture.h"

enum { LEVELS_AN_OCTAVE = 3, GRID = 12, SMALLEST_VIEW = 16 };

/* Low enough for faint clouds; the quota keeps only the best of each part of the picture. */
#define LEAST_PEAK 0.35

/* The picture as SIFT sees it. */
typedef struct Canvas {
    const Picture *picture;
    const Lens *lens;
    int width, height;
    double step;      /* in the picture's pixels, or with a lens in focal lengths */
    double origin[2]; /* of its first pixel, likewise */
    double least_angle;
} Canvas;

typedef struct Ranked {
    int index, cell, rank;
    float response;
} Ranked;

static bool canvas_to_picture(const Canvas *canvas, double x, double y, double at[2]) {
    at[0] = canvas->origin[0] + x * canvas->step;
    at[1] = canvas->origin[1] + y * canvas->step;
    if (!canvas->lens)
        return true;
    const double quarter = (at[0] * at[0] + at[1] * at[1]) / 4, scale = 1 / (1 + quarter);
    const double ray[3] = {at[0] * scale, at[1] * scale, (1 - quarter) * scale};
    return lens_project(canvas->lens, ray, at, NULL);
}

static Canvas plan_canvas(const Picture *picture, const Lens *lens, double pixels) {
    double extent[2] = {picture->width, picture->height}, finest = 0.5;
    if (lens) {
        const double corner = picture->span / 2;
        const double angle = lens_angle(lens, corner);
        const double reach = 2 * exact_tan((angle > 0 ? MIN(angle, 2.2) : 2.2) / 2);
        for (int axis = 0; axis < 2; axis++) {
            const double side = lens_angle(lens, extent[axis] / 2);
            const double to_side = side > 0 ? 2 * exact_tan(side / 2) : reach;
            extent[axis] = 2 * MIN(reach, MAX(to_side, reach * extent[axis] / 2 / corner));
        }
        finest /= lens->focal;
    }
    Canvas canvas = {.picture = picture, .lens = lens};
    canvas.step = MAX(sqrt(extent[0] * extent[1] / pixels), finest);
    canvas.width = (int)(extent[0] / canvas.step);
    canvas.height = (int)(extent[1] / canvas.step);
    for (int axis = 0; axis < 2; axis++)
        canvas.origin[axis] = canvas.step / 2 - (lens ? extent[axis] / 2 : 0.5);
    return canvas;
}

/* Beyond a circle the rim's colour carries on, so that the rim makes no features. */
static void paint(const Canvas *canvas, int moment, float *pixels) {
    const Picture *picture = canvas->picture;
    const Layer layer =
        picture_layer(picture, moment, canvas->step * (canvas->lens ? canvas->lens->focal : 1));
    const double rim = 0.99 * picture->radius;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++, pixels++) {
            double at[2];
            if (!canvas_to_picture(canvas, x, y, at))
                continue;
            const double radius = rim ? distance2(at, picture->centre) : 0;
            for (int axis = 0; radius > rim && axis < 2; axis++)
                at[axis] += (picture->centre[axis] - at[axis]) * (1 - rim / radius);
            *pixels = layer_sample(&layer, at[0], at[1]);
        }
}

static bool place(const Canvas *canvas, const VlSiftKeypoint *key, double angle, Feature *feature) {
    const SinCos turn = exact_sincos(angle);
    if (!canvas_to_picture(canvas, key->x, key->y, feature->at) ||
        !canvas_to_picture(canvas, key->x + key->sigma * turn.cos, key->y + key->sigma * turn.sin,
                           feature->arm))
        return false;
    feature->arm[0] -= feature->at[0];
    feature->arm[1] -= feature->at[1];
    return picture_margin(canvas->picture, feature->at) >
               2 * length2(feature->arm[0], feature->arm[1]) &&
           (!canvas->lens ||
            lens_angle(canvas->lens, distance2(feature->at, canvas->picture->centre)) >=
                canvas->least_angle);
}

static int by_rank(const void *first, const void *second) {
    const Ranked *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->response != b->response)
        return a->response < b->response ? 1 : -1;
    return a->index - b->index;
}

/* Orders the octave's keypoints: the best of each cell, then the second best of each, and so on. */
static int rank_keypoints(const Canvas *canvas, const VlSiftFilt *sift, Ranked *ranked) {
    int count = 0, taken[GRID * GRID] = {0};
    for (int i = 0; i < sift->nkeys; i++) {
        const VlSiftKeypoint *key = &sift->keys[i];
        Feature feature;
        if (!place(canvas, key, 0, &feature))
            continue;
        const size_t row = (size_t)(key->is - sift->s_min) * sift->octave_height + key->iy;
        ranked[count++] =
            (Ranked){.index = i,
                     .cell = key->iy * GRID / sift->octave_height * GRID +
                             key->ix * GRID / sift->octave_width,
                     .response = fabsf(sift->dog[row * sift->octave_width + key->ix])};
    }
    qsort(ranked, count, sizeof *ranked, by_rank);
    for (int i = 0; i < count; i++)
        ranked[i].rank = taken[ranked[i].cell]++;
    qsort(ranked, count, sizeof *ranked, by_rank);
    return count;
}

/* Square roots of the normalised histogram match better than the histogram itself. */
static void describe(VlSiftFilt *sift, const VlSiftKeypoint *key, double angle, Feature *feature) {
    float bins[DESCRIPTOR_SIZE] = {0}, sum = 1e-9F;
    vl_sift_calc_keypoint_descriptor(sift, bins, key, angle);
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        sum += bins[i];
    feature->energy = 0;
    for (int i = 0; i < DESCRIPTOR_SIZE; i++) {
        feature->descriptor[i] = (int16_t)(1024 * sqrtf(bins[i] / sum) + 0.5F);
        feature->energy += feature->descriptor[i] * feature->descriptor[i];
    }
}

static void collect_octave(Job *job, const Canvas *canvas, VlSiftFilt *sift, int limit,
                           Features *features) {
    vl_sift_detect(sift);
    Ranked *ranked = job_alloc(job, sift->nkeys, sizeof *ranked);
    const int count = ranked ? rank_keypoints(canvas, sift, ranked) : 0;
    for (int i = 0; i < count && features->count < limit; i++) {
        const VlSiftKeypoint *key = &sift->keys[ranked[i].index];
        double angles[4];
        const int angle_count = vl_sift_calc_keypoint_orientations(sift, angles, key);
        for (int j = 0; j < MIN(angle_count, 2) && features->count < limit; j++)
            if (place(canvas, key, angles[j], &features->items[features->count]))
                describe(sift, key, angles[j], &features->items[features->count++]);
    }
    free(ranked);
}

Features features_find(Job *job, const Picture *picture, int moment, const Lens *lens,
                       double least_angle, Effort effort) {
    Canvas canvas = plan_canvas(picture, lens, effort.pixels);
    canvas.least_angle = least_angle;
    if (MIN(canvas.width, canvas.height) < SMALLEST_VIEW)
        return (Features){0};
    Features features = {.items = job_alloc(job, effort.features, sizeof(Feature))};
    float *pixels = job_alloc(job, (size_t)canvas.width * canvas.height, sizeof *pixels);
    VlSiftFilt *sift = vl_sift_new(canvas.width, canvas.height, -1, LEVELS_AN_OCTAVE, 0);
    /* VLFeat does not check its own allocations. */
    if (!(sift->temp && sift->octave && sift->dog && sift->grad))
        job->out_of_memory = true;
    else if (features.items && pixels) {
        paint(&canvas, moment, pixels);
        vl_sift_set_peak_thresh(sift, LEAST_PEAK);
        /* Each octave may take two thirds of what is left. */
        for (int end = vl_sift_process_first_octave(sift, pixels); !end;
             end = vl_sift_process_next_octave(sift))
            collect_octave(job, &canvas, sift, (features.count + 2 * effort.features) / 3,
                           &features);
    }
    vl_sift_delete(sift);
    free(pixels);
    return features;
}
