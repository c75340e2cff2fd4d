/* The writers of files of floats get their light from this. */
#ifndef WEFT_MEDIA_FLOATS_FLOAT_ENCODE_H
#define WEFT_MEDIA_FLOATS_FLOAT_ENCODE_H

#include "media/stills/stills.h"

/* A picture in GRAY16, RGB48 or RGBA64, and the linear light that each value stands for. */
typedef struct LinearPicture {
    const WeftImage *image;
    int channels;
    float light[UINT16_MAX + 1];
} LinearPicture;

/* Returns a picture for free, or NULL if memory ran out. */
LinearPicture *linear_picture_new(const WeftImage *image);

/* Gives one row as floats. Alpha is from 0 to 1, and colours are not multiplied by it. */
void linear_picture_row(const LinearPicture *picture, int y, float *row);

/* Returns a copy of a picture of radiance as floats, or NULL if memory ran out. */
VipsImage *float_image_new(const WeftImage *image);

WeftStatus exr_encode(const LinearPicture *picture, const WeftPlacement *placement,
                      OutputFile *file, WeftError *error);
WeftStatus rgbe_encode(const LinearPicture *picture, OutputFile *file, WeftError *error);

#endif
