#include "stitch/roll_call.h"

#include "base/util.h"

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
