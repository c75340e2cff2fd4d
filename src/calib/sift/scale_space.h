/* SIFT's Gaussian scale space, one octave at a time. The files of this folder follow David Lowe,
 * "Distinctive Image Features from Scale-Invariant Keypoints", 2004. No sum in them is ordered by
 * the width of a vector, so every machine gives the same bits. */
#ifndef WEFT_CALIB_SIFT_SCALE_SPACE_H
#define WEFT_CALIB_SIFT_SCALE_SPACE_H

#include <stdbool.h>

/* The blur doubles in OCTAVE_STEPS levels. An extremum at each of those steps needs a difference of
 * two levels below it and above it, which takes three more levels. */
enum { OCTAVE_STEPS = 3, OCTAVE_LEVELS = OCTAVE_STEPS + 3, SMALLEST_OCTAVE = 16 };

typedef struct ScaleSpace {
    float *image; /* The caller writes the image here, with packed rows. It starts out black. */
    float *levels[OCTAVE_LEVELS];
    float *line; /* One row between the two passes of a blur. */
    int width, height;
    int pixel_size; /* The octave's pixels are this many of the image's apart, or 0 before any. */
} ScaleSpace;

/* Neither side may be less than SMALLEST_OCTAVE. Returns false if memory runs out. */
bool scale_space_create(ScaleSpace *space, int width, int height);
void scale_space_free(ScaleSpace *space);

/* Builds the first octave, which overwrites the image, or else the next one. Returns false if that
 * would be too small. */
bool scale_space_next_octave(ScaleSpace *space);

/* Returns the blur at a level, which may lie between two, in the octave's pixels. */
double scale_space_sigma(double level);

#endif
