/* The low-frequency bands of the blend live on the grid: a small picture of the sphere, or of the
 * plane, in which each camera has a region of interest (ROI). Level 0 of the pyramids is the grid,
 * and each further level halves it.
 *
 * A cell is four words: three components on half the 16-bit scale, and the confidence in them, 0 to
 * FULL_CONFIDENCE. What enters is each camera's difference from the mean of all that see the cell,
 * so cameras that agree are left exactly alone, and only overlaps need to be sampled. */
#ifndef WEFT_KERNELS_BANDS_ARGS_H
#define WEFT_KERNELS_BANDS_ARGS_H

#include "kernels/warp/args.h"

enum {
    FULL_CONFIDENCE = 256,
    POLAR_ROW = -1,
    POLAR_TAPS = 16,
};

typedef struct Level {
    i32 width, height, wraps;
} Level;

/* A camera's part of a level. Its cells and weights start at index `first`, and rows are not
 * padded. */
typedef struct Roi {
    Box box;
    i32 first;
} Roi;

/* How far the filter's inner and outer taps lie beyond the two cells under a coarser one. They lie
 * farther apart towards the poles, so that the filter spans the same angle. In a row that is marked
 * POLAR_ROW, each cell is the mean all round the pole. */
typedef struct TapSpacing {
    i32 inner, outer;
} TapSpacing;

/* The marks of clipped cells are read this many cells around. Their buffer has that many rows and
 * eight cells to spare at each end. */
enum { MARK_REACH = 3 };

enum {
    CENTRE_PROBES,
    CENTRE_CELLS,
    CENTRE_MARKS,
    CENTRE_ROIS,
    CENTRE_WEIGHTS,
    CENTRE_ABSENT, /* a byte for each camera */
    CENTRE_BUFFERS,
};

/* A launch that `only_marks` comes before one that `has_marks`. */
typedef struct CentreArgs {
    i32 probe_count, only_marks, has_marks;
    i32 fade_depth; /* An unclipped camera fades in over this many cells from its border. */
    i32 has_absent;
} CentreArgs;

/* On a GPU, several rows of threads share the work on a row of cells. */
enum { BAND_CELLS_A_GROUP = 32, REDUCE_THREAD_ROWS = 4, COLLAPSE_THREAD_ROWS = 6 };

enum {
    REDUCE_FINE_ROIS,
    REDUCE_ROIS,
    REDUCE_SPACINGS,
    REDUCE_FINE_CELLS,
    REDUCE_FINE_WEIGHTS, /* bytes on level 0, words above */
    REDUCE_CELLS,
    REDUCE_WEIGHTS,
    REDUCE_BUFFERS,
};

typedef struct ReduceArgs {
    Level fine, level;
    i32 camera_count, most_cells, most_rows;
    i32 from_base, is_top;
} ReduceArgs;

enum {
    COLLAPSE_ROIS,
    COLLAPSE_COARSE_ROIS,
    COLLAPSE_WEIGHTS,
    COLLAPSE_CELLS,
    COLLAPSE_COARSE_CELLS,
    COLLAPSE_BLEND,
    COLLAPSE_COARSE_BLEND,
    COLLAPSE_BUFFERS,
};

/* On the last level, each camera's cells become its low-frequency correction: the blend less the
 * camera's own value. */
typedef struct CollapseArgs {
    Level level, coarse;
    i32 camera_count, is_top, is_last;
} CollapseArgs;

#endif
