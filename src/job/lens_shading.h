/* Finding the lenses' shading as a part of calibration, by stitching small copies of the frames
 * that the calibrator was given. */
#ifndef WEFT_JOB_LENS_SHADING_H
#define WEFT_JOB_LENS_SHADING_H

#include "job/moments.h"

#include <weft/job.h>

/* One input's frames, a moment after another. A still has one. */
typedef struct Thumbnails {
    WeftImage frames[MOMENTS];
    int count;
} Thumbnails;

/* Start from zeros. */
typedef struct LensShading {
    WeftDevice *device;
    Thumbnails *inputs;
    WeftError failure; /* It costs the rig its shading, and does not fail the calibration. */
} LensShading;

/* Returns about how much memory the copies of all the inputs' frames will take. */
uint64_t lens_shading_bytes(const WeftJob *job);

/* Keeps a small copy of an input's next frame. */
void lens_shading_add_frame(WeftJob *job, int input, const WeftImage *frame);

/* Puts the shading into the job's rig. */
void lens_shading_save(WeftJob *job);

/* Forgets the frames. */
void lens_shading_release(WeftJob *job);

#endif
