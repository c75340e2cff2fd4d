/* ITU-T H.273 numbers the primaries and transfer functions that a WeftColor holds. */
#ifndef WEFT_BASE_H273_H
#define WEFT_BASE_H273_H

#include <weft/image.h>

#include "base/vector.h"

enum { H273_UNSPECIFIED = 2, H273_RESERVED = 3 };
enum { PRIMARIES_BT709 = 1, PRIMARIES_BT2020 = 9, PRIMARIES_DISPLAY_P3 = 12 };
enum {
    TRANSFER_BT709 = 1,
    TRANSFER_GAMMA22 = 4,
    TRANSFER_GAMMA28 = 5,
    TRANSFER_LINEAR = 8,
    TRANSFER_SRGB = 13,
    TRANSFER_PQ = 16,
    TRANSFER_HLG = 18,
};

/* The value of WEFT_TRANSFER_RADIANCE that stands for a light of 1, and the most light it holds. */
enum { RADIANCE_WHITE = 8192, MOST_RADIANCE = 262144 };

typedef struct Primaries {
    int code;
    const char *name;
    double red[2], green[2], blue[2], white[2]; /* CIE 1931 x and y */
} Primaries;

/* These list the primaries that weft knows, up to NULL, and find one, or NULL, by its code. */
const Primaries *primaries_at(int index);
const Primaries *primaries_find(int code);

/* Returns the matrix that takes linear light from one code's primaries to another's, and white to
 * white. Unknown primaries are taken to be BT.709's. */
Matrix3 primaries_conversion(int from, int to);

/* Returns the display's light for a signal, both from 0 to 1, or NaN if the function is unknown.
 * HDR's highlights are compressed to fit, for viewers that show no HDR. */
double transfer_to_light(int transfer, double signal);

/* Returns the light for a signal from 0 to 1, where 1 is an ordinary picture's white. Nothing is
 * compressed, and an unknown function is taken to be sRGB's. */
double transfer_to_radiance(int transfer, double signal);

bool color_is_radiance(WeftColor color);
bool color_is_hdr(WeftColor color);

/* An ordinary colour space is that of SD or HD video, or sRGB, or has no tags. Screens show all of
 * those alike. Radiance counts as sRGB's curve, since weft_convert passes between the two. */
bool color_is_ordinary(WeftColor color);
bool colors_are_alike(WeftColor a, WeftColor b);

/* Tells whether pictures with these codes and no profile are in the space `wanted` already. */
bool color_needs_no_conversion(WeftColor color, WeftColor wanted);

/* Tells whether the codes say enough to make an ICC profile. */
bool color_is_known(WeftColor color);

enum { COLOR_NAME_BYTES = 64 };

/* Writes a name such as "BT.2020 HLG" into `text`, and returns that. */
const char *color_name(WeftColor color, char text[COLOR_NAME_BYTES]);

#endif
