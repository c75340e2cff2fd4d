#include "stitch/dump_flow.h"

#include "base/util.h"
#include "kernels/tiles/bend_field.h"

/* The colour is fully saturated at this fraction of the flow's reach. */
#define SATURATED_REACHES 0.33f

/* Finds how far a pixel's content has moved in the panorama, in pixels. */
static Bend move_of_pixel(const Plan *plan, const Bend *field, const ViewGeometry *view, int camera,
                          float x, float y) {
    Points points, place;
    for (int at = 0; at < 3; at++)
        set_point(&points, at, x + (float)(at == 1), y + (float)(at == 2), 0);
    pixels_to_rays(view, 3, &points);
    set_point(&place, 0, points.x[0], points.y[0], points.z[0]);
    rays_to_grid(plan->grid.geometry, 1, &place);
    rays_to_positions(&plan->scene.lenses[camera], 3, &points);
    const Bend bend = bend_at(plan->flow_scale.field, field, camera, place.x[0], place.y[0]);
    const Bend right = {points.x[1] - points.x[0], points.y[1] - points.y[0]};
    const Bend down = {points.x[2] - points.x[0], points.y[2] - points.y[0]};
    const float area = right.x * down.y - right.y * down.x;
    if (fabsf(area) < 1e-6f)
        return (Bend){0, 0};
    return (Bend){(bend.y * down.x - bend.x * down.y) / area,
                  (bend.x * right.y - bend.y * right.x) / area};
}

void paint_bends(const Plan *plan, const Bend *field, const ViewGeometry *view, int left, int y,
                 int count, const u16 *owners, u8 *rgb) {
    const float saturated = SATURATED_REACHES * (float)plan->flow_scale.reach / view->scale[0];
    for (int at = 0; at < count; at++, rgb += 3) {
        if (owners[at] == WEFT_NO_LAYER)
            continue;
        const Bend move =
            move_of_pixel(plan, field, view, owners[at], (float)(left + at), (float)y);
        /* The square root makes small moves visible too. */
        const float size = sqrtf(move.x * move.x + move.y * move.y) + 1e-9f;
        const float scale = 127 * sqrtf(fminf(size / saturated, 1)) / size;
        const float grey = 96 + (float)(rgb[0] + 2 * rgb[1] + rgb[2]) / 16;
        const float colors[3] = {move.x, -0.5f * move.x + 0.87f * move.y,
                                 -0.5f * move.x - 0.87f * move.y};
        for (int color = 0; color < 3; color++)
            rgb[color] = (u8)CLAMP(grey + scale * colors[color], 0, 255);
    }
}
