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

/* Returns the picture's pair with the most candidate matches, or NULL if it has none. */
const Pair *report_richest_pair(const Calibration *calib, int picture);

/* Replaces the report's cameras, which are the calibration's pictures, by those of the shots. */
void report_shots(const Calibration *calib, const Shots *shots, Report *report);
void report_number_groups(const Calibration *calib, const Shots *shots, Report *report);

/* After report_shots, this warns if there are several panoramas, and names their pictures. */
WeftStatus report_panoramas(const Calibration *calib, const Shots *shots, Report *report);

WeftStatus report_warn(WeftError *error, Report *report, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Warns that the pictures of this input contradict the stored rig, and says what was done. */
WeftStatus report_contradiction(const char *name, bool is_kept, Report *report, WeftError *error);

void report_clear(Report *report);

#endif
