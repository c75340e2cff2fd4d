/* Deciding what is fused, and describing the results to the rest of the stitcher. */
#include "stitch/fusion.h"

#include "base/error.h"
#include "base/image.h"
#include "base/richest.h"
#include "base/spool.h"

enum { H273_SRGB = 13 };

static WeftStatus describe_inputs(Fusion *fusion, Plan *plan, WeftError *error) {
    const int count = plan->scene.count;
    fusion->given = arena_host(&plan->arena, count * sizeof *fusion->given);
    fusion->frames = arena_host(&plan->arena, count * sizeof *fusion->frames);
    fusion->inputs = arena_host(&plan->arena, count * sizeof *fusion->inputs);
    fusion->stacks = arena_host(&plan->arena, count * sizeof *fusion->stacks);
    TRY(arena_status(&plan->arena, error));
    for (int camera = 0; camera < count; camera++) {
        StackInput *input = &fusion->inputs[camera];
        input->description = fusion->given[camera] = plan->inputs[camera];
        input->exposure_value = plan->exposure_values[camera];
        input->reference = camera;
        const WeftDemosaicParams *given =
            plan->params.demosaic ? plan->params.demosaic[camera] : NULL;
        const bool is_developed = image_is_radiance(&input->description) &&
                                  input->description.format == WEFT_FORMAT_RGB48 && given &&
                                  given->sensor;
        if (weft_format_info(input->description.format)->model != WEFT_MODEL_BAYER && !is_developed)
            continue;
        TRY(demosaic_settings_read(&input->description, given, &input->demosaic, error));
        input->demosaic.sensor.orientation = 1;
        input->demosaic.params.keep_values = false;
        input->demosaic.params.memory_limit = 0;
        input->demosaic.params.dump = NULL;
    }
    return WEFT_OK;
}

/* The output's defaults follow the caller's inputs, and not what becomes of them. */
static WeftStatus settle_output(const Fusion *fusion, Plan *plan, WeftError *error) {
    WeftStitchParams *params = &plan->params;
    const bool is_asked = params->color.transfer == WEFT_TRANSFER_RADIANCE;
    if (!params->format) {
        params->format = format_richest(fusion->given, plan->scene.count);
        const WeftFormatInfo *info = weft_format_info(params->format);
        if (is_asked)
            params->format = format_of_radiance(info);
    }
    if (is_asked && !format_holds_radiance(params->format))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a panorama of radiance is gray16le, rgb48le or rgba64le");
    if (!params->color.transfer && fusion->given[0].color.transfer == WEFT_TRANSFER_RADIANCE)
        params->color.transfer =
            image_is_radiance(fusion->given) && format_holds_radiance(params->format)
                ? WEFT_TRANSFER_RADIANCE
                : H273_SRGB;
    return WEFT_OK;
}

static bool wants_radiance(const Plan *plan) {
    return plan->params.color.transfer == WEFT_TRANSFER_RADIANCE;
}

static bool is_fused_alone(const Plan *plan, const StackInput *input) {
    const WeftDemosaicParams *demosaic = &input->demosaic.params;
    return wants_radiance(plan) || image_is_radiance(&input->description) ||
           (plan->params.still && demosaic->sensor && !demosaic->linear);
}

static WeftStatus add_stack(Fusion *fusion, Plan *plan, int reference, WeftError *error) {
    const StackInput *own = &fusion->inputs[reference];
    int count = 0;
    for (int camera = 0; camera < plan->scene.count; camera++)
        count += fusion->inputs[camera].reference == reference;
    if (!count || (count == 1 && !is_fused_alone(plan, own)))
        return WEFT_OK;
    StackShot *shots = arena_host(&plan->arena, count * sizeof *shots);
    TRY(arena_status(&plan->arena, error));
    const StackKind kind = own->demosaic.params.sensor  ? STACK_RAW
                           : stack_input_is_linear(own) ? STACK_RADIANCE
                                                        : STACK_CODED;
    fusion->stacks[fusion->stack_count++] =
        (Stack){.shots = shots, .count = count, .reference = own->rank, .kind = kind, .gain = 1};
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const StackInput *input = &fusion->inputs[camera];
        if (input->reference != reference)
            continue;
        shots[input->rank] = (StackShot){.camera = camera, .input = input, .matches = true};
        shots[input->rank].mask = scene_mask(&plan->scene.lenses[camera]);
        if (plan->scene.is_rig)
            shots[input->rank].map = plan->scene.maps[camera];
        for (int axis = 0; !plan->scene.is_rig && axis < 2; axis++)
            shots[input->rank].corner[axis] = -(int)plan->scene.lenses[camera].to_frame[axis][2];
    }
    return WEFT_OK;
}

bool stack_shots_coincide(const StackShot *a, const StackShot *b) {
    return a->input->description.width == b->input->description.width &&
           a->input->description.height == b->input->description.height &&
           a->corner[0] == b->corner[0] && a->corner[1] == b->corner[1];
}

/* What is masked in the reference alone, other shots fill in. So the stack's mask keeps only what
 * every shot that coincides with it excludes. */
static WeftStatus join_masks(Stack *stack, Plan *plan, WeftError *error) {
    StackShot *reference = &stack->shots[stack->reference];
    const WeftImage *size = &reference->input->description;
    u32 *joined = scene_mask(&plan->scene.lenses[reference->camera]);
    if (!joined || stack->count == 1 || plan->scene.changing[reference->camera].mask)
        return WEFT_OK;
    const size_t words = DIVIDE_UP((size_t)size->width, 32) * size->height;
    u32 *own = arena_host(&plan->arena, words * sizeof *own);
    TRY(arena_status(&plan->arena, error));
    reference->mask = memcpy(own, joined, words * sizeof *own);
    for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++)
        if (stack_shots_coincide(shot, reference))
            for (size_t at = 0; at < words; at++)
                joined[at] &= shot->mask ? shot->mask[at] : 0;
    return WEFT_OK;
}

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int reference_camera(const Stack *stack) {
    return stack->shots[stack->reference].camera;
}

/* Radiance has the scale of the anchor, or else of the median exposure. */
static void match_exposure_values(Fusion *fusion, Plan *plan) {
    double known[WEFT_MAX_CAMERAS], *values = plan->exposure_values;
    int count = 0;
    for (const Stack *stack = fusion->stacks; stack < fusion->stacks + fusion->stack_count; stack++)
        if (!isnan(values[reference_camera(stack)]) &&
            !scene_is_disabled(&plan->scene, reference_camera(stack)))
            known[count++] = values[reference_camera(stack)];
    if (!count)
        return;
    qsort(known, count, sizeof *known, compare_values);
    const int anchor = plan->params.anchor - 1;
    const double common = anchor >= 0 && !isnan(values[anchor]) ? values[anchor] : known[count / 2];
    for (Stack *stack = fusion->stacks; stack < fusion->stacks + fusion->stack_count; stack++)
        if (!isnan(values[reference_camera(stack)])) {
            stack->gain *= exact_exp2(values[reference_camera(stack)] - common);
            values[reference_camera(stack)] = common;
        }
}

/* The rig's exposure is applied while there is headroom. Its colours and vignetting are left. */
static void take_photometry(Fusion *fusion, Plan *plan) {
    CameraMap *maps = plan->scene.maps;
    for (Stack *stack = fusion->stacks; stack < fusion->stacks + fusion->stack_count; stack++) {
        CameraPhotometry *photometry = &maps[reference_camera(stack)].photometry;
        const double gain = photometry->gain[1];
        fusion->is_linear |= stack->kind == STACK_CODED && photometry->linear;
        photometry->linear = wants_radiance(plan);
        if (plan->params.exposure != WEFT_EXPOSURE_RIG)
            continue;
        stack->gain *= gain;
        for (int color = 0; color < 3; color++)
            photometry->gain[color] /= gain;
    }
    for (int camera = 0; camera < plan->scene.count; camera++)
        maps[camera].photometry.output_linear = wants_radiance(plan);
}

/* If any camera goes past this stage, the level is left to the gains, which reach them all. */
static void take_level(Fusion *fusion, Plan *plan) {
    int left = 0;
    for (int camera = 0; camera < plan->scene.count; camera++)
        left +=
            !scene_is_disabled(&plan->scene, camera) && fusion->inputs[camera].reference == camera;
    for (const Stack *stack = fusion->stacks; stack < fusion->stacks + fusion->stack_count; stack++)
        left -= !scene_is_disabled(&plan->scene, reference_camera(stack));
    for (int index = 0; !left && index < fusion->stack_count; index++)
        fusion->stacks[index].gain *= exact_exp2(plan->params.ev);
    plan->params.ev = left ? plan->params.ev : 0;
}

/* Returns false if the stack's only shot can go on as it is. */
static bool describe_picture(Stack *stack, const Plan *plan) {
    const WeftImage *given = &stack->shots[stack->reference].input->description;
    if (wants_radiance(plan) && stack->kind == STACK_RADIANCE && stack->count == 1 &&
        stack->gain == 1)
        return false;
    WeftModel model = WEFT_MODEL_GRAY;
    for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++)
        if (weft_format_info(shot->input->description.format)->model != WEFT_MODEL_GRAY)
            model = WEFT_MODEL_RGB;
    const WeftFormatInfo *output = weft_format_info(plan->params.format);
    WeftImage *picture = &stack->picture;
    *picture = (WeftImage){.format = format_plain(model, output ? output->depth : 8, 0),
                           .width = given->width,
                           .height = given->height,
                           .color = given->color};
    picture->color = image_color(picture);
    if (wants_radiance(plan))
        picture->color.transfer = WEFT_TRANSFER_RADIANCE;
    else if (stack->kind == STACK_RADIANCE)
        picture->color.transfer = H273_SRGB;
    return true;
}

/* The other cameras of a stack become disabled twins of its reference, which cost nothing. */
static void present(const Stack *stack, Plan *plan) {
    const int reference = reference_camera(stack);
    for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++) {
        plan->inputs[shot->camera] = stack->picture;
        plan->exposure_values[shot->camera] = plan->exposure_values[reference];
        if (shot->camera != reference)
            scene_disable(&plan->scene, shot->camera, reference);
    }
}

WeftStatus fusion_plan(Fusion *fusion, Plan *plan, const WeftRig *rig, const WeftImage *images,
                       WeftError *error) {
    TRY(describe_inputs(fusion, plan, error));
    TRY(settle_output(fusion, plan, error));
    if (plan->params.still && plan->params.stacks == WEFT_STACKS_FUSE)
        TRY(stacks_find(plan, rig, images, fusion->inputs, error));
    for (int camera = 0; camera < plan->scene.count; camera++)
        TRY(add_stack(fusion, plan, camera, error));
    if (!fusion->stack_count)
        return WEFT_OK;
    if (rig)
        take_photometry(fusion, plan);
    if (wants_radiance(plan) && plan->params.exposure == WEFT_EXPOSURE_AUTO)
        match_exposure_values(fusion, plan);
    take_level(fusion, plan);
    const int count = fusion->stack_count;
    fusion->stack_count = 0;
    for (Stack *stack = fusion->stacks; stack < fusion->stacks + count; stack++) {
        if (!describe_picture(stack, plan))
            continue;
        TRY(join_masks(stack, plan, error));
        present(stack, plan);
        fusion->stacks[fusion->stack_count++] = *stack;
    }
    return WEFT_OK;
}

void fusion_release(Fusion *fusion, WeftSpool *spool) {
    for (int index = 0; index < fusion->stack_count; index++)
        spool_free_image(spool, &fusion->stacks[index].picture);
}
