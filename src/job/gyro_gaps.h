/* Bridges the stretches of a recording that its gyro's log lacks, by the pictures' motion. */
#ifndef WEFT_JOB_GYRO_GAPS_H
#define WEFT_JOB_GYRO_GAPS_H

#include <weft/job.h>

/* Gives the job's gyro its bridges, with a warning. If the log lacks too much for that, its turning
 * rates are dropped. */
WeftStatus gyro_gaps_bridge(WeftJob *job, WeftError *error);

#endif
