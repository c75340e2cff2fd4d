/* The SIMD path takes a whole tile through each stage in turn, in the first-level cache. */
#ifndef WEFT_KERNELS_WARP_TILE_SIMD_H
#define WEFT_KERNELS_WARP_TILE_SIMD_H

#include "kernels/warp/gains_simd.h"

/* Each component has its own subsampling, and tight rows. */
typedef struct TileValues {
    _Alignas(64) i32 components[3][TILE_PIXELS];
} TileValues;

/* Cache lines that lie one under another. */
typedef struct LineRun {
    const u8 *next;
    i32 stride, count;
} LineRun;

/* The lines that the next tile will want, asked for a few at a time during this one. */
typedef struct Lookahead {
    LineRun runs[48];
    i32 count;
} Lookahead;

enum { LINES_AT_ONCE = 4 };

INLINE void look_ahead(Lookahead *ahead) {
    if (!ahead->count)
        return;
    LineRun *run = &ahead->runs[ahead->count - 1];
    const i64 stride = run->stride;
    for (i32 line = 0; line < LINES_AT_ONCE; line++)
        __builtin_prefetch(run->next + line * stride, 0, 3);
    if (run->count < 2 * LINES_AT_ONCE) {
        /* The last lines overlap these, so as to end with the run. */
        run->next += (run->count - LINES_AT_ONCE) * stride;
        ahead->count -= run->count == LINES_AT_ONCE;
        run->count = LINES_AT_ONCE;
    } else {
        run->next += LINES_AT_ONCE * stride;
        run->count -= LINES_AT_ONCE;
    }
}

#define warp_tile SIMD_NAME(warp_tile)
#define sample_inside SIMD_NAME(sample_inside)
#define sample_at_edge SIMD_NAME(sample_at_edge)
#define warp_by_windows SIMD_NAME(warp_by_windows)
#define find_lattice SIMD_NAME(find_lattice)
#define find_corrections SIMD_NAME(find_corrections)
#define find_weights SIMD_NAME(find_weights)
#define correct_tile SIMD_NAME(correct_tile)
#define mix_tile SIMD_NAME(mix_tile)
#define store_tile SIMD_NAME(store_tile)

/* Source coordinates of each of a tile's luma or chroma samples: all x, then all y. */
typedef struct SampleMap {
    _Alignas(64) i32 axes[2][TILE_PIXELS];
} SampleMap;

/* Shifting a mesh's value right by this many bits leaves a coordinate with its phase. */
enum { FIXED_SHIFT = MESH_BITS - PHASE_BITS };

/* Whether a coordinate that counts from the box's corner fits a word together with its phase. */
INLINE bool coordinates_fit_words(const Box *box) {
    return imax(box->width, box->height) < 1 << (16 - PHASE_BITS);
}

/* Where one subsample of each pixel comes from, for luma and for chroma. */
typedef struct Sampling {
    const u8 *frames;
    const WarpCamera *source;
    const Mesh *meshes;    /* With maps, only their source boxes count. */
    const SampleMap *maps; /* NULL if the meshes serve */
    bool inside;
} Sampling;

/* The first serves only if no tap leaves the frame, and the second serves any tile. */
void sample_inside(const RenderArgs *args, const Sampling *sampling, Lookahead *ahead,
                   TileValues *values);
void sample_at_edge(const RenderArgs *args, const Sampling *sampling, Lookahead *ahead,
                    TileValues *values);

/* Whether 32-bit offsets reach over this many rows of each plane. */
INLINE bool offsets_reach(const WarpCamera *camera, i32 rows) {
    const i64 longest = imax(camera->strides[0], imax(camera->strides[1], camera->strides[2]));
    return longest * (rows + 4) <= 1 << 30;
}

INLINE void sample_tile(const RenderArgs *args, const Sampling *sampling, Lookahead *ahead,
                        TileValues *values) {
    if (sampling->inside && offsets_reach(sampling->source, sampling->meshes[0].source.height))
        sample_inside(args, sampling, ahead, values);
    else
        sample_at_edge(args, sampling, ahead, values);
}

/* Gives each pixel the mean of its subsamples. */
void warp_tile(const RenderArgs *args, const ComposeInputs *in, const Contributor *from,
               Lookahead *ahead, TileValues *values);

/* One or two components of bytes that are sampled alike, from the corner of the mesh's source box.
 * A step of 2 means two that alternate. */
typedef struct WindowPlanes {
    const u8 *bases[2];
    i32 *values[2];
    i64 stride;
    i32 step, count, rows;
} WindowPlanes;

/* The fastest bilinear warp. Returns false, with nothing done, where it cannot serve. */
bool warp_by_windows(const Mesh *mesh, const WindowPlanes *planes, i32 width, i32 height,
                     Lookahead *ahead);

/* The points of a lattice, in reading order, padded to whole batches. */
enum { LATTICE_ROOM = (WEIGHT_POINTS + POINT_BATCH - 1) / POINT_BATCH * POINT_BATCH };
typedef struct Lattice {
    i32 x[LATTICE_ROOM], y[LATTICE_ROOM];
} Lattice;

/* Finds the grid points of the lattice of weights. */
void find_lattice(const RenderArgs *args, const Tile *tile, Lattice *lattice);

/* Gives each pixel the camera's blend weight, times 64. Returns false, instead, if all are 0. */
bool find_weights(const RenderArgs *args, const ComposeInputs *in, i32 camera,
                  const Lattice *lattice, i32 *weights);

/* The fields on a tile's lattice. */
typedef struct Corrections {
    float fields[FIELDS][POINT_BATCH];
} Corrections;

void find_corrections(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                      Corrections *corrections);

void correct_tile(const SourceLayout *layout, const CameraColor *camera,
                  const Corrections *corrections, TileValues *values);

typedef struct Workspace {
    TileValues values, sums;
    _Alignas(64) i32 weights[2][TILE_PIXELS], totals[2][TILE_PIXELS]; /* for luma and chroma */
    Corrections corrections;
    Lookahead ahead;
} Workspace;

INLINE void shade_tile(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                       Workspace *work) {
    const CameraColor *color = &in->cameras[from->camera].color;
    const bool corrects = !color->is_plain || has_bands(args, *in, from->camera);
    if (corrects)
        find_corrections(args, in, from, &work->corrections);
    warp_tile(&args->render, in, from, &work->ahead, &work->values);
    if (corrects)
        correct_tile(&args->render.source, color, &work->corrections, &work->values);
}

/* Leaves the tile in the workspace's values, and its coverage in the luma totals. */
void mix_tile(const ComposeArgs *args, const ComposeInputs *in, i32 index, Workspace *work);

/* Sets a batch to a tile's samples from number `first` on. The width is a power of 2. */
INLINE void tile_sample_batch(i32 width, i32 first, Points *restrict points) {
    const i32 shift = __builtin_ctz((u32)width);
    for (i32 at = 0; at < POINT_BATCH; at++) {
        points->x[at] = (float)((first + at) & (width - 1));
        points->y[at] = (float)((first + at) >> shift);
    }
}

/* `totals` is nonzero where a pixel is covered; NULL if all are. */
void store_tile(const ComposeArgs *args, u8 *const planes[3], const Box *pixels,
                const TileValues *values, const i32 *totals);

INLINE vi32 load_i32(const i32 *from) {
    return (vi32)vload(from);
}

INLINE vi32 lane_numbers(void) {
    static const i32 numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_i32(numbers);
}

#endif
