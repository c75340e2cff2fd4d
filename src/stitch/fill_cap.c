#include "stitch/fill_cap.h"

#include "base/util.h"

#include <string.h>

#define WIDEST_GAP RADIANS(25) /* from the pole */

enum {
    GAPS_ACROSS =
        4, /* The view is this many times as wide as the gap, which is then a small one. */
    LEAST_VIEW_SIDE = 256,
};

static bool has_gap(const Sketch *sketch, int row) {
    return memchr(sketch->kinds + (ptrdiff_t)row * sketch->width, PIXEL_GAP, sketch->width);
}

void cap_plan(Cap *cap, const RenderView *sphere, const Sketch *sketch, bool is_bottom) {
    const ViewGeometry *from = &sphere->faces[0].view;
    int gap_rows = 0;
    while (gap_rows < sketch->height &&
           has_gap(sketch, is_bottom ? sketch->height - 1 - gap_rows : gap_rows))
        gap_rows++;
    const int rows = (int)DIVIDE_UP((i64)gap_rows * sphere->height, sketch->height);
    if (!rows || rows * (double)from->scale[1] > WIDEST_GAP)
        return;
    const double radius = exact_tan(rows * (double)from->scale[1]);
    const double step = fmax(from->scale[1], 2 * radius / (MOST_CAP_SIDE - 2 * TILE));
    const int reach = ROUND_UP((int)(radius / step) + 2, TILE);
    const int half = ROUND_UP(MAX((int)(GAPS_ACROSS * radius / step), LEAST_VIEW_SIDE / 2), TILE);
    cap->top = is_bottom ? sphere->height - rows : 0;
    cap->bottom = cap->top + rows;
    cap->middle = (WeftRect){half - reach, half - reach, half + reach, half + reach};
    cap->view = render_view_part(sphere, 0, (Box){0, 0, 2 * half, 2 * half});
    ViewGeometry *geometry = &cap->view.faces[0].view;
    geometry->projection = VIEW_RECTILINEAR;
    geometry->origin[0] = geometry->origin[1] = 0.5f - (float)half;
    geometry->scale[0] = geometry->scale[1] = (float)step;
    for (int row = 0; row < 3; row++) {
        geometry->to_rig[row][1] = from->to_rig[row][2];
        geometry->to_rig[row][2] = is_bottom ? from->to_rig[row][1] : -from->to_rig[row][1];
    }
}

void cap_color(const Cap *cap, const RenderView *sphere, int x, int y, int color[3]) {
    const ViewGeometry *from = &sphere->faces[0].view;
    const RealSinCos across = real_sincos(((float)x + from->origin[0]) * from->scale[0]);
    const RealSinCos down = real_sincos(((float)y + from->origin[1]) * from->scale[1]);
    const float radius = down.cosine / (real_abs(down.sine) * cap->view.faces[0].view.scale[0]);
    const float last = (float)(cap->picture.width - 1);
    const float u = real_clamp(last / 2 + radius * across.sine, 0, last - 1);
    const float v = real_clamp(last / 2 + radius * across.cosine, 0, last - 1);
    const int left = (int)u, top = (int)v;
    const float right = u - (float)left, lower = v - (float)top;
    for (int component = 0; component < cap->layout.components; component++) {
        float sum = 0.5f;
        for (int corner = 0; corner < 4; corner++)
            sum += (corner % 2 ? right : 1 - right) * (corner / 2 ? lower : 1 - lower) *
                   (float)load_sample(&cap->layout, cap->planes, component, left + corner % 2,
                                      top + corner / 2);
        color[component] = (int)sum;
    }
}
