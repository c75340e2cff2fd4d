/* This optional stage follows a still or numbered pictures, and converts them to another colour
 * space. */
#ifndef WEFT_MEDIA_STILLS_RECOLOR_H
#define WEFT_MEDIA_STILLS_RECOLOR_H

#include "media/stills/profile.h"

/* A colour space is a profile with its name, or else the codes in `color`. */
typedef struct ColorSpace {
    Blob icc;
    const char *name;
    WeftColor color;
} ColorSpace;

bool recolor_is_possible(const Source *source);

/* Adds the stage, by replacing the source's `read`, profile and colour. If `deepens` is set, its
 * pictures get 16 bits. */
WeftStatus recolor_attach(Source *source, const ColorSpace *space, bool deepens, WeftError *error);

#endif
