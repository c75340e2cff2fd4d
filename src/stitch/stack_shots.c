#include "stitch/stack_shots.h"

#include "base/error.h"
#include "base/richest.h"
#include "light/merge.h"
#include "ops/convert.h"
#include "stitch/shot_warp.h"

enum { SAMPLE_ROWS = 48, PATCH = 3 };

/* A patch whose values spread more than this lies on an edge, where shots compare badly. */
#define ROUGHEST 0.2f
/* Radiance does not say where it clips, so its brightest part is taken to. */
#define UNCLIPPED_SHARE 0.99

static WeftStatus find_clip(Pool *pool, Shot *shot, WeftError *error) {
    Histogram histogram = {0};
    TRY(histogram_add(&histogram, pool, &shot->image, 1, error));
    shot->clip = (float)fmax(histogram_quantile(&histogram, UNCLIPPED_SHARE), 1e-9);
    return WEFT_OK;
}

/* Makes a grey or RGB copy on the host, unless the picture is such already. */
static WeftStatus bring(WeftDevice *device, const StackInput *input, const WeftImage *given,
                        WeftImage *copy, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(given->format);
    const bool is_plain = info->model == WEFT_MODEL_GRAY || info->model == WEFT_MODEL_RGB;
    if (is_plain && given->memory == WEFT_MEMORY_HOST)
        return WEFT_OK;
    *copy = (WeftImage){.format = is_plain ? given->format : WEFT_FORMAT_RGB48,
                        .width = given->width,
                        .height = given->height};
    if (stack_input_is_linear(input))
        copy->color.transfer = WEFT_TRANSFER_RADIANCE;
    TRY(weft_image_alloc(copy, error));
    return info->model == WEFT_MODEL_BAYER
               ? weft_demosaic(device, given, copy, &input->demosaic.params, error)
               : convert_values(device, given, copy, error);
}

/* Lets a shot show its new copy, and frees the one before. */
static void use_copy(StackShots *loaded, int index, WeftImage *before) {
    weft_image_free(before);
    loaded->shots[index].image = loaded->copies[index];
    loaded->shots[index].mask = loaded->masks[index];
}

/* Cropped layers of a hand-held bracket lie a few pixels apart. */
static WeftStatus cut_to_reference(StackShots *loaded, int index, WeftError *error) {
    const StackShot *own = &loaded->stack->shots[index];
    const StackShot *reference = &loaded->stack->shots[loaded->stack->reference];
    if (loaded->plan->scene.is_rig || stack_shots_coincide(own, reference))
        return WEFT_OK;
    const WeftImage *size = &reference->input->description;
    const Box place = {reference->corner[0] - own->corner[0], reference->corner[1] - own->corner[1],
                       size->width, size->height};
    const Shot *shot = &loaded->shots[index];
    WeftImage before = loaded->copies[index];
    const WeftStatus status =
        shot_cut(shot, place, &loaded->copies[index], &loaded->masks[index], error);
    use_copy(loaded, index, &before);
    return status;
}

WeftStatus stack_shots_load(StackShots *loaded, const WeftImage *images, WeftError *error) {
    const Plan *plan = loaded->plan;
    const Stack *stack = loaded->stack;
    for (int index = 0; index < stack->count; index++) {
        const StackShot *own = &stack->shots[index];
        WeftImage given = own->input->description, *copy = &loaded->copies[index];
        given.memory = images[own->camera].memory;
        memcpy(given.planes, images[own->camera].planes, sizeof given.planes);
        TRY(bring(plan->device, own->input, &given, copy, error));
        const u32 *changing = plan->scene.changing[own->camera].mask;
        Shot *shot = &loaded->shots[index];
        *shot = (Shot){copy->format ? *copy : given,
                       stack->kind == STACK_CODED ? loaded->response : NULL, 1, 1,
                       changing ? changing : own->mask};
        if (stack->count > 1 && stack->kind == STACK_RADIANCE)
            TRY(find_clip(device_pool(plan->device), shot, error));
        TRY(cut_to_reference(loaded, index, error));
    }
    return WEFT_OK;
}

/* Returns false if the patch is of no use: it is outside, masked, rough or partly clipped. */
static bool read_patch(const Shot *shot, const double at[2], float means[3]) {
    RowSpan span;
    float low = 1, high = 0, most = 0;
    if (!(at[0] >= 1 && at[1] >= 1 && at[0] < shot->image.width - 2 &&
          at[1] < shot->image.height - 2))
        return false;
    means[0] = means[1] = means[2] = 0;
    span.x = (int)(at[0] + 0.5) - PATCH / 2;
    span.count = PATCH;
    for (int row = 0; row < PATCH; row++) {
        span.y = (int)(at[1] + 0.5) - PATCH / 2 + row;
        shot_read(shot, &span);
        for (int x = 0; x < PATCH; x++) {
            low = MIN(low, span.colors[1][x]);
            high = span.alpha[x] > 0 ? MAX(high, span.colors[1][x]) : INFINITY;
            for (int color = 0; color < 3; color++) {
                means[color] += span.colors[color][x] / (PATCH * PATCH);
                most = MAX(most, span.colors[color][x]);
            }
        }
    }
    return high - low < ROUGHEST && most < CLIP_ENDS + 0.015f;
}

/* `shots` are the one nearer to the reference, and the one that `own` describes. */
static void sample(const Shot *const shots[2], StackShot *own, bool is_darker, ValuePair *pairs) {
    const WeftImage *image = &shots[0]->image;
    int count = 0;
    for (int row = 0; row < SAMPLE_ROWS; row++)
        for (int column = 0; column < SAMPLE_ROWS; column++) {
            const double from[2] = {floor((column + 0.5) * image->width / SAMPLE_ROWS),
                                    floor((row + 0.5) * image->height / SAMPLE_ROWS)};
            double to[2];
            float means[2][3];
            if ((own->map.width && !camera_map_inside(own->motion.from, from[0], from[1])) ||
                !shot_motion_apply(&own->motion, from[0], from[1], to) ||
                !read_patch(shots[0], from, means[0]) || !read_patch(shots[1], to, means[1]))
                continue;
            for (int color = 0; color < 3; color++)
                pairs[count++] = (ValuePair){means[is_darker][color], means[!is_darker][color]};
        }
    comparison_of_samples(&own->comparison, pairs, count);
}

static int inner_of(const Stack *stack, int index) {
    return index < stack->reference ? index + 1 : index - 1;
}

static WeftStatus compare_shot(const StackShots *loaded, int index, WeftError *error) {
    const int inner = inner_of(loaded->stack, index);
    StackShot *own = &loaded->stack->shots[index];
    const StackShot *other = &loaded->stack->shots[inner];
    const Shot *const shots[2] = {&loaded->shots[inner], &loaded->shots[index]};
    own->motion = (ShotMotion){.from = &other->map, .to = &own->map, .is_still = true};
    if (loaded->plan->scene.is_rig)
        TRY(shots_align(shots[0], shots[1], &own->motion, &own->matches, error));
    ValuePair *pairs = malloc(sizeof *pairs * 3 * SAMPLE_ROWS * SAMPLE_ROWS);
    if (!pairs)
        return FAIL_MEMORY(error);
    sample(shots, own, index < inner, pairs);
    free(pairs);
    const double stops = own->input->exposure_value - other->input->exposure_value;
    own->comparison.stated = M_LN2 * (index < inner ? stops : -stops);
    return WEFT_OK;
}

typedef struct Comparing {
    const StackShots *loaded;
    WeftStatus statuses[MOST_SHOTS];
} Comparing;

static void compare_job(void *context, int job, int worker) {
    (void)worker;
    Comparing *comparing = context;
    const int index = job + (job >= comparing->loaded->stack->reference);
    comparing->statuses[job] = compare_shot(comparing->loaded, index, NULL);
}

/* A shot that is left out takes those beyond it along, since they are aligned through it. */
WeftStatus stack_shots_compare(StackShots *loaded, WeftError *error) {
    Stack *stack = loaded->stack;
    Comparing comparing = {.loaded = loaded};
    pool_run(device_pool(loaded->plan->device), stack->count - 1, compare_job, &comparing);
    for (int job = 0; job < stack->count - 1; job++)
        if (comparing.statuses[job])
            return FAIL_MEMORY(error);
    for (int index = stack->reference - 1; index >= 0; index--)
        stack->shots[index].matches &= stack->shots[index + 1].matches;
    for (int index = stack->reference + 1; index < stack->count; index++)
        stack->shots[index].matches &= stack->shots[index - 1].matches;
    return WEFT_OK;
}

static WeftStatus resample(StackShots *loaded, int index, const ShotMotion *motion,
                           WeftError *error) {
    const Shot *shot = &loaded->shots[index];
    WeftImage before = loaded->copies[index];
    const WeftStatus status = shot_warp(device_pool(loaded->plan->device), shot, motion,
                                        &loaded->copies[index], &loaded->masks[index], error);
    use_copy(loaded, index, &before);
    return status;
}

/* Brings the shots on one side of the reference onto it, and finds the last of them. */
static WeftStatus register_side(StackShots *loaded, int step, int *last, WeftError *error) {
    const Stack *stack = loaded->stack;
    ShotMotion motion = {0};
    for (*last = stack->reference; *last + step >= 0 && *last + step < stack->count;
         *last += step) {
        const int index = *last + step;
        const StackShot *own = &stack->shots[index];
        if (!own->matches)
            break;
        const Shot *inner = &loaded->shots[*last];
        Shot *shot = &loaded->shots[index];
        shot->exposure = inner->exposure * shot->clip / inner->clip *
                         (float)exact_exp(step * own->comparison.ratio);
        motion = *last == stack->reference ? own->motion : shot_motion_chain(&motion, &own->motion);
        if (!motion.is_still)
            TRY(resample(loaded, index, &motion, error));
    }
    return WEFT_OK;
}

WeftStatus stack_shots_merge(StackShots *loaded, double gain, const WeftImage *target,
                             WeftError *error) {
    Stack *stack = loaded->stack;
    int first, last;
    TRY(register_side(loaded, -1, &first, error));
    TRY(register_side(loaded, 1, &last, error));
    stack->clip = shot_ceiling(&loaded->shots[first]);
    stack->brightest = loaded->shots[last].exposure;
    const Bracket bracket = {loaded->shots + first, last - first + 1, stack->reference - first};
    return bracket_merge(device_pool(loaded->plan->device), &bracket, gain, target, error);
}

void stack_shots_release(StackShots *loaded) {
    for (int index = 0; index < loaded->stack->count; index++) {
        weft_image_free(&loaded->copies[index]);
        free(loaded->masks[index]);
    }
}
