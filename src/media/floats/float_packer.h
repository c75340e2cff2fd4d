/* Codes a file's floats in 16 bits, and keeps count of the light that this loses. */
#ifndef WEFT_MEDIA_FLOATS_FLOAT_PACKER_H
#define WEFT_MEDIA_FLOATS_FLOAT_PACKER_H

#include "media/floats/float_file.h"
#include "media/floats/gamut.h"

/* The target is radiance, or else linear from 0 to 1. All three must outlive the packer. Returns it
 * for free, or NULL if memory ran out. */
FloatPacker *float_packer_new(const FloatHeader *header, const Gamut *gamut,
                              const WeftImage *target);

/* Says in one line which values could not be kept, if any. */
void float_packer_warn(const FloatPacker *packer, const Source *source);

#endif
