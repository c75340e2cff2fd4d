/* A stitcher's seams, as its callers see and pin them. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/tiles/view.h"
#include "seam/pictures.h"

#include <string.h>

static WeftStatus place_pin(const Plan *plan, const WeftPin *pin, WeftSeamPin *placed,
                            WeftError *error) {
    const SeamGrid *cells = &plan->grid.cells;
    const double length = sqrt(vector_dot(pin->direction, pin->direction));
    if (!(length > 0 && isfinite(length)) || MIN(pin->cameras[0], pin->cameras[1]) < 0 ||
        MAX(pin->cameras[0], pin->cameras[1]) >= plan->scene.count ||
        pin->cameras[0] == pin->cameras[1])
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a pin has no direction, or does not name two cameras of the rig");
    Points point;
    set_point(&point, 0, (float)(pin->direction[0] / length), (float)(pin->direction[1] / length),
              (float)(pin->direction[2] / length));
    rays_to_grid(plan->grid.geometry, 1, &point);
    const int x = (int)CLAMP(floor(point.x[0] + 0.5), 0, cells->width);
    *placed = (WeftSeamPin){
        {pin->cameras[0], pin->cameras[1]},
        {grid_column(cells, x), (int)CLAMP(floor(point.y[0] + 0.5), 0, cells->height)}};
    return WEFT_OK;
}

WeftStatus weft_stitcher_set_pins(WeftStitcher *stitcher, const WeftPin *pins, int count,
                                  WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if (!stitcher->plan.scene.is_rig || count < 0 || (count && !pins))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the pins are NULL, or the stitcher has no rig");
    if (count > WEFT_MAX_PINS)
        return FAIL(error, WEFT_ERROR_LIMIT, "there are %d pins; the limit is %d", count,
                    WEFT_MAX_PINS);
    WeftSeamPin placed[WEFT_MAX_PINS];
    int kept = 0;
    for (int index = 0; index < count; index++) {
        TRY(place_pin(&stitcher->plan, &pins[index], &placed[kept], error));
        /* A stack has its reference's seams, and none within itself. */
        int *layers = placed[kept].layers;
        for (int side = 0; side < 2; side++)
            layers[side] = stitcher->fusion.inputs[layers[side]].reference;
        kept += layers[0] != layers[1];
    }
    count = kept;
    if (count && stitcher->model.has_frame)
        TRY(seam_finder_prepare(&stitcher->model.seam_finder, stitcher->model.bands.pictures,
                                error));
    TRY(seam_finder_set_pins(&stitcher->model.seam_finder, placed, count, error));
    memcpy(stitcher->pins, placed, count * sizeof *placed);
    stitcher->pin_count = count;
    stitcher->plan.needs_whole_overlaps |= count > 0;
    return WEFT_OK;
}

/* Describes the grid as the window of an equirectangular view, which is turned so that the window
 * does not cross the join. */
static void describe_grid(const Grid *grid, WeftView *view) {
    const SeamGrid *cells = &grid->cells;
    const int left = (cells->sphere_width - cells->width) / 2;
    weft_view_defaults(view, sizeof *view);
    view->width = cells->sphere_width;
    view->height = cells->sphere_height;
    view->window = (WeftRect){left, cells->top, left + cells->width, cells->top + cells->height};
    view->yaw = (grid->origin[0] + cells->width * grid->cell[0] / 2) * 180 / EXACT_PI;
}

WeftStatus weft_stitcher_seams(WeftStitcher *stitcher, bool with_cost, const WeftSeamMap **result,
                               WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if (!result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the map is NULL");
    WeftSeamMap *map = &stitcher->seam_map;
    map->labels = seam_finder_label_picture(&stitcher->model.seam_finder);
    if (stitcher->plan.scene.is_rig) {
        describe_grid(&stitcher->plan.grid, &stitcher->grid_view);
        map->view = &stitcher->grid_view;
    }
    if (with_cost && !map->cost.planes[0].data) {
        map->cost = (WeftImage){
            .format = WEFT_FORMAT_GRAY, .width = map->labels.width, .height = map->labels.height};
        TRY(weft_image_alloc(&map->cost, error));
    }
    if (with_cost && stitcher->model.has_frame)
        TRY(seam_finder_prepare(&stitcher->model.seam_finder, stitcher->model.bands.pictures,
                                error));
    if (with_cost)
        seam_finder_draw_costs(&stitcher->model.seam_finder, &map->cost);
    *result = map;
    return WEFT_OK;
}
