/* This optional stage follows a still or numbered pictures, and converts them to another colour
 * space. */
#ifndef WEFT_MEDIA_STILLS_RECOLOR_H
#define WEFT_MEDIA_STILLS_RECOLOR_H

#include "media/stills/matrix_shaper.h"

/* A colour space is a profile with its name, or else the codes in `color`. */
typedef struct ColorSpace {
    Blob icc;
    const char *name;
    WeftColor color;
} ColorSpace;

/* Converts pictures from one space and format to another. Grey stays grey. */
typedef struct Recolorer {
    cmsHTRANSFORM transform;
    MatrixShaper *shaper; /* If there is one, it takes the place of the transform. */
    uint16_t *levels;     /* Grey is converted by this table of 16-bit levels instead. */
} Recolorer;

/* Returns false if the spaces cannot be converted. Close the recolorer even then. */
bool recolorer_open(Recolorer *recolorer, const ColorSpace *from, WeftFormat from_format,
                    const ColorSpace *to, WeftFormat to_format);

/* The two pictures may be the same. With 0 threads, it takes the cores that may be used. */
WeftStatus recolorer_apply(const Recolorer *recolorer, const WeftImage *from, const WeftImage *to,
                           int threads, WeftError *error);
void recolorer_close(Recolorer *recolorer);

bool recolor_is_possible(const Source *source);

/* Adds the stage, by replacing the source's `read`, profile and colour. If `deepens` is set, its
 * pictures get 16 bits. */
WeftStatus recolor_attach(Source *source, const ColorSpace *space, bool deepens, WeftError *error);

#endif
