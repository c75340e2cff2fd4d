/* Guided matching: once two cameras are roughly known, this finds corners of one picture in the
 * other by normalised cross-correlation. It is more exact than SIFT, works in thin and low-contrast
 * overlaps, and also serves to verify a solution. */
#ifndef WEFT_CALIB_TRACK_H
#define WEFT_CALIB_TRACK_H

#include "calib/calibration.h"

#define TEXTURED 2.0       /* A corner of this strength can be found in spite of noise. */
#define CORNER_MARGIN 0.01 /* A corner must lie this fraction of the diameter inside a picture. */

typedef struct TrackParams {
    double reach; /* The search radius, as a fraction of the diameter. */
    int corners;  /* The most corners to track. */
} TrackParams;

/* Detects the corners of every picture. */
WeftStatus corners_find(Calibration *calib);
int corners_count_textured(const Picture *picture);

/* Returns an angle from the camera's axis beyond which it sees nothing. */
double camera_cone_angle(const Picture *picture, const Camera *camera);

/* Tracks corners of the first picture into the second. `found`, which may be NULL, receives the
 * matches in newly allocated memory. Running out of memory is recorded in `calib`. */
TrackCounts track(Calibration *calib, const int pictures[2], const Camera *first,
                  const Camera *second, TrackParams search, Matches *found);

#endif
