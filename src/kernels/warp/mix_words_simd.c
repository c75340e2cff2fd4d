/* Mixing two cameras in a 4:2:0 tile, as mix.h defines it. Most tiles along a seam are such. */
#include "kernels/warp/interleave.h"

#include "kernels/warp/tile_simd.h"

/* A weight is at most 255 * 64, so that two together fit a signed word. */
INLINE vu16 load_weights(const i32 *weights) {
    return narrow_u16(load_i32(weights), load_i32(weights + LANES32));
}

/* The weight of each group's chroma, in both words of its lane. */
INLINE vu16 chroma_weights(vu16 upper, vu16 lower) {
    const vu32 mean = (vu32)(dot_pairs_i16((vi16)(upper + lower), (vi16){0} + 1) + 3) >> 2;
    return zip_low_words(mean, mean);
}

/* Each lane has two values, less 2^15, and their weights. */
INLINE vu32 weighted_mean(vu16 values, vu16 weights) {
    const vi32 total = dot_pairs_i16((vi16)weights, (vi16){0} + 1);
    return (vu32)divide_rounded((vu32)(dot_pairs_i16((vi16)values, (vi16)weights) + (total << 15)),
                                total);
}

INLINE void mix_vector(u16 *words, const u16 *other, vu16 own_weights, vu16 other_weights) {
    const vu32 first = (vu32)((vu16)vload(words) ^ 0x8000), own = (vu32)own_weights;
    const vu32 second = (vu32)((vu16)vload(other) ^ 0x8000), theirs = (vu32)other_weights;
    vstore(words, zip_low_words(
                      weighted_mean(zip_low_words(first, second), zip_low_words(own, theirs)),
                      weighted_mean(zip_high_words(first, second), zip_high_words(own, theirs))));
}

static void mix_words(i32 weights[2][TILE_PIXELS], const u16 *other, u16 *words) {
    for (i32 y = 0; y < TILE / 2; y++)
        for (i32 left = 0; left < TILE; left += LANES16) {
            const i32 rows[3] = {2 * y * RUN_PITCH + left, (2 * y + 1) * RUN_PITCH + left,
                                 RUN_CHROMA + y * RUN_PITCH + left};
            vu16 found[2][3];
            bool has_any[2];
            for (i32 slot = 0; slot < 2; slot++) {
                found[slot][0] = load_weights(weights[slot] + 2 * y * TILE + left);
                found[slot][1] = load_weights(weights[slot] + (2 * y + 1) * TILE + left);
                found[slot][2] = chroma_weights(found[slot][0], found[slot][1]);
                has_any[slot] = any_lane((vi32)found[slot][2] > 0);
            }
            for (i32 row = 0; row < 3 && has_any[1]; row++) {
                if (has_any[0])
                    mix_vector(words + rows[row], other + rows[row], found[0][row], found[1][row]);
                else
                    vstore(words + rows[row], vload(other + rows[row]));
            }
        }
}

static bool covers_all(const i32 *first, const i32 *second) {
    vi32 least = (vi32){0} + 1;
    for (i32 at = 0; at < TILE_PIXELS; at += LANES32)
        least = min_i32(least, load_i32(first + at) | load_i32(second + at));
    return !any_lane(least == 0);
}

bool mix_pair(const ComposeArgs *args, const ComposeInputs *in, i32 index, Workspace *work,
              u16 *words) {
    const RenderArgs *render = &args->render;
    const Tile *tile = &in->tiles[index];
    if (args->hard || tile->kind == TILE_CROWDED || tile->weighted_count != 2)
        return false;
    const Contributor from[2] = {slot_contributor(render, *in, index, 0),
                                 slot_contributor(render, *in, index, 1)};
    if (from[0].kind != PATCH_MESH || from[1].kind != PATCH_MESH)
        return false;
    Lattice lattice;
    bool counts[2];
    find_lattice(render, tile, &lattice);
    for (i32 slot = 0; slot < 2; slot++)
        counts[slot] = find_weights(render, in, from[slot].camera, &lattice, work->weights[slot]);
    const i32 first = !counts[0], last = counts[1];
    if (first > last || !covers_all(work->weights[first], work->weights[last]))
        return false;
    shade_words(args, in, &from[first], work, words);
    if (first < last) {
        shade_words(args, in, &from[last], work, work->spare.words);
        mix_words(work->weights, work->spare.words, words);
    }
    return true;
}
