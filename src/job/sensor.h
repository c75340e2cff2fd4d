/* The motion sensor's log that a job goes by: the first input's own, or a file's. */
#ifndef WEFT_JOB_SENSOR_H
#define WEFT_JOB_SENSOR_H

#include "job/motion_file.h"
#include "motion/gyro.h"

#include <weft/job.h>

/* Initialise it to zeros, do not move it, and release it even after a failure. */
typedef struct Sensor {
    const char *name;  /* for messages */
    WeftTelemetry log; /* It has no readings if there is no sensor, or none is to be used. */
    Gyro gyro;
    MotionFile file;
    FrameTurn *bridges; /* the gyro's */
    char *beside;       /* the name of a .gcsv that lies beside the input */
} Sensor;

/* Chooses the log, and takes its axes and its clock to be as it claims. A file that the settings
 * name has been read, and the rig is complete. */
WeftStatus sensor_choose(WeftJob *job, WeftError *error);

void sensor_release(Sensor *sensor);

#endif
