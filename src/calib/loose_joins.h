/* Houses that look alike can join two panoramas. The rest of that overlap then differs, where a
 * panorama's own overlaps agree nearly everywhere. */
#ifndef WEFT_CALIB_LOOSE_JOINS_H
#define WEFT_CALIB_LOOSE_JOINS_H

#include "calib/report.h"

/* If only such joins hold the placed pictures together, the report gets a warning, and a group for
 * each part. The solution stays, as strong parallax can make an overlap differ too. */
WeftStatus loose_joins_report(const Calibration *calib, const Solution *solution,
                              const Shots *shots, Report *report);

#endif
