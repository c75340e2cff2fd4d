#include "calib/likeness.h"

#include "calib/picture.h"

enum { SIDE = THUMBNAIL_SIDE, AREA = THUMBNAIL_AREA, MOST_SHIFT = 5, QUANTILES = 64 };

#define DISPLAY_GAMMA 2.2
#define SKETCH_LENGTH 16384.0

static void make_sketch(Thumbnail *thumbnail) {
    enum { BLOCK = SIDE / SKETCH_SIDE };
    double sums[SKETCH_AREA] = {0}, energy = 1;
    for (int at = 0; at < AREA; at++) {
        const int *below = &thumbnail->below[thumbnail->pixels[at]];
        sums[at / SIDE / BLOCK * SKETCH_SIDE + at % SIDE / BLOCK] += below[0] + below[1] - AREA;
    }
    for (int at = 0; at < SKETCH_AREA; at++)
        energy += square(sums[at]);
    for (int at = 0; at < SKETCH_AREA; at++)
        thumbnail->sketch[at] = (int16_t)(sums[at] * SKETCH_LENGTH / sqrt(energy));
}

float likeness_of_sketches(const Thumbnail *first, const Thumbnail *second) {
    int32_t sum = 0;
    for (int at = 0; at < SKETCH_AREA; at++)
        sum += first->sketch[at] * second->sketch[at];
    return (float)(sum / square(SKETCH_LENGTH));
}

void thumbnail_make(const Picture *picture, Thumbnail *thumbnail) {
    *thumbnail = (Thumbnail){.input = picture->input};
    const double across = (double)picture->width / SIDE, down = (double)picture->height / SIDE;
    /* A blurred thumbnail stays alike when the picture is turned a little. */
    const PyramidLevel level = picture_level(picture, 0, 2 * MIN(across, down));
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const uint8_t value =
                (uint8_t)(level_sample(&level, (x + 0.5) * across, (y + 0.5) * down) + 0.5);
            thumbnail->pixels[y * SIDE + x] = value;
            thumbnail->below[value + 1]++;
        }
    for (int value = 0; value <= UINT8_MAX; value++)
        thumbnail->below[value + 1] += thumbnail->below[value];
    make_sketch(thumbnail);
}

int thumbnail_quantile(const Thumbnail *thumbnail, double share) {
    int value = 0;
    while (value < UINT8_MAX && thumbnail->below[value + 1] < share * AREA)
        value++;
    return value;
}

double thumbnail_mean(const Thumbnail *thumbnail) {
    int sum = 0;
    for (int index = 0; index < AREA; index++)
        sum += thumbnail->pixels[index];
    return (double)sum / AREA;
}

bool thumbnail_is_clipped(const Thumbnail *thumbnail) {
    const int median = thumbnail_quantile(thumbnail, 0.5);
    return median <= 3 * CLIPPED_BLACK || median >= CLIPPED_WHITE - 2 * CLIPPED_BLACK;
}

static bool is_well_exposed(int value) {
    return value > 4 * CLIPPED_BLACK && value < CLIPPED_WHITE - 2 * CLIPPED_BLACK;
}

/* Equal quantiles show the same parts of the scene. If none is well exposed in both, all count. */
static double stops_by_pixels(const Thumbnail *first, const Thumbnail *second) {
    double sums[2][2] = {{0}};
    for (int index = 0; index < QUANTILES; index++) {
        const int one = thumbnail_quantile(first, (index + 0.5) / QUANTILES);
        const int other = thumbnail_quantile(second, (index + 0.5) / QUANTILES);
        const bool is_good = is_well_exposed(one) && is_well_exposed(other);
        sums[is_good][0] += one + CLIPPED_BLACK;
        sums[is_good][1] += other + CLIPPED_BLACK;
    }
    const double *used = sums[sums[1][0] > 0];
    return DISPLAY_GAMMA * exact_log(used[1] / used[0]) / exact_log(2) +
           second->input->frames[0].stops - first->input->frames[0].stops;
}

/* The pixels decide where the tags agree, as they do for one raw file that is developed thrice. */
double likeness_stops(const Thumbnail *first, const Thumbnail *second) {
    const double tagged = first->input->info.exposure_value - second->input->info.exposure_value;
    return fabs(tagged) > 0.1 ? tagged : stops_by_pixels(first, second);
}

/* Gives each pixel's rank in its picture, limited to the ranks that are clipped in neither. */
static void rank_pixels(const Thumbnail *own, const Thumbnail *other, float ranks[AREA]) {
    const int low = MAX(own->below[CLIPPED_BLACK + 1], other->below[CLIPPED_BLACK + 1]);
    const int high = MIN(own->below[CLIPPED_WHITE], other->below[CLIPPED_WHITE]);
    for (int index = 0; index < AREA; index++) {
        const int *below = &own->below[own->pixels[index]];
        const int rank = (below[0] + below[1]) / 2;
        ranks[index] = (float)CLAMP(rank, low, high);
    }
}

double likeness_of_shading(const Thumbnail *first, const Thumbnail *second) {
    float one[AREA], other[AREA];
    rank_pixels(first, second, one);
    rank_pixels(second, first, other);
    double sums[2] = {0}, squares[2] = {0}, products = 0;
    for (int index = 0; index < AREA; index++) {
        sums[0] += one[index];
        sums[1] += other[index];
        squares[0] += square(one[index]);
        squares[1] += square(other[index]);
        products += (double)one[index] * other[index];
    }
    return (products - sums[0] * sums[1] / AREA) / sqrt((squares[0] - square(sums[0]) / AREA + 1) *
                                                        (squares[1] - square(sums[1]) / AREA + 1));
}

/* The edges are differences across and down, side by side. They are 0 along the border. */
static double find_edges(const Thumbnail *own, const Thumbnail *other, int16_t edges[2 * AREA]) {
    /* Strong edges are limited, so that a horizon or a fisheye's rim does not decide alone. */
    const int strongest = AREA / 8;
    float ranks[AREA];
    rank_pixels(own, other, ranks);
    double energy = 1;
    for (int y = 1; y < SIDE - 1; y++)
        for (int at = y * SIDE + 1; at < (y + 1) * SIDE - 1; at++)
            for (int axis = 0; axis < 2; axis++) {
                const int step = axis ? SIDE : 1;
                const int edge = (int)(ranks[at + step] - ranks[at - step]);
                edges[2 * at + axis] = (int16_t)CLAMP(edge, -strongest, strongest);
                energy += square(edges[2 * at + axis]);
            }
    return energy;
}

static int32_t correlate(const int16_t *one, const int16_t *other, int right, int down) {
    int32_t sum = 0;
    for (int y = MAX(-down, 0); y < SIDE - MAX(down, 0); y++)
        for (int at = 2 * (y * SIDE + MAX(-right, 0)); at < 2 * ((y + 1) * SIDE - MAX(right, 0));
             at++)
            sum += one[at] * other[at + 2 * (down * SIDE + right)];
    return sum;
}

double likeness_of_edges(const Thumbnail *first, const Thumbnail *second, double shift[2]) {
    int16_t one[2 * AREA] = {0}, other[2 * AREA] = {0};
    const double energy = find_edges(first, second, one) * find_edges(second, first, other);
    int32_t best = 0;
    shift[0] = shift[1] = 0;
    for (int down = -MOST_SHIFT; down <= MOST_SHIFT; down++)
        for (int right = -MOST_SHIFT; right <= MOST_SHIFT; right++) {
            const int32_t sum = correlate(one, other, right, down);
            if (sum <= best)
                continue;
            best = sum;
            shift[0] = (double)right / SIDE;
            shift[1] = (double)down / SIDE;
        }
    return best / sqrt(energy);
}
