#include "stitch/pixel_map.h"

#include "base/error.h"
#include "base/util.h"
#include "stitch/renderer.h"

WeftStatus pixel_map_init(PixelMap *map, const Plan *plan, const RigModel *model,
                          const RenderView *view, WeftError *error) {
    const size_t cells = model->seam_finder.layout.cells + 1;
    const size_t field_bytes = model->field.handle ? model->flow.tables.field_bytes : 0;
    *map = (PixelMap){plan,          model,
                      view,          renderer_args(plan, model, view),
                      malloc(cells), malloc(field_bytes + 1)};
    if (!map->weights || !map->field)
        return FAIL_MEMORY(error);
    device_download(plan->device, map->weights, model->bands.levels[0].weights, cells);
    if (field_bytes)
        device_download(plan->device, map->field, model->field, field_bytes);
    return device_finish(plan->device, error);
}

void pixel_map_release(PixelMap *map) {
    free(map->weights);
    free(map->field);
}

int pixel_map_tile_at(const PixelMap *map, float x, float y) {
    const int column = nearest_pixel(x, map->view->width),
              row = nearest_pixel(y, map->view->height);
    const Face *face = map->view->faces;
    while (!roi_has(face->pixels, column - face->pixels.x, row - face->pixels.y))
        face++;
    return face->first_tile + (row - face->pixels.y) / TILE * DIVIDE_UP(face->pixels.width, TILE) +
           (column - face->pixels.x) / TILE;
}

void pixel_map_plan(const PixelMap *map, int index, MappedTile *tile) {
    const Lens *lenses = map->plan->scene.lenses;
    if (tile->index == index)
        return;
    tile->index = index;
    Points rays, grid_samples;
    survey_tiles(&map->args, lenses, index, 1, &tile->tile, &rays, &grid_samples);
    for (int camera = 0; camera < map->plan->scene.count; camera++) {
        Patch *patch = &tile->patches[camera];
        patch->kind = PATCH_UNSEEN;
        if (!map->model->absent[camera] && is_candidate(&tile->tile, lenses, camera) &&
            fit_patch(&map->args.render, &tile->tile, &lenses[camera], &rays, patch) &&
            map->args.render.field.scale > 0)
            bend_patch(&map->args, map->field, &tile->tile, &lenses[camera], camera, patch);
    }
}

static Contributor contributor(const PixelMap *map, const MappedTile *tile, int camera) {
    const Patch *patch = &tile->patches[camera];
    return (Contributor){&tile->tile,  patch,  &map->plan->scene.lenses[camera],
                         map->field,   camera, patch->kind,
                         patch->detail};
}

void pixel_map_positions(const PixelMap *map, const MappedTile *tile, int camera, int count,
                         const Points *points, Points *bent, Points *rest) {
    *bent = *rest = *points;
    if (tile->patches[camera].kind == PATCH_UNSEEN) {
        EACH_POINT bent->valid[at] = false;
        return;
    }
    const Contributor from = contributor(map, tile, camera);
    find_seen_pixels(&from, count, rest);
    pixels_to_positions(&map->args.render, &from, count, bent);
    EACH_POINT bent->valid[at] = rest->valid[at];
}

/* A camera that sees a point where none has weight gets it, if it is the first to. */
static void weigh(const PixelMap *map, const MappedTile *tile, int camera, int count,
                  const Points *points, const GridPoint *cells, int *weights) {
    const SeamLayer *layer = &map->model->seam_finder.layout.layers[camera];
    const Roi roi = {{layer->x, layer->y, layer->width, layer->height}, (i32)layer->offset};
    const Level level = map->args.render.grid.level;
    const bool is_weighted = has_weight(level, roi, map->weights, tile->tile.cells);
    const Contributor from = contributor(map, tile, camera);
    Points seen = *points;
    find_seen_pixels(&from, count, &seen);
    EACH_POINT {
        weights[at] = seen.valid[at] ? 0 : NO_INDEX;
        if (seen.valid[at] && is_weighted)
            weights[at] = weight_at_point(level, roi, map->weights, cells[at]);
    }
}

Shares pixel_map_shares(const PixelMap *map, const MappedTile *tile, int camera, int count,
                        const Points *points) {
    Shares shares;
    GridPoint cells[POINT_BATCH];
    int most[POINT_BATCH], own[POINT_BATCH] = {0}, totals[POINT_BATCH] = {0};
    Points on_grid = *points;
    pixels_to_grid(map->args.render.grid, &tile->tile, count, &on_grid);
    EACH_POINT {
        cells[at] = grid_point(map->args.render.grid.level, on_grid.x[at], on_grid.y[at]);
        shares.owners[at] = most[at] = NO_INDEX;
    }
    for (int other = 0; other < map->plan->scene.count; other++) {
        int weights[POINT_BATCH];
        if (tile->patches[other].kind == PATCH_UNSEEN)
            continue;
        weigh(map, tile, other, count, points, cells, weights);
        EACH_POINT {
            shares.owners[at] = weights[at] > most[at] ? other : shares.owners[at];
            most[at] = MAX(most[at], weights[at]);
            totals[at] += MAX(weights[at], 0);
            own[at] = other == camera ? MAX(weights[at], 0) : own[at];
        }
    }
    const bool is_hard = map->plan->params.blend == WEFT_BLEND_NONE;
    EACH_POINT shares.own[at] = is_hard || !totals[at]
                                    ? 255 * (shares.owners[at] == camera)
                                    : (255 * own[at] + totals[at] / 2) / totals[at];
    return shares;
}
