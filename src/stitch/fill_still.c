/* Working out how a still's gaps are painted. */
#include "stitch/fill_still.h"

#include "base/error.h"
#include "stitch/stitcher.h"

#include <string.h>

enum {
    LONGEST_SKETCH_SIDE = 16384,
    CAP_SKETCH_PIXELS = SKETCH_PIXELS / 4,
    /* Working a sketch out takes this for each pixel, which is more than painting from it does. */
    SKETCH_PIXEL_BYTES = 44,
};

typedef struct Analysis {
    WeftStitcher *stitcher;
    /* Every small picture is drawn with these steps, so that the sources are prepared once. */
    float least_step, most_step;
    FaceFill *face;
    bool is_cap;
    RenderView view; /* of the face's sketch */
    Sketch sketch;
} Analysis;

/* The caller frees the image, even after a failure. */
static WeftStatus draw_small(const Analysis *analysis, RenderView *view, WeftImage *image,
                             WeftError *error) {
    *image = analysis->stitcher->plan.formats.output;
    image->width = view->width;
    image->height = view->height;
    TRY(weft_image_alloc(image, error));
    view->least_step = analysis->least_step;
    view->most_step = analysis->most_step;
    return stitcher_draw_plain(analysis->stitcher, view,
                               (WeftRect){0, 0, view->width, view->height}, image, error);
}

static WeftStatus sample_outline(const Analysis *analysis, WeftError *error) {
    WeftStitcher *stitcher = analysis->stitcher;
    Fill *fill = &stitcher->fill;
    Outline *outline = &fill->outline;
    RenderView view = outline->view;
    WeftImage image;
    fill->is_traced = false;
    fill_outline_trace(outline, &fill->finder, &stitcher->plan, &stitcher->model);
    const WeftStatus status = draw_small(analysis, &view, &image, error);
    const FillArgs args = {.layout = sample_layout(&image)};
    for (int sample = 0; !status && sample < outline->group_count * SAMPLE_LANES; sample++)
        gather_sample(&args, &outline->groups[sample / SAMPLE_LANES], sample % SAMPLE_LANES,
                      outline->pixels, host_planes(&image));
    weft_image_free(&image);
    return status;
}

static RenderView sketch_view(const RenderView *view, int face, int pixels) {
    const Box box = view->faces[face].pixels;
    const double factor = fmax(fmax(sqrt((double)view->width * view->height / pixels), 1),
                               (double)MAX(box.width, box.height) / LONGEST_SKETCH_SIDE);
    return view_resized(view, face, ROUND_UP((int)ceil(box.width / factor), SKETCH_MULTIPLE),
                        ROUND_UP((int)ceil(box.height / factor), SKETCH_MULTIPLE));
}

/* Whether a point of the smooth fill's lattice has anything but seen pixels near it. */
static bool is_needed(const Sketch *sketch, int x, int y) {
    for (int down = -SMOOTH_SPACING - 1; down <= SMOOTH_SPACING; down++)
        for (int across = -SMOOTH_SPACING - 1; across <= SMOOTH_SPACING; across++) {
            const int at = sketch_index(sketch, x + across, y + down);
            if (at != NO_INDEX && sketch->kinds[at] != PIXEL_SEEN)
                return true;
        }
    return false;
}

static void mix_row(void *context, int row, int worker) {
    (void)worker;
    const Analysis *analysis = context;
    const Outline *outline = &analysis->stitcher->fill.outline;
    const int columns = analysis->sketch.width / SMOOTH_SPACING + 1;
    for (int column = 0; column < columns; column++) {
        const int x = column * SMOOTH_SPACING, y = row * SMOOTH_SPACING;
        if (!is_needed(&analysis->sketch, x, y))
            continue;
        Points point;
        i32 color[3];
        set_point(&point, 0, (float)x - 0.5f, (float)y - 0.5f, 0);
        pixels_to_rays(&analysis->view.faces[0].view, 1, &point);
        rays_to_surface(outline->surface, 1, &point);
        mix_samples(outline->groups, outline->group_count, point.x[0], point.y[0], point.z[0],
                    color);
        for (int component = 0; component < 3; component++)
            analysis->face->smooth[row * columns + column][component] =
                (u16)CLAMP(color[component], 0, 65535);
    }
}

static void read_colors(const Analysis *analysis, const WeftImage *image) {
    const Sketch *sketch = &analysis->sketch;
    const SampleLayout layout = sample_layout(image);
    const Planes planes = host_planes(image);
    for (int y = 0; y < sketch->height; y++)
        for (int x = 0; x < sketch->width; x++) {
            const int at = y * sketch->width + x;
            const u16 *smooth = analysis->face->smooth[(y + SMOOTH_SPACING / 2) / SMOOTH_SPACING *
                                                           (sketch->width / SMOOTH_SPACING + 1) +
                                                       (x + SMOOTH_SPACING / 2) / SMOOTH_SPACING];
            for (int component = 0; component < sketch->components; component++)
                sketch->colors[component][at] =
                    sketch->kinds[at] == PIXEL_SEEN
                        ? (u16)load_sample(&layout, planes, component, x, y)
                        : smooth[component];
        }
}

static WeftStatus draw_sketch(Analysis *analysis, WeftError *error) {
    WeftStitcher *stitcher = analysis->stitcher;
    const Sketch *sketch = &analysis->sketch;
    WeftImage image;
    const WeftStatus status = draw_small(analysis, &analysis->view, &image, error);
    if (!status) {
        gaps_classify(&stitcher->fill.finder, &stitcher->plan, &stitcher->model, &analysis->view,
                      sketch->kinds, sketch->textures);
        pool_run(device_pool(stitcher->plan.device), sketch->height / SMOOTH_SPACING + 1, mix_row,
                 analysis);
        read_colors(analysis, &image);
    }
    weft_image_free(&image);
    return status;
}

/* Texture cannot be carried over the edge of a cube's face, and would be pinched at a pole. */
static void find_closed_edges(const WeftStitcher *stitcher, bool is_closed[4]) {
    const bool is_cube = stitcher->view.face_count > 1;
    const bool is_sphere = stitcher->fill.outline.surface.kind == SURFACE_SPHERE;
    is_closed[0] = is_closed[1] = is_cube;
    is_closed[2] = is_cube || is_sphere || stitcher->view_map.pole_at_top;
    is_closed[3] = is_cube || is_sphere || stitcher->view_map.pole_at_bottom;
}

/* The sphere's own sketch needs no texture in the rows that its caps serve. */
static void plan_caps(WeftStitcher *stitcher, Sketch *sketch) {
    const bool is_pole[2] = {stitcher->view_map.pole_at_top, stitcher->view_map.pole_at_bottom};
    for (int pole = 0; pole < 2; pole++) {
        Cap *cap = &stitcher->fill.still->caps[pole];
        if (is_pole[pole])
            cap_plan(cap, &stitcher->view, sketch, pole);
        const size_t rows =
            (size_t)(cap->bottom - cap->top) * sketch->height / stitcher->view.height;
        memset(sketch->textures + pole * (sketch->height - rows) * sketch->width, 0,
               rows * sketch->width);
    }
}

static WeftStatus work_out_sketch(Analysis *analysis, NodePatch *patches, WeftError *error) {
    FaceFill *face = analysis->face;
    Sketch *sketch = &analysis->sketch;
    bool is_closed[4] = {0};
    if (!analysis->is_cap)
        find_closed_edges(analysis->stitcher, is_closed);
    TRY(draw_sketch(analysis, error));
    if (!sketch_weigh(sketch, is_closed))
        return FAIL_MEMORY(error);
    if (!analysis->is_cap)
        plan_caps(analysis->stitcher, sketch);
    if (!sketch_match(sketch, patches))
        return FAIL_MEMORY(error);
    face->pixels = calloc((size_t)sketch->width * sketch->height, sizeof *face->pixels);
    return face->pixels && sketch_join(sketch, patches, face->pixels) ? WEFT_OK
                                                                      : FAIL_MEMORY(error);
}

static WeftStatus analyse_face(Analysis *analysis, const RenderView *view, int number,
                               WeftError *error) {
    const WeftStitcher *stitcher = analysis->stitcher;
    const Scene *scene = &stitcher->plan.scene;
    FaceFill *face = analysis->face;
    Sketch *sketch = &analysis->sketch;
    analysis->view =
        sketch_view(view, number, analysis->is_cap ? CAP_SKETCH_PIXELS : SKETCH_PIXELS);
    face->box = view->faces[number].pixels;
    face->shape = *sketch = (Sketch){
        analysis->view.width, analysis->view.height, sample_layout(stitcher->outputs).components,
        weft_format_info(stitcher->outputs->format)->model == WEFT_MODEL_RGB,
        .wraps =
            scene->is_rig ? stitcher->view_map.wraps && !analysis->is_cap : scene->canvas.wrap};
    const size_t area = (size_t)sketch->width * sketch->height;
    face->smooth =
        calloc(((size_t)sketch->width / SMOOTH_SPACING + 1) * (sketch->height / SMOOTH_SPACING + 1),
               sizeof *face->smooth);
    face->blocks = calloc(block_count(face->box), sizeof(SourceBlock *));
    u16 *words = calloc(5 * area, sizeof *words);
    NodePatch *patches = calloc((size_t)node_columns(sketch) * node_rows(sketch), sizeof *patches);
    WeftStatus status = WEFT_OK;
    if (face->smooth && face->blocks && words && patches) {
        for (int component = 0; component < 3; component++)
            sketch->colors[component] = words + component * area;
        sketch->depths = words + 3 * area;
        sketch->kinds = (u8 *)(words + 4 * area);
        sketch->textures = sketch->kinds + area;
        status = work_out_sketch(analysis, patches, error);
    } else {
        status = FAIL_MEMORY(error);
    }
    free(words);
    free(patches);
    return status;
}

static WeftStatus paint_cap(WeftStitcher *stitcher, int pole, WeftError *error) {
    Cap *cap = &stitcher->fill.still->caps[pole];
    cap->picture = stitcher->plan.formats.output;
    cap->picture.width = cap->picture.height = cap->middle.right - cap->middle.left;
    TRY(weft_image_alloc(&cap->picture, error));
    cap->layout = sample_layout(&cap->picture);
    cap->planes = host_planes(&cap->picture);
    TRY(stitcher_draw_plain(stitcher, &cap->view, cap->middle, &cap->picture, error));
    return still_fill_paint(stitcher, &cap->view, 1 + pole, cap->middle, &cap->picture, error);
}

/* All small pictures are drawn before any full-size pixels. */
static WeftStatus analyse_all(Analysis *analysis, WeftError *error) {
    WeftStitcher *stitcher = analysis->stitcher;
    StillFill *still = stitcher->fill.still;
    TRY(sample_outline(analysis, error));
    for (int face = 0; face < still->view.face_count; face++) {
        analysis->face = &still->faces[face];
        TRY(analyse_face(analysis, &still->view, face, error));
    }
    analysis->is_cap = true;
    for (int pole = 0; pole < 2; pole++) {
        analysis->face = &still->faces[1 + pole];
        if (still->caps[pole].bottom)
            TRY(analyse_face(analysis, &still->caps[pole].view, 0, error));
    }
    for (int pole = 0; pole < 2; pole++)
        if (still->caps[pole].bottom)
            TRY(paint_cap(stitcher, pole, error));
    return WEFT_OK;
}

size_t fill_bytes(const Plan *plan, const RenderView *view) {
    if (!fills_still(plan))
        return 0;
    /* A cap is less than a fifth as wide as its sphere. */
    WeftImage cap = plan->formats.output;
    cap.width = cap.height = MIN(view->width / 5 + 2 * TILE, MOST_CAP_SIDE);
    const size_t pixels = MIN((size_t)view->width * view->height, SKETCH_PIXELS);
    return pixels * SKETCH_PIXEL_BYTES + (view->faces[0].view.projection == VIEW_EQUIRECT
                                              ? 2 * weft_image_packed_bytes(&cap)
                                              : 0);
}

WeftStatus still_fill_analyse(WeftStitcher *stitcher, WeftError *error) {
    const RenderView first = sketch_view(&stitcher->view, 0, SKETCH_PIXELS);
    const float outline_step = stitcher->fill.outline.view.most_step;
    Analysis analysis = {stitcher, MIN(first.least_step, outline_step),
                         .most_step = MAX(first.most_step, outline_step)};
    stitcher->fill.still = calloc(1, sizeof(StillFill));
    if (!stitcher->fill.still)
        return FAIL_MEMORY(error);
    stitcher->fill.still->view = stitcher->view;
    const WeftStatus status = analyse_all(&analysis, error);
    if (status)
        still_fill_forget(&stitcher->fill);
    return status;
}

void still_fill_drop_blocks(StillFill *still) {
    for (FaceFill *face = still->faces; face < still->faces + MOST_FACES; face++)
        for (int block = 0; face->blocks && block < block_count(face->box); block++) {
            free(face->blocks[block]);
            face->blocks[block] = NULL;
        }
    still->block_bytes = 0;
}

void still_fill_forget(Fill *fill) {
    if (!fill->still)
        return;
    still_fill_drop_blocks(fill->still);
    for (FaceFill *face = fill->still->faces; face < fill->still->faces + MOST_FACES; face++) {
        free(face->pixels);
        free(face->smooth);
        free(face->blocks);
    }
    for (int pole = 0; pole < 2; pole++)
        weft_image_free(&fill->still->caps[pole].picture);
    free(fill->still);
    fill->still = NULL;
}
