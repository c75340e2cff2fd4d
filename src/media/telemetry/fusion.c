/* GoPro's Fusion writes a file for each lens, and both files carry both lenses' calibration. */
#include "media/telemetry/circles.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/gpmf.h"

static const char *const lens_devices[] = {"FRNT", "BACK"};

static bool is_fusion(const Findings *findings, Blob items) {
    const CameraFile *file = findings->file;
    return camera_file_has_aspect(file, 1) && !file->has_two_tracks &&
           (findings->has_fusion_partner || gpmf_find_device(items, "DVID", "FRNT").data ||
            gpmf_find_device(items, "DVNM", "Fusion").data ||
            blob_starts(camera_file_user_data(file, "FIRM"), BLOB("FS1")));
}

/* Returns a frame's pixels for each of the sensor's. WEWC lists pairs of a frame's width and the
 * columns that it spans. A frame of any other width is taken for a scaled photo. */
static double frame_scale(const CameraFile *file, Blob items) {
    const GpmfItem pairs = gpmf_find(items, "WEWC");
    for (size_t index = 0; index < gpmf_number_count(&pairs); index += 2)
        if (gpmf_number_at(&pairs, index) == file->width)
            return file->width / gpmf_number_at(&pairs, index + 1);
    return file->width / gpmf_number(items, "CAPW");
}

/* The picture is already cut round the centre's column, so CTRX does not apply. */
static bool add_lens(Findings *findings, Blob device, int index, double scale) {
    WeftCamera *camera = findings_add_camera(findings, index);
    const GpmfItem terms = gpmf_find(device, "POLY");
    const double linear = gpmf_number_at(&terms, 0), rise = scale * gpmf_number(device, "CTRY");
    camera->intrinsics =
        (WeftIntrinsics){.model = WEFT_LENS_MODEL_POLYNOMIAL,
                         .focal = {scale * linear, scale * linear},
                         .centre = {(camera->width - 1) / 2.0, (camera->height - 1) / 2.0 - rise},
                         .max_angle = gpmf_number(device, "MFOV") - RIM_DEGREES};
    for (size_t term = 0; term < 4; term++)
        camera->intrinsics.terms[term] = gpmf_number_at(&terms, term) / linear;
    return intrinsics_are_plausible(&camera->intrinsics, camera->width, camera->height);
}

static void read_calibration(Findings *findings, Blob items) {
    const double scale = frame_scale(findings->file, items), twist = gpmf_number(items, "ANGZ");
    bool is_sound = fabs(twist) < 10;
    for (int index = 0; index < 2; index++)
        is_sound &=
            add_lens(findings, gpmf_find_device(items, "DVID", lens_devices[index]), index, scale);
    /* The signs of the two smaller angles are not known, so the overlap must find them. */
    findings->cameras[1].yaw = 180;
    findings->cameras[1].roll = -twist;
    findings->sphere_width = 2 * findings->file->height;
    if (!is_sound) {
        FINDINGS_WARN(findings, "its stored calibration is damaged, and is left out");
        findings->camera_count = 0;
    }
}

void fusion_read(Findings *findings) {
    const Blob items = gpmf_of_file(findings->file);
    if (findings->chapter || findings->telemetry.source || !is_fusion(findings, items))
        return;
    findings->telemetry.source = "GoPro Fusion";
    findings->layout = LAYOUT_TWO_FILES;
    /* Only the front lens's photo has readings. */
    if (findings->own_lens < 0 && findings->file->is_still)
        findings->own_lens = !gpmf_find(items, "ACCL").type;
    if (findings->file->is_still || gpmf_find(items, "POLY").type)
        read_calibration(findings, items);
}
