/* Biquadratic polynomials that stand for a smooth map over one tile. */
#ifndef WEFT_STITCH_FIT_H
#define WEFT_STITCH_FIT_H

#include "kernels/warp/args.h"

/* Nine samples fix the polynomial, and the rest lie where its error peaks. */
enum { FIT_SAMPLES = 17, FIT_MIDDLE = 4 };

/* Coordinate k is the sum of terms[k][3 * n + m] u^m v^n, with u and v from the tile's middle. */
typedef struct Fit {
    double terms[2][9];
} Fit;

/* x -> scale * x + offset, along each axis. */
typedef struct Stretch {
    double scale[2], offset[2];
} Stretch;

/* Where a sample is taken, in the tile's pixels. */
void fit_sample_pixel(int sample, double pixel[2]);

/* False if it errs by more than `tolerance`. If `turn` is not 0, x is known only modulo that. */
bool fit_samples(double samples[FIT_SAMPLES][2], double turn, double tolerance, Fit *fit);

/* The values at `count` pixels of row y, from column x in steps of `step`. */
void fit_row(const Fit *fit, double x, double y, double step, int count, double (*values)[2]);

/* Bounds of the values at all of a tile's pixels. */
void fit_bounds(const Fit *fit, double low[2], double high[2]);

/* The mesh for a grid of width x height samples. `to_pixels` takes the samples to the tile's
 * pixels, and `to_source` takes the fit's values to the source's samples. The mesh's source box
 * holds each sample's whole position. False if the values spread too far for a mesh. */
bool fit_mesh(const Fit *fit, int width, int height, const Stretch *to_pixels,
              const Stretch *to_source, Mesh *mesh);

#endif
