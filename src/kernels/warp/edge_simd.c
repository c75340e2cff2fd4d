/* Sampling a tile whose taps may leave the frame, as they do at a sphere's join and its poles. Few
 * of them really do. So all samples are moved inside for the vector code, and those that had to
 * move are then made again, one at a time. */
#include "kernels/warp/tile_simd.h"

static void evaluate_mesh(const SourceLayout layout, i32 chroma, const Mesh *stored,
                          SampleMap *map) {
    const Mesh mesh = *stored;
    const i32 width = tile_width(layout, chroma), height = tile_height(layout, chroma);
    for (i32 axis = 0; axis < 2; axis++)
        for (i32 j = 0; j < height; j++)
            for (i32 i = 0; i < width; i++)
                map->axes[axis][j * width + i] =
                    mesh.origin[axis] +
                    mesh_coordinate(&mesh, axis, (u32)(i - width / 2), (u32)(j - height / 2));
}

/* Returns false if the plane is too small to have an inside. */
static bool move_inside(const RenderArgs *args, const WarpCamera *camera, i32 chroma,
                        const SampleMap *restrict map, SampleMap *restrict moved) {
    const i32 count = tile_samples(args->source, chroma), low = (args->taps / 2 - 1) * PHASES;
    bool has_room = true;
    for (i32 axis = 0; axis < 2; axis++) {
        const i32 size = axis ? camera->heights[chroma] : camera->widths[chroma] - WORD_OVERHANG;
        const i32 high = (size - args->taps / 2) * PHASES - 1;
        has_room &= low <= high;
        for (i32 at = 0; at < count; at++)
            moved->axes[axis][at] = imax(imin(map->axes[axis][at], high), low);
    }
    return has_room;
}

/* `done` has the coordinates that each sample was taken at, or is NULL if none was. */
static void sample_rest(const RenderArgs *args, const Sampling *sampling, i32 component,
                        const SampleMap *map, const SampleMap *done, i32 *values) {
    const SourceLayout layout = args->source;
    const u8 *frames = sampling->frames;
    const i32 count = tile_samples(layout, is_chroma(layout, component));
    for (i32 at = 0; at < count; at++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the map is full
        const i32 x = map->axes[0][at], y = map->axes[1][at];
        if (done && x == done->axes[0][at] && y == done->axes[1][at])
            continue;
        values[at] = args->taps == 2
                         ? interpolate(layout, 2, false, frames, sampling->source, component, x, y)
                         : interpolate(layout, 4, false, frames, sampling->source, component, x, y);
    }
}

void sample_at_edge(const RenderArgs *args, const Sampling *sampling, Lookahead *ahead,
                    TileValues *values) {
    const SourceLayout layout = args->source;
    const WarpCamera *camera = sampling->source;
    SampleMap evaluated[2], moved[2];
    const SampleMap *maps = sampling->maps ? sampling->maps : evaluated;
    Mesh planes[2] = {0};
    bool has_inside = offsets_reach(camera, camera->heights[0]);
    for (i32 chroma = 0; chroma <= layout.shift_x; chroma++) {
        if (!sampling->maps)
            evaluate_mesh(layout, chroma, &sampling->meshes[chroma], &evaluated[chroma]);
        has_inside &= move_inside(args, camera, chroma, &maps[chroma], &moved[chroma]);
        planes[chroma].source = (Box){0, 0, camera->widths[chroma], camera->heights[chroma]};
    }
    if (has_inside)
        sample_inside(args, &(Sampling){sampling->frames, camera, planes, moved, true}, ahead,
                      values);
    for (i32 component = 0; component < layout.components; component++) {
        const i32 chroma = is_chroma(layout, component);
        sample_rest(args, sampling, component, &maps[chroma], has_inside ? &moved[chroma] : NULL,
                    values->components[component]);
    }
}
