/* Takes the place of calibration.c in a build without libweft-calib. */
#include "job/calibration.h"
#include "job/job.h"

WeftStatus calibration_find_rig(WeftJob *job, WeftError *error) {
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "%s: this weft was built without VLFeat and cminpack, so it cannot calibrate; "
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
