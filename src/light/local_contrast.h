/* The local part of tone mapping, which gives detail back the contrast that the curve takes.
 *
 * A pixel's detail is its difference from neighbours of like brightness: an unnormalised bilateral
 * filter, computed on a bilateral grid. Neighbours across a strong edge count for almost nothing,
 * so there are no halos. A plain area has no detail, so it looks the same in every picture. */
#ifndef WEFT_LIGHT_LOCAL_CONTRAST_H
#define WEFT_LIGHT_LOCAL_CONTRAST_H

#include "light/rows.h"
#include "light/tone_curve.h"

typedef struct LocalContrast {
    int cell, columns, rows; /* The side of a cell is in pixels. */
    float offset;            /* the bin of a sample of 1 */
    float *stops;            /* The gain for each cell and bin, or NULL if there is none. */
} LocalContrast;

WeftStatus local_contrast_plan(LocalContrast *local, Pool *pool, const WeftImage *radiance,
                               const ToneCurve *curve, WeftError *error);
void local_contrast_release(LocalContrast *local);

/* Finds the factor for the codes of each pixel of a span that has been read. */
void local_contrast_gains(const LocalContrast *local, const RowSpan *span, float *gains);

#endif
