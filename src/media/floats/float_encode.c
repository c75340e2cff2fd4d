#include "media/floats/float_encode.h"

#include "media/names.h"

WeftStatus linear_picture_create(const WeftImage *image, RowQueue *rows, LinearPicture **result,
                                 WeftError *error) {
    LinearPicture *picture = *result = malloc(sizeof *picture);
    if (!picture)
        return FAIL_MEMORY(error);
    picture->image = image;
    picture->rows = rows;
    picture->channels = weft_format_info(image->format)->component_count;
    for (int value = 0; value <= UINT16_MAX; value++)
        picture->light[value] =
            (float)transfer_to_radiance(image->color.transfer, (double)value / UINT16_MAX);
    return WEFT_OK;
}

void linear_picture_expand(const LinearPicture *picture, float *row) {
    /* From the end backwards, no float overwrites a value that has yet to be read. */
    for (size_t at = (size_t)picture->image->width * picture->channels; at--;) {
        uint16_t value;
        memcpy(&value, (const char *)row + at * sizeof value, sizeof value);
        const bool is_alpha = picture->channels == 4 && at % 4 == 3;
        row[at] = is_alpha ? (float)value / UINT16_MAX : picture->light[value];
    }
}

WeftStatus linear_picture_read(const LinearPicture *picture, int y, float *row, WeftError *error) {
    TRY(row_queue_read(picture->rows, y, 1, row, error));
    linear_picture_expand(picture, row);
    return WEFT_OK;
}

WeftStatus float_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    g_autofree LinearPicture *picture = NULL;
    TRY(linear_picture_create(&sink->picture, rows, &picture, error));
    return name_has_extension(sink->name, "exr")
               ? exr_encode(picture, &sink->params.placement, file, error)
               : rgbe_encode(sink, picture, file, error);
}
