#ifndef WEFT_BASE_CODING_H
#define WEFT_BASE_CODING_H

#include <weft/image.h>

/* How an image's samples stand for R, G and B from 0 to 1. */
typedef struct Coding {
    WeftModel model;
    double red, blue; /* their shares of luma */
    double black, luma_span, neutral, chroma_span;
} Coding;

int coding_depth(const WeftFormatInfo *info);
Coding coding_of(const WeftImage *image, WeftMatrix matrix);
void coding_decode(const Coding *coding, const double samples[3], double rgb[3]);
void coding_encode(const Coding *coding, const double rgb[3], double samples[3]);

#endif
