/* The arguments of the seam finder's kernels.
 *
 * A cell is four bytes: luma, two chroma values and quality. Each pair of layers has a padded
 * region of interest (ROI) round its overlap. A plane holds one value for each cell of all those
 * ROIs, one ROI after another. Rows are cut into chunks, and only the chunks that touch the overlap
 * are processed. */
#ifndef WEFT_KERNELS_SEAM_ARGS_H
#define WEFT_KERNELS_SEAM_ARGS_H

#include "kernels/common.h"

enum {
    CHUNK = 32,
    MAX_REACH = 8,
    ROI_PAD = MAX_REACH + 2,
    LENGTH_ONE = 256,
    MAX_STEP_COST = 16000,
    NO_STEP = 0xffff,
    /* The motion cost is the motion dilated by a cone of this radius, which falls by MOTION_FALLOFF
     * per cell. It is multiplied by MOTION_WEIGHT and added to a step's cost. So is the lasting
     * mismatch, if the rig moves. */
    MOTION_RADIUS = 7,
    MOTION_FALLOFF = 32,
    MOTION_WEIGHT = 24,
    /* The layers' mean difference is taken over about this many frames. */
    MEAN_FRAMES = 32,
    MEAN_SHARE_BITS = 8,
};

/* A cell is inside or outside the pair's overlap. It is void if no layer at all covers it, or if it
 * lies off the grid. */
enum { CELL_OUTSIDE, CELL_INSIDE, CELL_VOID };

typedef struct Chunk {
    i32 start, stride;
    i32 length; /* The length of a horizontal step in this row. A vertical step has LENGTH_ONE. */
} Chunk;

/* The stages run in this order, each in its own launch. STAGE_DILATE is skipped unless
 * `has_motion_cost` is set. */
enum { STAGE_GATHER, STAGE_MISMATCH, STAGE_DILATE, STAGE_STEPS, COST_STAGES };

enum {
    COSTS_CHUNKS,
    COSTS_SOURCES, /* For each chunk, its cells' indices in the first layer, then in the second. */
    COSTS_CELLS,
    COSTS_KINDS,
    COSTS_WORK,    /* The planes of CostPlanes from `colors` to `mean_differences`. */
    COSTS_RESULTS, /* The planes from `steps` on, which the host reads. */
    COSTS_BUFFERS,
};

/* Each plane starts at its constant times `plane_cells` bytes, in COSTS_WORK or COSTS_RESULTS. */
enum {
    COLOR_PLANES = 0,
    REFERENCE_PLANES = COLOR_PLANES + 2 * 4,
    MISMATCH_PLANE = REFERENCE_PLANES + 2 * 4,
    OFF_CENTRE_PLANE = MISMATCH_PLANE + 2,
    MOTION_PLANE = OFF_CENTRE_PLANE + 2,
    LASTING_PLANE = MOTION_PLANE + 1,
    MOTION_ROWS_PLANE = LASTING_PLANE + 1,
    LASTING_ROWS_PLANE = MOTION_ROWS_PLANE + 1,
    LASTING_COST_PLANE = LASTING_ROWS_PLANE + 1,
    MEAN_PLANES = LASTING_COST_PLANE + 2, /* These exist only with `has_motion_cost`. */
    COST_WORK_BYTES = MEAN_PLANES + 3 * 2,
};
enum {
    STEP_PLANES = 0,
    MOTION_COST_PLANE = STEP_PLANES + 2 * 2,
    CHANGE_PLANE = MOTION_COST_PLANE + 1,
    COST_RESULT_BYTES = CHANGE_PLANE + 1,
};

typedef struct CostArgs {
    i32 stage, chunk_count;
    i32 plane_cells;
    i32 reach, outside, constant_cost;
    i32 has_motion_cost;
    i32 has_last_frame;
    i32 has_last_motion; /* The last frame's motion was measured in the same way as this one's. */
    i32 mean_share; /* This frame's share in the mean difference, out of 1 << MEAN_SHARE_BITS. */
    i32 rig_moves;  /* The whole scenery moves, so change alone does not mark a subject. */
} CostArgs;

enum { CELLS_RGBA, CELLS_TARGET, CELLS_BUFFERS };

/* The arguments of the kernel that converts RGBA pixels to cells. */
typedef struct CellsArgs {
    i32 count;
} CellsArgs;

enum { PAINT_VALUES, PAINT_BORDER4, PAINT_BORDER8, PAINT_OWNED };
enum { PAINT_FIELD, PAINT_SOURCE, PAINT_TARGET, PAINT_BUFFERS };

/* The arguments of the kernel that paints one layer's part of a picture of the grid.
 *
 * With PAINT_OWNED, the field is the grid's labels, and the source's pixels are copied where the
 * layer owns them; layer 0 also clears the pixels that it does not own. In the other modes the
 * field has a byte for each of the layer's cells. Those bytes, or their border, are written, and
 * the rest of the picture is cleared. */
typedef struct PaintArgs {
    i32 mode, layer;
    i32 width, height, wraps;
    i32 left, top, layer_width, layer_height;
    i32 source_left, source_top;
    i32 pixel_bytes;
    i32 source_stride, target_stride;
} PaintArgs;

#endif
