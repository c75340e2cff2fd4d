/* Reads and writes Radiance files, whose pixels are three bytes and their shared exponent. libvips
 * does the header and the run-length coding.
 *
 * Radiance and libvips cut a value down to its byte, and add half a step when they read. OpenCV,
 * FFmpeg and Hugin add nothing, so 0 and 1 come back exactly. This file reads as those do, and
 * rounds to the nearest. */
#include "base/util.h"
#include "media/chunks.h"
#include "media/floats/float_encode.h"
#include "media/floats/float_file.h"
#include "media/stills/vips_stream.h"

#include <math.h>
#include <stdio.h>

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

static WeftStatus pack_row(void *context, int y, void *row, WeftError *error) {
    const LinearPicture *picture = context;
    const size_t width = (size_t)picture->image->width;
    g_autofree float *light = g_try_new(float, 3 * width);
    if (!light)
        return FAIL_MEMORY(error);
    TRY(linear_picture_read(picture, y, light, error));
    for (size_t x = 0; x < width; x++)
        pack_pixel(light + 3 * x, (uint8_t *)row + 4 * x);
    return WEFT_OK;
}

static void set_primaries(VipsImage *image, const Primaries *own) {
    const double *const points[] = {own->red, own->green, own->blue, own->white};
    for (int index = 0; index < COUNT_OF(primary_fields); index++)
        vips_image_set_double(image, primary_fields[index], points[index / 2][index % 2]);
}

WeftStatus rgbe_encode(const Sink *sink, const LinearPicture *picture, OutputFile *file,
                       WeftError *error) {
    TRY(stills_start(error));
    VipsStream stream = {.read = pack_row, .context = (void *)picture};
    stream_open(&stream, sink);
    vips_image_init_fields(stream.image, picture->image->width, picture->image->height, 4,
                           VIPS_FORMAT_UCHAR, VIPS_CODING_RAD, VIPS_INTERPRETATION_scRGB, 1, 1);
    const Primaries *primaries = primaries_find(picture->image->color.primaries);
    set_primaries(stream.image, primaries ? primaries : primaries_find(PRIMARIES_BT709));
    const bool is_saved =
        stream_start(&stream, file) && !vips_radsave_target(stream.image, stream.target, NULL);
    return stream_close(&stream, is_saved, file->name, error);
}

/* Close the image, which may be NULL, even if this fails. */
static WeftStatus open_file(const char *name, VipsImage **image, FloatHeader *header,
                            WeftError *error) {
    VipsSource *file = vips_source_new_from_file(name);
    if (!file)
        return stills_fail(error, WEFT_ERROR_IO, name, "cannot open it");
    vips_radload_source(file, image, "access", VIPS_ACCESS_SEQUENTIAL, NULL);
    g_object_unref(file);
    if (!*image)
        return stills_fail(error, WEFT_ERROR_DATA, name, "cannot read this picture");
    *header = (FloatHeader){.width = (*image)->Xsize,
                            .height = (*image)->Ysize,
                            .colors = 3,
                            .samples = 3,
                            .is_xyz = (*image)->Type == VIPS_INTERPRETATION_XYZ};
    Primaries *own = &header->primaries;
    double *const points[] = {own->red, own->green, own->blue, own->white};
    for (int index = 0; index < COUNT_OF(primary_fields); index++)
        vips_image_get_double(*image, primary_fields[index], &points[index / 2][index % 2]);
    return WEFT_OK;
}

/* libvips gives the rows as they are stored, whatever order the line after the header names. */
static int find_orientation(const char *name) {
    static const char *const orders[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                         "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    const Blob file = blob_map(name);
    const char *end = file.data ? memmem(file.data, file.bytes, "\n\n", 2) : NULL;
    char line[64] = "", order[5] = "";
    if (end)
        memcpy(line, end, MIN(sizeof line - 1, file.bytes - (end - (const char *)file.data)));
    blob_unmap(file);
    sscanf(line, " %2c %*[0-9] %2c", order, order + 2);
    for (int index = 0; index < COUNT_OF(orders); index++)
        if (!strcmp(order, orders[index]))
            return index + 1;
    return 1;
}

static WeftStatus describe(const char *name, FloatHeader *header, WeftError *error) {
    VipsImage *image = NULL;
    const WeftStatus status = open_file(name, &image, header, error);
    VIPS_UNREF(image);
    header->orientation = find_orientation(name);
    return status;
}

static void unpack_row(const uint8_t *pixel, int width, const float *scales, float *row) {
    for (int x = 0; x < width; x++, pixel += 4)
        for (int color = 0; color < 3; color++)
            *row++ = (float)pixel[color] * scales[pixel[3]];
}

static WeftStatus decode_rows(const char *name, VipsImage *image, FloatPacker *packer,
                              WeftError *error) {
    enum { STRIP = 16 };
    g_autofree float *row = g_try_new(float, (size_t)3 * image->Xsize);
    if (!row)
        return FAIL_MEMORY(error);
    float scales[UINT8_MAX + 1] = {0};
    for (int exponent = 1; exponent <= UINT8_MAX; exponent++)
        scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS - MANTISSA_BITS);
    VipsRegion *region = vips_region_new(image);
    bool is_sound = region;
    for (int top = 0; is_sound && top < image->Ysize; top += STRIP) {
        const VipsRect strip = {0, top, image->Xsize, MIN(STRIP, image->Ysize - top)};
        is_sound = !vips_region_prepare(region, &strip);
        for (int y = top; is_sound && y < top + strip.height; y++) {
            unpack_row(VIPS_REGION_ADDR(region, 0, y), image->Xsize, scales, row);
            float_pack(packer, 0, y, row, image->Xsize);
        }
    }
    VIPS_UNREF(region);
    return is_sound ? WEFT_OK : stills_fail(error, WEFT_ERROR_DATA, name, "is damaged or cut off");
}

static WeftStatus decode(const char *name, const FloatHeader *header, FloatPacker *packer,
                         WeftError *error) {
    VipsImage *image = NULL;
    FloatHeader found;
    WeftStatus status = open_file(name, &image, &found, error);
    if (!status)
        status = float_layouts_match(header, &found) ? decode_rows(name, image, packer, error)
                                                     : FAIL_CHANGED(error, name);
    VIPS_UNREF(image);
    return status;
}

const FloatReader rgbe_reader = {"radiance", describe, decode};
