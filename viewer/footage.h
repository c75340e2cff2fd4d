/* The footage is what the viewer shows: a job that copies one input, levels a sphere or stitches a
 * rig, and the frame that it is at. */
#ifndef WEFT_VIEWER_FOOTAGE_H
#define WEFT_VIEWER_FOOTAGE_H

#include "command.h"

#define DEGREE (M_PI / 180)

/* A level is a yaw, a pitch and a roll, as in WeftJobInfo. */
#define NO_LEVEL ((const double[3]){0})

enum { ALL_CAMERAS = -1 };

/* This never changes once the footage is open, so any thread may read it. */
typedef struct FootageInfo {
    const char *name;
    const char *project; /* the rig's file; NULL if there is no rig, or it was calibrated */
    const WeftRig *rig;  /* NULL unless there are cameras to stitch */
    WeftImage picture;   /* no planes */
    bool has_view;
    WeftView view;
    bool is_posed;   /* The view's angles are the input's tags, and nobody's choice. */
    double level[3]; /* by which the job has turned the rig */
    bool stabilises;
    const char *level_word; /* "auto" or "none", or NULL if the level is given in degrees */
    double hfov;            /* of the window at first; NAN for the default */
    double pixel_aspect;
    bool still, live, seekable;
    bool starts_with_flow;
    double period;       /* seconds from one frame to the next */
    int64_t frame_count; /* an estimate; 0 if unknown */
} FootageInfo;

/* Initialise it to zeros, and close it even after a failure. The job belongs to the run. */
typedef struct Footage {
    FootageInfo info;
    Run *run;
    const WeftJobFrame *frame; /* the current one */
    int64_t limit;             /* the index that --frames stops before */
    int64_t first, farthest;   /* of the frames that have been reached */
    bool at_end;
    WeftStitcher *solo; /* shows one camera alone */
    int solo_camera;
} Footage;

WeftStatus footage_open(Footage *footage, Run *run, WeftError *error);
void footage_close(Footage *footage);

/* Moves by a number of frames, as far as there are any. If all frames on the way must be looked at,
 * it stops after a while, and leaves the rest in `frames`. */
WeftStatus footage_move(Footage *footage, int64_t *frames, WeftError *error);

/* Gives the current frame in colour. If that needs memory, `buffer` is allocated on first use. */
WeftStatus footage_render(Footage *footage, int camera, WeftImage *buffer, WeftImage *picture,
                          WeftError *error);

/* The picture's view at the current frame, in the rig's axes, as seams and pins are. */
WeftView footage_view_in_rig(const Footage *footage);

/* NULL for an input that is shown as it is. */
static inline WeftStitcher *footage_stitcher(const Footage *footage) {
    return weft_job_info(footage->run->job)->stitcher;
}

#endif
