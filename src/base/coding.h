/* Conversion between R'G'B' and an image's coded sample values, in floating point. It serves to
 * derive the kernels' matrices. */
#ifndef WEFT_BASE_CODING_H
#define WEFT_BASE_CODING_H

#include <weft/image.h>

/* Describes how an image's samples encode R, G and B, each from 0 to 1. */
typedef struct Coding {
    WeftModel model;
    double red, blue; /* The luma coefficients Kr and Kb. */
    /* The code of black, the range from black to white, the code of zero chroma, and the range of
     * chroma. */
    double black, luma_span, neutral, chroma_span;
} Coding;

/* Returns the bit depth of the format's scale, which is 8 for rgb210. */
int coding_depth(const WeftFormatInfo *info);
Coding coding_of(const WeftImage *image, WeftMatrix matrix);
void coding_decode(const Coding *coding, const double samples[3], double rgb[3]);
void coding_encode(const Coding *coding, const double rgb[3], double samples[3]);

#endif
