/* What the user is told of a solution, and whether it can be believed. */
#ifndef WEFT_CALIB_REPORT_H
#define WEFT_CALIB_REPORT_H

#include "calib/job.h"

typedef struct Report {
    WeftCameraReport cameras[MAX_PICTURES];
    char *warnings[2 * MAX_PICTURES];
    int camera_count, warning_count;
} Report;

/* Fills an empty report, and fails with WEFT_ERROR_DATA if the solution is not credible. */
WeftStatus report_solution(const Job *job, const Solution *solution, Report *report);

void report_clear(Report *report);

#endif
