/* Painting a still's gaps at full size, as its sketches say. */
#include "stitch/fill_still.h"

#include "base/error.h"
#include "base/image.h"
#include "ops/staging.h"
#include "stitch/stitcher.h"

#include <string.h>

enum { MIX_BITS = 8, MIX_ONE = 1 << MIX_BITS };

/* A tile that waits for its sources. Its box is counted from the face's corner. */
typedef struct GapTile {
    Box box;
    const TileCoverage *coverage;
} GapTile;

typedef struct Painter {
    WeftStitcher *stitcher;
    const RenderView *view;
    WeftRect rect;
    SampleLayout layout;
    Planes planes;
    int face, first_face;
    const FaceFill *fill;
    GapTile tiles[COVERAGE_TILES_A_WINDOW];
    int tile_count;
} Painter;

/* The two entries of a table that a pixel lies between along one axis, and their weights. */
typedef struct Between {
    int of[2], weights[2];
} Between;

static Between between_at(i64 position) {
    const int first = (int)((position + MIX_ONE) >> MIX_BITS) - 1;
    const int phase = (int)(position - (i64)first * MIX_ONE);
    return (Between){{first, first + 1}, {MIX_ONE - phase, phase}};
}

/* Where the middle of a pixel lies, if `size` pixels are cut into `parts`. */
static i64 scaled_position(int pixel, int size, int parts) {
    return (2 * (i64)pixel + 1) * parts * MIX_ONE / (2 * (i64)size);
}

static Between in_sketch(const FaceFill *fill, int axis, int pixel) {
    const int count = axis ? fill->shape.height : fill->shape.width;
    Between found = between_at(
        scaled_position(pixel, axis ? fill->box.height : fill->box.width, count) - MIX_ONE / 2);
    for (int side = 0; side < 2; side++)
        found.of[side] = !axis && fill->shape.wraps ? (found.of[side] + count) % count
                                                    : CLAMP(found.of[side], 0, count - 1);
    return found;
}

static Between in_lattice(const FaceFill *fill, int axis, int pixel) {
    return between_at(
        scaled_position(pixel, axis ? fill->box.height : fill->box.width,
                        (axis ? fill->shape.height : fill->shape.width) / SMOOTH_SPACING));
}

/* Returns the coordinate of a pixel's source along one axis. Subsampled chroma moves by whole
 * samples. */
static int source_along(const Painter *painter, const SketchPixel *from, int axis, int pixel) {
    const FaceFill *fill = painter->fill;
    const int size = axis ? fill->box.height : fill->box.width;
    const int count = axis ? fill->shape.height : fill->shape.width;
    const int step = 1 << (axis ? painter->layout.shift_y : painter->layout.shift_x);
    const int moved = pixel + step * (int)lrint((double)from->offset[axis] * size / (count * step));
    return !axis && fill->shape.wraps ? (moved + size) % size : CLAMP(moved, 0, size - 1);
}

static SourceBlock **block_at(const FaceFill *fill, int x, int y) {
    return &fill->blocks[y / SOURCE_BLOCK * DIVIDE_UP(fill->box.width, SOURCE_BLOCK) +
                         x / SOURCE_BLOCK];
}

static bool is_copied(const SketchPixel *pixel) {
    return pixel->texture && (pixel->offset[0] || pixel->offset[1]);
}

static void read_source(const Painter *painter, const SketchPixel *from, int x, int y,
                        int color[3]) {
    x = source_along(painter, from, 0, x);
    y = source_along(painter, from, 1, y);
    const SourceBlock *block = *block_at(painter->fill, x, y);
    for (int component = 0; component < painter->layout.components; component++)
        color[component] = load_sample(&block->layout, block->planes, component, x % SOURCE_BLOCK,
                                       y % SOURCE_BLOCK);
}

/* `at` has the pixel's place in the sketch and then in the lattice, each across and down. */
static void find_color(const Painter *painter, const Between *at[4], int x, int y, int color[3]) {
    const FaceFill *fill = painter->fill;
    const SketchPixel *last = NULL;
    int source[3] = {0};
    i64 sums[3] = {0}, smooth[3] = {0}, rest = (i64)FULL_TEXTURE << 2 * MIX_BITS;
    for (int corner = 0; corner < 4; corner++) {
        const int right = corner % 2, down = corner / 2;
        const u16 *point = fill->smooth[at[3]->of[down] * (fill->shape.width / SMOOTH_SPACING + 1) +
                                        at[2]->of[right]];
        for (int component = 0; component < 3; component++)
            smooth[component] +=
                (i64)point[component] * at[2]->weights[right] * at[3]->weights[down];
        const SketchPixel *from =
            &fill->pixels[at[1]->of[down] * fill->shape.width + at[0]->of[right]];
        const i64 weight = (i64)from->texture * at[0]->weights[right] * at[1]->weights[down];
        if (!weight)
            continue;
        const bool copies = is_copied(from);
        if (copies &&
            !(last && last->offset[0] == from->offset[0] && last->offset[1] == from->offset[1])) {
            read_source(painter, from, x, y, source);
            last = from;
        }
        for (int component = 0; component < 3; component++)
            sums[component] +=
                weight * (copies * source[component] + 2 * from->corrections[component]);
        rest -= weight;
    }
    for (int component = 0; component < 3; component++)
        color[component] = (int)((sums[component] + rest * (smooth[component] >> 2 * MIX_BITS)) /
                                 (FULL_TEXTURE << 2 * MIX_BITS));
}

static const Cap *cap_of_row(const Painter *painter, int row) {
    const Cap *caps = painter->stitcher->fill.still->caps;
    for (const Cap *cap = caps; !painter->first_face && cap < caps + 2; cap++)
        if (row >= cap->top && row < cap->bottom)
            return cap;
    return NULL;
}

static void paint_tile(void *context, int job, int worker) {
    (void)worker;
    const Painter *painter = context;
    const FaceFill *fill = painter->fill;
    const SampleLayout *layout = &painter->layout;
    const WeftRect rect = painter->rect;
    const Box box = painter->tiles[job].box;
    const Box pixels = {fill->box.x + box.x, fill->box.y + box.y, box.width, box.height};
    Between across[TILE][2] = {0};
    for (int x = 0; x < box.width; x++) {
        across[x][0] = in_sketch(fill, 0, box.x + x);
        across[x][1] = in_lattice(fill, 0, box.x + x);
    }
    for (int y = MAX(rect.top - pixels.y, 0); y < MIN(box.height, rect.bottom - pixels.y); y++) {
        const Between down[2] = {in_sketch(fill, 1, box.y + y), in_lattice(fill, 1, box.y + y)};
        const Cap *cap = cap_of_row(painter, box.y + y);
        const u32 wanted[2] = {
            samples_to_paint(layout, 0, pixels, painter->tiles[job].coverage, y),
            samples_to_paint(layout, 1, pixels, painter->tiles[job].coverage, y)};
        for (int x = MAX(rect.left - pixels.x, 0); x < MIN(box.width, rect.right - pixels.x); x++) {
            if (!((wanted[0] | wanted[1]) >> x & 1))
                continue;
            int color[3];
            if (cap)
                cap_color(cap, painter->view, box.x + x, box.y + y, color);
            else
                find_color(painter,
                           (const Between *[4]){&across[x][0], &down[0], &across[x][1], &down[1]},
                           box.x + x, box.y + y, color);
            for (int component = 0; component < layout->components; component++)
                if (wanted[component > 0] >> x & 1)
                    store_sample(layout,
                                 sample_address(layout, painter->planes, component,
                                                pixels.x + x - rect.left, pixels.y + y - rect.top),
                                 component, color[component],
                                 component ? dither_at(x >> layout->shift_x, y >> layout->shift_y)
                                           : dither_at(x, y));
        }
    }
}

static void paint_waiting_tiles(Painter *painter) {
    pool_run(device_pool(painter->stitcher->plan.device), painter->tile_count, paint_tile, painter);
    painter->tile_count = 0;
}

/* Draws the block that holds a pixel of the face, unless it is at hand. */
static WeftStatus fetch_block(const Painter *painter, int x, int y, WeftError *error) {
    WeftStitcher *stitcher = painter->stitcher;
    const Box face = painter->fill->box;
    SourceBlock **entry = block_at(painter->fill, x, y);
    if (*entry)
        return WEFT_OK;
    x -= x % SOURCE_BLOCK;
    y -= y % SOURCE_BLOCK;
    WeftImage image = stitcher->plan.formats.output;
    image.width = MIN(SOURCE_BLOCK, face.width - x);
    image.height = MIN(SOURCE_BLOCK, face.height - y);
    const size_t bytes = sizeof **entry + image_lay_out(&image, NULL, sizeof(u16));
    SourceBlock *block = *entry = malloc(bytes);
    if (!block)
        return FAIL_MEMORY(error);
    stitcher->fill.still->block_bytes += bytes;
    image_lay_out(&image, block + 1, sizeof(u16));
    *block = (SourceBlock){sample_layout(&image), host_planes(&image)};
    const RenderView view = render_view_part(
        painter->view, painter->face, (Box){face.x + x, face.y + y, image.width, image.height});
    return stitcher_draw_plain(stitcher, &view, (WeftRect){0, 0, image.width, image.height}, &image,
                               error);
}

/* A run of a tile's pixels, along one axis, that lie between the same two of the sketch. */
typedef struct Run {
    int ends[2], of[2];
} Run;

static int find_runs(const FaceFill *fill, int axis, int first, int length, Run runs[TILE]) {
    int count = 0;
    for (int pixel = first; pixel < first + length; pixel++) {
        const Between at = in_sketch(fill, axis, pixel);
        if (!count || runs[count - 1].of[0] != at.of[0] || runs[count - 1].of[1] != at.of[1])
            runs[count++] = (Run){{pixel, pixel}, {at.of[0], at.of[1]}};
        runs[count - 1].ends[1] = pixel;
    }
    return count;
}

/* A run is shorter than a block, so its ends meet every block that it does. */
static WeftStatus fetch_for_runs(const Painter *painter, const Run *across, const Run *down,
                                 WeftError *error) {
    const FaceFill *fill = painter->fill;
    for (int corner = 0; corner < 4; corner++) {
        const SketchPixel *from =
            &fill->pixels[down->of[corner / 2] * fill->shape.width + across->of[corner % 2]];
        for (int end = 0; is_copied(from) && end < 4; end++)
            TRY(fetch_block(painter, source_along(painter, from, 0, across->ends[end % 2]),
                            source_along(painter, from, 1, down->ends[end / 2]), error));
    }
    return WEFT_OK;
}

static WeftStatus add_tile(Painter *painter, GapTile tile, WeftError *error) {
    WeftStitcher *stitcher = painter->stitcher;
    if (stitcher->fill.still->block_bytes > MOST_SOURCE_BYTES) {
        paint_waiting_tiles(painter);
        still_fill_drop_blocks(stitcher->fill.still);
    }
    Run across[TILE], down[TILE];
    const int columns = find_runs(painter->fill, 0, tile.box.x, tile.box.width, across);
    const int rows = find_runs(painter->fill, 1, tile.box.y, tile.box.height, down);
    for (int run = 0; run < rows * columns; run++)
        TRY(fetch_for_runs(painter, &across[run % columns], &down[run / columns], error));
    painter->tiles[painter->tile_count++] = tile;
    return WEFT_OK;
}

static WeftStatus paint_window(Painter *painter, Box window, WeftError *error) {
    WeftStitcher *stitcher = painter->stitcher;
    Fill *fill = &stitcher->fill;
    const Box face = painter->view->faces[painter->face].pixels;
    const TileCoverage *coverage = gaps_find(&fill->finder, &stitcher->plan, &stitcher->model,
                                             painter->view, painter->face, window);
    TRY(device_status(stitcher->plan.device, error));
    for (int y = 0; y < window.height; y += TILE)
        for (int x = 0; x < window.width; x += TILE, coverage++) {
            if (!has_gaps(coverage))
                continue;
            /* The analysis finds other coverage, which replaces this window's. */
            if (!fill->still) {
                TRY(still_fill_analyse(stitcher, error));
                gaps_find(&fill->finder, &stitcher->plan, &stitcher->model, painter->view,
                          painter->face, window);
            }
            painter->fill = &fill->still->faces[painter->first_face + painter->face];
            const Box box = {window.x - face.x + x, window.y - face.y + y,
                             MIN(TILE, window.width - x), MIN(TILE, window.height - y)};
            TRY(add_tile(painter, (GapTile){box, coverage}, error));
        }
    paint_waiting_tiles(painter);
    return WEFT_OK;
}

WeftStatus still_fill_paint(WeftStitcher *stitcher, const RenderView *view, int first_face,
                            WeftRect rect, const WeftImage *image, WeftError *error) {
    Painter painter = {
        stitcher, view, rect, sample_layout(image), host_planes(image), .first_face = first_face};
    for (painter.face = 0; painter.face < view->face_count; painter.face++) {
        const WeftRect tiles = whole_tiles(rect, view->faces[painter.face].pixels);
        for (int y = tiles.top; y < tiles.bottom; y += COVERAGE_HEIGHT)
            for (int x = tiles.left; x < tiles.right; x += COVERAGE_WIDTH)
                TRY(paint_window(&painter,
                                 (Box){x, y, MIN(COVERAGE_WIDTH, tiles.right - x),
                                       MIN(COVERAGE_HEIGHT, tiles.bottom - y)},
                                 error));
    }
    return WEFT_OK;
}

WeftStatus fill_paint(WeftStitcher *stitcher, WeftRect rect, const WeftImage *image,
                      WeftError *error) {
    const Plan *plan = &stitcher->plan;
    /* Where no camera is left, there are no colours to fill with. */
    if (!plan->params.fills || stitcher->model.absence.count == plan->scene.count)
        return WEFT_OK;
    const StillFill *still = stitcher->fill.still;
    if (still &&
        memcmp((const u8 *)&still->view, (const u8 *)&stitcher->view, sizeof still->view) != 0)
        still_fill_forget(&stitcher->fill);
    return still_fill_paint(stitcher, &stitcher->view, 0, rect, image, error);
}

WeftStatus fill_whole_still(WeftStitcher *stitcher, const WeftImage *image, WeftError *error) {
    WeftDevice *device = stitcher->plan.device;
    const WeftRect all = {0, 0, image->width, image->height};
    if (image->memory == WEFT_MEMORY_HOST)
        return fill_paint(stitcher, all, image, error);
    WeftImage copy = stitcher->outputs[0];
    TRY(weft_image_alloc(&copy, error));
    image_match_direction(&copy, image);
    copy_image_queue(device, QUEUE_WORK, image, &copy);
    WeftStatus status = device_finish(device, error);
    if (!status)
        status = fill_paint(stitcher, all, &copy, error);
    if (!status) {
        copy_image_queue(device, QUEUE_WORK, &copy, image);
        status = device_finish(device, error);
    }
    weft_image_free(&copy);
    return status;
}
