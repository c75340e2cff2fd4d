/* Takes the place of calibration.c and of the ground solver in a build without libweft-calib. */
#include "job/calibration.h"
#include "job/job.h"

WeftStatus calibration_find_rig(WeftJob *job, WeftError *error) {
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "%s: this weft was built without cminpack, so it cannot calibrate; "
                "give a .pto project",
                job->info.name);
}

WeftStatus calibration_judge(WeftDevice *device, const WeftImage *frames, int count,
                             WeftLensHint lens, int threads, WeftPictureKind *kind,
                             WeftError *error) {
    (void)device, (void)frames, (void)count, (void)lens, (void)threads, (void)error;
    *kind = WEFT_PICTURE_UNKNOWN;
    return WEFT_OK;
}

/* It is not declared through weft/ground.h, which would export it from this library. */
struct WeftGroundPoint;
WeftStatus weft_rig_solve_ground(WeftRig *rig, const struct WeftGroundPoint *points, int count,
                                 double *errors, WeftError *error);

WeftStatus weft_rig_solve_ground(WeftRig *rig, const struct WeftGroundPoint *points, int count,
                                 double *errors, WeftError *error) {
    (void)rig, (void)points, (void)count, (void)errors;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "this weft was built without cminpack, so it cannot solve for poses");
}

WeftStatus calibration_find_circle(WeftDevice *device, const WeftImage *frame, WeftCamera *camera,
                                   WeftError *error) {
    (void)device, (void)frame, (void)camera;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "this weft was built without cminpack, so it cannot find a fisheye's "
                "circle; give each camera a mask");
}
