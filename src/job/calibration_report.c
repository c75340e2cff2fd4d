#include "job/calibration_report.h"

#include "job/job.h"

#include <stdio.h>

static const char *kind_of(const WeftCameraReport *camera) {
    static const char *const kinds[] = {[WEFT_LENS_RECTILINEAR] = "rectilinear",
                                        [WEFT_LENS_CIRCULAR_FISHEYE] = "circular fisheye",
                                        [WEFT_LENS_FISHEYE] = "fisheye",
                                        [WEFT_LENS_EQUISOLID] = "equisolid",
                                        [WEFT_LENS_STEREOGRAPHIC] = "stereographic",
                                        [WEFT_LENS_ORTHOGRAPHIC] = "orthographic",
                                        [WEFT_LENS_THOBY] = "Thoby",
                                        [WEFT_LENS_CYLINDRICAL] = "cylindrical",
                                        [WEFT_LENS_EQUIRECT] = "equirectangular"};
    return camera->model == WEFT_LENS_MODEL_HUGIN ? kinds[camera->lens]
                                                  : weft_lens_model_name(camera->model);
}

static void describe_lens(const WeftJob *job, const WeftCameraReport *camera, char *text,
                          size_t size) {
    static const char *const origins[] = {"found", "from the hint", "assumed", "given", "refined"};
    const bool is_stored = camera->origin >= WEFT_LENS_ORIGIN_KNOWN && !job->lenses.count;
    const char *stored = camera->origin == WEFT_LENS_ORIGIN_KNOWN ? "stored" : "stored, refined";
    if (camera->is_flat) {
        snprintf(text, size, "flat subject (%s)", origins[job->settings.params.lens != 0]);
        return;
    }
    snprintf(text, size, "%s lens of %.1f degrees (%s)", kind_of(camera), camera->fov,
             is_stored ? stored : origins[camera->origin]);
}

int calibration_count_stacks(const WeftRig *rig) {
    int count = 0;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        count += camera.same_stack_as < 0;
    return count;
}

void calibration_report_to_batch(const WeftJob *job, const WeftCalibrator *calibrator) {
    WeftCameraReport *reports = job->link ? job->link->reports : NULL;
    const WeftCameraReport *camera;
    for (int index = 0; reports && (camera = weft_calibrator_report(calibrator, index)); index++)
        reports[camera->input] = *camera;
}

void calibration_report(WeftJob *job, const WeftCalibrator *calibrator) {
    const WeftLogLevel detail =
        job->settings.params.kind == WEFT_JOB_CALIBRATE ? WEFT_LOG_INFO : WEFT_LOG_VERBOSE;
    const WeftCameraReport *camera, *first = NULL;
    int count = 0, placed = 0, matches = 0;
    double residuals = 0;
    char lens[96];
    for (; (camera = weft_calibrator_report(calibrator, count)); count++) {
        if (!camera->placed)
            continue;
        first = first ? first : camera;
        placed++;
        matches += camera->matches;
        residuals += camera->matches * camera->residual;
        describe_lens(job, camera, lens, sizeof lens);
        log_line(&job->log, detail, "%s: camera %d: %s, %d matches, residual %.2f pixels",
                 job->inputs.infos[camera->input]->name, count, lens, camera->matches,
                 camera->residual);
    }
    const char *warning;
    for (int index = 0; (warning = weft_calibrator_warning(calibrator, index)); index++)
        log_warning(&job->log, warning);
    if (!first)
        return;
    if (first->origin == WEFT_LENS_ORIGIN_KNOWN && own_file_stored_rig(job) && !matches &&
        !weft_calibrator_warning(calibrator, 0))
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: too little detail where the lenses overlap, so the stored calibration is "
                 "used as it is",
                 job->info.name);
    if (first->is_flat && !job->settings.params.lens)
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: the pictures seem to be of a flat subject, and are joined by plane "
                 "transforms; if the camera turned, say that its lens is rectilinear",
                 job->info.name);
    describe_lens(job, first, lens, sizeof lens);
    const int stacks = calibration_count_stacks(job->rig);
    char brackets[32] = "";
    if (stacks < count)
        snprintf(brackets, sizeof brackets, " in %d stack%s", stacks, stacks == 1 ? "" : "s");
    log_line(&job->log, WEFT_LOG_INFO,
             "calibrated %d of %d cameras%s: %s, %d matches, residual %.2f pixels", placed, count,
             brackets, lens, matches / 2, matches ? residuals / matches : 0);
}
