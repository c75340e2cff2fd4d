/* Taking one camera's part of a 4:2:0 tile to words, by the fastest way that gives its values. */
#include "kernels/warp/tile_simd.h"

void narrow_tile(const TileValues *values, u16 *words) {
    for (i32 row = 0; row < TILE; row++)
        for (i32 left = 0; left < TILE; left += LANES16) {
            const i32 *from = values->components[0] + row * TILE + left;
            vstore(words + row * RUN_PITCH + left,
                   narrow_u16(load_i32(from), load_i32(from + LANES32)));
        }
    for (i32 row = 0; row < TILE / 2; row++)
        for (i32 left = 0; left < TILE / 2; left += LANES32) {
            const i32 at = row * TILE / 2 + left;
            vstore(words + RUN_CHROMA + row * RUN_PITCH + 2 * left,
                   zip_narrowed(load_i32(values->components[1] + at),
                                load_i32(values->components[2] + at)));
        }
}

void widen_tile(const u16 *words, TileValues *values) {
    for (i32 row = 0; row < TILE; row++)
        for (i32 left = 0; left < TILE; left += LANES32)
            vstore(values->components[0] + row * TILE + left,
                   load_widen_u16(words + row * RUN_PITCH + left));
    for (i32 row = 0; row < TILE / 2; row++)
        for (i32 left = 0; left < TILE / 2; left += LANES32) {
            const vu32 pairs = (vu32)vload(words + RUN_CHROMA + row * RUN_PITCH + 2 * left);
            vstore(values->components[1] + row * TILE / 2 + left, pairs & 0xffff);
            vstore(values->components[2] + row * TILE / 2 + left, pairs >> 16);
        }
}

static bool try_staged(const RenderArgs *args, const ComposeInputs *in, const Contributor *from,
                       Workspace *work, u16 *words) {
    if (args->taps != 2 || from->kind != PATCH_MESH || !from->patch->inside ||
        subsample_bits(from->detail) || (args->source.bits == 8 && has_windows()))
        return false;
    const Sampling sampling = {in->frames, source_of(args, *in, from), from->patch->meshes, NULL,
                               true};
    return warp_staged(&args->source, &sampling, &work->ahead, work->staged, words);
}

void shade_words(const ComposeArgs *args, const ComposeInputs *in, const Contributor *from,
                 Workspace *work, u16 *words) {
    const RenderArgs *render = &args->render;
    const CameraColor *color = &in->cameras[from->camera].color;
    if (!try_staged(render, in, from, work, words)) {
        /* A cubic overshoots, and words of ten bits may hold larger numbers. */
        if (render->taps != 2 || render->source.bits == 10) {
            shade_tile(args, in, from, work);
            narrow_tile(&work->values, words);
            return;
        }
        warp_tile(render, in, from, &work->ahead, &work->values);
        narrow_tile(&work->values, words);
    }
    if (!needs_correction(args, in, from))
        return;
    find_corrections(args, in, from, &work->corrections);
    if (color->converts) {
        widen_tile(words, &work->values);
        correct_tile(&render->source, color, &work->corrections, &work->values);
        narrow_tile(&work->values, words);
    } else {
        correct_words(color, &work->corrections, &work->ahead, words);
    }
}
