/* A roll call finds the cameras that a caller's frame lacks. The stages up to the probes treat all
 * cameras alike, so each absent one gets a stand-in there, of which the rig model uses nothing. */
#ifndef WEFT_STITCH_ROLL_CALL_H
#define WEFT_STITCH_ROLL_CALL_H

#include "stitch/fusion.h"

typedef struct RollCall {
    bool absent[WEFT_MAX_CAMERAS];
    /* The caller's frames, in which an absent one is its description without planes. */
    WeftImage given[WEFT_MAX_CAMERAS];
    WeftImage uploaded[WEFT_MAX_CAMERAS];
} RollCall;

/* The shots of a stack make one picture, so all count as absent if one is. */
void roll_call_take(RollCall *roll, const Fusion *fusion, const Plan *plan,
                    const WeftImage *inputs);

/* Returns the bytes of the largest frame that may need a blank as its stand-in. */
size_t roll_call_blank_bytes(const Plan *plan);

/* Returns the frames to upload, after fusing. `blank` is that many bytes of host memory. */
const WeftImage *roll_call_frames(RollCall *roll, Fusion *fusion, const Plan *plan, void *blank);

#endif
