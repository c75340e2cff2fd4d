/* Creating and destroying a stitcher. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "base/params.h"
#include "base/spool.h"
#include "base/util.h"
#include "stitch/budget.h"
#include "stitch/faces.h"

#include <stdio.h>
#include <weft/scale.h>

void weft_stitch_defaults(WeftStitchParams *params, size_t size) {
    params_write(params, size, &(const WeftStitchParams){0}, sizeof *params);
}

static WeftStatus check_params(const WeftStitchParams *params, int count, WeftError *error) {
    if ((unsigned)params->interp > WEFT_INTERP_CUBIC || (unsigned)params->seam > WEFT_SEAM_CENTRE ||
        (unsigned)params->blend > WEFT_BLEND_NONE ||
        (unsigned)params->exposure > WEFT_EXPOSURE_NONE)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "there is no such mode of interpolation, seams, blending or exposure");
    if ((unsigned)params->stacks > WEFT_STACKS_NONE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no such mode of stacks");
    if ((unsigned)params->parallax > WEFT_PARALLAX_NONE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no such mode of parallax");
    if (params->in_strips ? !params->still : params->spool || params->memory_limit)
        return FAIL(
            error, WEFT_ERROR_ARGUMENT,
            "only a still is drawn in strips, and only that takes a spool or a memory limit");
    if (!(fabs(params->ev) <= WEFT_MAX_EV))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "ev is %g; expected -%d to %d", params->ev,
                    WEFT_MAX_EV, WEFT_MAX_EV);
    if (params->anchor < 0 || params->anchor > count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the anchor is camera %d, but there are %d",
                    params->anchor, count);
    for (int copy = 0; copy < WEFT_MAX_COPIES && params->copy_factors[copy]; copy++)
        if (params->copy_factors[copy] < 1 || params->copy_factors[copy] > WEFT_MAX_SCALE_FACTOR)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "a copy's factor is 1 to %d, not %d",
                        WEFT_MAX_SCALE_FACTOR, params->copy_factors[copy]);
    return WEFT_OK;
}

static WeftStatus describe_input(const WeftImage *input, int index, WeftImage *description,
                                 WeftError *error) {
    char role[32];
    snprintf(role, sizeof role, "input %d", index);
    TRY(input->planes[0].data ? image_check(input, role, error)
                              : image_check_description(input, role, error));
    const WeftFormatInfo *info = weft_format_info(input->format);
    if (info->model == WEFT_MODEL_DETAIL)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s is %s, which holds no picture", role,
                    info->name);
    if (info->model == WEFT_MODEL_BAYER && MIN(input->width, input->height) < 2)
        return FAIL(error, WEFT_ERROR_DATA, "%s is a mosaic of less than 2x2", role);
    *description = (WeftImage){.format = input->format,
                               .width = input->width,
                               .height = input->height,
                               .bits = input->bits,
                               .color = image_color(input)};
    return WEFT_OK;
}

/* Both kinds of stitcher start with this. */
static WeftStatus begin(WeftDevice *device, const WeftImage *inputs, int count,
                        const WeftStitchParams *params, WeftStitcher **created, WeftError *error) {
    if (!device || !inputs || count < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a stitcher needs a device and at least one input");
    if (count > SEAM_MAX_LAYERS)
        return FAIL(error, WEFT_ERROR_LIMIT, "%d inputs are more than the %d that can be stitched",
                    count, SEAM_MAX_LAYERS);
    *created = calloc(1, sizeof **created);
    if (!*created)
        return FAIL_MEMORY(error);
    (*created)->world_to_rig = IDENTITY;
    Plan *plan = &(*created)->plan;
    plan->device = plan->arena.device = plan->model_arena.device = weft_device_retain(device);
    TRY(params_read(&plan->params, sizeof plan->params, params, error));
    spool_retain(plan->params.spool);
    TRY(check_params(&plan->params, count, error));
    if (device_memory(device) == WEFT_MEMORY_HOST)
        plan->model_arena.spool = plan->params.spool;
    plan->inputs = arena_host(&plan->arena, count * sizeof *plan->inputs);
    plan->exposure_values = arena_host(&plan->arena, count * sizeof *plan->exposure_values);
    TRY(arena_status(&plan->arena, error));
    const double *values = plan->params.exposure_values;
    for (int index = 0; index < count; index++) {
        TRY(describe_input(&inputs[index], index, &plan->inputs[index], error));
        plan->exposure_values[index] = values && isfinite(values[index]) ? values[index] : NAN;
    }
    return WEFT_OK;
}

static void describe_outputs(WeftStitcher *stitcher) {
    const Plan *plan = &stitcher->plan;
    const WeftImage *panorama = &plan->formats.output;
    stitcher->outputs[stitcher->output_count++] = *panorama;
    for (int copy = 0; copy < WEFT_MAX_COPIES && plan->params.copy_factors[copy]; copy++) {
        WeftImage *output = &stitcher->outputs[stitcher->output_count++];
        *output = *panorama;
        output->width = DIVIDE_UP(panorama->width, plan->params.copy_factors[copy]);
        output->height = DIVIDE_UP(panorama->height, plan->params.copy_factors[copy]);
    }
}

/* Both kinds of stitcher do this once their scene and their view are known. `rig` is NULL for
 * layers. */
static WeftStatus plan_stages(WeftStitcher *stitcher, const WeftRig *rig, const WeftImage *inputs,
                              WeftError *error) {
    Plan *plan = &stitcher->plan;
    const RenderView *view = &stitcher->view;
    const WeftInterp interp = plan->params.interp;
    const bool cubic = interp ? interp == WEFT_INTERP_CUBIC : plan->params.still;
    plan->taps = cubic && plan->scene.is_rig ? 4 : 2;
    if (plan->scene.has_faces)
        faces_restrict(&plan->params);
    TRY(fusion_plan(&stitcher->fusion, plan, rig, inputs, error));
    TRY(formats_choose(&plan->formats, &plan->scene, view,
                       fusion_frames(&stitcher->fusion, plan, inputs), &plan->params, error));
    describe_outputs(stitcher);
    faces_cut_out(&plan->scene, &plan->formats.layout);
    plan->grid = grid_choose(&plan->scene, render_view_step(view),
                             (double)view->width * view->height, plan->params.still);
    if (plan->scene.is_rig)
        plan->flow_scale = flow_scale(plan->scene.lenses, plan->scene.count, plan->grid.geometry,
                                      plan->params.still);
    TRY(budget_check_grid(plan, error));
    TRY(sources_plan(plan, view, &stitcher->sources, error));
    if (!view_is_seen(plan, view))
        return FAIL(error, WEFT_ERROR_DATA, "no camera sees any of the panorama");
    for (int index = 0; index < WEFT_MAX_IN_FLIGHT; index++)
        frame_set_plan(&stitcher->slots[index].set, plan);
    if (plan->params.still)
        windows_plan(&stitcher->windows, plan);
    TRY(arena_status(&plan->arena, error));
    if (!plan->params.in_strips)
        TRY(renderer_reserve(&stitcher->renderer, plan, view->width, view->height, error));
    TRY(fill_plan(&stitcher->fill, plan, view, error));
    TRY(model_plan(&stitcher->model, plan, stitcher->sources, error));
    if (plan->params.in_strips)
        TRY(budget_plan(stitcher, error));
    plan->params.progress = NULL;
    return device_finish(plan->device, error);
}

static WeftStatus hand_over(WeftStatus status, WeftStitcher *made, WeftStitcher **stitcher) {
    if (!status) {
        *stitcher = made;
        return WEFT_OK;
    }
    /* Destroying leaves a recorded failure on the device, where the next call would find it. */
    if (made)
        device_finish(made->plan.device, NULL);
    weft_stitcher_destroy(made);
    return status;
}

/* Most projects without photometry give every camera the same value, which then says nothing. */
static void read_exposure_values(const WeftRig *rig, double *values) {
    const int count = weft_rig_camera_count(rig);
    bool differ = false;
    for (int index = 0; index < count; index++) {
        WeftCamera camera;
        weft_rig_get_camera(rig, index, &camera, sizeof camera);
        values[index] = camera.exposure;
        differ |= values[index] != values[0];
    }
    for (int index = 0; !differ && index < count; index++)
        values[index] = NAN;
}

static WeftStatus plan_rig(WeftStitcher *stitcher, const WeftRig *rig, const WeftImage *inputs,
                           WeftError *error) {
    Plan *plan = &stitcher->plan;
    if (!plan->params.exposure_values)
        read_exposure_values(rig, plan->exposure_values);
    WeftView own;
    weft_rig_get_view(rig, &own, sizeof own);
    TRY(render_view_init(&stitcher->view, &stitcher->view_map,
                         plan->params.view ? plan->params.view : &own, 0, error));
    TRY(scene_of_rig(&plan->scene, &plan->arena, rig, inputs, stitcher->view.altitude,
                     &plan->params, error));
    TRY(plan_stages(stitcher, rig, inputs, error));
    int count;
    const WeftPin *pins = weft_rig_pins(rig, &count);
    return weft_stitcher_set_pins(stitcher, pins, count, error);
}

WeftStatus weft_stitcher_create(WeftDevice *device, const WeftRig *rig, const WeftImage *inputs,
                                int input_count, const WeftStitchParams *params,
                                WeftStitcher **stitcher, WeftError *error) {
    if (stitcher)
        *stitcher = NULL;
    if (!rig || !stitcher)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig or the place for the stitcher is NULL");
    if (input_count != weft_rig_camera_count(rig))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has %d cameras, but there are %d inputs",
                    weft_rig_camera_count(rig), input_count);
    WeftStitcher *made = NULL;
    WeftStatus status = begin(device, inputs, input_count, params, &made, error);
    if (!status)
        status = plan_rig(made, rig, inputs, error);
    return hand_over(status, made, stitcher);
}

static WeftStatus plan_layers(WeftStitcher *stitcher, const WeftCanvas *given,
                              const WeftImage *inputs, int count, WeftError *error) {
    Plan *plan = &stitcher->plan;
    WeftCanvas canvas = {0};
    TRY(params_read(&canvas, sizeof canvas, given, error));
    for (int index = 0; index < count && canvas.wrap; index++)
        if (inputs[index].width > canvas.width)
            return FAIL(error, WEFT_ERROR_DATA, "layer %d is %d wide, and the canvas wraps at %d",
                        index, inputs[index].width, canvas.width);
    const WeftImage shape = {
        .format = WEFT_FORMAT_GRAY, .width = canvas.width, .height = canvas.height};
    TRY(image_check_description(&shape, "the panorama", error));
    render_view_of_canvas(&stitcher->view, &canvas);
    TRY(scene_of_layers(&plan->scene, &plan->arena, &canvas, inputs, count, &plan->params, error));
    return plan_stages(stitcher, NULL, inputs, error);
}

WeftStatus weft_stitcher_create_for_layers(WeftDevice *device, const WeftCanvas *canvas,
                                           const WeftImage *inputs, int input_count,
                                           const WeftStitchParams *params, WeftStitcher **stitcher,
                                           WeftError *error) {
    if (stitcher)
        *stitcher = NULL;
    if (!canvas || !stitcher)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the canvas or the place for the stitcher is NULL");
    WeftStitcher *made = NULL;
    WeftStatus status = begin(device, inputs, input_count, params, &made, error);
    if (!status)
        status = plan_layers(made, canvas, inputs, input_count, error);
    return hand_over(status, made, stitcher);
}

void weft_stitcher_destroy(WeftStitcher *stitcher) {
    if (!stitcher)
        return;
    WeftDevice *device = stitcher->plan.device;
    device_drain(device);
    for (Slot *slot = stitcher->slots; slot < stitcher->slots + WEFT_MAX_IN_FLIGHT; slot++) {
        frame_set_release(&slot->set, device);
        for (int index = 0; index < stitcher->output_count; index++)
            weft_device_free_image(device, &slot->staging[index]);
        fence_destroy(device, &slot->uploaded);
        fence_destroy(device, &slot->composed);
        fence_destroy(device, &slot->done);
    }
    renderer_release(&stitcher->renderer, device);
    renderer_release(&stitcher->extra_renderer, device);
    fill_release(&stitcher->fill, device);
    model_release(&stitcher->model, device);
    windows_release(&stitcher->windows, device);
    fusion_release(&stitcher->fusion, stitcher->plan.params.spool);
    weft_image_free(&stitcher->seam_map.cost);
    arena_release(&stitcher->nadir.arena);
    arena_release(&stitcher->plan.model_arena);
    arena_release(&stitcher->plan.arena);
    weft_spool_close(stitcher->plan.params.spool);
    free(stitcher);
    weft_device_close(device);
}

const WeftImage *weft_stitcher_output(const WeftStitcher *stitcher, int index) {
    return stitcher && index >= 0 && index < stitcher->output_count ? &stitcher->outputs[index]
                                                                    : NULL;
}

int weft_stitcher_stack_of(const WeftStitcher *stitcher, int input) {
    if (!stitcher || input < 0 || input >= stitcher->plan.scene.count)
        return NO_INDEX;
    return fusion_stack_of(&stitcher->fusion, input);
}
