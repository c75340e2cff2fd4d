/* Mixing the cameras of one tile, as mix.h defines it. */
#include "kernels/warp/tile_simd.h"

INLINE vi32 choose(vi32 condition, vi32 yes, vi32 no) {
    return (condition & yes) | (~condition & no);
}

/* Gives a weight of 1 to each pixel that has none so far. Returns whether there are any. */
static bool weigh_uncovered(Workspace *work) {
    i32 any = 0;
    for (i32 at = 0; at < TILE_PIXELS; at++)
        any |= work->weights[0][at] = !work->totals[0][at];
    return any;
}

/* Returns whether any weight is left. */
static bool drop_unseen(const Contributor *from, i32 *restrict weights) {
    i32 left = 0;
    for (i32 first = 0; first < TILE_PIXELS; first += POINT_BATCH) {
        i32 any = 0;
        for (i32 at = 0; at < POINT_BATCH; at++)
            any |= weights[first + at];
        if (!any)
            continue;
        Points points;
        tile_sample_batch(TILE, first, &points);
        find_seen_pixels(from, POINT_BATCH, &points);
        for (i32 at = 0; at < POINT_BATCH; at++)
            left |= weights[first + at] &= -points.valid[at];
    }
    return left;
}

static void weigh_chroma(i32 shift_y, Workspace *work) {
    for (i32 row = 0; row < TILE >> shift_y; row++) {
        const i32 *upper = work->weights[0] + (row << shift_y) * TILE;
        const i32 *lower = upper + shift_y * TILE;
        for (i32 i = 0; i < TILE / 2; i++)
            work->weights[1][row * TILE / 2 + i] =
                (upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1] + 3) >> 2;
    }
}

/* Components go from last to first, so that each total changes after all that depend on it. */
INLINE void add_values(const SourceLayout layout, bool hard, Workspace *work) {
    const vi32 none = {0};
    for (i32 component = layout.components - 1; component >= 0; component--) {
        const i32 chroma = is_chroma(layout, component);
        i32 *sums = work->sums.components[component], *totals = work->totals[chroma];
        for (i32 at = 0; at < tile_samples(layout, chroma); at += LANES32) {
            const vi32 value = load_i32(work->values.components[component] + at);
            const vi32 limited = min_i32(max_i32(value, none), none + 65535);
            const vi32 given = load_i32(work->weights[chroma] + at), total = load_i32(totals + at);
            const vi32 replaces = hard ? given > total : none;
            const vi32 weight = hard ? given & replaces : given;
            vstore(sums + at,
                   (vu32)(load_i32(sums + at) & ~replaces) + (vu32)limited * (vu32)weight);
            if (component == chroma)
                vstore(totals + at, (total & ~replaces) + weight);
        }
    }
}

static void divide_sums(const ComposeArgs *args, Workspace *work) {
    for (i32 component = 0; component < args->render.source.components; component++) {
        const i32 chroma = is_chroma(args->render.source, component);
        for (i32 at = 0; at < tile_samples(args->render.source, chroma); at += LANES32) {
            const vi32 total = load_i32(work->totals[chroma] + at);
            const vi32 mean = divide_rounded((vu32)load_i32(work->sums.components[component] + at),
                                             max_i32(total, (vi32){0} + 1));
            vstore(work->values.components[component] + at,
                   choose(total == 0, (vi32){0} + args->black[component], mean));
        }
    }
}

void mix_tile(const ComposeArgs *args, const ComposeInputs *in, i32 index, Workspace *work,
              u16 *words) {
    const RenderArgs *render = &args->render;
    const SourceLayout layout = render->source;
    const Tile *tile = &in->tiles[index];
    const i32 weighted = contributor_count(render, tile, false);
    Lattice lattice;
    if (weighted)
        find_lattice(render, tile, &lattice);
    memset(work->totals, 0, sizeof work->totals);
    memset(&work->sums, 0, sizeof work->sums);
    for (i32 turn = 0; turn < weighted + contributor_count(render, tile, true); turn++) {
        const bool filling = turn >= weighted;
        const Contributor from =
            find_contributor(render, *in, index, filling ? turn - weighted : turn);
        if (from.kind == PATCH_UNSEEN)
            continue;
        if (filling && !weigh_uncovered(work))
            break;
        if ((!filling && !find_weights(render, in, from.camera, &lattice, work->weights[0])) ||
            (from.kind != PATCH_MESH && !drop_unseen(&from, work->weights[0])))
            continue;
        if (layout.shift_x)
            weigh_chroma(layout.shift_y, work);
        if (layout.shift_y) {
            shade_words(args, in, &from, work, words);
            widen_tile(words, &work->values);
        } else {
            shade_tile(args, in, &from, work);
        }
        if (args->hard)
            add_values(layout, true, work);
        else
            add_values(layout, false, work);
    }
    divide_sums(args, work);
}
