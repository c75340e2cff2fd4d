/* Describes a solution to the user, and checks that it is plausible. */
#ifndef WEFT_CALIB_REPORT_H
#define WEFT_CALIB_REPORT_H

#include "calib/shots.h"

typedef struct Report {
    WeftCameraReport cameras[MAX_PICTURES];
    char *warnings[2 * MAX_PICTURES];
    int camera_count, warning_count;
    bool doubts_stored; /* The pictures do not fit the stored rig, though they have detail. */
} Report;

/* Fills an empty report, and fails with WEFT_ERROR_DATA if the solution is not credible. */
WeftStatus report_solution(const Calibration *calib, const Solution *solution, Report *report);

/* Does only the part of that which describes the cameras. */
void report_cameras(const Calibration *calib, const Solution *solution, Report *report);

/* Replaces the report's cameras, which are the calibration's pictures, by those of the shots. */
void report_shots(const Shots *shots, Report *report);

/* Warns that the pictures of this input contradict the stored rig, and says what was done. */
WeftStatus report_contradiction(const char *name, bool is_kept, Report *report, WeftError *error);

void report_clear(Report *report);

#endif
