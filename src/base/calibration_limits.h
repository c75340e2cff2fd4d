/* The limits of calibration that a job has to know too. */
#ifndef WEFT_BASE_CALIBRATION_LIMITS_H
#define WEFT_BASE_CALIBRATION_LIMITS_H

/* A frame with a shorter side than this is refused. */
enum { CALIBRATION_SMALLEST_SIDE = 16 };

/* The calibrator keeps no more of a picture than this. */
#define CALIBRATION_FRAME_PIXELS 4.2e6

/* The view that calibration chooses is no larger than these. JPEG's limit is a little wider. */
#define CALIBRATION_VIEW_PIXELS 4e8
#define CALIBRATION_VIEW_WIDTH 65000.0

/* These words tell a refusal for lack of memory from the calibrator's other limits. */
#define CALIBRATION_NEEDS_MEMORY "the memory limit is too low; calibration needs"

#endif
