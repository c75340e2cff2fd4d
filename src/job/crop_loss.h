/* How much of the cameras' pictures a job's view leaves out. */
#ifndef WEFT_JOB_CROP_LOSS_H
#define WEFT_JOB_CROP_LOSS_H

#include <weft/job.h>

/* Each is a fraction of the pictures' area. */
typedef struct CropLoss {
    double lost;
    /* This part of that has detail, and lies farther out than the trim of a ragged edge. Where the
     * frames cannot be read, a fixed share of it is taken to have detail. */
    double lost_detail;
} CropLoss;

/* Reads a few rows of the frames that the inputs have read, if there are any. */
CropLoss crop_loss_measure(const WeftJob *job);

#endif
