#include "stitch/windows.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "ops/staging.h"
#include "stitch/stitcher.h"

enum { WINDOW_WIDTH = 1024, GPU_WINDOW_WIDTH = 8192, WINDOW_HEIGHT = 512 };

/* What is being drawn: `image` gets `rect` of the view. */
typedef struct Drawing {
    WeftStitcher *stitcher;
    const RenderView *view;
    WeftRect rect;
    const WeftImage *image;
} Drawing;

typedef WeftStatus WindowVisitor(const Drawing *drawing, int face, Box window, WeftError *error);

static bool is_on_host(const Plan *plan) {
    return device_memory(plan->device) == WEFT_MEMORY_HOST;
}

void windows_plan(Windows *windows, Plan *plan) {
    windows->width = is_on_host(plan) ? WINDOW_WIDTH : GPU_WINDOW_WIDTH;
    windows->height = WINDOW_HEIGHT;
    windows->room = SIZE_MAX;
    frame_set_plan(&windows->set, plan);
    windows->set.spool = is_on_host(plan) ? plan->params.spool : NULL;
}

void windows_release(Windows *windows, WeftDevice *device) {
    frame_set_release(&windows->set, device);
    renderer_release(&windows->renderer, device);
    weft_device_free_image(device, &windows->drawn);
    free(windows->tiles);
}

static WeftImage describe_window(const Windows *windows, const Plan *plan) {
    WeftImage window = plan->formats.output;
    window.width = windows->width;
    window.height = windows->height;
    window.memory = device_memory(plan->device);
    return window;
}

size_t window_bytes(const Windows *windows, const Plan *plan) {
    const WeftImage window = describe_window(windows, plan);
    return weft_image_packed_bytes(&window) + renderer_bytes(plan, window.width, window.height);
}

static WeftStatus reserve(Windows *windows, const Plan *plan, WeftError *error) {
    if (windows->tiles)
        return WEFT_OK;
    if (!windows->drawn.planes[0].data) {
        windows->drawn = describe_window(windows, plan);
        TRY(weft_device_alloc_image(plan->device, &windows->drawn, error));
    }
    TRY(renderer_reserve(&windows->renderer, plan, windows->width, windows->height, error));
    windows->tiles = malloc((size_t)windows->width * windows->height / TILE_PIXELS * sizeof(Tile));
    return windows->tiles ? WEFT_OK : FAIL_MEMORY(error);
}

static size_t bytes_of(WeftStitcher *stitcher, const RenderView *view, FrameChoice choice) {
    return frame_set_bytes(&stitcher->windows.set, stitcher->sources, &stitcher->plan, view,
                           stitcher->roll.uploaded, choice);
}

static WeftStatus load(WeftStitcher *stitcher, const RenderView *view, FrameChoice choice,
                       const WarpCamera *gains, WeftError *error) {
    Windows *windows = &stitcher->windows;
    const Plan *plan = &stitcher->plan;
    windows->most_step = 0;
    TRY(frame_set_load(&windows->set, stitcher->sources, plan, view, stitcher->roll.uploaded,
                       choice, error));
    frame_set_upload_cameras(&windows->set, plan, gains);
    for (int camera = 0; camera < plan->scene.count; camera++)
        windows->has_camera[camera] =
            !choice.is_for_model && (!choice.cameras || choice.cameras[camera]);
    windows->least_step = view->least_step;
    windows->most_step = view->most_step;
    return WEFT_OK;
}

WeftStatus windows_measure(WeftStitcher *stitcher, WeftError *error) {
    RigModel *model = &stitcher->model;
    const RenderView *view = &stitcher->view;
    const FrameChoice choice = {.is_for_model = bytes_of(stitcher, view, (FrameChoice){0}) >
                                                stitcher->windows.room};
    model_update_gains(model, &stitcher->plan);
    TRY(load(stitcher, view, choice, model->next_gains, error));
    model_measure(model, &stitcher->plan, &stitcher->windows.set, stitcher->roll.absent);
    return WEFT_OK;
}

static bool holds(const Windows *windows, const RenderView *view, const bool *cameras, int count) {
    bool has_all = windows->least_step == view->least_step && windows->most_step == view->most_step;
    for (int camera = 0; camera < count; camera++)
        has_all &= windows->has_camera[camera] || (cameras && !cameras[camera]);
    return has_all;
}

/* Marks the cameras that composing a window will read. */
static WeftStatus find_cameras(WeftStitcher *stitcher, const RenderView *part, bool *cameras,
                               WeftError *error) {
    Windows *windows = &stitcher->windows;
    const Plan *plan = &stitcher->plan;
    renderer_plan_tiles(&windows->renderer, plan, &stitcher->model, part, NO_INDEX);
    device_download(plan->device, windows->tiles, windows->renderer.tiles,
                    part->tile_count * sizeof(Tile));
    TRY(device_finish(plan->device, error));
    for (const Tile *tile = windows->tiles; tile < windows->tiles + part->tile_count; tile++) {
        for (int slot = 0; tile->kind != TILE_CROWDED && slot < tile->patch_count; slot++)
            cameras[tile->cameras[slot]] = true;
        for (int camera = 0; tile->kind == TILE_CROWDED && camera < plan->scene.count; camera++)
            cameras[camera] |= may_see(&plan->scene.lenses[camera], tile->centre[0],
                                       tile->centre[1], tile->centre[2], tile->reach);
    }
    return WEFT_OK;
}

/* Brings a window's sources to the device, unless there is no room for them. */
static WeftStatus bring_sources(WeftStitcher *stitcher, const RenderView *part, bool *fits,
                                WeftError *error) {
    const Windows *windows = &stitcher->windows;
    const int count = stitcher->plan.scene.count;
    bool cameras[WEFT_MAX_CAMERAS] = {0};
    FrameChoice choice = {0};
    *fits = true;
    if (holds(windows, part, NULL, count))
        return WEFT_OK;
    if (windows->room != SIZE_MAX) {
        TRY(find_cameras(stitcher, part, cameras, error));
        if (holds(windows, part, cameras, count))
            return WEFT_OK;
    }
    /* Counting the bytes lays the set out anew. */
    stitcher->windows.most_step = 0;
    if (bytes_of(stitcher, part, choice) > windows->room) {
        choice.cameras = cameras;
        *fits = bytes_of(stitcher, part, choice) <= windows->room;
    }
    return *fits ? load(stitcher, part, choice, stitcher->model.gains, error) : WEFT_OK;
}

static WeftRect clip(WeftRect rect, Box box) {
    return (WeftRect){MAX(rect.left, box.x), MAX(rect.top, box.y),
                      MIN(rect.right, box.x + box.width), MIN(rect.bottom, box.y + box.height)};
}

WeftRect whole_tiles(WeftRect rect, Box face) {
    rect = clip(rect, face);
    if (rect.left >= rect.right || rect.top >= rect.bottom)
        return (WeftRect){0};
    return (WeftRect){face.x + (rect.left - face.x) / TILE * TILE,
                      face.y + (rect.top - face.y) / TILE * TILE,
                      face.x + MIN(ROUND_UP(rect.right - face.x, TILE), face.width),
                      face.y + MIN(ROUND_UP(rect.bottom - face.y, TILE), face.height)};
}

static WeftImage part_of(const WeftImage *image, WeftRect rect, int left, int top) {
    return image_part(image, rect.left - left, rect.top - top, rect.right - rect.left,
                      rect.bottom - rect.top);
}

/* Queues a copy of what the window and the image have in common, in either direction. */
static void exchange(const Drawing *drawing, Box window, bool to_window) {
    const WeftRect both = clip(drawing->rect, window);
    const WeftImage parts[2] = {
        part_of(&drawing->stitcher->windows.drawn, both, window.x, window.y),
        part_of(drawing->image, both, drawing->rect.left, drawing->rect.top)};
    copy_image_queue(drawing->stitcher->plan.device, QUEUE_WORK, &parts[to_window],
                     &parts[!to_window]);
}

static WindowVisitor draw_window;

static WeftStatus draw_halves(const Drawing *drawing, int face, Box window, WeftError *error) {
    Box first = window, second = window;
    if (window.width <= TILE && window.height <= TILE)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "more pictures meet in one place than the memory limit leaves room for on the "
                    "GPU; allow more, or use the CPU");
    if (window.width > window.height) {
        first.width = ROUND_UP(window.width / 2, TILE);
        second.x += first.width;
        second.width -= first.width;
    } else {
        first.height = ROUND_UP(window.height / 2, TILE);
        second.y += first.height;
        second.height -= first.height;
    }
    TRY(draw_window(drawing, face, first, error));
    return draw_window(drawing, face, second, error);
}

static WeftStatus draw_window(const Drawing *drawing, int face, Box window, WeftError *error) {
    WeftStitcher *stitcher = drawing->stitcher;
    Windows *windows = &stitcher->windows;
    const Plan *plan = &stitcher->plan;
    const RenderView part = render_view_part(drawing->view, face, window);
    bool fits;
    TRY(bring_sources(stitcher, &part, &fits, error));
    if (!fits)
        return draw_halves(drawing, face, window, error);
    const WeftImage drawn = image_part(&windows->drawn, 0, 0, window.width, window.height);
    renderer_draw(&windows->renderer, plan, &stitcher->model, &windows->set, &part, NO_INDEX,
                  &drawn);
    exchange(drawing, window, false);
    weft_spool_trim(plan->params.spool);
    return device_finish(plan->device, error);
}

static WeftStatus overlay_window(const Drawing *drawing, int face, Box window, WeftError *error) {
    WeftStitcher *stitcher = drawing->stitcher;
    const RenderView part = render_view_part(drawing->view, face, window);
    const WeftImage drawn = image_part(&stitcher->windows.drawn, 0, 0, window.width, window.height);
    exchange(drawing, window, true);
    nadir_draw(&stitcher->nadir, &stitcher->plan, &part, &stitcher->world_to_rig, false, &drawn);
    exchange(drawing, window, false);
    return device_finish(stitcher->plan.device, error);
}

/* Windows are made of the face's own tiles, whole, so that every pixel has the mesh that it would
 * have in any other window. */
static WeftStatus visit_windows(const Drawing *drawing, WindowVisitor *visit, WeftError *error) {
    Windows *windows = &drawing->stitcher->windows;
    TRY(reserve(windows, &drawing->stitcher->plan, error));
    for (int face = 0; face < drawing->view->face_count; face++) {
        const Box all = drawing->view->faces[face].pixels;
        const WeftRect rect = whole_tiles(drawing->rect, all);
        for (int y = rect.top; y < rect.bottom; y += windows->height)
            for (int x = rect.left; x < rect.right; x += windows->width)
                TRY(visit(drawing, face,
                          (Box){x, y, MIN(windows->width, rect.right - x),
                                MIN(windows->height, rect.bottom - y)},
                          error));
    }
    return WEFT_OK;
}

WeftStatus stitcher_draw_plain(WeftStitcher *stitcher, const RenderView *view, WeftRect rect,
                               const WeftImage *image, WeftError *error) {
    return visit_windows(&(Drawing){stitcher, view, rect, image}, draw_window, error);
}

WeftStatus stitcher_draw_nadir(WeftStitcher *stitcher, const RenderView *view, WeftRect rect,
                               const WeftImage *image, WeftError *error) {
    if (!stitcher->nadir.texture.handle)
        return WEFT_OK;
    return visit_windows(&(Drawing){stitcher, view, rect, image}, overlay_window, error);
}
