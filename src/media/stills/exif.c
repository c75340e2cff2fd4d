/* libvips gives an EXIF tag as text: "VALUE (VALUE AS SHOWN, TYPE, N components, N bytes)". */
#include "media/stills/stills.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *find_tag(VipsImage *image, const char *field) {
    const char *text = NULL;
    if (vips_image_get_typeof(image, field))
        vips_image_get_string(image, field, &text);
    return text ? text : "";
}

static double find_number(VipsImage *image, const char *field) {
    char *rest;
    const double value = (double)strtoll(find_tag(image, field), &rest, 10);
    const double divisor = *rest == '/' ? (double)strtoll(rest + 1, NULL, 10) : 1;
    return value > 0 && divisor > 0 ? value / divisor : 0;
}

static void find_text(VipsImage *image, const char *field, char *text, size_t capacity) {
    g_strlcpy(text, find_tag(image, field), capacity);
    char *end = strstr(text, " (");
    if (end)
        *end = 0;
}

static int trimmed_length(const char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    return (int)length;
}

void exif_name_camera(const char *make, const char *model, WeftMediaInfo *info) {
    /* Many models already start with the make, as "NIKON D90" by "NIKON CORPORATION" does. */
    const int length = strncasecmp(make, model, strcspn(make, " ")) ? trimmed_length(make) : 0;
    snprintf(info->camera, sizeof info->camera, "%.*s%s%.*s", length, make,
             length && *model ? " " : "", trimmed_length(model), model);
}

double exif_sensor_width(double pixels, double resolution, int unit) {
    enum { CENTIMETRE = 3, MILLIMETRE = 4 };
    const double millimetres = unit == CENTIMETRE ? 10 : unit == MILLIMETRE ? 1 : 25.4;
    return resolution > 0 ? pixels / resolution * millimetres : 0;
}

void exif_describe(VipsImage *image, WeftMediaInfo *info) {
    char make[60], model[60];
    find_text(image, "exif-ifd0-Make", make, sizeof make);
    find_text(image, "exif-ifd0-Model", model, sizeof model);
    exif_name_camera(make, model, info);
    info->focal_mm = find_number(image, "exif-ifd2-FocalLength");
    info->focal_35mm = find_number(image, "exif-ifd2-FocalLengthIn35mmFilm");

    /* The focal plane resolution refers to the size that the camera wrote. If the picture has been
     * rotated since, its width corresponds to the sensor's height. */
    const double across = find_number(image, "exif-ifd2-PixelXDimension");
    const double down = find_number(image, "exif-ifd2-PixelYDimension");
    const bool is_rotated = down && (across > down) != (image->Xsize > image->Ysize);
    const double unit = find_number(image, "exif-ifd2-FocalPlaneResolutionUnit");
    info->sensor_width_mm = exif_sensor_width(is_rotated ? down
                                              : across   ? across
                                                         : image->Xsize,
                                              find_number(image, "exif-ifd2-FocalPlaneXResolution"),
                                              unit < 10 ? (int)unit : 0);
}
