/* Planning how each camera's frames are prepared, and which of their levels the rig model reads. */
#include "stitch/sources.h"

#include "base/error.h"
#include "base/image.h"
#include "base/richest.h"
#include "base/util.h"
#include "stitch/relight.h"

/* A demosaiced pixel depends on samples this far away. */
enum { DEMOSAIC_REACH = 5 };

static WeftStatus plan_source(Plan *plan, int camera, Source *source, WeftError *error) {
    WeftImage image = source->results[SOURCE_UPLOAD] = plan->inputs[camera];
    if (format_developed(image.format) != image.format) {
        const WeftDemosaicParams *const *given = plan->params.demosaic;
        TRY(demosaic_settings_read(&image, given ? given[camera] : NULL, &source->demosaic, error));
        source->demosaic.sensor.orientation = 1;
        source->demosaic.params.keep_values = false;
        image.format = format_developed(image.format);
        image.bits = 0;
        source->results[SOURCE_DEMOSAIC] = image;
    }
    if (image.format != plan->formats.source) {
        if (weft_format_info(image.format)->model != WEFT_MODEL_YUV)
            image.color = plan->formats.target.color;
        image.format = plan->formats.source;
        image.color = image_color(&image);
        source->results[SOURCE_CONVERT] = image;
    }
    image.width = plan->scene.lenses[camera].width;
    image.height = plan->scene.lenses[camera].height;
    source->curves = relight_plan(plan, camera);
    if (source->curves.handle)
        source->results[SOURCE_RELIGHT] = image;
    plan->sources[camera] = image;
    for (int level = 1; level < MIP_LEVELS; level++) {
        image.width = DIVIDE_UP(image.width, 2);
        image.height = DIVIDE_UP(image.height, 2);
        source->results[SOURCE_LEVEL_0 + level] = image;
    }
    return WEFT_OK;
}

/* The rig model of a large still reads coarser levels than its view does, so that it needs only a
 * small copy of each frame. The more pixels there are, the fewer a cell may keep across. */
static void coarsen_probes(Plan *plan) {
    const Scene *scene = &plan->scene;
    for (bool has_moved = true; has_moved;) {
        double pixels = 0;
        for (int camera = 0; camera < scene->count; camera++)
            if (!scene_is_disabled(scene, camera))
                pixels += (double)scene->lenses[camera].width * scene->lenses[camera].height /
                          (1 << 2 * plan->probe_levels[camera]);
        const double least_across = pixels > 0x1p26 ? 1.75 : pixels > 0x1p24 ? 3.5 : INFINITY;
        has_moved = false;
        for (int camera = 0; camera < scene->count; camera++) {
            const Lens *lens = &scene->lenses[camera];
            int *level = &plan->probe_levels[camera];
            if (*level < lens->top_level &&
                plan->grid.cell[0] * lens->pixels_per_radian >= least_across * (2 << *level)) {
                ++*level;
                has_moved = true;
            }
        }
    }
}

WeftStatus sources_plan(Plan *plan, const RenderView *view, Source **sources, WeftError *error) {
    const Scene *scene = &plan->scene;
    plan->sources = arena_host(&plan->arena, scene->count * sizeof *plan->sources);
    plan->probe_levels = arena_host(&plan->arena, scene->count * sizeof *plan->probe_levels);
    plan->flow_levels = arena_host(&plan->arena, scene->count * sizeof *plan->flow_levels);
    *sources = arena_host(&plan->arena, scene->count * sizeof **sources);
    TRY(arena_status(&plan->arena, error));
    for (int camera = 0; camera < scene->count; camera++) {
        Source *source = *sources + camera;
        Lens *lens = &scene->lenses[camera];
        TRY(plan_source(plan, camera, source, error));
        chroma_offset(&plan->formats.layout, plan->sources[camera].color.siting,
                      lens->chroma_offset);
        lens->demosaic_reach = source->results[SOURCE_DEMOSAIC].format ? DEMOSAIC_REACH : 0;
        /* The rig model reads a level that the first view makes anyway. */
        const unsigned levels = render_view_levels(view, lens);
        while (!(levels >> plan->probe_levels[camera] & 1))
            plan->probe_levels[camera]++;
    }
    if (plan->params.still)
        coarsen_probes(plan);
    for (int camera = 0; camera < scene->count; camera++)
        plan->flow_levels[camera] =
            MAX(plan->probe_levels[camera],
                scene->is_rig ? flow_mip_level(&plan->flow_scale, &scene->lenses[camera]) : 0);
    plan->lenses = (DeviceRef){scene->lenses, 0};
    if (device_memory(plan->device) != WEFT_MEMORY_HOST) {
        plan->lenses = arena_device(&plan->arena, scene->lens_bytes);
        TRY(arena_status(&plan->arena, error));
        device_upload(plan->device, plan->lenses, scene->lenses, scene->lens_bytes);
    }
    return arena_status(&plan->arena, error);
}
