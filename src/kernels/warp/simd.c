/* Tiles one after another: straight through where one camera supplies them, else mixed. */
#include "kernels/warp/tile_simd.h"

enum { LINE_BYTES = 64 };

typedef struct Workspace {
    TileValues values, sums;
    _Alignas(64) i32 shares[TILE_PIXELS], ranks[TILE_PIXELS], leaders[TILE_PIXELS];
    _Alignas(64) i32 weights[2][TILE_PIXELS], totals[2][TILE_PIXELS]; /* for each grid */
    Lookahead ahead;
} Workspace;
_Static_assert(sizeof(Workspace) <= COMPOSE_SCRATCH_BYTES, "the scratch space is too small");

/* The patch's share of each pixel, or -1 where its camera does not have the pixel. */
static void spread_shares(const ComposeInputs *in, i32 index, i32 *shares) {
    const Shares *lattice = &in->shares[index];
    const i32 mask = in->patches[index].mask, whole = 2 * SHARE_SPACING;
    _Alignas(64) i32 rows[SHARE_SIDE][TILE] = {0};
    for (i32 row = 0; row < SHARE_SIDE && lattice->presence == PRESENT; row++)
        for (i32 cell = 0; cell < SHARE_SIDE - 1; cell++) {
            const i32 left = lattice->points[row * SHARE_SIDE + cell];
            const i32 change = lattice->points[row * SHARE_SIDE + cell + 1] - left;
            for (i32 i = 0; i < SHARE_SPACING; i++)
                rows[row][cell * SHARE_SPACING + i] = left * whole + change * (2 * i + 1);
        }
    for (i32 j = 0; j < TILE; j++) {
        const u32 missing = mask == NO_INDEX ? 0 : ~in->masks[(i64)mask * TILE + j];
        for (i32 left = 0; left < TILE; left += LANES32) {
            const vi32 upper = load_i32(&rows[j / SHARE_SPACING][left]);
            const vi32 change = load_i32(&rows[j / SHARE_SPACING + 1][left]) - upper;
            const vu32 gaps = ((vu32){0} + missing) << (vu32)(31 - left - lane_numbers());
            vstore(shares + j * TILE + left,
                   (upper * whole + change * lattice_phase(j, 0, SHARE_SPACING)) |
                       (vi32)gaps >> 31);
        }
    }
}

INLINE vi32 choose(vi32 condition, vi32 yes, vi32 no) {
    return (condition & yes) | (~condition & no);
}

/* Returns whether every pixel now has a leader that no absent patch could displace. */
static bool rank_patch(const ComposeInputs *in, i32 index, Workspace *work) {
    const i32 bonus = patch_rank(0, in->shares[index].presence);
    vi32 open = {0};
    spread_shares(in, index, work->shares);
    for (i32 at = 0; at < TILE_PIXELS; at += LANES32) {
        const vi32 rank = 2 * load_i32(work->shares + at) + bonus,
                   best = load_i32(work->ranks + at);
        vstore(work->leaders + at,
               choose(rank > best, (vi32){0} + index, load_i32(work->leaders + at)));
        vstore(work->ranks + at, max_i32(rank, best));
        open |= max_i32(rank, best);
    }
    i32 signs = 0;
    for (i32 lane = 0; lane < LANES32; lane++)
        signs |= open[lane];
    return signs >= 0;
}

/* Returns whether the patch has any weight. */
static bool weigh_patch(const ComposeArgs *args, const ComposeInputs *in, i32 index,
                        Workspace *work) {
    const i32 least_shared = args->hard ? 1 << 30 : patch_rank(1, ABSENT);
    i32 *restrict weights = work->weights[0], any = 0;
    spread_shares(in, index, work->shares);
    for (i32 at = 0; at < TILE_PIXELS; at++) {
        const i32 leads = work->leaders[at] == index, share = imax(work->shares[at], 0);
        weights[at] = work->ranks[at] < least_shared ? leads : share;
        any |= weights[at];
    }
    const i32 shift_y = args->source.shift_y;
    for (i32 row = 0; any && args->source.shift_x && row < TILE >> shift_y; row++) {
        const i32 *upper = weights + (row << shift_y) * TILE, *lower = upper + shift_y * TILE;
        for (i32 i = 0; i < TILE / 2; i++)
            work->weights[1][row * TILE / 2 + i] =
                (upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1] + 3) >> 2;
    }
    return any;
}

static void add_patch(const SourceLayout layout, Workspace *work) {
    for (i32 component = 0; component < layout.components; component++) {
        const i32 grid = grid_of(layout, component);
        i32 *sums = work->sums.components[component];
        for (i32 at = 0; at < grid_samples(layout, grid); at += LANES32) {
            const vi32 value = load_i32(work->values.components[component] + at);
            const vi32 limited = min_i32(max_i32(value, (vi32){0}), (vi32){0} + 65535);
            const vi32 weight = load_i32(work->weights[grid] + at);
            vstore(sums + at, (vu32)load_i32(sums + at) + (vu32)limited * (vu32)weight);
            if (component == grid)
                vstore(work->totals[grid] + at, load_i32(work->totals[grid] + at) + weight);
        }
    }
}

/* A float's quotient is within one of the truth, and the remainder says which way. */
static void divide_sums(const ComposeArgs *args, Workspace *work) {
    for (i32 component = 0; component < args->source.components; component++) {
        const i32 grid = grid_of(args->source, component);
        for (i32 at = 0; at < grid_samples(args->source, grid); at += LANES32) {
            const vi32 total = load_i32(work->totals[grid] + at);
            const vi32 divisor = max_i32(total, (vi32){0} + 1);
            const vu32 sum =
                (vu32)load_i32(work->sums.components[component] + at) + (vu32)(total >> 1);
            const vf32 ratio = __builtin_convertvector((vi32)(sum >> 1), vf32) /
                               __builtin_convertvector(divisor, vf32);
            const vi32 guess = __builtin_convertvector(ratio + ratio, vi32);
            const vi32 rest = (vi32)(sum - (vu32)guess * (vu32)divisor);
            vstore(work->values.components[component] + at,
                   choose(total == 0, (vi32){0} + args->black[component],
                          guess + (rest < 0) - (rest >= divisor)));
        }
    }
}

INLINE void shade_patch(const ComposeArgs *args, const ComposeInputs *in, i32 index,
                        Workspace *work) {
    const Patch *patch = &in->patches[index];
    warp_patch(args, in, patch, &work->ahead, &work->values);
    tone_patch(&args->source, &in->cameras[patch->camera], &in->tones[index], &work->values);
}

static void mix_tile(const ComposeArgs *args, const ComposeInputs *in, const Tile *tile,
                     Workspace *work) {
    const i32 end = tile->first_patch + tile->patch_count;
    memset(work->ranks, NO_INDEX, sizeof work->ranks);
    memset(work->leaders, NO_INDEX, sizeof work->leaders);
    memset(work->totals, 0, sizeof work->totals);
    memset(&work->sums, 0, sizeof work->sums);
    bool settled = false;
    for (i32 index = tile->first_patch; index < end; index++)
        if (in->shares[index].presence == PRESENT)
            settled = rank_patch(in, index, work);
    for (i32 index = tile->first_patch; index < end && !settled; index++)
        if (in->shares[index].presence == ABSENT)
            rank_patch(in, index, work);
    for (i32 index = tile->first_patch; index < end; index++) {
        const i32 presence = in->shares[index].presence;
        if (presence == HIDDEN || (presence == ABSENT && settled) ||
            !weigh_patch(args, in, index, work))
            continue;
        shade_patch(args, in, index, work);
        add_patch(args->source, work);
    }
    divide_sums(args, work);
}

static void want_run(Lookahead *ahead, const void *first, i32 stride, i32 count) {
    if (count >= LINES_AT_ONCE && ahead->count < (i32)(sizeof ahead->runs / sizeof *ahead->runs))
        ahead->runs[ahead->count++] = (LineRun){first, stride, count};
}

static void want_box(Lookahead *ahead, const u8 *corner, i32 stride, i32 bytes, i32 rows) {
    const i32 before = stride % LINE_BYTES ? LINE_BYTES - 1 : (i32)((size_t)corner % LINE_BYTES);
    for (i32 left = 0; left < bytes + before; left += LINE_BYTES)
        want_run(ahead, corner + imin(left, bytes - 1), stride, rows);
}

/* A rolled camera is read down its columns, which no hardware prefetcher follows. */
static void plan_lookahead(const KernelCall *call, const ComposeInputs *in, const Tile *tile,
                           Lookahead *ahead) {
    const ComposeArgs *args = call->args;
    const SourceLayout layout = args->source;
    for (i32 index = tile->first_patch; index < tile->first_patch + tile->patch_count; index++) {
        const Patch *patch = &in->patches[index];
        if (in->shares[index].presence != PRESENT || !patch->inside)
            continue;
        want_run(ahead, &in->tones[index], LINE_BYTES, sizeof(Tones) / LINE_BYTES + 1);
        const WarpCamera *camera = &in->cameras[patch->camera];
        for (i32 component = 0; component < layout.components; component++) {
            const Box *box = &patch->meshes[grid_of(layout, component)].source;
            const i32 stride = camera->strides[component], step = layout.steps[component > 0];
            const i64 start = camera->components[component];
            if (!component || (u64)(start - camera->components[component - 1] + 8) > 16)
                want_box(ahead, in->frames + start + (i64)box->y * stride + box->x * step, stride,
                         box->width * step, box->height);
        }
    }
    for (i32 component = 0; component < layout.components; component++) {
        const i32 shift_x = component ? layout.shift_x : 0,
                  shift_y = component ? layout.shift_y : 0;
        const i32 stride = args->strides[component], step = args->steps[component];
        u8 *const *plane = &call->buffers[COMPOSE_TARGET + component];
        const u8 *corner =
            *plane + (i64)(tile->pixels.y >> shift_y) * stride + (tile->pixels.x >> shift_x) * step;
        const i32 bytes = (tile->pixels.width >> shift_x) * step;
        /* The tile before has brought the line that they share. */
        const i32 shared = (i32)(-(size_t)corner % LINE_BYTES);
        if ((!component || plane[0] != plane[-1]) && shared < bytes)
            want_box(ahead, corner + shared, stride, bytes - shared,
                     tile->pixels.height >> shift_y);
    }
}

void SIMD_NAME(compose)(const KernelCall *call, int job) {
    const ComposeArgs *args = call->args;
    const ComposeInputs in = compose_inputs(call);
    const Tile *tiles = (const Tile *)call->buffers[COMPOSE_TILES];
    const i32 end = imin((job + 1) * TILES_A_JOB, args->tile_count);
    Workspace *work = call->scratch;
    for (i32 index = job * TILES_A_JOB; index < end; index++) {
        const Tile *tile = &tiles[index];
        work->ahead.count = 0;
        if (index + 1 < end)
            plan_lookahead(call, &in, tile + 1, &work->ahead);
        if (index + 2 < end) {
            want_run(&work->ahead, &in.patches[tile[2].first_patch], LINE_BYTES,
                     tile[2].patch_count * (i32)sizeof(Patch) / LINE_BYTES + 1);
            for (i32 at = 0; at < tile[2].patch_count; at++)
                __builtin_prefetch(&in.shares[tile[2].first_patch + at].presence);
        }
        const i32 sole = sole_patch(tile, in.patches, in.shares);
        if (sole == NO_INDEX)
            mix_tile(args, &in, tile, work);
        else
            shade_patch(args, &in, sole, work);
        store_tile(args, call->buffers + COMPOSE_TARGET, &tile->pixels, &work->values,
                   sole == NO_INDEX ? work->totals[0] : NULL);
    }
}
