#include "media/pixels.h"

#include "base/h273.h"
#include "base/util.h"

#include <string.h>

WeftImage picture_of(const WeftImage *image) {
    return (WeftImage){.format = image->format,
                       .width = image->width,
                       .height = image->height,
                       .bits = image->bits,
                       .color = image->color};
}

bool pictures_match(const WeftImage *a, const WeftImage *b) {
    return a->format == b->format && a->width == b->width && a->height == b->height;
}

bool picture_needs_conversion(const WeftImage *from, const WeftImage *to) {
    const WeftColor a = image_color(from), b = image_color(to);
    return from->format != to->format || color_is_radiance(a) != color_is_radiance(b) ||
           (weft_format_info(to->format)->model == WEFT_MODEL_YUV &&
            (a.matrix != b.matrix || a.range != b.range || a.siting != b.siting));
}

WeftFormat format_of_channels(int channels, bool deep) {
    if (channels == 1)
        return deep ? WEFT_FORMAT_GRAY16 : WEFT_FORMAT_GRAY;
    if (channels == 3)
        return deep ? WEFT_FORMAT_RGB48 : WEFT_FORMAT_RGB24;
    return deep ? WEFT_FORMAT_RGBA64 : WEFT_FORMAT_RGBA;
}

static size_t pixel_bytes(const WeftImage *image, int plane) {
    const WeftImage one = {.format = image->format, .width = 1, .height = 1};
    return weft_image_row_bytes(&one, plane);
}

WeftImage pixels_rows(const WeftImage *image, int top, int count) {
    WeftImage rows = *image;
    rows.height = count;
    const int chroma_top = top >> weft_format_info(image->format)->chroma_shift_y;
    for (int plane = 0; weft_image_rows(image, plane); plane++) {
        const bool is_full = weft_image_rows(image, plane) == image->height;
        rows.planes[plane].data = image_row(image, plane, is_full ? top : chroma_top);
        rows.planes[plane].offset = 0;
    }
    return rows;
}

void pixels_copy(const WeftImage *source, const WeftImage *target) {
    for (int plane = 0; weft_image_rows(source, plane); plane++) {
        const size_t bytes = weft_image_row_bytes(source, plane);
        const size_t extra = weft_image_row_bytes(target, plane) - bytes;
        const int last = weft_image_rows(source, plane) - 1, rows = weft_image_rows(target, plane);
        for (int y = 0; y < rows; y++) {
            uint8_t *row = image_row(target, plane, y);
            memcpy(row, image_row(source, plane, MIN(y, last)), bytes);
            memcpy(row + bytes, row + bytes - extra, extra);
        }
    }
}

void pixels_swap_bytes(uint8_t *samples, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 2) {
        const uint8_t low = samples[at];
        samples[at] = samples[at + 1];
        samples[at + 1] = low;
    }
}

WeftImage picture_oriented(const WeftImage *picture, int orientation) {
    WeftImage oriented = picture_of(picture);
    if (orientation >= 5) {
        oriented.width = picture->height;
        oriented.height = picture->width;
    }
    /* Left-sited chroma ends up at another side of its pixels, for which video has no tag. Centred
     * is the nearest. */
    if (orientation > 1 && weft_format_info(picture->format)->chroma_shift_x)
        oriented.color.siting = WEFT_SITING_CENTRE;
    return oriented;
}

static inline void gather(uint8_t *to, const uint8_t *from, ptrdiff_t step, int count,
                          size_t bytes) {
    for (int x = 0; x < count; x++)
        memcpy(to + (size_t)x * bytes, from + x * step, bytes);
}

static void orient_plane(const WeftImage *source, const WeftImage *target, int plane,
                         int orientation) {
    /* A quarter turn goes this many columns at a time, so that the source rows stay in the
     * cache. */
    enum { STRIP = 64 };
    const size_t bytes = pixel_bytes(source, plane);
    const bool from_right =
        orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const uint8_t *corner =
        image_row(source, plane, from_bottom ? weft_image_rows(source, plane) - 1 : 0) +
        (from_right ? weft_image_row_bytes(source, plane) - bytes : 0);
    const ptrdiff_t along = (ptrdiff_t)bytes * (from_right ? -1 : 1);
    const ptrdiff_t down = (ptrdiff_t)source->planes[plane].stride * (from_bottom ? -1 : 1);
    const ptrdiff_t step_x = orientation >= 5 ? down : along;
    const ptrdiff_t step_y = orientation >= 5 ? along : down;
    const int width = (int)(weft_image_row_bytes(target, plane) / bytes);
    const int height = weft_image_rows(target, plane), strip = orientation >= 5 ? STRIP : width;

    for (int left = 0; left < width; left += strip)
        for (int y = 0; y < height; y++) {
            uint8_t *to = image_row(target, plane, y) + (size_t)left * bytes;
            const uint8_t *from = corner + left * step_x + y * step_y;
            const int count = MIN(strip, width - left);
            /* With a constant size, the compiler turns each memcpy into a plain move. */
            if (bytes == 1)
                gather(to, from, step_x, count, 1);
            else if (bytes == 2)
                gather(to, from, step_x, count, 2);
            else if (bytes == 3)
                gather(to, from, step_x, count, 3);
            else
                gather(to, from, step_x, count, bytes);
        }
}

void pixels_orient(const WeftImage *source, const WeftImage *target, int orientation) {
    for (int plane = 0; weft_image_rows(source, plane); plane++)
        orient_plane(source, target, plane, orientation);
}
