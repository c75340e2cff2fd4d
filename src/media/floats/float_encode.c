#include "media/floats/float_encode.h"

#include "base/h273.h"
#include "media/names.h"

LinearPicture *linear_picture_new(const WeftImage *image) {
    LinearPicture *picture = malloc(sizeof *picture);
    if (!picture)
        return NULL;
    picture->image = image;
    picture->channels = weft_format_info(image->format)->component_count;
    for (int value = 0; value <= UINT16_MAX; value++)
        picture->light[value] =
            (float)transfer_to_radiance(image->color.transfer, (double)value / UINT16_MAX);
    return picture;
}

void linear_picture_row(const LinearPicture *picture, int y, float *row) {
    const uint16_t *values = (const uint16_t *)image_row(picture->image, 0, y);
    const size_t count = (size_t)picture->image->width * picture->channels;
    for (size_t at = 0; at < count; at++)
        row[at] = picture->light[values[at]];
    for (size_t at = 3; picture->channels == 4 && at < count; at += 4)
        row[at] = (float)values[at] / UINT16_MAX;
}

VipsImage *float_image_new(const WeftImage *image) {
    g_autofree LinearPicture *picture = linear_picture_new(image);
    if (!picture)
        return NULL;
    VipsImage *floats = vips_image_new_memory();
    vips_image_init_fields(
        floats, image->width, image->height, picture->channels, VIPS_FORMAT_FLOAT, VIPS_CODING_NONE,
        picture->channels == 1 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_scRGB, 1, 1);
    if (vips_image_write_prepare(floats))
        VIPS_UNREF(floats);
    for (int y = 0; floats && y < image->height; y++)
        linear_picture_row(picture, y, (float *)VIPS_IMAGE_ADDR(floats, 0, y));
    return floats;
}

WeftStatus float_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    WeftImage stored = *image;
    stored.color = sink->picture.color;
    g_autofree LinearPicture *picture = linear_picture_new(&stored);
    if (!picture)
        return FAIL_MEMORY(error);
    return name_has_extension(sink->name, "exr")
               ? exr_encode(picture, &sink->params.placement, file, error)
               : rgbe_encode(picture, file, error);
}
