/* The SIMD path takes a whole tile through each stage in turn, in the first-level cache. */
#ifndef WEFT_KERNELS_WARP_TILE_SIMD_H
#define WEFT_KERNELS_WARP_TILE_SIMD_H

#include "kernels/warp/gains_simd.h"
#include "kernels/warp/words_simd.h"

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

enum { LINE_BYTES = 64, LINES_AT_ONCE = 4 };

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
#define warp_staged SIMD_NAME(warp_staged)
#define correct_words SIMD_NAME(correct_words)
#define shade_words SIMD_NAME(shade_words)
#define narrow_tile SIMD_NAME(narrow_tile)
#define widen_tile SIMD_NAME(widen_tile)
#define store_run SIMD_NAME(store_run)
#define mix_pair SIMD_NAME(mix_pair)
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

/* Whether the processor has the permutation that warp_by_windows needs. */
INLINE bool has_windows(void) {
#if VECTOR_BYTES == 64
    return __builtin_cpu_supports("avx512vbmi");
#else
    return false;
#endif
}

/* The fastest bilinear warp. Returns false, with nothing done, where it cannot serve. */
bool warp_by_windows(const Mesh *mesh, const WindowPlanes *planes, i32 width, i32 height,
                     Lookahead *ahead);

enum { STAGED_BYTES = 48 << 10 };

/* The bilinear warp of 4:2:0 by meshes that are inside the frame, into a tile of a run. Returns
 * false where it cannot serve. */
bool warp_staged(const SourceLayout *layout, const Sampling *sampling, Lookahead *ahead, u8 *staged,
                 u16 *words);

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
    /* Unless this is NULL, all fields but the bands are that camera's, and the same everywhere. */
    const CameraColor *even_camera;
    bool has_bands; /* If not, the bands are all 0. */
} Corrections;

void find_corrections(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                      Corrections *corrections);

void correct_tile(const SourceLayout *layout, const CameraColor *camera,
                  const Corrections *corrections, TileValues *values);

/* The same for a tile of a run, from a camera that does not convert its colours. */
void correct_words(const CameraColor *camera, const Corrections *corrections, Lookahead *ahead,
                   u16 *words);

typedef struct Workspace {
    RunWords run, spare;
    _Alignas(64) u8 staged[STAGED_BYTES];
    TileValues values, sums;
    _Alignas(64) i32 weights[2][TILE_PIXELS], totals[2][TILE_PIXELS]; /* for luma and chroma */
    Corrections corrections;
    Lookahead ahead;
} Workspace;

INLINE bool needs_correction(const ComposeArgs *args, const ComposeInputs *in,
                             const Contributor *from) {
    return !in->cameras[from->camera].color.is_plain || has_bands(args, *in, from->camera);
}

INLINE void shade_tile(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                       Workspace *work) {
    const CameraColor *color = &in->cameras[from->camera].color;
    const bool corrects = needs_correction(args, in, from);
    if (corrects)
        find_corrections(args, in, from, &work->corrections);
    warp_tile(&args->render, in, from, &work->ahead, &work->values);
    if (corrects)
        correct_tile(&args->render.source, color, &work->corrections, &work->values);
}

/* The same for 4:2:0, into a tile of the workspace's run. Values that do not fit saturate. */
void shade_words(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                 Workspace *work, u16 *words);

void narrow_tile(const TileValues *values, u16 *words);
void widen_tile(const u16 *words, TileValues *values);

/* A float's quotient is within one of the truth, and the remainder says which way. */
INLINE vi32 divide_rounded(vu32 dividend, vi32 divisor) {
    const vu32 sum = dividend + (vu32)(divisor >> 1);
    const vf32 ratio = to_floats((vi32)(sum >> 1)) / to_floats(divisor);
    const vi32 guess = to_integers(ratio + ratio);
    const vi32 rest = (vi32)(sum - (vu32)guess * (vu32)divisor);
    return guess + (rest < 0) - (rest >= divisor);
}

/* Mixes a 4:2:0 tile that two cameras see whole, and whose pixels all have weight. Returns false
 * for any other. */
bool mix_pair(const ComposeArgs *args, const ComposeInputs *in, i32 index, Workspace *work,
              u16 *words);

/* Leaves the tile in the workspace's values, and its coverage in the luma totals. For 4:2:0,
 * `words` is the tile's place in the run, and serves as scratch space. */
void mix_tile(const ComposeArgs *args, const ComposeInputs *in, i32 index, Workspace *work,
              u16 *words);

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

/* With `streams`, rows that are whole cache lines bypass the cache. */
void store_run(const ComposeArgs *args, u8 *const planes[3], const Box *pixels, const RunWords *run,
               bool streams);

#endif
