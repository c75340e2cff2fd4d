/* Describes a solution to the user, and checks that it is plausible. */
#ifndef WEFT_CALIB_REPORT_H
#define WEFT_CALIB_REPORT_H

#include "calib/calibration.h"

typedef struct Report {
    WeftCameraReport cameras[MAX_PICTURES];
    char *warnings[2 * MAX_PICTURES];
    int camera_count, warning_count;
} Report;

/* Fills an empty report, and fails with WEFT_ERROR_DATA if the solution is not credible. */
WeftStatus report_solution(const Calibration *calib, const Solution *solution, Report *report);

void report_clear(Report *report);

#endif
