#include "stitch/roll_call.h"

#include "base/error.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

void roll_call_take(RollCall *roll, const Fusion *fusion, const Plan *plan,
                    const WeftImage *inputs) {
    const int count = plan->scene.count;
    memset(roll->absent, 0, count * sizeof *roll->absent);
    for (int camera = 0; camera < count; camera++)
        roll->absent[fusion->inputs[camera].reference] |= !inputs[camera].planes[0].data;
    for (int camera = 0; camera < count; camera++) {
        roll->absent[camera] = roll->absent[fusion->inputs[camera].reference];
        roll->given[camera] = roll->absent[camera] ? fusion->given[camera] : inputs[camera];
    }
}

/* Fuses a copy of the stacks whose indices are listed, and takes the results back. */
static WeftStatus fuse_some(Fusion *fusion, const Plan *plan, const WeftImage *images,
                            const int *listed, int count, WeftError *error) {
    Fusion some = *fusion;
    some.stack_count = count;
    if (!(some.stacks = malloc(count * sizeof *some.stacks)))
        return FAIL_MEMORY(error);
    for (int at = 0; at < count; at++)
        some.stacks[at] = fusion->stacks[listed[at]];
    const WeftStatus status = fusion_run(&some, plan, images, error);
    for (int at = 0; at < count; at++) {
        Stack *stack = &fusion->stacks[listed[at]];
        *stack = some.stacks[at];
        stack->twin =
            stack->twin && !status ? &fusion->stacks[listed[stack->twin - some.stacks]] : NULL;
    }
    free(some.stacks);
    some.stacks = fusion->stacks;
    some.stack_count = fusion->stack_count;
    *fusion = some;
    return status;
}

WeftStatus roll_call_fuse(const RollCall *roll, Fusion *fusion, const Plan *plan,
                          WeftError *error) {
    int present[WEFT_MAX_CAMERAS], count = 0;
    for (int index = 0; index < fusion->stack_count; index++)
        if (!roll->absent[fusion->stacks[index].shots->camera])
            present[count++] = index;
    if (count == fusion->stack_count)
        return fusion_run(fusion, plan, roll->given, error);
    return count ? fuse_some(fusion, plan, roll->given, present, count, error) : WEFT_OK;
}

size_t roll_call_blank_bytes(const Plan *plan) {
    size_t bytes = 0;
    for (int camera = 0; camera < plan->scene.count; camera++)
        bytes = MAX(bytes, weft_image_packed_bytes(&plan->inputs[camera]));
    return bytes;
}

/* The frame of a like camera costs nothing, since cameras that share a frame share its upload and
 * its preparation too. */
static WeftImage find_stand_in(const RollCall *roll, const Plan *plan, const WeftImage *frames,
                               int camera, void *blank) {
    WeftImage own = plan->inputs[camera];
    for (int other = 0; other < plan->scene.count; other++) {
        const WeftImage *theirs = &plan->inputs[other];
        if (!roll->absent[other] && theirs->format == own.format && theirs->width == own.width &&
            theirs->height == own.height)
            return frames[other];
    }
    weft_image_wrap(&own, blank);
    return own;
}

const WeftImage *roll_call_frames(RollCall *roll, Fusion *fusion, const Plan *plan, void *blank) {
    const WeftImage *frames = fusion_frames(fusion, plan, roll->given);
    for (int camera = 0; camera < plan->scene.count; camera++)
        roll->uploaded[camera] = roll->absent[camera]
                                     ? find_stand_in(roll, plan, frames, camera, blank)
                                     : frames[camera];
    return roll->uploaded;
}
