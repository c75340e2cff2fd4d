/* Multiband blending on the grid. From the cameras' shared cells and the seams' weights, it finds
 * the low-frequency correction that each camera needs. */
#ifndef WEFT_STITCH_BANDS_H
#define WEFT_STITCH_BANDS_H

#include "kernels/bands/args.h"
#include "stitch/absence.h"
#include "stitch/parallax.h"

typedef struct BandLevel {
    Level level;
    int most_cells, most_rows; /* in one ROI */
    DeviceRef rois, spacings, cells, weights, blend;
} BandLevel;

typedef struct Bands {
    BandLevel levels[MOST_LEVELS]; /* Level 0 has the seam finder's weights. */
    int top;                       /* The coarsest level, or 0 if no bands are blended. */
    int probe_count;
    /* Both hold every probe: `probes` in the order of the frames' memory, and `groups` in the order
     * of the grid's cells. */
    BentProbes probes;
    DeviceRef groups;
    DeviceRef pictures; /* The probed colours, in the seam finder's format. */
    DeviceRef marks;    /* of the cells in which a camera is clipped */
    int fade_depth;
} Bands;

/* Takes over the overlaps' probes. */
void bands_plan(Bands *bands, Plan *plan, Overlaps *overlaps, const SeamFinder *finder);

void bands_probe(const Bands *bands, const Plan *plan, const Flow *flow, DeviceRef frames,
                 DeviceRef cameras);

/* Overwrites the probed colours in level 0 with their differences. Only with `prefers_unclipped`
 * does this depend on the seams' weights, which it then changes. */
void bands_centre(const Bands *bands, const Plan *plan, const Absence *absence,
                  bool prefers_unclipped);

/* Queues the pyramids, which leave the corrections in level 1's cells. It may be done again for
 * other weights. */
void bands_blend(const Bands *bands, const Plan *plan);

#endif
