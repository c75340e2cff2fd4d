/* What the seam finder computes for each pixel.
 *
 * A cell is four bytes: lightness, two chroma values and coverage. Each pair of layers has a padded
 * window round its overlap. The windows lie one after another in every plane below, and only the
 * chunks of their rows that touch the overlap are worked on. */
#ifndef WEFT_KERNELS_SEAM_ARGS_H
#define WEFT_KERNELS_SEAM_ARGS_H

#include "kernels/common.h"

enum {
    CHUNK = 32,
    MOST_REACH = 8,
    WINDOW_PAD = MOST_REACH + 2,
    WHOLE_LENGTH = 256,
    MOST_STEP_COST = 16000,
    NO_STEP = 0xffff,
    /* A subject is felt this many cells away, less with each. */
    DANGER_REACH = 7,
    DANGER_SLOPE = 32,
    DANGER_COST = 24,
};

/* A void cell is one that no layer at all covers, or that lies off the canvas. */
enum { CELL_OUTSIDE, CELL_INSIDE, CELL_VOID };

typedef struct Chunk {
    i32 start, stride;
    i32 length; /* of a step along the row's top, in WHOLE_LENGTHs of a step down */
} Chunk;

/* In this order, each a launch of its own. The spread is skipped without `shuns_subjects`. */
enum { STAGE_GATHER, STAGE_MISMATCH, STAGE_SPREAD, STAGE_STEPS, COST_STAGES };

enum {
    COSTS_CHUNKS,
    COSTS_SOURCES, /* for each chunk: where its cells lie in one layer, then in the other */
    COSTS_CELLS,
    COSTS_KINDS,
    COSTS_WORK,    /* the planes that CostPlanes lists, from `colors` to `spread` */
    COSTS_RESULTS, /* and from `steps` on */
    COSTS_BUFFERS,
};

enum { COST_WORK_BYTES = 2 * 4 + 2 * 4 + 2 + 3, COST_RESULT_BYTES = 2 * 2 + 1 };

typedef struct CostArgs {
    i32 stage, chunk_count;
    i32 plane_cells;
    i32 reach, outside, constant_cost;
    i32 shuns_subjects;
    i32 earlier_frames; /* 0, 1, or 2 for more */
} CostArgs;

enum { CELLS_RGBA, CELLS_TARGET, CELLS_BUFFERS };

/* From RGBA to cells. */
typedef struct CellsArgs {
    i32 count;
} CellsArgs;

enum { PAINT_VALUES, PAINT_BORDER4, PAINT_BORDER8, PAINT_OWNED };
enum { PAINT_FIELD, PAINT_SOURCE, PAINT_TARGET, PAINT_BUFFERS };

/* One layer's part of a picture of the canvas. The field is a byte for each of the layer's cells,
 * and all the rest of the picture becomes 0. Or it is the canvas's labels, and the source's pixels
 * are copied where the layer owns them; the first layer also clears what it does not own. */
typedef struct PaintArgs {
    i32 mode, layer;
    i32 width, height, wraps;
    i32 left, top, layer_width, layer_height;
    i32 source_left, source_top;
    i32 pixel_bytes;
    u32 source_stride, target_stride;
} PaintArgs;

#endif
