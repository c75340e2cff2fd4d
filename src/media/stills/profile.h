/* Translates between ICC profiles and H.273's codes, with lcms2. */
#ifndef WEFT_MEDIA_STILLS_PROFILE_H
#define WEFT_MEDIA_STILLS_PROFILE_H

#include "media/stills/bytes.h"

#include <lcms2.h>

/* The tags of the curves of red, green and blue. */
extern const cmsTagSignature profile_curve_tags[3];

/* Returns a profile's name, or NULL if it cannot be used. If H.273 has codes for both its primaries
 * and its curve, this sets them in `color`. */
const char *profile_describe(Blob icc, WeftColor *color, Arena *arena);

/* Opens a colour space as an RGB profile: that of `icc`, or if that is empty, that of the codes. A
 * grey profile gets sRGB's primaries. Returns NULL if the space is unknown. */
cmsHPROFILE profile_open(Blob icc, WeftColor color);

/* Returns the profile for a grey or an RGB file in such a space. It is empty if none is needed. */
Blob profile_for_file(Blob icc, WeftColor color, bool is_gray, Arena *arena);

Blob profile_srgb(bool is_gray, Arena *arena);
Blob profile_adobe_rgb(Arena *arena);

#endif
