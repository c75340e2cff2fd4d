/* Multiband blending on the grid. From the cameras' shared cells and the seams' weights, it finds
 * the low-frequency correction that each camera needs. */
#ifndef WEFT_STITCH_BANDS_H
#define WEFT_STITCH_BANDS_H

#include "kernels/bands/args.h"
#include "stitch/overlaps.h"

typedef struct BandLevel {
    Level level;
    int most_cells, most_rows; /* in one ROI */
    DeviceRef rois, spacings, cells, weights, blend;
} BandLevel;

typedef struct Bands {
    BandLevel levels[MOST_LEVELS]; /* level 0 has the seam finder's weights */
    int top;                       /* the coarsest level; 0 if no bands are blended */
    int probe_count;
    DeviceRef probes, groups; /* the same, in the order of the frames and in that of the grid */
    DeviceRef pictures;       /* as the seam finder takes them */
} Bands;

/* Takes over the overlaps' probes. */
void bands_plan(Bands *bands, Plan *plan, Overlaps *overlaps, DeviceRef weights);

void bands_probe(const Bands *bands, const Plan *plan, DeviceRef frames, DeviceRef cameras);

/* Leaves the corrections in level 1's cells. It uses up what was probed. */
void bands_blend(const Bands *bands, const Plan *plan);

#endif
