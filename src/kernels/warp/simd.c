/* Composing tiles one after another, while the memory for the next is being fetched. */
#include "kernels/warp/tile_simd.h"

_Static_assert(sizeof(Workspace) <= COMPOSE_SCRATCH_BYTES, "the scratch space is too small");

static void want_run(Lookahead *ahead, const void *first, i32 stride, i32 count) {
    if (count >= LINES_AT_ONCE && ahead->count < (i32)(sizeof ahead->runs / sizeof *ahead->runs))
        ahead->runs[ahead->count++] = (LineRun){first, stride, count};
}

static void want_box(Lookahead *ahead, const u8 *corner, i32 stride, i32 bytes, i32 rows) {
    const i32 before = stride % LINE_BYTES ? LINE_BYTES - 1 : (i32)((size_t)corner % LINE_BYTES);
    for (i32 left = 0; left < bytes + before; left += LINE_BYTES)
        want_run(ahead, corner + imin(left, bytes - 1), stride, rows);
}

/* The bands were written a whole frame's work ago, and a tile reads a few short rows of them. */
static void want_bands(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                       Lookahead *ahead) {
    if (!has_bands(args, *in, from->camera))
        return;
    const Roi roi = in->band_rois[from->camera];
    const Box *cells = &from->tile->cells;
    const i32 top = nearest_row(roi.box, (cells->y >> 1) - 1), cell_bytes = 4 * sizeof(i16);
    const i32 left = nearest_column(band_level(&args->render), roi.box, (cells->x >> 1) - 1);
    const i32 width =
        imin(imin(cells->width / 2 + 3, LINE_BYTES / cell_bytes), roi.box.width - left);
    want_box(ahead,
             (const u8 *)in->bands + (i64)(roi.first + top * roi.box.width + left) * cell_bytes,
             roi.box.width * cell_bytes, width * cell_bytes,
             imin(LINES_AT_ONCE + 1, roi.box.height - top));
}

/* A rolled camera is read down its columns, which no hardware prefetcher follows. */
static void plan_lookahead(const KernelCall *call, const ComposeInputs *in, i32 index, bool streams,
                           Lookahead *ahead) {
    const ComposeArgs *args = call->args;
    const SourceLayout layout = args->render.source;
    const Tile *tile = &in->tiles[index];
    for (i32 slot = 0; tile->kind != TILE_CROWDED && slot < tile->patch_count; slot++) {
        const Contributor from = slot_contributor(&args->render, *in, index, slot);
        const WarpCamera *camera = source_of(&args->render, *in, &from);
        want_bands(args, in, &from, ahead);
        for (i32 component = 0; from.patch->inside && component < layout.components; component++) {
            const Box *box = &from.patch->meshes[is_chroma(layout, component)].source;
            const i32 stride = camera->strides[component], step = layout.steps[component > 0];
            const i64 start = camera->components[component];
            if (!component || (u64)(start - camera->components[component - 1] + 8) > 16)
                want_box(ahead, in->frames + start + (i64)box->y * stride + box->x * step, stride,
                         box->width * step, box->height);
        }
    }
    for (i32 component = 0; component < layout.components && !streams; component++) {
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

/* A large target would not stay in the cache anyway, and streaming saves reading it first. */
static bool should_stream(const KernelCall *call) {
    enum { FEWEST_STREAMED_TILES = 2048 };
    const ComposeArgs *args = call->args;
    size_t bits = 0;
    for (i32 component = 0; component < 3; component++)
        bits |= (size_t)call->buffers[COMPOSE_TARGET + component] | (u32)args->strides[component];
    return args->render.source.shift_y && args->render.tile_count >= FEWEST_STREAMED_TILES &&
           bits % LINE_BYTES == 0;
}

/* Runs start at multiples of their full width, so that their rows start on cache lines. */
static bool continues_run(const Box *run, const Box *next) {
    return next->y == run->y && next->height == run->height && next->x == run->x + run->width &&
           run->width % TILE == 0 && next->x / TILE % RUN_TILES != 0;
}

void SIMD_NAME(compose)(const KernelCall *call, int job) {
    const ComposeArgs *args = call->args;
    const ComposeInputs in = compose_inputs(call);
    const i32 end = imin((job + 1) * TILES_A_JOB, args->render.tile_count);
    const bool is_420 = args->render.source.shift_y, streams = should_stream(call);
    u8 *const *planes = call->buffers + COMPOSE_TARGET;
    Workspace *work = call->scratch;
    Box run = {0};
    work->corrections.even_camera = NULL;
    for (i32 index = job * TILES_A_JOB; index < end; index++) {
        const Tile *tile = &in.tiles[index];
        work->ahead.count = 0;
        if (index + 1 < end)
            plan_lookahead(call, &in, index + 1, streams, &work->ahead);
        if (index + 2 < end) {
            want_run(&work->ahead, &in.patches[index + 2], LINE_BYTES,
                     sizeof(Patch) / LINE_BYTES + 1);
            want_run(&work->ahead, &tile[2], LINE_BYTES, sizeof(Tile) / LINE_BYTES + 1);
        }
        /* One camera that sees all of a tile gets all of it, whatever its weights are. */
        const bool is_sole = tile->kind != TILE_CROWDED && tile->patch_count == 1 &&
                             in.patches[index].kind == PATCH_MESH;
        u16 *words = work->run.words + run.width;
        if (is_sole) {
            const Contributor from = slot_contributor(&args->render, in, index, 0);
            if (is_420)
                shade_words(args, &in, &from, work, words);
            else
                shade_tile(args, &in, &from, work);
        } else if (!is_420 || !mix_pair(args, &in, index, work, words)) {
            mix_tile(args, &in, index, work, words);
            if (is_420)
                narrow_tile(&work->values, words);
        }
        if (!is_420) {
            store_tile(args, planes, &tile->pixels, &work->values,
                       is_sole ? NULL : work->totals[0]);
            continue;
        }
        if (run.width)
            run.width += tile->pixels.width;
        else
            run = tile->pixels;
        if (index + 1 == end || !continues_run(&run, &tile[1].pixels)) {
            store_run(args, planes, &run, &work->run, streams);
            run.width = 0;
        }
    }
    if (streams)
        finish_streaming();
}
