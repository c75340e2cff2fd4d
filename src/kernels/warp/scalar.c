#include "kernels/warp/cpu.h"
#include "kernels/warp/mix.h"
#include "kernels/warp/relight.h"

static void store_block(const KernelCall *call, const Box pixels, i32 left, i32 top,
                        const Block *block) {
    const ComposeArgs *args = call->args;
    for (i32 component = 0; component < args->render.source.components; component++)
        store_component(args->render.source, args, call->buffers[COMPOSE_TARGET + component],
                        component, pixels, left, top, block);
}

static void compose_single(const KernelCall *call, const ComposeInputs in, i32 index) {
    const ComposeArgs *args = call->args;
    const RenderArgs render = args->render;
    const Contributor from = slot_contributor(&render, in, index, 0);
    const Box pixels = from.tile->pixels;
    Fields corrections[CORRECTION_POINTS], corners[4];
    for (i32 point = 0; point < CORRECTION_POINTS; point++)
        corrections[point] = single_correction(args, in, &from, point);
    for (i32 top = 0; top < pixels.height; top += BLOCK_HEIGHT)
        for (i32 left = 0; left < pixels.width; left += BLOCK_WIDTH) {
            Block block = {.covered = 255};
            for (i32 corner = 0; corner < 4; corner++)
                corners[corner] = corrections[correction_corner(left, top, corner)];
            warp_block(render.source, render.taps, true, &render, in, &from, left, top, &block);
            correct_block(render.source, &in.cameras[from.camera].color, corners, left, top,
                          &block);
            store_block(call, pixels, left, top, &block);
        }
}

static void compose_mixed(const KernelCall *call, const ComposeInputs in, i32 index) {
    const ComposeArgs args = *(const ComposeArgs *)call->args;
    const Box pixels = in.tiles[index].pixels;
    for (i32 top = 0; top < pixels.height; top += BLOCK_HEIGHT)
        for (i32 left = 0; left < pixels.width; left += BLOCK_WIDTH) {
            Block block = {0};
            mix_block(args.render.source, args.render.taps, &args, in, index, left, top, &block);
            store_block(call, pixels, left, top, &block);
        }
}

void compose_scalar(const KernelCall *call, int job) {
    const ComposeArgs *args = call->args;
    const ComposeInputs in = compose_inputs(call);
    const i32 end = imin((job + 1) * TILES_A_JOB, args->render.tile_count);
    for (i32 index = job * TILES_A_JOB; index < end; index++)
        (in.tiles[index].kind == TILE_SINGLE ? compose_single : compose_mixed)(call, in, index);
}

void probe_scalar(const KernelCall *call, int job) {
    const ProbeArgs args = *(const ProbeArgs *)call->args;
    const Probe *probes = (const Probe *)call->buffers[PROBE_LIST];
    const WarpCamera *cameras = (const WarpCamera *)call->buffers[PROBE_CAMERAS];
    for (i32 at = job * PROBES_A_JOB; at < imin((job + 1) * PROBES_A_JOB, args.count); at++) {
        const WarpCamera *camera = &cameras[probes[at].camera];
        u32 sums[3] = {0};
        for (i32 component = 0; component < args.source.components; component++)
            sums[component] = probe_sum(args.source, call->buffers[PROBE_FRAMES], camera,
                                        probes[at], component, 0, 1);
        probe_store(args, camera, probes[at], sums, (i16 *)call->buffers[PROBE_COLORS],
                    (u32 *)call->buffers[PROBE_CELLS]);
    }
}

void relight_scalar(const KernelCall *call, int job) {
    const RelightArgs args = *(const RelightArgs *)call->args;
    for (i32 y = job * RELIGHT_ROWS_A_JOB; y < imin((job + 1) * RELIGHT_ROWS_A_JOB, args.height);
         y++)
        for (i32 x = 0; x < args.width; x++)
            relight_pixel(args, call->buffers[RELIGHT_SOURCE], call->buffers[RELIGHT_TARGET],
                          (const Curves *)call->buffers[RELIGHT_CURVES], x, y);
}
