/* What is looked at: one input as it is, or a rig's inputs stitched; and the place in time. */
#ifndef WEFT_VIEWER_FOOTAGE_H
#define WEFT_VIEWER_FOOTAGE_H

#include "view.h"

enum { ALL_CAMERAS = -1 };

/* What never changes once the footage is open, so any thread may read it. */
typedef struct Facts {
    char *name;
    const char *project; /* the rig's file; NULL if there is no rig, or it was calibrated */
    const WeftRig *rig;  /* NULL for an input that is shown as it is */
    WeftImage picture;   /* no planes */
    bool has_view;
    WeftView view;
    double pixel_aspect;
    bool still, live, seekable;
    double period;       /* seconds from one frame to the next */
    int64_t frame_count; /* an estimate; 0 if unknown */
} Facts;

/* Start from zeros, and close it whatever fails. */
typedef struct Footage {
    Facts facts;
    Run *run;
    StitchJob job; /* without a rig, only its inputs and demosaic count */
    WeftStitchParams params;
    WeftStitcher *lone; /* of one camera */
    int lone_camera;
    int64_t index, limit; /* of the current frame, and of the one that --frames stops before */
    bool at_end;
} Footage;

WeftStatus footage_open(Footage *footage, Run *run, const StitchOptions *options, WeftError *error);
void footage_close(Footage *footage);

/* Moves by a number of frames, as far as there are any. */
WeftStatus footage_move(Footage *footage, int64_t frames, WeftError *error);

/* Gives the current frame in colour. `room` is allocated if it is needed, on the run's device. */
WeftStatus footage_render(Footage *footage, int camera, WeftImage *room, WeftImage *picture,
                          WeftError *error);

WeftStatus copy_rig(const WeftRig *rig, WeftRig **copy, WeftError *error);

#endif
