/* Keeps calibration to its memory limit, by how many threads work at once. Nothing else depends on
 * the limit, so the rig does not. */
#ifndef WEFT_CALIB_BUDGET_H
#define WEFT_CALIB_BUDGET_H

#include "calib/feature.h"

/* What a step takes, in bytes. */
typedef struct Demand {
    double shared, each_thread;
} Demand;

/* Returns what the inputs' grey copies and masks take. One that has no frame yet counts like
 * `model`, which may be NULL. */
double budget_frame_bytes(const Input *inputs, int count, const Input *model);

/* Returns what is kept of one moment of one picture, with this many features. */
double budget_picture_bytes(int features);

/* Fails if the limit is too low to calibrate the inputs. `model` is as above. */
WeftStatus budget_check(const WeftCalibrateParams *params, const Input *inputs, int count,
                        const Input *model, WeftError *error);

/* Makes the pool for the steps whose threads take little. */
WeftStatus budget_create_pool(Calibration *calib, const Input *inputs, int count);

/* As calibration_run, on as many threads as the demand allows beside the grey copies. The memory
 * that the jobs free goes back to the system. */
WeftStatus budget_run(Calibration *calib, Demand demand, int count, PoolJob *run, void *context);

#endif
