/* The coarse bands of the blend live on the canvas: a small picture of the sphere, or of the plane,
 * in which each camera has a window. Level 0 is the canvas, and each further level halves it.
 *
 * A cell is four words: three components on half the 16-bit scale, and how well they are known,
 * 0 to KNOWN. What enters is each camera's difference from the mean of all that see the cell, so
 * cameras that agree are left exactly alone, and only overlaps need to be sampled. */
#ifndef WEFT_KERNELS_BANDS_ARGS_H
#define WEFT_KERNELS_BANDS_ARGS_H

#include "kernels/warp/args.h"

enum {
    KNOWN = 256,
    PLACE_BITS = 4, /* of a place's fraction */
    POLAR_ROW = -1,
    POLAR_TAPS = 16,
};

typedef struct Level {
    i32 width, height, wraps;
} Level;

/* A camera's part of a level. Its cells and weights start at `first`, rows tight. */
typedef struct Window {
    Box box;
    i32 first;
} Window;

/* A lattice point on level 0, counted from the middle of cell (-1, -1). */
typedef struct Place {
    u16 x, y;
} Place;

/* How far the filter's inner and outer taps lie beyond the two cells under a coarser one: farther
 * towards the poles, so that it keeps its angle. A POLAR_ROW is the mean all round the pole. */
typedef struct Spread {
    i32 inner, outer;
} Spread;

enum { CENTRE_PROBES, CENTRE_CELLS, CENTRE_BUFFERS };

typedef struct CentreArgs {
    i32 probe_count;
} CentreArgs;

enum {
    SHRINK_FINE_WINDOWS,
    SHRINK_WINDOWS,
    SHRINK_SPREADS,
    SHRINK_FINE_CELLS,
    SHRINK_FINE_WEIGHTS, /* bytes on level 0, words above */
    SHRINK_CELLS,
    SHRINK_WEIGHTS,
    SHRINK_BUFFERS,
};

typedef struct ShrinkArgs {
    Level fine, level;
    i32 camera_count, most_cells, most_rows;
    i32 from_base, is_top;
} ShrinkArgs;

enum {
    MERGE_WINDOWS,
    MERGE_COARSE_WINDOWS,
    MERGE_WEIGHTS,
    MERGE_CELLS,
    MERGE_COARSE_CELLS,
    MERGE_BLEND,
    MERGE_COARSE_BLEND,
    MERGE_BUFFERS,
};

/* On the last level each camera's cells become what it must add to reach the blend. */
typedef struct MergeArgs {
    Level level, coarse;
    i32 camera_count, is_top, is_last;
} MergeArgs;

/* The two kernels that carry the canvas over to the patches' lattices. */
enum {
    LATTICE_TILES,
    LATTICE_PATCHES,
    LATTICE_PLACES,
    LATTICE_WINDOWS,
    LATTICE_FIELD, /* level 0's weights, or level 1's cells */
    LATTICE_SHARES,
    LATTICE_CAMERAS,
    LATTICE_TONES,
    LATTICE_BUFFERS,
};

typedef struct LatticeArgs {
    Level level;
    i32 patch_count;
    i32 only_camera; /* for shares: hide all others, unless NO_INDEX */
    i32 banded;      /* for tones: the field is to be added */
} LatticeArgs;

#endif
