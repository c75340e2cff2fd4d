/* Finding where each of a tile's subsamples comes from, and taking their mean. */
#include "kernels/warp/tile_simd.h"

#include <limits.h>

/* Returns the box that holds the taps. */
static Box map_samples(const RenderArgs *args, const Contributor *from, i32 chroma, i32 subsample,
                       SampleMap *map) {
    const i32 count = tile_samples(args->source, chroma);
    for (i32 first = 0; first < count; first += POINT_BATCH) {
        Points points;
        tile_sample_batch(tile_width(args->source, chroma), first, &points);
        find_coordinates(args, from, chroma, subsample, POINT_BATCH, &points, map->axes[0] + first,
                         map->axes[1] + first);
    }
    i32 low[2], high[2];
    for (i32 axis = 0; axis < 2; axis++) {
        i32 least = INT_MAX, most = INT_MIN;
        for (i32 at = 0; at < count; at++) {
            least = imin(least, map->axes[axis][at]);
            most = imax(most, map->axes[axis][at]);
        }
        low[axis] = least;
        high[axis] = most;
    }
    return tap_box(args->taps, low, high);
}

static void warp_subsample(const RenderArgs *args, const ComposeInputs *in, const Contributor *from,
                           i32 subsample, Lookahead *ahead, TileValues *values) {
    Mesh meshes[2];
    SampleMap maps[2];
    Sampling sampling = {in->frames, source_of(args, *in, from), meshes, NULL, true};
    for (i32 chroma = 0; chroma < (args->source.shift_x ? 2 : 1); chroma++) {
        Mesh *mesh = &meshes[chroma];
        if (from->kind == PATCH_MESH) {
            *mesh = from->patch->meshes[chroma];
            mesh->origin[0] = mesh_origin(mesh, from->detail, subsample, 0);
            mesh->origin[1] = mesh_origin(mesh, from->detail, subsample, 1);
            sampling.inside = from->patch->inside;
        } else {
            mesh->source = map_samples(args, from, chroma, subsample, &maps[chroma]);
            sampling.maps = maps;
            sampling.inside &=
                taps_are_inside(args, from->lens, from->detail.level, chroma, mesh->source);
        }
    }
    sample_tile(args, &sampling, ahead, values);
}

void warp_tile(const RenderArgs *args, const ComposeInputs *in, const Contributor *from,
               Lookahead *ahead, TileValues *values) {
    const SourceLayout layout = args->source;
    const i32 bits = subsample_bits(from->detail);
    if (!bits && from->kind == PATCH_MESH) {
        const Sampling sampling = {in->frames, source_of(args, *in, from), from->patch->meshes,
                                   NULL, from->patch->inside};
        sample_tile(args, &sampling, ahead, values);
        return;
    }
    warp_subsample(args, in, from, 0, ahead, values);
    for (i32 subsample = 1; subsample < 1 << bits; subsample++) {
        TileValues more;
        warp_subsample(args, in, from, subsample, ahead, &more);
        const i32 shift = subsample + 1 == 1 << bits ? bits : 0, rounding = 1 << shift >> 1;
        for (i32 component = 0; component < layout.components; component++) {
            i32 *sums = values->components[component];
            for (i32 at = 0; at < tile_samples(layout, is_chroma(layout, component)); at += LANES32)
                vstore(sums + at, (load_i32(sums + at) + load_i32(more.components[component] + at) +
                                   rounding) >>
                                      shift);
        }
    }
}
