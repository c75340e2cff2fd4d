#include "kernels/warp/cpu.h"

static void compose_tile(const KernelCall *call, const Tile *tile) {
    const ComposeArgs args = *(const ComposeArgs *)call->args;
    const ComposeInputs in = compose_inputs(call);
    for (i32 top = 0; top < tile->pixels.height; top += BLOCK_HEIGHT)
        for (i32 left = 0; left < tile->pixels.width; left += BLOCK_WIDTH) {
            Block block = {0};
            compose_block(args.source, args.taps, args, in, tile, left, top, &block);
            for (i32 component = 0; component < args.source.components; component++)
                store_component(args.source, args, call->buffers[COMPOSE_TARGET + component],
                                component, tile->pixels, left, top, &block);
        }
}

void compose_scalar(const KernelCall *call, int job) {
    const ComposeArgs *args = call->args;
    const Tile *tiles = (const Tile *)call->buffers[COMPOSE_TILES];
    for (i32 tile = job * TILES_A_JOB; tile < imin((job + 1) * TILES_A_JOB, args->tile_count);
         tile++)
        compose_tile(call, &tiles[tile]);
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
