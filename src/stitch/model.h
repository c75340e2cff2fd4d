/* The rig model holds what is learnt from the cameras' overlaps: flow, exposure, seams and the
 * low-frequency bands. It lives on the grid, and knows nothing of the view.
 *
 * A frame goes through model_measure and then model_blend. The first only queues work, and the
 * second waits for it and searches the seams on the host, so a GPU can render another frame in
 * between. */
#ifndef WEFT_STITCH_MODEL_H
#define WEFT_STITCH_MODEL_H

#include "seam/finder.h"
#include "stitch/absence.h"
#include "stitch/bands.h"
#include "stitch/exposure.h"
#include "stitch/levels.h"
#include "stitch/sources.h"

typedef struct RigModel {
    Flow flow;
    DeviceRef field; /* The bends of the frame that was blended last, if there are any. */
    SeamFinder seam_finder;
    Bands bands;
    Exposure exposure;
    Survey survey;
    Levels levels;
    Absence absence;
    void *blank; /* zeros on the host, which can stand in for any camera's frame */
    const Source *sources;
    ColorGain *matching; /* What makes each camera agree with the others, in the next frame. */
    /* Each camera's colour gain: in the frame that was measured last, and in the next one. */
    WarpCamera *gains, *next_gains;
    /* The cameras' gains differ, so that one may show what another clips; likewise in both. */
    bool are_unlike, next_are_unlike;
    bool *absent;        /* Which cameras the frame that was blended last lacks. */
    i64 weights_version; /* This goes up whenever the blend weights or the bends change. */
    size_t stage_bytes;  /* the most that one stage keeps in the spool */
    bool is_trimmed;     /* what plan_trims_overlaps said when the model was planned */
    bool has_frame, is_blended_early;
} RigModel;

/* Start from zeros, and release the model even after a failure. */
WeftStatus model_plan(RigModel *model, Plan *plan, const Source *sources, WeftError *error);
void model_release(RigModel *model, WeftDevice *device);

/* Plans for masks, a mode of parallax or a trimming that have changed. Exposure carries on, and the
 * seams start afresh, without pins. No work may be queued. */
WeftStatus model_plan_again(RigModel *model, Plan *plan, const Source *sources, WeftError *error);

/* Forgets all frames so far. */
void model_reset(RigModel *model, const Plan *plan);

/* Solves the gains for the next frame, if the last measurement has not been used yet. In video the
 * gains lag by one frame, so this can run whenever the host has time. */
void model_update_gains(RigModel *model, const Plan *plan);

/* Queues the flow, the probes and the seams' costs. The set must be prepared, and its table of
 * cameras must hold `next_gains`. What the set holds for an `absent` camera plays no part. */
void model_measure(RigModel *model, const Plan *plan, FrameSet *set, const bool *absent);

/* Queues the pyramids for the last frame's seams, so that a GPU works while the host searches.
 * model_blend then repeats them only if a weight has changed. No earlier frame may still await its
 * rendering. Returns false, and does nothing, if the pyramids could not be repeated. */
bool model_blend_early(RigModel *model, const Plan *plan);

/* Updates the seams, and queues the pyramids. */
WeftStatus model_blend(RigModel *model, const Plan *plan, WeftError *error);

#endif
