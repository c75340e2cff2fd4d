/* One link's part of the normal equations of a mosaic. Errors are measured in the pictures, and
 * not on the plane, so that nothing is gained by shrinking the mosaic. */
#ifndef WEFT_CALIB_FLAT_LINK_SUMS_H
#define WEFT_CALIB_FLAT_LINK_SUMS_H

#include "calib/flat/mosaic.h"

/* A picture's slots hold the values of its placement, and then the first values of its lens. */
enum {
    LENS_SLOTS = DISTORTION_B + 1,
    SLOTS = PLACEMENT_VALUES + LENS_SLOTS,
    LINK_SLOTS = 2 * SLOTS,
    FIXED = -1
};

/* A picture's lens and its homography to the plane. */
typedef struct Geometry {
    Lens lens;
    Matrix3 to_plane;
} Geometry;

typedef struct Estimate {
    int unknowns[SLOTS]; /* The index of each slot's unknown, or FIXED. */
    double start[SLOTS], values[SLOTS];
    /* The geometry with each free value changed a little, and lastly as it is. */
    Geometry geometries[SLOTS + 1];
} Estimate;

/* Only the lower triangle is used. */
typedef struct LinkSums {
    double normal[LINK_SLOTS][LINK_SLOTS], gradient[LINK_SLOTS], cost;
} LinkSums;

Placement estimate_placement(const double values[SLOTS]);

/* Sets the geometries from the values, and from the rest of the lens. */
void estimate_update(Estimate *estimate, const Lens *lens);

/* `noise` and `loss_scale` are in the second picture's pixels. */
void link_sums_find(const Estimate *sides[2], const Matches *matches, double noise,
                    double loss_scale, LinkSums *sums);

#endif
