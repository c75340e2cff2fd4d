/* The bilinear warp of a 4:2:0 patch that has meshes. A work-group first copies the patch's part of
 * the frame into shared memory, where scattered taps cost far less than in the cache. */
#ifndef WEFT_KERNELS_WARP_GPU_STAGED_H
#define WEFT_KERNELS_WARP_GPU_STAGED_H

#include "kernels/warp/gpu_compose.h"

enum {
    /* This many bytes for each byte of a sample hold a tile that is turned by 45 degrees, at the
     * largest pitch that has no subsamples. A larger source box is read from the frame. */
    STAGE_BYTES = 12 << 10,
    STAGE_CHUNK = 16,
    STAGING_ROWS = 4,
};

/* A mesh along one row of samples: for x and then y, the terms of a parabola in u. Its values are
 * counted from the corner of the mesh's source box. */
typedef struct __attribute__((aligned(8))) MeshRow {
    u32 terms[2][3];
} MeshRow;

/* The luma rows come first. */
enum { MESH_ROWS = TILE + TILE / 2 };

/* Where each plane's source box starts in the stage, and the bytes from row to row there. */
typedef struct ALIGNED_16 Staged {
    i32 is_in_stage, starts[3], pitches[2];
} Staged;

INLINE GLOBAL const u8 *box_corner(const SourceLayout layout, const ComposeInputs in,
                                   GLOBAL const WarpCamera *source, i32 component, const Box box) {
    return in.frames + source->components[component] + (i64)box.y * source->strides[component] +
           box.x * layout.steps[component > 0];
}

/* Starts to copy the source boxes, if they fit and whole chunks can be read. It is called by
 * STAGING_ROWS rows of threads, and `thread_row` counts those. */
INLINE Staged stage_patch(const SourceLayout layout, const ComposeInputs in,
                          GLOBAL const WarpCamera *source, GLOBAL const Patch *patch,
                          LOCAL u8 *stage, i32 thread_row) {
    const i32 planes = layout.steps[1] == layout.steps[0] ? 3 : 2;
    Staged staged = {true, {0, 0, 0}, {0, 0}};
    i32 skips[2], chunks[2], bytes = 0;
    UNROLL
    for (i32 plane = 0; plane < planes; plane++) {
        const i32 chroma = plane > 0, step = layout.steps[chroma];
        const Box box = patch->meshes[chroma].source;
        skips[chroma] = box.x * step & (STAGE_CHUNK - 1);
        chunks[chroma] = (u32)(skips[chroma] + box.width * step + STAGE_CHUNK - 1) / STAGE_CHUNK;
        /* An odd number of chunks spreads a column over the banks. */
        staged.pitches[chroma] = (chunks[chroma] | 1) * STAGE_CHUNK;
        staged.starts[plane] = bytes + skips[chroma];
        bytes += staged.pitches[chroma] * box.height;
        staged.is_in_stage &=
            is_aligned(in.frames + source->components[plane], source->strides[plane], STAGE_CHUNK) &
            (box.x * step - skips[chroma] + chunks[chroma] * STAGE_CHUNK <=
             source->widths[chroma] * step);
    }
    staged.is_in_stage &= bytes <= STAGE_BYTES * layout.steps[0];
    UNROLL
    for (i32 plane = 0; plane < planes && staged.is_in_stage; plane++) {
        const i32 chroma = plane > 0, pitch = staged.pitches[chroma];
        const Box box = patch->meshes[chroma].source;
        const i32 stride = source->strides[plane];
        GLOBAL const u8 *corner = box_corner(layout, in, source, plane, box) - skips[chroma];
        NO_UNROLL
        for (i32 chunk = THREAD_X; chunk < chunks[chroma]; chunk += BLOCK_COLUMNS) {
            GLOBAL const u8 *from = corner + (i64)thread_row * stride + chunk * STAGE_CHUNK;
            i32 to =
                staged.starts[plane] - skips[chroma] + thread_row * pitch + chunk * STAGE_CHUNK;
            const i32 end = staged.starts[plane] - skips[chroma] + box.height * pitch;
            NO_UNROLL
            for (; to < end; to += STAGING_ROWS * pitch, from += (i64)STAGING_ROWS * stride)
                start_copy16(stage + to, from);
        }
    }
    return staged;
}

INLINE MeshRow mesh_row(GLOBAL const Patch *patch, i32 chroma, i32 row) {
    const Mesh copy = patch->meshes[chroma], *mesh = &copy;
    const u32 v = (u32)(row - (TILE / 2 >> chroma));
    MeshRow found;
    UNROLL
    for (i32 axis = 0; axis < 2; axis++) {
        const u32 *terms = (const u32 *)mesh->terms[axis];
        UNROLL
        for (i32 power = 0; power < 3; power++)
            found.terms[axis][power] = terms[power] + v * (terms[3 + power] + v * terms[6 + power]);
        found.terms[axis][0] +=
            (u32)(mesh->origin[axis] - (axis ? mesh->source.y : mesh->source.x) * PHASES)
            << (MESH_BITS - PHASE_BITS);
    }
    return found;
}

/* What a thread samples from: the stage, or else each component's source box in the frames. */
typedef struct Sampler {
    Staged staged;
    LOCAL const u8 *stage;
    GLOBAL const u8 *corners[3];
    i32 strides[3];
} Sampler;

/* The coordinates have MESH_BITS fraction bits. This gives what `interpolate` gives. */
INLINE i32 sample_bilinear(const SourceLayout layout, const Sampler *sampler, i32 component, u32 x,
                           u32 y) {
    const i32 step = layout.steps[component > 0];
    const bool is_interleaved = component == 2 && step > layout.steps[0];
    const i32 column = (i32)(x >> MESH_BITS) * step, row = (i32)(y >> MESH_BITS);
    const u32 right = x >> (MESH_BITS - PHASE_BITS) & (PHASES - 1);
    const u32 down = y >> (MESH_BITS - PHASE_BITS) & (PHASES - 1);
    u32 taps[4];
    if (sampler->staged.is_in_stage) {
        const i32 pitch = sampler->staged.pitches[component > 0];
        const i32 corner =
            sampler->staged.starts[is_interleaved ? 1 : component] + column + row * pitch;
        UNROLL
        for (i32 tap = 0; tap < 4; tap++) {
            LOCAL const u8 *at = sampler->stage + (corner + tap / 2 * pitch) + tap % 2 * step +
                                 (is_interleaved ? layout.steps[0] : 0);
            taps[tap] = layout.bits == 8 ? *at : *(LOCAL const u16 *)at;
        }
    } else {
        const i32 stride = sampler->strides[component];
        UNROLL
        for (i32 tap = 0; tap < 4; tap++)
            taps[tap] =
                read_sample(layout, sampler->corners[component] +
                                        (column + (row + tap / 2) * stride) + tap % 2 * step);
    }
    const i32 shift = layout.bits + 2 * PHASE_BITS - 16;
    const u32 upper = taps[0] * (PHASES - right) + taps[1] * right;
    const u32 lower = taps[2] * (PHASES - right) + taps[3] * right;
    return (i32)(upper * (PHASES - down) + lower * down + (1u << (shift - 1))) >> shift;
}

/* Adds one subsample to each of the block's values. `moves` are its offsets, for luma and chroma.
 */
INLINE void add_subsample(const SourceLayout layout, const Sampler *sampler,
                          LOCAL const MeshRow *rows, const u32 moves[2][2], i32 left, i32 top,
                          Block *block) {
    UNROLL
    for (i32 line = 0; line <= BLOCK_HEIGHT; line++) {
        const i32 chroma = line == BLOCK_HEIGHT;
        const MeshRow row = rows[chroma ? TILE + top / 2 : top + line];
        UNROLL
        for (i32 column = 0; column < BLOCK_WIDTH; column += 1 + chroma) {
            const u32 u = (u32)(((left - TILE / 2) >> chroma) + (column >> chroma));
            u32 at[2];
            UNROLL
            for (i32 axis = 0; axis < 2; axis++)
                at[axis] = row.terms[axis][0] + moves[chroma][axis] +
                           u * (row.terms[axis][1] + u * row.terms[axis][2]);
            UNROLL
            for (i32 component = chroma; component <= 2 * chroma; component++)
                block->values[component][chroma ? column : line * BLOCK_WIDTH + column] +=
                    sample_bilinear(layout, sampler, component, at[0], at[1]);
        }
    }
}

INLINE void add_subsamples(const SourceLayout layout, const Sampler *sampler,
                           const Contributor *from, LOCAL const MeshRow *rows, i32 left, i32 top,
                           Block *block) {
    const i32 bits = subsample_bits(from->detail);
    NO_UNROLL
    for (i32 subsample = 0; subsample < 1 << bits; subsample++) {
        u32 moves[2][2];
        UNROLL
        for (i32 at = 0; at < 4; at++) {
            GLOBAL const Mesh *mesh = &from->patch->meshes[at / 2];
            moves[at / 2][at % 2] =
                (u32)(mesh_origin(mesh, from->detail, subsample, at % 2) - mesh->origin[at % 2])
                << (MESH_BITS - PHASE_BITS);
        }
        add_subsample(layout, sampler, rows, moves, left, top, block);
    }
    UNROLL
    for (i32 component = 0; component < 3; component++)
        EACH_PIXEL block->values[component][pixel] =
            (block->values[component][pixel] + (1 << bits >> 1)) >> bits;
}

/* This gives what warp_block gives, once the copies are done and the rows are set. */
INLINE void warp_staged(const SourceLayout layout, const RenderArgs *args, const ComposeInputs in,
                        const Contributor *from, const Staged staged, LOCAL const u8 *stage,
                        LOCAL const MeshRow *rows, i32 left, i32 top, Block *block) {
    Sampler sampler = {staged, stage, {0, 0, 0}, {0, 0, 0}};
    UNROLL
    for (i32 component = 0; component < 3; component++)
        EACH_PIXEL block->values[component][pixel] = 0;
    if (staged.is_in_stage && !subsample_bits(from->detail)) {
        const u32 moves[2][2] = {{0, 0}, {0, 0}};
        add_subsample(layout, &sampler, rows, moves, left, top, block);
    } else if (staged.is_in_stage) {
        add_subsamples(layout, &sampler, from, rows, left, top, block);
    } else {
        GLOBAL const WarpCamera *source = source_of(args, in, from);
        UNROLL
        for (i32 component = 0; component < 3; component++) {
            sampler.corners[component] = box_corner(layout, in, source, component,
                                                    from->patch->meshes[component > 0].source);
            sampler.strides[component] = source->strides[component];
        }
        add_subsamples(layout, &sampler, from, rows, left, top, block);
    }
}

#endif
