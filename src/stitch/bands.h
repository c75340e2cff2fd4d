/* The blend: from the cameras' shared cells and the seams' weights to each patch's lattices. */
#ifndef WEFT_STITCH_BANDS_H
#define WEFT_STITCH_BANDS_H

#include "kernels/bands/args.h"
#include "stitch/overlaps.h"
#include "stitch/tiling.h"

typedef struct BandLevel {
    Level level;
    int most_cells, most_rows; /* in one window */
    DeviceRef windows, spreads, cells, weights, blend;
} BandLevel;

typedef struct Bands {
    BandLevel levels[MOST_LEVELS]; /* level 0 has the seam finder's weights */
    int top;                       /* the coarsest level; 0 if no bands are blended */
    int probe_count;
    DeviceRef probes, groups; /* the same, in the order of the frames and in that of the canvas */
    DeviceRef pictures;       /* as the seam finder takes them */
} Bands;

/* Takes over the overlaps' probes. */
void bands_plan(Bands *bands, Plan *plan, Overlaps *overlaps, DeviceRef weights);

void bands_probe(const Bands *bands, const Plan *plan, DeviceRef frames, DeviceRef cameras);

/* Spreads the weights over the patches; `only_camera`, unless NO_INDEX, takes all that it sees. */
void bands_share(const Bands *bands, const Plan *plan, const Tiling *tiling, int only_camera);

/* Blends what was probed, once. */
void bands_blend(const Bands *bands, const Plan *plan);

/* Gives the patches their gains and, if `banded`, the blend's corrections. */
void bands_tone(const Bands *bands, const Plan *plan, const Tiling *tiling, DeviceRef cameras,
                bool banded);

#endif
