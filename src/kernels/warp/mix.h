/* A block that several cameras, or none, may contribute to: the definition, shared by scalar C and
 * the GPU. */
#ifndef WEFT_KERNELS_WARP_MIX_H
#define WEFT_KERNELS_WARP_MIX_H

#include "kernels/warp/compose.h"

/* The first totals are for luma, and the second for chroma. */
typedef struct BlockSums {
    u32 sums[3][BLOCK_PIXELS];
    i32 totals[2][BLOCK_PIXELS];
} BlockSums;

/* Sets four points, from `first` on, to the corners of the lattice cell that holds a block. */
INLINE void cell_corners(i32 left, i32 top, i32 spacing, i32 first, Points *points) {
    UNROLL
    for (i32 corner = 0; corner < 4; corner++) {
        const i32 column = left / spacing + corner % 2, row = top / spacing + corner / 2;
        points->x[first + corner] = (float)(column * spacing) - 0.5f;
        points->y[first + corner] = (float)(row * spacing) - 0.5f;
    }
}

/* Interpolates the weights at the corners of a block's lattice cell. */
INLINE void spread_weights(const i32 corners[4], i32 top, i32 weights[BLOCK_PIXELS]) {
    const i32 whole = 2 * WEIGHT_SPACING;
    EACH_PIXEL {
        const i32 x = lattice_phase(pixel % BLOCK_WIDTH, 0, WEIGHT_SPACING);
        const i32 y = lattice_phase(top + pixel / BLOCK_WIDTH, 0, WEIGHT_SPACING);
        weights[pixel] = (corners[0] * (whole - y) + corners[2] * y) * (whole - x) +
                         (corners[1] * (whole - y) + corners[3] * y) * x;
    }
}

/* Each pixel's blend weight, times 64, whether or not the camera sees the pixel. */
INLINE void weigh_block(const RenderArgs *args, const ComposeInputs in, i32 camera,
                        const GridPoint points[4], i32 top, i32 weights[BLOCK_PIXELS]) {
    i32 corners[4];
    UNROLL
    for (i32 corner = 0; corner < 4; corner++)
        corners[corner] =
            weight_at_point(args->grid.level, in.weight_rois[camera], in.weights, points[corner]);
    spread_weights(corners, top, weights);
}

INLINE bool any_weight(const i32 weights[BLOCK_PIXELS]) {
    i32 any = 0;
    EACH_PIXEL any |= weights[pixel];
    return any;
}

/* If `hard`, a weight replaces a smaller total, and otherwise counts for nothing. */
INLINE void add_block(const SourceLayout layout, bool hard, const Block *block,
                      const i32 weights[BLOCK_PIXELS], BlockSums *mix) {
    EACH_PIXEL {
        UNROLL
        for (i32 chroma = 0; chroma < 2; chroma++) {
            if (!has_value(layout, chroma, pixel))
                continue;
            const i32 given =
                chroma ? (chroma_sum(layout, weights, pixel) + 3) >> 2 : weights[pixel];
            const bool replaces = hard && given > mix->totals[chroma][pixel];
            const i32 weight = hard && !replaces ? 0 : given;
            mix->totals[chroma][pixel] = (replaces ? 0 : mix->totals[chroma][pixel]) + weight;
            UNROLL
            for (i32 component = chroma; component <= 2 * chroma; component++)
                mix->sums[component][pixel] =
                    (replaces ? 0 : mix->sums[component][pixel]) +
                    (u32)iclamp(block->values[component][pixel], 0, 65535) * (u32)weight;
        }
    }
}

INLINE void finish_mix(const ComposeArgs *args, const BlockSums *mix, Block *block) {
    block->covered = 0;
    EACH_PIXEL {
        UNROLL
        for (i32 component = 0; component < 3; component++) {
            const u32 total = (u32)mix->totals[component > 0][pixel];
            block->values[component][pixel] =
                total ? (i32)((mix->sums[component][pixel] + total / 2) / total)
                      : args->black[component];
        }
        block->covered |= (u32)(mix->totals[0][pixel] > 0) << pixel;
    }
}

INLINE void shade_contributor(const SourceLayout layout, i32 taps, const ComposeArgs *args,
                              const ComposeInputs in, const Contributor *from,
                              const GridPoint points[4], i32 left, i32 top, Block *block) {
    /* The warp comes first, so that a GPU need not hold the corners' fields through it. */
    warp_block(layout, taps, false, &args->render, in, from, left, top, block);
    Points positions;
    Fields corners[4];
    cell_corners(left, top, CORRECTION_SPACING, 0, &positions);
    pixels_to_positions(&args->render, from, 4, &positions);
    UNROLL
    for (i32 corner = 0; corner < 4; corner++)
        corners[corner] = correction_at_point(args, in, from, points[corner], positions.x[corner],
                                              positions.y[corner]);
    correct_block(layout, &in.cameras[from->camera].color, corners, left, top, block);
}

/* The mean of the cameras by their weights. A pixel without any goes to the first that sees it. */
INLINE void mix_block(const SourceLayout layout, i32 taps, const ComposeArgs *args,
                      const ComposeInputs in, i32 index, i32 left, i32 top, Block *block) {
    const RenderArgs *render = &args->render;
    GLOBAL const Tile *tile = &in.tiles[index];
    Points points;
    GridPoint corners[8];
    cell_corners(left, top, WEIGHT_SPACING, 0, &points);
    cell_corners(left, top, CORRECTION_SPACING, 4, &points);
    pixels_to_grid(render->grid, tile, 8, &points);
    UNROLL
    for (i32 corner = 0; corner < 8; corner++)
        corners[corner] = grid_point(render->grid.level, points.x[corner], points.y[corner]);
    BlockSums mix = {{{0}}, {{0}}};
    const i32 weighted = contributor_count(render, tile, false);
    NO_UNROLL
    for (i32 turn = 0; turn < weighted + contributor_count(render, tile, true); turn++) {
        const bool filling = turn >= weighted;
        i32 weights[BLOCK_PIXELS];
        EACH_PIXEL weights[pixel] = !mix.totals[0][pixel];
        if (filling && !any_weight(weights))
            break;
        const Contributor from =
            find_contributor(render, in, index, filling ? turn - weighted : turn);
        if (from.kind == PATCH_UNSEEN)
            continue;
        if (!filling)
            weigh_block(render, in, from.camera, corners, top, weights);
        if (from.kind != PATCH_MESH && any_weight(weights)) {
            block_samples(left, top, 0, 0, &points);
            find_seen_pixels(&from, BLOCK_PIXELS, &points);
            EACH_PIXEL weights[pixel] *= points.valid[pixel];
        }
        if (!any_weight(weights))
            continue;
        shade_contributor(layout, taps, args, in, &from, corners + 4, left, top, block);
        add_block(layout, args->hard, block, weights, &mix);
    }
    finish_mix(args, &mix, block);
}

#endif
