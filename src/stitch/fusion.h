/* Fusion is a stage on the host, before the upload. It turns each stack, each picture of radiance
 * and each raw still into one picture: a tone-mapped one, or radiance if the output is that. The
 * rest of the stitcher sees ordinary cameras. Of a stack it sees only the reference, and the other
 * cameras are disabled. */
#ifndef WEFT_STITCH_FUSION_H
#define WEFT_STITCH_FUSION_H

#include "light/response_fit.h"
#include "light/tone_curve.h"
#include "stitch/shot_align.h"
#include "stitch/stacks.h"

/* One input of a stack. */
typedef struct StackShot {
    int camera;
    const StackInput *input;
    CameraMap map;   /* as the rig has it; unset for a layer */
    int corner[2];   /* where a layer lies on the canvas */
    const u32 *mask; /* the camera's own, unless that follows alpha */
    /* The rest is found in each frame. These two lead to the next shot towards the reference. */
    ShotMotion motion;
    Comparison comparison;
    bool matches; /* It is false if the shot could not be aligned, and is left out. */
} StackShot;

/* Returns whether two shots have one size and, if they are layers, one place. */
bool stack_shots_coincide(const StackShot *a, const StackShot *b);

typedef enum StackKind {
    STACK_CODED, /* ordinary pictures, with a response curve */
    STACK_RAW,
    STACK_RADIANCE,
} StackKind;

/* What becomes one picture. It may be a single shot. */
typedef struct Stack {
    StackShot *shots; /* from the darkest to the brightest */
    int count, reference;
    StackKind kind;
    double gain;
    WeftImage picture;        /* the result, on the host */
    const struct Stack *twin; /* an earlier stack whose picture serves for this one too, or NULL */
    /* These hold while a frame is fused. The light is at the reference's exposure. */
    WeftImage radiance;
    bool owns_radiance, is_absent;
    double clip;      /* the light that every shot clips */
    double brightest; /* the exposure of the brightest shot */
} Stack;

typedef struct Fusion {
    WeftImage *given; /* for each camera, a description of the caller's frames */
    StackInput *inputs;
    WeftImage *frames; /* what the rest of the stitcher is given for the last frame */
    Stack *stacks;
    int stack_count;       /* If it is 0, the stage does nothing. */
    Response response;     /* of coded shots, as the last frame showed it */
    bool is_linear;        /* The rig says that coded shots are linear. */
    ToneParams scene_tone; /* of radiance; in a video it follows the frames slowly */
    bool has_scene_tone, has_failed;
} Fusion;

/* Plans the stage once the scene is known, and changes the plan to describe the stage's results.
 * `rig` is NULL for layers. */
WeftStatus fusion_plan(Fusion *fusion, Plan *plan, const WeftRig *rig, const WeftImage *images,
                       WeftError *error);

/* Fuses a frame into `frames`, except for the stacks of `absent` cameras. The frame before must
 * have been uploaded. */
WeftStatus fusion_run(Fusion *fusion, const Plan *plan, const WeftImage *images, const bool *absent,
                      WeftError *error);

/* Returns the frames to upload for the caller's `images`, which were fused last. */
const WeftImage *fusion_frames(Fusion *fusion, const Plan *plan, const WeftImage *images);

/* Does what weft_stitcher_stack_of does. */
int fusion_stack_of(const Fusion *fusion, int camera);

void fusion_release(Fusion *fusion, WeftSpool *spool);

#endif
