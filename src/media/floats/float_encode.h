/* The writers of files of floats get their light from this. */
#ifndef WEFT_MEDIA_FLOATS_FLOAT_ENCODE_H
#define WEFT_MEDIA_FLOATS_FLOAT_ENCODE_H

#include "base/h273.h"
#include "media/stills/stills.h"

/* A picture in GRAY16, RGB48 or RGBA64, and the linear light that each value stands for. */
typedef struct LinearPicture {
    const WeftImage *image; /* Its planes are not used. */
    RowQueue *rows;
    int channels;
    float light[UINT16_MAX + 1];
} LinearPicture;

/* Makes a picture for free. */
WeftStatus linear_picture_create(const WeftImage *image, RowQueue *rows, LinearPicture **picture,
                                 WeftError *error);

/* Turns one row's values, which lie at the start of `row`, into floats. Alpha is from 0 to 1, and
 * colours are not multiplied by it. */
void linear_picture_expand(const LinearPicture *picture, float *row);

/* Reads a row from the queue, and expands it. */
WeftStatus linear_picture_read(const LinearPicture *picture, int y, float *row, WeftError *error);

WeftStatus exr_encode(const LinearPicture *picture, const WeftPlacement *placement,
                      OutputFile *file, WeftError *error);
WeftStatus rgbe_encode(const Sink *sink, const LinearPicture *picture, OutputFile *file,
                       WeftError *error);

#endif
