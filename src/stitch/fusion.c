/* Fusing one frame. All stacks give the response, then each becomes radiance, and then that is
 * tone-mapped with what all of them show. */
#include "stitch/fusion.h"

#include "base/error.h"
#include "base/image.h"
#include "base/richest.h"
#include "base/spool.h"
#include "light/tone_map.h"
#include "stitch/sources.h"
#include "stitch/stack_shots.h"

enum { SAMPLED_ROWS = 5 };

static Stack *stacks_end(const Fusion *fusion) {
    return fusion->stacks + fusion->stack_count;
}

static bool makes_picture(const Stack *stack) {
    return !stack->is_absent && !stack->twin;
}

static WeftStatus compare_stack(StackShots *loaded, const WeftImage *images, WeftError *error) {
    TRY(stack_shots_load(loaded, images, error));
    return stack_shots_compare(loaded, error);
}

static WeftStatus find_response(Fusion *fusion, const Plan *plan, const WeftImage *images,
                                WeftError *error) {
    Comparison *comparisons[WEFT_MAX_CAMERAS];
    int count = 0;
    (fusion->is_linear ? response_of_linear : response_of_srgb)(&fusion->response);
    for (Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++) {
        if (stack->is_absent || stack->kind != STACK_CODED || stack->count == 1)
            continue;
        StackShots loaded = {.plan = plan, .stack = stack, .response = &fusion->response};
        const WeftStatus status = compare_stack(&loaded, images, error);
        stack_shots_release(&loaded);
        weft_spool_trim(plan->params.spool);
        TRY(status);
        for (int index = 0; index < stack->count; index++)
            if (index != stack->reference && stack->shots[index].matches)
                comparisons[count++] = &stack->shots[index].comparison;
    }
    if (count && !fusion->is_linear)
        response_fit(&fusion->response, comparisons, count);
    for (int index = 0; index < count; index++)
        comparison_solve(comparisons[index], &fusion->response);
    return WEFT_OK;
}

/* Where the sensor clips every colour, the light is neutral. A patch of such a mosaic shows how
 * bright the development makes it. */
static WeftStatus find_raw_white(const Plan *plan, const StackInput *input, double *white,
                                 WeftError *error) {
    uint16_t samples[12], codes[12];
    memset(samples, UINT8_MAX, sizeof samples);
    const WeftImage *given = &input->description;
    WeftImage mosaic = image_is_mipi(given) ? image_unpacked(given) : *given;
    WeftImage patch = {.format = WEFT_FORMAT_RGB48, .color.transfer = WEFT_TRANSFER_RADIANCE};
    mosaic.width = mosaic.height = patch.width = patch.height = 2;
    weft_image_wrap(&mosaic, samples);
    weft_image_wrap(&patch, codes);
    TRY(weft_demosaic(plan->device, &mosaic, &patch, &input->demosaic.params, error));
    *white = light_of_code(MIN(codes[0], MIN(codes[1], codes[2])));
    return WEFT_OK;
}

/* A picture of 16 bits holds its own radiance until that is tone-mapped. */
static WeftStatus find_room(Stack *stack, WeftSpool *spool, WeftError *error) {
    stack->owns_radiance = !format_holds_radiance(stack->picture.format);
    if (!stack->owns_radiance && !stack->picture.planes[0].data)
        TRY(spool_alloc_image(spool, &stack->picture, error));
    stack->radiance = stack->picture;
    if (!stack->owns_radiance)
        return WEFT_OK;
    stack->radiance.format = format_of_radiance(weft_format_info(stack->picture.format));
    memset(stack->radiance.planes, 0, sizeof stack->radiance.planes);
    return spool_alloc_image(spool, &stack->radiance, error);
}

static WeftStatus make_radiance(StackShots *loaded, const WeftImage *images, WeftError *error) {
    const Plan *plan = loaded->plan;
    Stack *stack = loaded->stack;
    const double gain = plan_has_radiance(plan) ? stack->gain : 1;
    const Shot *shot = loaded->shots;
    stack->clip = stack->brightest = 1;
    TRY(stack_shots_load(loaded, images, error));
    if (stack->count == 1 && !plan_has_radiance(plan)) {
        stack->radiance = shot->image;
        stack->owns_radiance = loaded->copies[0].format;
        loaded->copies[0] = (WeftImage){0};
        return stack->owns_radiance ? spool_move_image(plan->params.spool, &stack->radiance, error)
                                    : WEFT_OK;
    }
    TRY(find_room(stack, plan->params.spool, error));
    if (stack->count == 1) {
        radiance_from(device_pool(plan->device), &shot->image, shot->response, gain,
                      &stack->radiance);
        return WEFT_OK;
    }
    if (stack->kind != STACK_CODED)
        TRY(stack_shots_compare(loaded, error));
    for (int index = 0; stack->kind != STACK_CODED && index < stack->count; index++)
        comparison_solve(&stack->shots[index].comparison, NULL);
    return stack_shots_merge(loaded, gain, &stack->radiance, error);
}

static void drop_radiance(Stack *stack, WeftSpool *spool) {
    if (stack->owns_radiance)
        spool_free_image(spool, &stack->radiance);
    stack->owns_radiance = false;
}

static WeftStatus choose_tone(const Fusion *fusion, const Plan *plan, const Stack *stack,
                              const Histogram *exposed, ToneParams *tone, WeftError *error) {
    if (stack->kind == STACK_RADIANCE) {
        *tone = tone_brightened(fusion->scene_tone, stack->gain, INFINITY);
        return WEFT_OK;
    }
    double white = response_light(&fusion->response, WHITE_VALUE);
    if (stack->kind == STACK_RAW)
        TRY(find_raw_white(plan, stack->shots[stack->reference].input, &white, error));
    *tone =
        stack->count == 1 ? tone_of_exposed(exposed) : tone_of_bracket(exposed, stack->brightest);
    *tone = tone_brightened(*tone, stack->gain, white * stack->clip);
    return WEFT_OK;
}

/* Shots that have an exposure keep it. Radiance has no level of its own, and gets one for all. */
static WeftStatus tone_map_stacks(Fusion *fusion, const Plan *plan, Histogram histograms[2],
                                  WeftError *error) {
    Pool *pool = device_pool(plan->device);
    WeftSpool *spool = plan->params.spool;
    Response srgb;
    response_of_srgb(&srgb);
    /* Of radiance every row is counted, since a single value above 1 matters. */
    for (const Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++) {
        const bool is_scene = stack->kind == STACK_RADIANCE;
        if (makes_picture(stack))
            TRY(histogram_add(&histograms[is_scene], pool, &stack->radiance,
                              is_scene ? 1 : SAMPLED_ROWS, error));
        weft_spool_trim(spool);
    }
    const ToneParams wanted = tone_of_scene(&histograms[1]);
    const bool follows = fusion->has_scene_tone && !plan->params.still;
    fusion->scene_tone = follows ? tone_towards(fusion->scene_tone, wanted) : wanted;
    fusion->has_scene_tone = true;
    for (Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++) {
        if (!makes_picture(stack))
            continue;
        ToneParams tone;
        TRY(choose_tone(fusion, plan, stack, &histograms[0], &tone, error));
        if (!stack->picture.planes[0].data)
            TRY(spool_alloc_image(spool, &stack->picture, error));
        const bool has_own_look = stack->kind == STACK_CODED && !fusion->is_linear;
        TRY(tone_map(pool, &stack->radiance, &tone, has_own_look ? &fusion->response : &srgb,
                     &stack->picture, error));
        drop_radiance(stack, spool);
        weft_spool_trim(spool);
    }
    return WEFT_OK;
}

/* Returns an earlier stack that makes the very same picture, as for two lenses in one frame. */
static const Stack *find_twin(const Fusion *fusion, const Stack *stack, const WeftImage *images) {
    const StackInput *own = stack->shots->input;
    for (const Stack *other = fusion->stacks; stack->count == 1 && other < stack; other++) {
        const StackInput *theirs = other->shots->input;
        if (!other->is_absent && other->count == 1 && other->gain == stack->gain &&
            frames_are_one(&images[other->shots->camera], &theirs->description,
                           &images[stack->shots->camera], &own->description) &&
            (weft_format_info(own->description.format)->model != WEFT_MODEL_BAYER ||
             demosaic_settings_match(&own->demosaic, &theirs->demosaic)))
            return other;
    }
    return NULL;
}

static WeftStatus fuse(Fusion *fusion, const Plan *plan, const WeftImage *images,
                       WeftError *error) {
    TRY(find_response(fusion, plan, images, error));
    for (Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++) {
        if (stack->is_absent || (stack->twin = find_twin(fusion, stack, images)))
            continue;
        StackShots loaded = {.plan = plan, .stack = stack, .response = &fusion->response};
        const WeftStatus status = make_radiance(&loaded, images, error);
        stack_shots_release(&loaded);
        weft_spool_trim(plan->params.spool);
        TRY(status);
    }
    if (plan_has_radiance(plan))
        return WEFT_OK;
    Histogram *histograms = calloc(2, sizeof *histograms);
    const WeftStatus status =
        histograms ? tone_map_stacks(fusion, plan, histograms, error) : FAIL_MEMORY(error);
    free(histograms);
    return status;
}

WeftStatus fusion_run(Fusion *fusion, const Plan *plan, const WeftImage *images, const bool *absent,
                      WeftError *error) {
    bool has_any = false;
    for (Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++) {
        stack->is_absent = absent[stack->shots->camera];
        has_any |= !stack->is_absent;
    }
    const WeftStatus status = has_any ? fuse(fusion, plan, images, error) : WEFT_OK;
    for (Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++)
        drop_radiance(stack, plan->params.spool);
    return status;
}

const WeftImage *fusion_frames(Fusion *fusion, const Plan *plan, const WeftImage *images) {
    if (!fusion->stack_count)
        return images;
    memcpy(fusion->frames, images, plan->scene.count * sizeof *images);
    for (const Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++)
        for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++)
            fusion->frames[shot->camera] = (stack->twin ? stack->twin : stack)->picture;
    return fusion->frames;
}

int fusion_stack_of(const Fusion *fusion, int camera) {
    for (const Stack *stack = fusion->stacks; stack < stacks_end(fusion); stack++)
        for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++)
            if (shot->camera == camera && !shot->matches)
                return NO_INDEX;
    return fusion->inputs[camera].reference;
}
