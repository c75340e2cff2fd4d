#include "job/remap.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"

#include <math.h>
#include <string.h>
#include <weft/convert.h>
#include <weft/scale.h>

enum { NO_CAMERA = -1, PHASES = 256 };

/* The top-left one of a pixel's four taps in the atlas, and how far past it the pixel lies. */
typedef struct Tap {
    uint32_t at;
    uint8_t across, down;
} Tap;

/* The small copy of one input's frames. */
typedef struct Copy {
    double pitch_sum; /* of the steps in the frame from one of the view's rows to the next */
    int pitch_count, factor;
    int camera;       /* one that reads this input, or NO_CAMERA if the view shows none of it */
    int top;          /* in the atlas */
    WeftImage scaled; /* It has planes only if the frames are not scaled straight to grey. */
} Copy;

struct Remap {
    int input_count;
    Copy *copies;
    WeftImage atlas; /* Two black rows, and then each copy with a spare row and column. */
    Tap *taps;
};

/* For each of the view's pixels, the camera with the most weight, and the point of its frame. */
typedef struct Owners {
    int *cameras;
    float (*points)[2];
} Owners;

bool remap_takes(const WeftImage *frames, int count) {
    for (const WeftImage *frame = frames; frame < frames + count; frame++)
        if (!frame->planes[0].data || frame->color.transfer == WEFT_TRANSFER_RADIANCE ||
            weft_format_info(frame->format)->model == WEFT_MODEL_BAYER)
            return false;
    return true;
}

/* Where luma is a plane of bytes, it is all that needs to be read. */
static WeftImage luma_of(const WeftImage *frame) {
    const WeftFormatInfo *info = weft_format_info(frame->format);
    if (info->plane_count == 1 || info->depth > 8)
        return *frame;
    return (WeftImage){WEFT_FORMAT_GRAY, frame->width, frame->height, .memory = frame->memory,
                       .planes = {frame->planes[0]}};
}

static WeftStatus find_owners(WeftStitcher *stitcher, int count, size_t pixels, Owners *owners,
                              WeftError *error) {
    float(*points)[2] = malloc(pixels * sizeof *points);
    uint8_t *weights = calloc(pixels, 2);
    WeftStatus status = points && weights ? WEFT_OK : FAIL_MEMORY(error);
    for (size_t pixel = 0; pixel < pixels; pixel++)
        owners->cameras[pixel] = NO_CAMERA;
    for (int camera = 0; !status && camera < count; camera++) {
        uint8_t *most = weights + pixels;
        status = weft_stitcher_maps(stitcher, camera, points[0], weights, error);
        for (size_t pixel = 0; !status && pixel < pixels; pixel++)
            if (weights[pixel] > most[pixel]) {
                most[pixel] = weights[pixel];
                owners->cameras[pixel] = camera;
                memcpy(owners->points[pixel], points[pixel], sizeof *points);
            }
    }
    free(points);
    free(weights);
    return status;
}

static void measure_pitches(Remap *remap, const Owners *owners, const int *sources,
                            const WeftImage *view) {
    for (int pixel = 0; pixel < view->width * view->height; pixel++) {
        const int camera = owners->cameras[pixel], above = pixel - view->width;
        if (camera == NO_CAMERA)
            continue;
        Copy *copy = &remap->copies[sources[camera]];
        copy->camera = camera;
        if (above < 0 || owners->cameras[above] != camera)
            continue;
        const double x = owners->points[pixel][0] - owners->points[above][0];
        const double y = owners->points[pixel][1] - owners->points[above][1];
        /* The limit is for a step across the join of a frame that wraps round. */
        copy->pitch_sum += fmin(sqrt(x * x + y * y), 2 * WEFT_MAX_SCALE_FACTOR);
        copy->pitch_count++;
    }
}

static WeftStatus lay_out_copies(Remap *remap, const WeftImage *frames, WeftError *error) {
    WeftImage *atlas = &remap->atlas;
    *atlas = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = 2, .height = 2};
    for (Copy *copy = remap->copies; copy < remap->copies + remap->input_count; copy++) {
        if (copy->camera == NO_CAMERA)
            continue;
        const WeftImage luma = luma_of(&frames[copy->camera]);
        const double pitch = copy->pitch_sum / MAX(copy->pitch_count, 1);
        /* A copy has one to two pixels for each of the view's. Powers of two scale fastest. */
        copy->factor = 1;
        while (2 * copy->factor <= fmin(pitch, WEFT_MAX_SCALE_FACTOR))
            copy->factor *= 2;
        copy->scaled = (WeftImage){luma.format, DIVIDE_UP(luma.width, copy->factor),
                                   DIVIDE_UP(luma.height, copy->factor), .color = luma.color};
        copy->top = atlas->height;
        atlas->height += copy->scaled.height + 1;
        atlas->width = MAX(atlas->width, copy->scaled.width + 1);
        if (luma.format != WEFT_FORMAT_GRAY)
            TRY(weft_image_alloc(&copy->scaled, error));
    }
    TRY(weft_image_alloc(atlas, error));
    memset(atlas->planes[0].data, 0, atlas->planes[0].stride * atlas->height);
    return WEFT_OK;
}

static Tap tap_at(const Remap *remap, const Copy *copy, const float point[2]) {
    const int last[2] = {copy->scaled.width - 1, copy->scaled.height - 1};
    int fixed[2];
    for (int axis = 0; axis < 2; axis++)
        fixed[axis] =
            (int)(CLAMP((point[axis] + 0.5) / copy->factor - 0.5, 0, last[axis]) * PHASES + 0.5);
    const size_t row = (size_t)copy->top + fixed[1] / PHASES;
    return (Tap){(uint32_t)(row * remap->atlas.planes[0].stride + fixed[0] / PHASES),
                 fixed[0] % PHASES, fixed[1] % PHASES};
}

static WeftStatus plan(Remap *remap, WeftStitcher *stitcher, const WeftImage *frames,
                       const int *sources, int count, Owners *owners, WeftError *error) {
    const WeftImage *view = weft_stitcher_output(stitcher, 0);
    const size_t pixels = (size_t)view->width * view->height;
    for (int camera = 0; camera < count; camera++)
        remap->input_count = MAX(remap->input_count, sources[camera] + 1);
    remap->copies = calloc((size_t)count, sizeof *remap->copies);
    remap->taps = calloc(pixels, sizeof *remap->taps);
    owners->cameras = calloc(pixels, sizeof *owners->cameras);
    owners->points = calloc(pixels, sizeof *owners->points);
    if (!remap->copies || !remap->taps || !owners->cameras || !owners->points)
        return FAIL_MEMORY(error);
    for (int input = 0; input < remap->input_count; input++)
        remap->copies[input].camera = NO_CAMERA;
    TRY(find_owners(stitcher, count, pixels, owners, error));
    measure_pitches(remap, owners, sources, view);
    TRY(lay_out_copies(remap, frames, error));
    for (size_t pixel = 0; pixel < pixels; pixel++)
        if (owners->cameras[pixel] != NO_CAMERA)
            remap->taps[pixel] = tap_at(remap, &remap->copies[sources[owners->cameras[pixel]]],
                                        owners->points[pixel]);
    return WEFT_OK;
}

WeftStatus remap_create(WeftStitcher *stitcher, const WeftImage *frames, const int *sources,
                        int count, Remap **remap, WeftError *error) {
    if (!(*remap = calloc(1, sizeof **remap)))
        return FAIL_MEMORY(error);
    Owners owners = {0};
    const WeftStatus status = plan(*remap, stitcher, frames, sources, count, &owners, error);
    free(owners.cameras);
    free(owners.points);
    return status;
}

void remap_destroy(Remap *remap) {
    if (!remap)
        return;
    for (int input = 0; remap->copies && input < remap->input_count; input++)
        weft_image_free(&remap->copies[input].scaled);
    weft_image_free(&remap->atlas);
    free(remap->copies);
    free(remap->taps);
    free(remap);
}

static WeftStatus update_copy(Remap *remap, WeftDevice *device, const Copy *copy,
                              const WeftImage *frame, WeftError *error) {
    WeftImage gray = remap->atlas;
    gray.width = copy->scaled.width;
    gray.height = copy->scaled.height;
    gray.planes[0].offset += copy->top * gray.planes[0].stride;
    if (!frame->planes[0].data) {
        memset(image_row(&gray, 0, 0), 0, gray.planes[0].stride * gray.height);
        return WEFT_OK;
    }
    const WeftImage luma = luma_of(frame);
    if (luma.format == WEFT_FORMAT_GRAY)
        return weft_scale_down(device, &luma, &gray, copy->factor, NULL, error);
    TRY(weft_scale_down(device, &luma, &copy->scaled, copy->factor, NULL, error));
    return weft_convert(device, &copy->scaled, &gray, error);
}

WeftStatus remap_draw(Remap *remap, WeftDevice *device, const WeftImage *frames,
                      const WeftImage *picture, WeftError *error) {
    for (const Copy *copy = remap->copies; copy < remap->copies + remap->input_count; copy++)
        if (copy->camera != NO_CAMERA)
            TRY(update_copy(remap, device, copy, &frames[copy->camera], error));
    const uint8_t *upper = image_row(&remap->atlas, 0, 0), *lower = image_row(&remap->atlas, 0, 1);
    const Tap *taps = remap->taps;
    const int width = picture->width;
    for (int y = 0; y < picture->height; y++, taps += width) {
        uint8_t *restrict row = image_row(picture, 0, y);
        for (int x = 0; x < width; x++) {
            const Tap tap = taps[x];
            /* The two rows are mixed across in one word, with the lower in its high half. */
            const uint64_t left = upper[tap.at] | (uint64_t)lower[tap.at] << 32;
            const uint64_t right = upper[tap.at + 1] | (uint64_t)lower[tap.at + 1] << 32;
            const uint64_t both = left * PHASES + (right - left) * tap.across;
            const int high = (int)(uint32_t)both, low = (int)(both >> 32);
            row[x] =
                (uint8_t)((high * PHASES + (low - high) * tap.down + PHASES * PHASES / 2) >> 16);
        }
    }
    return WEFT_OK;
}
