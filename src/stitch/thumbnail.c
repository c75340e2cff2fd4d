#include "stitch/thumbnail.h"

#include "base/coding.h"
#include "base/image.h"
#include "light/radiance.h"

enum { SAMPLES = THUMBNAIL_SIDE * THUMBNAIL_SIDE, BLOCK = THUMBNAIL_SIDE / THUMBNAIL_BLOCKS };

#define GAMMA 2.2
#define DARKEST 0.04f
#define BRIGHTEST 0.94f
/* Pictures that have no tones in common are taken to be this many stops apart. */
#define FAR_APART 6.0
#define LEAST_CORRELATION 0.4

/* Returns the mean of 2x2 samples of green or luma, which in a mosaic covers every colour. */
static double read_samples(const WeftImage *image, int x, int y) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    double sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += image_sample(image, info->model == WEFT_MODEL_RGB,
                            MIN(x + corner % 2, image->width - 1),
                            MIN(y + corner / 2, image->height - 1));
    return sum / 4;
}

static double read_value(const WeftImage *image, const WeftSensor *sensor, int x, int y) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    const double sample = read_samples(image, x, y);
    if (image_is_radiance(image))
        return exact_pow(light_of_code((float)sample), 1 / GAMMA);
    if (info->model != WEFT_MODEL_BAYER) {
        const Coding coding = coding_of(image, WEFT_MATRIX_BT601);
        return (sample - coding.black) / coding.luma_span;
    }
    const double most = (1 << image_bits(image)) - 1;
    if (!sensor)
        return sample / most;
    const double white = sensor->white ? sensor->white : most;
    return exact_pow(fmax(sample - sensor->black[0], 0) / (white - sensor->black[0]), 1 / GAMMA);
}

static int compare_values(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

void thumbnail_read(Thumbnail *thumbnail, const WeftImage *image, const CameraCrop *crop,
                    const WeftSensor *sensor) {
    const CameraCrop whole = {.right = image->width, .bottom = image->height};
    crop = crop ? crop : &whole;
    /* The square within a circle holds none of the black around it. */
    const double reach = crop->is_ellipse ? 0.7 : 1;
    *thumbnail = (Thumbnail){.ceiling = BRIGHTEST};
    for (int index = 0; index < SAMPLES; index++) {
        const int column = index % THUMBNAIL_SIDE, row = index / THUMBNAIL_SIDE;
        const double across = 0.5 + reach * ((column + 0.5) / THUMBNAIL_SIDE - 0.5);
        const double down = 0.5 + reach * ((row + 0.5) / THUMBNAIL_SIDE - 0.5);
        const double x = crop->left + across * (crop->right - crop->left);
        const double y = crop->top + down * (crop->bottom - crop->top);
        const float value = (float)read_value(image, sensor, (int)CLAMP(x, 0, image->width - 1),
                                              (int)CLAMP(y, 0, image->height - 1));
        thumbnail->sorted[index] = value;
        thumbnail->blocks[row / BLOCK * THUMBNAIL_BLOCKS + column / BLOCK] +=
            value / (BLOCK * BLOCK);
        thumbnail->mean += value / SAMPLES;
    }
    qsort(thumbnail->sorted, SAMPLES, sizeof *thumbnail->sorted, compare_values);
    if (image_is_radiance(image))
        thumbnail->ceiling *= fmaxf(thumbnail->sorted[SAMPLES - 1], 1);
}

/* Values of equal rank show the same light, wherever they lie in the pictures. */
double thumbnails_stops(const Thumbnail *a, const Thumbnail *b) {
    float ratios[SAMPLES];
    int count = 0;
    for (int rank = 0; rank < SAMPLES; rank++)
        if (MIN(a->sorted[rank], b->sorted[rank]) > DARKEST && a->sorted[rank] < a->ceiling &&
            b->sorted[rank] < b->ceiling)
            ratios[count++] = b->sorted[rank] / a->sorted[rank];
    if (!count)
        return fabsf(b->mean - a->mean) < DARKEST ? 0 : b->mean > a->mean ? FAR_APART : -FAR_APART;
    qsort(ratios, count, sizeof *ratios, compare_values);
    return GAMMA * M_LOG2E * exact_log(ratios[count / 2]);
}

/* The outermost shots of a wide bracket are mostly white or mostly black. */
static bool is_blank(const Thumbnail *thumbnail) {
    return thumbnail->sorted[SAMPLES / 3] >= thumbnail->ceiling ||
           thumbnail->sorted[SAMPLES - SAMPLES / 3] <= DARKEST;
}

bool thumbnails_correlate(const Thumbnail *a, const Thumbnail *b) {
    if (is_blank(a) || is_blank(b))
        return true;
    double both = 0, first = 1e-4, second = 1e-4;
    for (int index = 0; index < COUNT_OF(a->blocks); index++) {
        const double u = a->blocks[index] - a->mean, v = b->blocks[index] - b->mean;
        both += u * v;
        first += u * u;
        second += v * v;
    }
    return both > LEAST_CORRELATION * sqrt(first * second);
}
