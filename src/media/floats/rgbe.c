/* Reads and writes Radiance files, whose pixels are three bytes and their shared exponent. libvips
 * does the header and the run-length coding.
 *
 * Radiance and libvips cut a value down to its byte, and add half a step when they read. OpenCV,
 * FFmpeg and Hugin add nothing, so 0 and 1 come back exactly. This file reads as those do, and
 * rounds to the nearest. */
#include "base/util.h"
#include "media/floats/float_encode.h"
#include "media/h273.h"

#include <math.h>

enum { EXPONENT_BIAS = 128, MANTISSA_BITS = 8 };

static const char *const primary_fields[] = {"rad-prims-rx", "rad-prims-ry", "rad-prims-gx",
                                             "rad-prims-gy", "rad-prims-bx", "rad-prims-by",
                                             "rad-prims-wx", "rad-prims-wy"};

static void pack_pixel(const float light[3], uint8_t pixel[4]) {
    const float most = MAX(MAX(light[0], light[1]), light[2]);
    int exponent;
    if (frexpf(most, &exponent) * 256 >= 255.5F)
        exponent++;
    const float scale = ldexpf(1, MANTISSA_BITS - exponent);
    for (int color = 0; color < 3; color++)
        pixel[color] = (uint8_t)(light[color] * scale + 0.5);
    pixel[3] = most > 0 ? (uint8_t)(exponent + EXPONENT_BIAS) : 0;
}

static int pack_region(VipsRegion *region, void *row, void *picture, void *unused, gboolean *stop) {
    (void)unused, (void)stop;
    const VipsRect *area = &region->valid;
    for (int y = area->top; y < area->top + area->height; y++) {
        linear_picture_row(picture, y, row);
        for (int x = area->left; x < area->left + area->width; x++)
            pack_pixel((const float *)row + (size_t)3 * x, VIPS_REGION_ADDR(region, x, y));
    }
    return 0;
}

static void *new_row(VipsImage *image, void *picture, void *unused) {
    (void)picture, (void)unused;
    return malloc(sizeof(float) * 3 * image->Xsize);
}

static int free_row(void *row, void *picture, void *unused) {
    (void)picture, (void)unused;
    free(row);
    return 0;
}

static void set_primaries(VipsImage *image, const Primaries *own) {
    const double *const points[] = {own->red, own->green, own->blue, own->white};
    for (int index = 0; index < COUNT_OF(primary_fields); index++)
        vips_image_set_double(image, primary_fields[index], points[index / 2][index % 2]);
}

WeftStatus rgbe_encode(const LinearPicture *picture, OutputFile *file, WeftError *error) {
    TRY(stills_start(error));
    VipsImage *image = vips_image_new();
    vips_image_init_fields(image, picture->image->width, picture->image->height, 4,
                           VIPS_FORMAT_UCHAR, VIPS_CODING_RAD, VIPS_INTERPRETATION_scRGB, 1, 1);
    const Primaries *primaries = primaries_find(picture->image->color.primaries);
    set_primaries(image, primaries ? primaries : primaries_find(PRIMARIES_BT709));
    g_autofree void *data = NULL;
    size_t bytes = 0;
    const bool has_failed =
        vips_image_pipelinev(image, VIPS_DEMAND_STYLE_THINSTRIP, NULL) ||
        vips_image_generate(image, new_row, pack_region, free_row, (void *)picture, NULL) ||
        vips_radsave_buffer(image, &data, &bytes, NULL);
    g_object_unref(image);
    if (has_failed)
        return stills_fail(error, WEFT_ERROR_UNSUPPORTED, file->name, "cannot encode it");
    return output_file_write(file, data, bytes, error);
}
