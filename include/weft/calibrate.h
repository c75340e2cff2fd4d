/* libweft-calib: finds a rig from the pictures themselves.
 *
 * weft_stitch_pictures, at the end of this file, turns pictures into a panorama in one call. For
 * the rig itself, create a calibrator, add the inputs and then their frames, and solve. The
 * pictures may come in any order, and must have been taken from about the same position. The same
 * calls give the same rig at any number of threads. */
#ifndef WEFT_CALIBRATE_H
#define WEFT_CALIBRATE_H

#include <weft/device.h>
#include <weft/rig.h>

#define WEFT_MAX_CALIBRATION_INPUTS 1024
#define WEFT_MAX_CALIBRATION_MOMENTS 16

typedef struct WeftCalibrator WeftCalibrator;

typedef enum WeftLensHint {
    /* The best fit decides. A single input must show two fisheye circles. */
    WEFT_LENS_HINT_AUTO = 0,
    WEFT_LENS_HINT_RECTILINEAR = 1,
    WEFT_LENS_HINT_FISHEYE = 2,
    /* Two fisheyes back to back: one input with both lenses, or one input for each. */
    WEFT_LENS_HINT_DUAL_FISHEYE = 3,
    /* One finished panorama, in that projection of view.h. Only a job takes these, as they need no
       calibration. */
    WEFT_LENS_HINT_EQUIRECT = 4,
    WEFT_LENS_HINT_CUBEMAP = 5,
    WEFT_LENS_HINT_EAC = 6,
    /* A flat subject, such as a map in several scans. The pictures are joined by plane transforms.
     */
    WEFT_LENS_HINT_FLAT = 7,
} WeftLensHint;

typedef struct WeftCalibrateParams {
    size_t size;
    WeftLensHint lens;
    /* The field of view in degrees across a picture's upright width, or across a fisheye's circle.
     * The default, 0, means unknown. This hint takes priority over EXIF, and the matches override
     * both. */
    double fov;
    int threads;           /* The default, 0, means one for each core that the process may use. */
    WeftProgress progress; /* It reports the progress of weft_calibrator_solve. */
    WeftDump dump;         /* It receives each matched pair side by side, even if solving fails. */
    void *user;
    /* The matches may adjust the lenses that inputs are known to have. By default those are kept,
     * and only the poses are found. Inputs with equal lenses keep sharing them. */
    bool refines_lenses;
    /* The calibration that a dual fisheye's camera stored, as WeftTelemetry has it: two lenses with
     * intrinsics. It is copied, and is used if there is an input or a bracket for each of its
     * sources. The overlap refines the second camera's rotation, the centres and the scale, and
     * with no detail there they stay. If the pictures contradict it, they are calibrated alone,
     * with a warning. The first camera keeps its pose either way. */
    const WeftRig *stored;
    /* The roll of a dual fisheye's first camera. With NAN, the default, the scene decides. */
    double roll;
    /* The most bytes that the calibrator may take. Fewer threads work at once to keep to it, and
     * the rig does not depend on it. If it is too low, adding a frame or solving gives
     * WEFT_ERROR_LIMIT. With 0, the default, the threads are kept to about 160 MB, or to twice what
     * the pictures take. */
    uint64_t memory_limit;
} WeftCalibrateParams;

WEFT_API void weft_calibrate_defaults(WeftCalibrateParams *params, size_t size);

/* Describes a photo or a video. Leave what is not known at its default, which is 0 or NULL unless
 * it says otherwise. */
typedef struct WeftCalibrateInput {
    size_t size;
    const char *name;   /* It names the picture in the rig and in messages. */
    const char *camera; /* Make and model. Inputs that differ in it do not share a lens. */
    int orientation; /* The EXIF orientation, 1 to 8, that has yet to be applied to the frames. */
    double focal_mm, focal_35mm;
    double sensor_width_mm; /* It is measured across the stored width. */
    double aspect;          /* The true width over height, if the pixels are not square. */
    double time_offset;     /* It is copied to the rig's camera. */
    /* As in WeftMediaInfo. NAN, the default, is unknown. If all inputs have one, the rig gets them.
     */
    double exposure_value;
    /* The input's lens, if it is known: a camera's size, `intrinsics` or Hugin's lens, and crop. It
     * is scaled to the frames, which must have its shape. Either every input has one, or none. A
     * fisheye with no crop and no mask is cropped to the circle that the frames show. */
    const WeftCamera *lens;
    /* As weft_rig_set_mask takes it. Nothing is matched in what it leaves out, and the input's
     * cameras get it. */
    const WeftImage *mask;
    /* The picture's own size, if the frames that are added are smaller copies of it. The rig and
     * the reports are in its pixels. */
    int width, height;
} WeftCalibrateInput;

WEFT_API void weft_calibrate_input_defaults(WeftCalibrateInput *input, size_t size);

/* The calibrator keeps the callbacks and `user`. */
WEFT_API WeftStatus weft_calibrator_create(const WeftCalibrateParams *params,
                                           WeftCalibrator **calibrator, WeftError *error);

/* NULL is allowed. */
WEFT_API void weft_calibrator_destroy(WeftCalibrator *calibrator);

/* Inputs are numbered from 0. The strings, the lens and the mask are copied. */
WEFT_API WeftStatus weft_calibrator_add_input(WeftCalibrator *calibrator,
                                              const WeftCalibrateInput *input, WeftError *error);

/* Adds an input's next frame, which is in host memory, of any format and at least 16x16. Only a
 * small grey copy is kept. The n-th frames of all inputs show the same moment, and an input with
 * fewer frames repeats its last. For a video, a handful of moments some seconds apart is enough. */
WEFT_API WeftStatus weft_calibrator_add_frame(WeftCalibrator *calibrator, int input,
                                              const WeftImage *frame, WeftError *error);

typedef enum WeftPictureKind {
    WEFT_PICTURE_UNKNOWN = 0,  /* It is blank, or does not contradict the hint. */
    WEFT_PICTURE_ORDINARY = 1, /* It has none of the marks below. */
    WEFT_PICTURE_CIRCULAR_FISHEYE = 2,
    WEFT_PICTURE_DUAL_FISHEYE = 3,
    WEFT_PICTURE_EQUIRECT = 4, /* Its left and right edges join, and it has two poles. */
    WEFT_PICTURE_RING = 5,     /* Its left and right edges join, and it has no poles. */
    WEFT_PICTURE_CUBE_MAP = 6, /* Its faces join as in WEFT_PROJECTION_CUBEMAP. */
    WEFT_PICTURE_STEREO = 7,   /* Its halves, side by side or stacked, show the same scene. */
    WEFT_PICTURE_EAC = 8,      /* Its faces join as in WEFT_PROJECTION_EAC. */
} WeftPictureKind;

/* Says what an input seems to be, from the frames that it has so far. It needs at least one. With
 * the hint of a dual fisheye, it is ordinary only if its detail goes on across the middle. */
WEFT_API WeftStatus weft_calibrator_input_kind(WeftCalibrator *calibrator, int input,
                                               WeftPictureKind *kind, WeftError *error);

/* Makes a rig with control points and a level, cropped view. It has a camera for each input, or two
 * for a single dual fisheye input. A picture that matches no other becomes a disabled camera,
 * unless it is plain sky that can be placed by the shooting order. The status is WEFT_ERROR_DATA if
 * no two pictures match, if they match in several ways, or if they differ where the solution makes
 * them overlap. So it is for an input of the wrong kind: one that is stitched already, a dual
 * fisheye among other inputs, or a lone one that is no dual fisheye. The caller owns the rig.
 *
 * Bracketed shots of one view become a stack, and count as one input in all of the above. For one
 * stack alone, the view is that of its middle exposure. */
WEFT_API WeftStatus weft_calibrator_solve(WeftCalibrator *calibrator, WeftRig **rig,
                                          WeftError *error);

typedef enum WeftLensOrigin {
    WEFT_LENS_ORIGIN_MEASURED = 0, /* The matches determine the field of view. */
    WEFT_LENS_ORIGIN_HINTED = 1,   /* They do not, so it comes from `fov` or EXIF. */
    WEFT_LENS_ORIGIN_ASSUMED = 2,  /* They do not, and there was no hint. */
    WEFT_LENS_ORIGIN_KNOWN = 3,    /* It is the input's known lens. */
    WEFT_LENS_ORIGIN_REFINED = 4,  /* It is that lens, adjusted to the matches. */
} WeftLensOrigin;

/* Later releases append fields. */
typedef struct WeftCameraReport {
    int input;
    bool placed;
    /* Its number of control points or, if it is not placed, the most matches that it had with any
     * picture. */
    int matches;
    int neighbours;  /* The number of cameras that it shares control points with. */
    double residual; /* The mean error of its control points, in its own pixels. */
    WeftLens lens;
    WeftLensOrigin origin;
    double fov; /* In degrees, measured as for WeftCalibrateParams. */
    WeftLensModel model;
    /* Pictures that join each other share this number, even if they are not placed. Groups are
     * numbered from 0 by their first inputs. It is -1 for a picture that joins no other. */
    int group;
    /* The subject is flat, and the camera has Hugin's translation. Its `fov` then means little. */
    bool is_flat;
} WeftCameraReport;

/* These describe the last solve, even one that failed. They return NULL past the last camera or
 * warning, and their results are valid until the next solve. A warning is one line. */
WEFT_API const WeftCameraReport *weft_calibrator_report(const WeftCalibrator *calibrator,
                                                        int camera);
WEFT_API const char *weft_calibrator_warning(const WeftCalibrator *calibrator, int index);

/* Looks for the image circle in a frame of a camera whose lens is known, and makes it the camera's
 * crop. The frame is in host memory, and is stretched over the camera's picture. If it shows no
 * dark surround, or has a side under 16 pixels, the camera stays as it is. So does one of Hugin's
 * whose projection has no round crop. */
WEFT_API WeftStatus weft_camera_find_circle(WeftCamera *camera, const WeftImage *frame,
                                            WeftError *error);

/* Pictures to a panorama in one call */

typedef struct WeftPanoramaParams {
    size_t size;
    WeftLensHint lens;
    double fov; /* `lens`, `fov` and `threads` are as in WeftCalibrateParams. */
    int threads;
    int width;          /* The panorama's width. The default, 0, keeps the pictures' resolution. */
    WeftDevice *device; /* The device to stitch on. By default it is the CPU. */
    WeftProgress progress; /* It reports the progress of the whole call. */
    /* It receives the calibrator's warnings on the calling thread, such as that a picture was left
     * out. They name the pictures "input 0", "input 1" and so on. Without this callback, a picture
     * that joins no other makes the call fail with WEFT_ERROR_DATA, so that none is dropped
     * unnoticed. */
    WeftWarn warn;
    void *user;
} WeftPanoramaParams;

WEFT_API void weft_panorama_defaults(WeftPanoramaParams *params, size_t size);

/* Calibrates and stitches upright pictures in host memory, of any formats and sizes. A single
 * picture must be a dual fisheye, and one bracket alone is fused. The result is what a calibrator
 * and then a stitcher with `still` and flow would give, in the pictures' format, or the richest if
 * they differ. The call fills in all of `panorama`; release it with weft_image_free. After a
 * failure it has no planes. */
WEFT_API WeftStatus weft_stitch_pictures(const WeftImage *pictures, int count,
                                         const WeftPanoramaParams *params, WeftImage *panorama,
                                         WeftError *error);

#endif
