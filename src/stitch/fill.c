#include "stitch/fill.h"

#include "base/error.h"
#include "base/util.h"
#include "kernels/table.h"
#include "stitch/fill_still.h"

#include <string.h>

static WeftStatus reserve_tables(FillTables *tables, WeftDevice *device, int tile_count,
                                 WeftError *error) {
    if (tile_count <= tables->tile_count)
        return WEFT_OK;
    device_free(device, tables->memory);
    *tables = (FillTables){0};
    TRY(device_alloc(device, tile_count * (sizeof(TileCoverage) + sizeof(TileColors)),
                     &tables->memory, error));
    tables->tile_count = tile_count;
    return WEFT_OK;
}

WeftStatus fill_plan(Fill *fill, Plan *plan, const RenderView *view, WeftError *error) {
    if (!plan->params.fills)
        return WEFT_OK;
    outline_plan(&fill->outline, plan);
    const int width = fill->outline.view.width, height = fill->outline.view.height;
    fill->absent = arena_host(&plan->arena, plan->scene.count * sizeof *fill->absent);
    fill->samples = arena_device(&plan->arena, fill->outline.most_groups * sizeof(SampleGroup));
    fill->pixels = arena_device(&plan->arena, sizeof(OutlinePixel) * width * height);
    TRY(gaps_plan(&fill->finder, plan, error));
    fill->picture = plan->formats.output;
    fill->picture.width = width;
    fill->picture.height = height;
    fill->picture.memory = device_memory(plan->device);
    TRY(weft_device_alloc_image(plan->device, &fill->picture, error));
    TRY(renderer_reserve(&fill->renderer, plan, width, height, error));
    if (plan->params.still)
        return WEFT_OK;
    return reserve_tables(&fill->tables, plan->device, most_tiles(view->width, view->height),
                          error);
}

void fill_release(Fill *fill, WeftDevice *device) {
    still_fill_forget(fill);
    gaps_release(&fill->finder, device);
    renderer_release(&fill->renderer, device);
    weft_device_free_image(device, &fill->picture);
    device_free(device, fill->tables.memory);
    device_free(device, fill->extra_tables.memory);
}

void fill_forget(Fill *fill) {
    still_fill_forget(fill);
    fill->is_traced = fill->is_complete = false;
}

static bool any_absent(const Plan *plan, const bool *absent) {
    return memchr(absent, true, plan->scene.count * sizeof *absent);
}

RenderView fill_levels(const Fill *fill, const Plan *plan, const RenderView *view,
                       const bool *absent) {
    RenderView wider = *view;
    if (plan->params.fills &&
        (plan->params.still || !fill->is_complete || any_absent(plan, absent)))
        wider.most_step = MAX(view->most_step, fill->outline.view.most_step);
    return wider;
}

/* Tracing waits for the device, and so for the last upload from the outline's memory too. */
static void follow_cameras(Fill *fill, const Plan *plan, const RigModel *model) {
    const size_t bytes = plan->scene.count * sizeof *fill->absent;
    const Outline *outline = &fill->outline;
    if (fill->is_traced && !memcmp(fill->absent, model->absent, bytes))
        return;
    memcpy(fill->absent, model->absent, bytes);
    fill_outline_trace(&fill->outline, &fill->finder, plan, model);
    fill->is_traced = true;
    fill->has_colors = false;
    fill->tables.view = fill->renderer.view = (RenderView){0};
    if (!any_absent(plan, model->absent))
        fill->is_complete = !outline->group_count;
    if (!outline->group_count)
        return;
    device_upload(plan->device, fill->samples, outline->groups,
                  outline->group_count * sizeof(SampleGroup));
    device_upload(plan->device, fill->pixels, outline->pixels,
                  outline->pixel_count * sizeof(OutlinePixel));
}

static void launch(const Fill *fill, const Plan *plan, int stage, const Renderer *renderer,
                   const FillTables *tables, const WeftImage *picture) {
    const FillArgs args = {.stage = stage,
                           .group_count = fill->outline.group_count,
                           .tile_count = renderer->view.tile_count,
                           .has_history = fill->has_colors,
                           .surface = fill->outline.surface,
                           .layout = sample_layout(picture)};
    DeviceRef buffers[FILL_BUFFERS] = {
        fill->samples, fill->pixels, renderer->tiles, tables->memory,
        ref_plus(tables->memory, tables->tile_count * sizeof(TileCoverage))};
    const WeftComponent *components = weft_format_info(picture->format)->components;
    for (int index = 0; index < 3; index++)
        buffers[FILL_PICTURE + index] = plane_ref(picture, components[index].plane);
    device_launch(plan->device, &kernel_fill, buffers, &args);
}

/* The small picture reads no finer level than the view has had made. */
static void gather(Fill *fill, const Plan *plan, const RigModel *model, const FrameSet *set,
                   const RenderView *drawn, const FillTables *tables) {
    RenderView view = fill->outline.view;
    view.least_step = view.most_step = MAX(view.most_step, drawn->least_step);
    renderer_draw(&fill->renderer, plan, model, set, &view, NO_INDEX, &fill->picture);
    launch(fill, plan, FILL_GATHER, &fill->renderer, tables, &fill->picture);
    fill->has_colors = true;
}

static void paint(const Fill *fill, const Plan *plan, const RigModel *model,
                  const Renderer *renderer, FillTables *tables, const WeftImage *output) {
    if (memcmp((const u8 *)&tables->view, (const u8 *)&renderer->view, sizeof tables->view) != 0)
        gaps_queue(renderer, plan, model, tables->memory);
    tables->view = renderer->view;
    launch(fill, plan, FILL_MIX, renderer, tables, output);
    launch(fill, plan, FILL_PAINT, renderer, tables, output);
}

void fill_frame(Fill *fill, const Plan *plan, const RigModel *model, const FrameSet *set,
                const Renderer *renderer, const WeftImage *output) {
    if (!plan->params.fills)
        return;
    follow_cameras(fill, plan, model);
    if (!fill->outline.group_count)
        return;
    gather(fill, plan, model, set, &renderer->view, &fill->tables);
    paint(fill, plan, model, renderer, &fill->tables, output);
}

WeftStatus fill_further_view(Fill *fill, const Plan *plan, const RigModel *model,
                             const FrameSet *set, const Renderer *renderer, const WeftImage *output,
                             WeftError *error) {
    if (!plan->params.fills)
        return WEFT_OK;
    follow_cameras(fill, plan, model);
    if (!fill->outline.group_count)
        return WEFT_OK;
    FillTables *tables = &fill->extra_tables;
    TRY(reserve_tables(tables, plan->device, renderer->view.tile_count, error));
    tables->view = (RenderView){0};
    if (plan->params.still) {
        fill->has_colors = false;
        gather(fill, plan, model, set, &renderer->view, tables);
    }
    paint(fill, plan, model, renderer, tables, output);
    return WEFT_OK;
}
