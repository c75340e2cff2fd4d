#include "stitch/fill_outline.h"

#include "base/image.h"
#include "base/util.h"

#include <string.h>

enum {
    VIDEO_PIXELS = 256 * 128,
    STILL_PIXELS = 512 * 256,
    LONGEST_SIDE = 4096,
    MOST_VIDEO_SAMPLES = 640,
    MOST_STILL_SAMPLES = 2048,
    MARGIN = 4, /* pixels round the grid, so that all of the outline lies within the picture */
};

#define TURN (2 * EXACT_PI)

static FillSurface surface_of(const Scene *scene) {
    const WeftCanvas *canvas = &scene->canvas;
    if (scene->is_rig)
        return (FillSurface){.kind = SURFACE_RAYS};
    return (FillSurface){.kind = !canvas->wrap                         ? SURFACE_PLANE
                                 : canvas->width == 2 * canvas->height ? SURFACE_SPHERE
                                                                       : SURFACE_CYLINDER,
                         .middle = (float)(canvas->height - 1) / 2,
                         .radians = (float)(TURN / canvas->width)};
}

/* The picture spans the grid of a rig, or the canvas of layers. */
static void choose_view(Outline *outline, const Plan *plan) {
    const Grid *grid = &plan->grid;
    const bool is_rig = plan->scene.is_rig;
    double start[2] = {grid->origin[0], grid->origin[1]};
    double size[2] = {is_rig ? grid->cells.width * grid->cell[0] : plan->scene.canvas.width,
                      is_rig ? grid->cells.height * grid->cell[1] : plan->scene.canvas.height};
    /* The ground goes on beyond the grid, up to the horizon. */
    if (plan->scene.altitude) {
        size[1] += start[1];
        start[1] = 0;
    }
    const double area = size[0] * size[1] / (plan->params.still ? STILL_PIXELS : VIDEO_PIXELS);
    const double step =
        fmax(fmax(sqrt(area), grid->cell[0] / 2), fmax(size[0], size[1]) / LONGEST_SIDE);
    outline->wraps = grid->cells.wrap;
    if (is_rig) {
        const double bottom = fmin(start[1] + size[1] + MARGIN * step, EXACT_PI / 2);
        const double aside = outline->wraps ? 0 : MARGIN * step;
        start[0] -= aside;
        size[0] += 2 * aside;
        start[1] = fmax(start[1] - MARGIN * step, -EXACT_PI / 2);
        size[1] = bottom - start[1];
    }
    const Box pixels = {0, 0, (int)ceil(size[0] / step), (int)ceil(size[1] / step)};
    RenderView view = {.least_step = (float)step, .most_step = (float)step};
    ViewGeometry *geometry = &view.faces[0].view;
    geometry->projection = is_rig ? VIEW_EQUIRECT : VIEW_PLANE;
    for (int axis = 0; axis < 2; axis++) {
        const double scale = size[axis] / (axis ? pixels.height : pixels.width);
        geometry->scale[axis] = (float)scale;
        geometry->origin[axis] = (float)(start[axis] / scale + 0.5);
    }
    for (int axis = 0; axis < 3; axis++)
        geometry->to_rig[axis][axis] = 1;
    outline->view = render_view_part(&view, 0, pixels);
}

void outline_plan(Outline *outline, Plan *plan) {
    choose_view(outline, plan);
    const size_t count = (size_t)outline->view.width * outline->view.height;
    outline->surface = surface_of(&plan->scene);
    outline->most_groups =
        (plan->params.still ? MOST_STILL_SAMPLES : MOST_VIDEO_SAMPLES) / SAMPLE_LANES;
    outline->groups = arena_pinned(&plan->arena, outline->most_groups * sizeof(SampleGroup));
    outline->pixels = arena_pinned(&plan->arena, count * sizeof(OutlinePixel));
    outline->kinds = arena_host(&plan->arena, count);
    outline->scratch = arena_host(&plan->arena, count);
}

/* A pixel's four neighbours, and then the pixel itself. */
enum { SIDES = 4 };
static const int side_x[] = {-1, 1, 0, 0, 0}, side_y[] = {0, 0, -1, 1, 0};

/* Returns a bit for each side of a seen pixel on which a gap lies. */
static u8 open_sides(const Outline *outline, int x, int y) {
    const int width = outline->view.width, height = outline->view.height;
    u8 sides = 0;
    for (int side = 0; outline->kinds[y * width + x] == PIXEL_SEEN && side < SIDES; side++) {
        const int column = outline->wraps ? (x + side_x[side] + width) % width
                                          : CLAMP(x + side_x[side], 0, width - 1);
        const int row = CLAMP(y + side_y[side], 0, height - 1);
        sides |= (outline->kinds[row * width + column] == PIXEL_GAP) << side;
    }
    return sides;
}

/* Where the cameras see too little for an inner pixel, the pixel stands for it itself. */
static OutlinePixel with_inner_pixel(const Outline *outline, int x, int y) {
    const int width = outline->view.width;
    int side = 0;
    while (!(outline->scratch[y * width + x] >> side & 1))
        side++;
    const int column = CLAMP(x - side_x[side], 0, width - 1);
    const int row = CLAMP(y - side_y[side], 0, outline->view.height - 1);
    const bool is_seen = outline->kinds[row * width + column] == PIXEL_SEEN;
    return (OutlinePixel){x, y, is_seen ? column : x, is_seen ? row : y};
}

/* Lists the outline's pixels in one square of the picture, and returns their number. */
static int list_pixels(const Outline *outline, int left, int top, int size, OutlinePixel *list) {
    int count = 0;
    for (int y = top; y < MIN(top + size, outline->view.height); y++)
        for (int x = left; x < MIN(left + size, outline->view.width); x++)
            if (outline->scratch[y * outline->view.width + x])
                list[count++] = with_inner_pixel(outline, x, y);
    return count;
}

/* Makes a sample of each square that holds some of the outline. Returns false if they are too
 * many. */
static bool group_pixels(Outline *outline, int size) {
    int samples = 0;
    memset(outline->groups, 0, outline->most_groups * sizeof(SampleGroup));
    outline->pixel_count = 0;
    for (int top = 0; top < outline->view.height; top += size)
        for (int left = 0; left < outline->view.width; left += size) {
            const int count =
                list_pixels(outline, left, top, size, outline->pixels + outline->pixel_count);
            if (!count)
                continue;
            if (samples == outline->most_groups * SAMPLE_LANES)
                return false;
            SampleGroup *group = &outline->groups[samples / SAMPLE_LANES];
            group->first[samples % SAMPLE_LANES] = outline->pixel_count;
            group->counts[samples++ % SAMPLE_LANES] = count;
            outline->pixel_count += count;
        }
    outline->group_count = DIVIDE_UP(samples, SAMPLE_LANES);
    return true;
}

static double distance_between(const Points *points, int a, int b, double step[3]) {
    vector_set(step, points->x[a] - points->x[b], points->y[a] - points->y[b],
               points->z[a] - points->z[b]);
    return sqrt(vector_dot(step, step));
}

/* A sample's length is that of the pixels' edges that face a gap. */
static void place_sample(const Outline *outline, SampleGroup *group, int lane) {
    double point[3] = {0}, normal[3] = {0}, length = 0;
    const int count = group->counts[lane];
    for (int index = 0; index < count; index++) {
        const OutlinePixel *pixel = &outline->pixels[group->first[lane] + index];
        const int x = pixel->x, y = pixel->y;
        Points near;
        for (int side = 0; side <= SIDES; side++)
            set_point(&near, side, (float)x + 0.5f * (float)side_x[side],
                      (float)y + 0.5f * (float)side_y[side], 0);
        pixels_to_rays(&outline->view.faces[0].view, SIDES + 1, &near);
        rays_to_surface(outline->surface, SIDES + 1, &near);
        point[0] += near.x[SIDES];
        point[1] += near.y[SIDES];
        point[2] += near.z[SIDES];
        for (int side = 0; side < SIDES; side++) {
            if (!(outline->scratch[y * outline->view.width + x] >> side & 1))
                continue;
            double step[3];
            const double edge = distance_between(&near, side ^ 2, side ^ 3, step);
            const double across = fmax(distance_between(&near, side, side ^ 1, step), 1e-9);
            length += edge;
            for (int axis = 0; axis < 3; axis++)
                normal[axis] += step[axis] / across * edge;
        }
    }
    length = fmax(length, 1e-3);
    group->lengths[lane] = (float)length;
    for (int axis = 0; axis < 3; axis++) {
        group->points[axis][lane] = (float)(point[axis] / count);
        group->normals[axis][lane] = (float)(normal[axis] / length);
    }
}

void fill_outline_trace(Outline *outline, GapFinder *finder, const Plan *plan,
                        const RigModel *model) {
    const RenderView *view = &outline->view;
    gaps_classify(finder, plan, model, view, outline->kinds, outline->scratch);
    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++)
            outline->scratch[y * view->width + x] = open_sides(outline, x, y);
    int size = 1;
    while (!group_pixels(outline, size))
        size++;
    const float radians = plan->scene.is_rig ? 1 : outline->surface.radians;
    outline->surface.scale = 1 / (view->most_step * radians * (float)size);
    for (SampleGroup *group = outline->groups; group < outline->groups + outline->group_count;
         group++)
        for (int lane = 0; lane < SAMPLE_LANES && group->counts[lane]; lane++)
            place_sample(outline, group, lane);
}

SampleLayout sample_layout(const WeftImage *image) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    SampleLayout layout = {.components = MIN(info->component_count, 3),
                           .has_alpha = info->component_count == 4,
                           .depth = info->depth,
                           .value_shift = info->shift,
                           .shift_x = info->chroma_shift_x,
                           .shift_y = info->chroma_shift_y,
                           .offsets = {[3] = info->components[3].offset}};
    for (int index = 0; index < layout.components; index++) {
        const WeftComponent *component = &info->components[index];
        layout.offsets[index] = component->offset;
        layout.steps[index] = component->step;
        layout.strides[index] = (i32)image->planes[component->plane].stride;
    }
    return layout;
}

Planes host_planes(const WeftImage *image) {
    const WeftComponent *components = weft_format_info(image->format)->components;
    return (Planes){{image_row(image, components[0].plane, 0),
                     image_row(image, components[1].plane, 0),
                     image_row(image, components[2].plane, 0)}};
}
