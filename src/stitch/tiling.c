#include "stitch/tiling.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/bands/args.h"
#include "kernels/table.h"
#include "kernels/warp/shade.h"
#include "stitch/patch.h"

#include <limits.h>

/* A row of one face's tiles. */
typedef struct Strip {
    int face, top, first_tile;
    PatchLists lists;
} Strip;

typedef struct Planner {
    const Plan *plan;
    Strip *strips;
    int strip_count;
    Tile *tiles;
    Place *places;
    Survey *surveys; /* one for each thread */
} Planner;

static bool fit_places(const Canvas *canvas, const Survey *survey, double places[][2]) {
    double samples[FIT_SAMPLES][2];
    Fit fit;
    for (int sample = 0; sample < FIT_SAMPLES && survey->is_whole; sample++)
        canvas_place(canvas, survey->samples[sample], samples[sample]);
    if (!survey->is_whole ||
        !fit_samples(samples, canvas->cells.wrap ? canvas->cells.width : 0, 1.0 / 16, &fit))
        return false;
    for (int row = 0; row < SHARE_SIDE; row++)
        fit_row(&fit, -0.5, row * SHARE_SPACING - 0.5, SHARE_SPACING, SHARE_SIDE,
                &places[(ptrdiff_t)row * SHARE_SIDE]);
    return true;
}

/* A point that the view has no answer for takes the place of the nearest that has one. */
static void find_places(const Plan *plan, const Survey *survey, double places[][2]) {
    bool found[SHARE_POINTS];
    for (int point = 0; point < SHARE_POINTS; point++) {
        const int x = survey->pixels.x + point % SHARE_SIDE * SHARE_SPACING;
        const int y = survey->pixels.y + point / SHARE_SIDE * SHARE_SPACING;
        double spot[3];
        places[point][0] = places[point][1] = 0;
        found[point] = scene_spot(&plan->scene, survey->face, x - 0.5, y - 0.5, spot);
        if (found[point])
            canvas_place(&plan->canvas, spot, places[point]);
    }
    for (int point = 0; point < SHARE_POINTS; point++)
        for (int other = 0, nearest = INT_MAX; other < SHARE_POINTS && !found[point]; other++) {
            const int dx = other % SHARE_SIDE - point % SHARE_SIDE;
            const int dy = other / SHARE_SIDE - point / SHARE_SIDE;
            if (found[other] && dx * dx + dy * dy < nearest) {
                nearest = dx * dx + dy * dy;
                places[point][0] = places[other][0];
                places[point][1] = places[other][1];
            }
        }
}

static u16 fixed_place(double place, int cells, bool wraps) {
    const int whole = 1 << PLACE_BITS, turn = cells * whole;
    if (!wraps)
        return (u16)(CLAMP(place, 0, cells) * whole + (whole + 1) / 2.0);
    return (u16)(((int)floor(place * whole + 0.5) % turn + turn) % turn + whole / 2);
}

static Box cells_under(const SeamGrid *canvas, const Place *places) {
    const int first = (places[0].x >> PLACE_BITS) - 1;
    int left = INT_MAX, right = INT_MIN, top = INT_MAX, bottom = INT_MIN;
    for (int point = 0; point < SHARE_POINTS; point++) {
        int x = (places[point].x >> PLACE_BITS) - 1;
        const int y = (places[point].y >> PLACE_BITS) - 1;
        if (canvas->wrap && abs(x - first) > canvas->width / 2)
            x += x < first ? canvas->width : -canvas->width;
        left = MIN(left, x);
        right = MAX(right, x + 1);
        top = MIN(top, y);
        bottom = MAX(bottom, y + 1);
    }
    if (canvas->wrap && right - left >= canvas->width)
        return (Box){0, top, canvas->width, bottom - top + 1};
    return (Box){grid_column(canvas, left), top, right - left + 1, bottom - top + 1};
}

static void place_tile(const Plan *plan, const Survey *survey, Tile *tile, Place *places) {
    const SeamGrid *canvas = &plan->canvas.cells;
    double exact[SHARE_POINTS][2];
    if (!fit_places(&plan->canvas, survey, exact))
        find_places(plan, survey, exact);
    for (int point = 0; point < SHARE_POINTS; point++)
        places[point] = (Place){fixed_place(exact[point][0], canvas->width, canvas->wrap),
                                fixed_place(exact[point][1], canvas->height, false)};
    tile->cells = cells_under(canvas, places);
}

static void plan_strip(void *context, int job, int worker) {
    const Planner *planner = context;
    const Plan *plan = planner->plan;
    Strip *strip = &planner->strips[job];
    Survey *survey = &planner->surveys[worker];
    const WeftRect face = scene_face(&plan->scene, strip->face);
    for (int x = face.left, index = strip->first_tile; x < face.right; x += TILE, index++) {
        Tile *tile = &planner->tiles[index];
        tile->pixels =
            (Box){x, strip->top, MIN(TILE, face.right - x), MIN(TILE, face.bottom - strip->top)};
        survey_tile(plan, strip->face, tile->pixels, survey);
        const size_t before = strip->lists.patches.bytes;
        for (int camera = 0; camera < plan->scene.count; camera++)
            patch_plan(plan, survey, index, camera, &strip->lists);
        tile->patch_count = (i32)((strip->lists.patches.bytes - before) / sizeof(Patch));
        if (tile->patch_count)
            place_tile(plan, survey, tile, planner->places + (size_t)index * SHARE_POINTS);
    }
}

/* Counts the strips and the tiles, and lists the strips if there is room for them. */
static int list_strips(Planner *planner) {
    const Scene *scene = &planner->plan->scene;
    int tile_count = 0;
    planner->strip_count = 0;
    for (int face = 0; face < scene->view.face_count; face++) {
        const WeftRect rect = scene_face(scene, face);
        for (int top = rect.top; top < rect.bottom && rect.left < rect.right; top += TILE) {
            if (planner->strips)
                planner->strips[planner->strip_count] =
                    (Strip){.face = face, .top = top, .first_tile = tile_count};
            planner->strip_count++;
            tile_count += DIVIDE_UP(rect.right - rect.left, TILE);
        }
    }
    return tile_count;
}

/* Makes indices count from the start of the whole panorama's tables. */
static WeftStatus renumber(const Planner *planner, Tiling *tiling, WeftError *error) {
    const size_t map_bytes = map_words(planner->plan->formats.layout) * sizeof(i32);
    size_t masks = 0, maps = 0, patch_count = 0;
    for (int index = 0; index < planner->strip_count; index++) {
        const PatchLists *lists = &planner->strips[index].lists;
        Patch *patches = (Patch *)lists->patches.data;
        for (size_t at = 0; at < lists->patches.bytes / sizeof(Patch); at++) {
            patches[at].mask += patches[at].mask == NO_INDEX ? 0 : (i32)masks;
            patches[at].map += patches[at].map == NO_INDEX ? 0 : (i32)maps;
        }
        masks += lists->masks.bytes / (TILE * sizeof(u32));
        maps += lists->maps.bytes / map_bytes;
    }
    for (int tile = 0; tile < tiling->tile_count; tile++) {
        planner->tiles[tile].first_patch = (i32)patch_count;
        patch_count += planner->tiles[tile].patch_count;
    }
    tiling->patch_count = (int)patch_count;
    if (!patch_count)
        return FAIL(error, WEFT_ERROR_DATA, "no camera sees any of the panorama");
    return WEFT_OK;
}

WeftStatus tiling_plan(Tiling *tiling, Plan *plan, WeftError *error) {
    Arena *arena = &plan->arena;
    Planner planner = {.plan = plan};
    const size_t count = tiling->tile_count = list_strips(&planner);
    planner.strips = arena_host(arena, planner.strip_count * sizeof(Strip));
    TRY(arena_status(arena, error));
    list_strips(&planner);
    planner.tiles = calloc(MAX(count, 1), sizeof(Tile));
    planner.places = calloc(MAX(count, 1), SHARE_POINTS * sizeof(Place));
    planner.surveys = malloc(pool_threads(device_pool(plan->device)) * sizeof(Survey));
    WeftStatus status =
        planner.tiles && planner.places && planner.surveys
            ? plan_run(plan, planner.strip_count, plan_strip, &planner, 0, 0.6, error)
            : FAIL_MEMORY(error);
    free(planner.surveys);
    if (!status)
        status = renumber(&planner, tiling, error);
    PatchLists *lists = &planner.strips->lists;
    tiling->tiles = arena_table(arena, planner.tiles, count * sizeof(Tile));
    tiling->places = arena_table(arena, planner.places, count * SHARE_POINTS * sizeof(Place));
    tiling->patches = arena_join(arena, &lists->patches, sizeof(Strip), planner.strip_count);
    tiling->masks = arena_join(arena, &lists->masks, sizeof(Strip), planner.strip_count);
    tiling->maps = arena_join(arena, &lists->maps, sizeof(Strip), planner.strip_count);
    tiling->shares = arena_device(arena, tiling->patch_count * sizeof(Shares));
    tiling->tones = arena_device(arena, tiling->patch_count * sizeof(Tones));
    return arena->failure.status ? arena_status(arena, error) : status;
}

void tiling_compose(const Tiling *tiling, const Plan *plan, DeviceRef frames, DeviceRef cameras,
                    const WeftImage *target) {
    const WeftFormatInfo *info = weft_format_info(target->format);
    ComposeArgs args = {.source = plan->formats.layout,
                        .tile_count = tiling->tile_count,
                        .taps = plan->taps,
                        .hard = plan->params.blend == WEFT_BLEND_NONE,
                        .depth = info->depth,
                        .value_shift = info->shift,
                        .has_alpha = info->component_count == 4,
                        .offsets = {[3] = info->components[3].offset}};
    DeviceRef buffers[COMPOSE_BUFFERS] = {frames,          cameras,       tiling->tiles,
                                          tiling->patches, tiling->masks, tiling->maps,
                                          tiling->shares,  tiling->tones};
    for (int index = 0; index < 3; index++) {
        const WeftComponent *component = &info->components[index];
        buffers[COMPOSE_TARGET + index] = plane_ref(target, component->plane);
        args.offsets[index] = component->offset;
        args.steps[index] = component->step;
        args.strides[index] = (i32)target->planes[component->plane].stride;
    }
    if (info->model == WEFT_MODEL_YUV) {
        args.black[0] = plan->formats.target.color.range == WEFT_RANGE_LIMITED ? 16 << 8 : 0;
        args.black[1] = args.black[2] = 128 << 8;
    }
    device_launch(plan->device, &kernel_compose, buffers, &args);
}
