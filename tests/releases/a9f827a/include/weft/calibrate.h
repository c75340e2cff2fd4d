/* libweft-calib: finds a rig from the pictures themselves.
 *
 * Add the inputs, then their frames, then solve. The pictures may come in any order, and must have
 * been taken from about one spot. The same calls give the same rig at any number of threads. */
#ifndef WEFT_CALIBRATE_H
#define WEFT_CALIBRATE_H

#include <weft/rig.h>

#define WEFT_MAX_CALIBRATION_INPUTS 256
#define WEFT_MAX_CALIBRATION_MOMENTS 16

typedef struct WeftCalibrator WeftCalibrator;

typedef enum WeftLensHint {
    WEFT_LENS_HINT_AUTO = 0, /* told from the fit; a lone input must show two fisheye circles */
    WEFT_LENS_HINT_RECTILINEAR = 1,
    WEFT_LENS_HINT_FISHEYE = 2,
    WEFT_LENS_HINT_DUAL_FISHEYE = 3, /* back to back: one input with both lenses, or one for each */
} WeftLensHint;

typedef struct WeftCalibrateParams {
    size_t size;
    WeftLensHint lens;
    /* Degrees across a picture's upright width, or across a fisheye's circle; 0, the default, if
     * unknown. It comes before EXIF, and the matches overrule both. */
    double fov;
    int threads;           /* 0, the default, means the cores that the process may use */
    WeftProgress progress; /* of solving */
    WeftDump dump;         /* gets each matched pair side by side, also if solving fails */
    void *user;
} WeftCalibrateParams;

WEFT_API void weft_calibrate_defaults(WeftCalibrateParams *params, size_t size);

/* A photo or a video. What is not known is 0 or NULL, which is the default. */
typedef struct WeftCalibrateInput {
    size_t size;
    const char *name;   /* for the rig and for messages */
    const char *camera; /* make and model; inputs that differ in it do not share a lens */
    int orientation;    /* 1 to 8, as in EXIF: what has yet to be applied to the frames */
    double focal_mm, focal_35mm;
    double sensor_width_mm; /* across the stored width */
    double aspect;          /* the true width over height, if its pixels are not square */
    double time_offset;     /* copied to the rig's camera */
} WeftCalibrateInput;

WEFT_API void weft_calibrate_input_defaults(WeftCalibrateInput *input, size_t size);

/* The callbacks and `user` are kept. */
WEFT_API WeftStatus weft_calibrator_create(const WeftCalibrateParams *params,
                                           WeftCalibrator **calibrator, WeftError *error);

/* NULL is fine. */
WEFT_API void weft_calibrator_destroy(WeftCalibrator *calibrator);

/* Inputs are numbered from 0. The strings are copied. */
WEFT_API WeftStatus weft_calibrator_add_input(WeftCalibrator *calibrator,
                                              const WeftCalibrateInput *input, WeftError *error);

/* Adds an input's next frame, in host memory, any format and at least 16x16; only a small grey copy
 * is kept. The n-th frames of all inputs show the same moment, and an input's last frame serves for
 * the moments that it lacks. A handful of moments, seconds apart, is enough for a video. */
WEFT_API WeftStatus weft_calibrator_add_frame(WeftCalibrator *calibrator, int input,
                                              const WeftImage *frame, WeftError *error);

/* Makes a rig with a camera for each input, or two for a lone dual fisheye, with control points and
 * a level, cropped view. A picture that matches no other is a disabled camera, unless it is plain
 * sky that its order places. If no two match, or they fit in several ways, or they contradict the
 * solution, the status is WEFT_ERROR_DATA. The caller owns the rig. */
WEFT_API WeftStatus weft_calibrator_solve(WeftCalibrator *calibrator, WeftRig **rig,
                                          WeftError *error);

typedef enum WeftLensOrigin {
    WEFT_LENS_ORIGIN_MEASURED = 0, /* the matches settle the field of view */
    WEFT_LENS_ORIGIN_HINTED = 1,   /* they say little, so it rests on `fov` or EXIF */
    WEFT_LENS_ORIGIN_ASSUMED = 2,  /* they say little, and there was no hint */
} WeftLensOrigin;

/* Later releases append fields. */
typedef struct WeftCameraReport {
    int input;
    bool placed;
    int matches;     /* its control points; if it is not placed, the most that any picture shared */
    int neighbours;  /* the cameras that it has control points with */
    double residual; /* their mean error, in its own pixels */
    WeftLens lens;
    WeftLensOrigin origin;
    double fov; /* measured as the hint is */
} WeftCameraReport;

/* What the last solve found, even if it was refused; NULL past the last camera or warning. Both are
 * valid until the next solve. A warning is one line. */
WEFT_API const WeftCameraReport *weft_calibrator_report(const WeftCalibrator *calibrator,
                                                        int camera);
WEFT_API const char *weft_calibrator_warning(const WeftCalibrator *calibrator, int index);

#endif
