#include "import/mask.h"

#include "base/util.h"

#include <png.h>
#include <string.h>

enum { KEPT = 255, MAX_MASK_PIXELS = 1 << 28, LONGEST_PLAIN_SIDE = 4096 };

typedef struct Mask {
    uint8_t *pixels;
    int width, height;
} Mask;

/* Decodes up to the first character that is no digit of base64, and returns the count of bytes. */
static size_t decode_base64(const char *text, uint8_t *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t count = 0;
    unsigned pending = 0, bits = 0;
    for (const char *digit; *text && (digit = strchr(digits, *text)); text++) {
        pending = pending << 6 | (unsigned)(digit - digits);
        if ((bits += 6) >= 8)
            bytes[count++] = (uint8_t)(pending >> (bits -= 8));
    }
    return count;
}

/* Turns each index of the palette into 0 or KEPT. Returns whether anything is left out. */
static bool apply_palette(Importer *importer, const uint8_t *palette, Mask *mask) {
    bool has_red = false, has_green = false;
    for (size_t at = 0; at < (size_t)mask->width * (size_t)mask->height; at++) {
        const uint8_t *color = palette + 3 * mask->pixels[at];
        const bool is_red = color[0] >= 128 && color[1] < 128;
        has_red |= is_red;
        has_green |= color[1] >= 128 && color[0] < 128;
        mask->pixels[at] = is_red ? 0 : KEPT;
    }
    if (has_green)
        import_warn(importer, "the green of its masks is not preferred over other cameras; only "
                              "the red is left out");
    return has_red;
}

/* The mask gets pixels only if the PNG leaves something out. */
static void read_png(Importer *importer, int camera, const uint8_t *bytes, size_t count,
                     Mask *mask) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    uint8_t palette[3 * 256] = {0};
    bool is_read = count && png_image_begin_read_from_memory(&png, bytes, count);
    if (is_read && (uint64_t)png.width * png.height > MAX_MASK_PIXELS) {
        import_fail(importer, WEFT_ERROR_LIMIT, "camera %d: its mask of %ux%u is too large", camera,
                    png.width, png.height);
    } else if (is_read) {
        png.format = PNG_FORMAT_RGB_COLORMAP;
        *mask = (Mask){import_need_memory(importer, calloc(png.width, png.height)), (int)png.width,
                       (int)png.height};
        is_read =
            mask->pixels && png_image_finish_read(&png, &(png_color){0}, mask->pixels, 0, palette);
    }
    if (!is_read)
        import_fail(importer, WEFT_ERROR_DATA, "camera %d: its mask is not the base64 of a PNG: %s",
                    camera, count ? png.message : "it has other characters");
    png_image_free(&png);
    if (import_failed(importer) || !mask->pixels || !apply_palette(importer, palette, mask)) {
        free(mask->pixels);
        mask->pixels = NULL;
    }
}

static void make_plain(Importer *importer, const int frame[2], Mask *mask) {
    const int factor = DIVIDE_UP(MAX(frame[0], frame[1]), LONGEST_PLAIN_SIDE);
    mask->width = DIVIDE_UP(frame[0], factor);
    mask->height = DIVIDE_UP(frame[1], factor);
    const size_t size = (size_t)mask->width * (size_t)mask->height;
    if ((mask->pixels = import_need_memory(importer, malloc(size))))
        memset(mask->pixels, KEPT, size);
}

static void cut_circle(const int frame[2], const double circle[4], Mask *mask) {
    const double radius = MIN(circle[2] - circle[0], circle[3] - circle[1]) / 2;
    const double across = (double)frame[0] / mask->width, down = (double)frame[1] / mask->height;
    for (int row = 0; row < mask->height; row++)
        for (int column = 0; column < mask->width; column++) {
            const double x = (column + 0.5) * across - (circle[0] + circle[2]) / 2;
            const double y = (row + 0.5) * down - (circle[1] + circle[3]) / 2;
            if (x * x + y * y > radius * radius)
                mask->pixels[(size_t)row * (size_t)mask->width + (size_t)column] = 0;
        }
}

void mask_give(Importer *importer, const int frame[2], const char *base64, const double *circle) {
    const int camera = weft_rig_camera_count(importer->rig) - 1;
    Mask mask = {0};
    if (!import_failed(importer) && base64 && strcspn(base64, "\r\n")) {
        uint8_t *bytes = import_need_memory(importer, malloc(strcspn(base64, "\r\n")));
        if (bytes)
            read_png(importer, camera, bytes, decode_base64(base64, bytes), &mask);
        free(bytes);
    }
    if (mask.pixels && (mask.width != frame[0] || mask.height != frame[1]))
        import_warn(importer, "a mask of %dx%d is stretched over a picture of %dx%d", mask.width,
                    mask.height, frame[0], frame[1]);
    if (!import_failed(importer) && circle && !mask.pixels)
        make_plain(importer, frame, &mask);
    if (circle && mask.pixels)
        cut_circle(frame, circle, &mask);
    const WeftImage image = {.format = WEFT_FORMAT_GRAY,
                             .width = mask.width,
                             .height = mask.height,
                             .planes = {{.data = mask.pixels, .stride = mask.width}}};
    if (!import_failed(importer) && mask.pixels)
        weft_rig_set_mask(importer->rig, camera, &image, &importer->failure);
    free(mask.pixels);
}
