#include "job/picture_kind.h"

#include "base/cube.h"
#include "base/error.h"
#include "base/util.h"
#include "job/calibration.h"
#include "job/moments.h"

#include <math.h>

/* Returns the most significant byte or word of the first component. */
static int sample_at(const WeftImage *image, int x, int y) {
    const WeftFormatInfo *format = weft_format_info(image->format);
    const WeftComponent *component = &format->components[0];
    const WeftPlane *plane = &image->planes[component->plane];
    const uint8_t *at = (const uint8_t *)plane->data + plane->offset + y * plane->stride +
                        component->offset + (size_t)x * component->step;
    return format->sample_bytes == 2 ? *(const uint16_t *)at : *at;
}

/* In a picture, pixels differ more the further apart they are. In a mosaic, neighbours have
 * different colours, and so differ more than pixels that are two apart. */
static bool is_mosaic(const WeftImage *image) {
    enum { SAMPLES = 97, LEAST_SIDE = 16 };
    if (weft_format_info(image->format)->model == WEFT_MODEL_BAYER)
        return true;
    if (MIN(image->width, image->height) < LEAST_SIDE)
        return false;
    double across[2] = {0}, down[2] = {0};
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        const int x = (image->width - 2) * (i % SAMPLES) / SAMPLES;
        const int y = (image->height - 2) * (i / SAMPLES) / SAMPLES;
        for (int step = 1; step <= 2; step++) {
            across[step - 1] += abs(sample_at(image, x + step, y) - sample_at(image, x, y));
            down[step - 1] += abs(sample_at(image, x, y + step) - sample_at(image, x, y));
        }
    }
    return across[0] > 1.2 * across[1] && down[0] > 1.2 * down[1];
}

bool picture_kind_edges_differ(const WeftImage *image) {
    if (image->memory != WEFT_MEMORY_HOST || image->width < 4)
        return false;
    const int last = image->width - 1;
    double across = 0, beside = 0, level = 0;
    for (int y = 0; y < image->height; y++) {
        const int left = sample_at(image, 0, y), right = sample_at(image, last, y);
        across += abs(left - right);
        beside += abs(left - sample_at(image, 2, y)) + abs(right - sample_at(image, last - 2, y));
        level += left + right;
    }
    /* A sphere's edges may differ a little in brightness, even where it has no detail. */
    return across > beside + 0.02 * level;
}

/* Keeps the frames that can be read. It fails only if there is none. */
static WeftStatus retain_frames(WeftReader *reader, WeftFrame *frames[MOMENTS], int *count,
                                WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    Moments moments = moments_spread(0, info->seekable ? info->duration : 0,
                                     (double)info->rate.seconds / info->rate.frames);
    WeftError failure = {0};
    do {
        for (int moment = 0; moment < moments.count; moment++) {
            const WeftImage *frame = NULL;
            const WeftStatus status =
                info->seekable ? moment_read(reader, moments.times[moment], &frame, NULL, &failure)
                               : weft_reader_read(reader, &frame, NULL, &failure);
            if (status && status != WEFT_ERROR_DATA)
                return FAIL(error, status, "%s", failure.message);
            if (!(moments.is_bad[moment] = !frame))
                frames[(*count)++] = weft_reader_retain(reader);
        }
    } while (!*count && moments_drop_bad(&moments));
    if (!*count && !failure.status)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frames", info->name);
    return *count ? WEFT_OK : FAIL(error, failure.status, "%s", failure.message);
}

WeftStatus picture_kind_read(WeftReader *reader, int threads, WeftPictureKind *kind, bool *mosaic,
                             WeftError *error) {
    WeftFrame *frames[MOMENTS] = {0};
    WeftImage images[MOMENTS];
    int count = 0;
    WeftStatus status = retain_frames(reader, frames, &count, error);
    for (int index = 0; index < count; index++) {
        images[index] = *weft_frame_image(frames[index]);
        if (mosaic && is_mosaic(&images[index]))
            *mosaic = true;
    }
    if (!status)
        status = calibration_judge(NULL, images, count, WEFT_LENS_HINT_AUTO, threads, kind, error);
    for (int index = 0; index < count; index++)
        weft_frame_release(frames[index]);
    return status;
}

static bool is_cube(const WeftView *view) {
    return projection_is_cube(view->projection);
}

static bool is_whole_sphere(const WeftView *view) {
    const WeftRect window = weft_view_window(view);
    return window.right - window.left == view->width && window.bottom - window.top == view->height;
}

/* Some cameras tag their frames as spheres before they are stitched. */
static bool outweighs_tag(WeftPictureKind seen) {
    return seen == WEFT_PICTURE_DUAL_FISHEYE || seen == WEFT_PICTURE_CIRCULAR_FISHEYE;
}

bool picture_kind_tag_fits(const WeftMediaInfo *info) {
    const WeftView *view = info->view;
    if (!view)
        return false;
    const double stretch = is_cube(view) ? 1.5 * view->height / view->width : view->stretch;
    return fabs(stretch - 1) < 0.02 ||
           (info->pixel_aspect > 0 && fabs(stretch / info->pixel_aspect - 1) < 0.02);
}

WeftPictureKind picture_kind_with_tags(const WeftMediaInfo *info, WeftPictureKind seen) {
    if (info->stereo)
        return WEFT_PICTURE_STEREO;
    if (!info->view || outweighs_tag(seen) ||
        !(picture_kind_tag_fits(info) || seen == WEFT_PICTURE_RING))
        return seen;
    return is_cube(info->view) ? WEFT_PICTURE_CUBE_MAP : WEFT_PICTURE_EQUIRECT;
}

WeftStatus picture_kind_check_finished(const WeftMediaInfo *info, WeftPictureKind seen,
                                       bool is_alone, Log *log, WeftError *error) {
    if (info->stereo)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it is tagged as stereo, with a view for each eye; give the pictures of "
                    "lenses that look different ways",
                    info->name);
    if (outweighs_tag(seen))
        return WEFT_OK;
    const char *other_way = is_alone ? ", or reframe it" : "";
    const bool fits = picture_kind_tag_fits(info);
    const bool is_seen = seen == WEFT_PICTURE_EQUIRECT || picture_is_cube(seen);
    if (info->view && (is_seen || (fits && (is_alone || is_whole_sphere(info->view)))))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it is tagged as %s that is stitched already; give the camera's original "
                    "pictures%s",
                    info->name, is_cube(info->view) ? "a cube map" : "an equirectangular panorama",
                    other_way);
    if (is_seen)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it seems to be %s that is stitched already; give the camera's original "
                    "pictures%s",
                    info->name, picture_is_cube(seen) ? "a cube map" : "an equirectangular sphere",
                    other_way);
    if (fits || (info->view && is_alone))
        log_line(log, WEFT_LOG_WARNING,
                 "%s: it is tagged as a panorama that is stitched already, but is taken for a "
                 "camera's picture; if it joins badly, give the camera's original pictures",
                 info->name);
    return WEFT_OK;
}
