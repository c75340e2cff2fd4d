#include "rig.h"

#include "bus.h"

#include <math.h>
#include <string.h>
#include <weft/import.h>

static void warn_of_offsets(const Rig *rig, GstElement *element) {
    double earliest = INFINITY, latest = -INFINITY;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig->cameras, index, &camera, sizeof camera); index++) {
        earliest = fmin(earliest, camera.time_offset);
        latest = fmax(latest, camera.time_offset);
    }
    if (latest > earliest)
        bus_warn(
            element,
            "%s: its time offsets, up to %g s apart, are not applied, since timestamps put the "
            "cameras in step; to delay a camera, set its pad's offset",
            rig->name, latest - earliest);
}

WeftStatus rig_open(Rig *rig, GstElement *element, Setup *setup, WeftError *error) {
    *rig = (Rig){.name = "the rig that was found"};
    if (setup->rig && !strcmp(setup->rig, "dual-fisheye")) {
        if (setup->lens && setup->lens != WEFT_LENS_HINT_DUAL_FISHEYE)
            return FAIL(error, WEFT_ERROR_USAGE, "rig=dual-fisheye: it takes no other lens");
        setup->rig = NULL;
        setup->lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    }
    if (!setup->rig)
        return WEFT_OK;
    rig->name = setup->rig;
    if (setup->lens || setup->fov || setup->save_rig)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it is a rig already; lens, fov and save-rig are for finding one",
                    rig->name);
    WeftImportParams params;
    weft_import_defaults(&params, sizeof params);
    params.warn = bus_forward_warning;
    params.user = element;
    const WeftImportInfo *file;
    TRY(weft_import(setup->rig, &params, &rig->cameras, &file, error));
    const int count = weft_rig_camera_count(rig->cameras);
    if (!count)
        return FAIL(error, WEFT_ERROR_DATA, "%s: it has no cameras", rig->name);
    if (!file->has_poses && count > 1)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it holds lenses but no poses; make a rig of it with weft calibrate "
                    "--lens-file",
                    rig->name);
    rig->lacks_sizes = !file->has_size;
    warn_of_offsets(rig, element);
    return WEFT_OK;
}

WeftStatus rig_check_count(const Rig *rig, int input_count, WeftError *error) {
    const int cameras = weft_rig_camera_count(rig->cameras);
    const int sources = weft_rig_source_count(rig->cameras);
    if (input_count == cameras || input_count == sources)
        return WEFT_OK;
    if (sources == cameras)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it takes %d pads from sink_0 on, one for each camera, not %d", rig->name,
                    cameras, input_count);
    return FAIL(error, WEFT_ERROR_USAGE,
                "%s: it takes %d pads from sink_0 on, or %d with one for each camera, not %d",
                rig->name, sources, cameras, input_count);
}

int rig_input_of(const WeftRig *cameras, int camera, int input_count) {
    return input_count == weft_rig_camera_count(cameras) ? camera
                                                         : weft_rig_camera_source(cameras, camera);
}

bool rig_frame_size(const Rig *rig, int input, int input_count, int *width, int *height) {
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig->cameras, index, &camera, sizeof camera); index++)
        if (rig_input_of(rig->cameras, index, input_count) == input) {
            *width = camera.width;
            *height = camera.height;
            return !rig->lacks_sizes && !camera.input_aspect;
        }
    return false;
}

double rig_input_aspect(const GstVideoInfo *info) {
    const double pixel = (double)info->par_n / info->par_d;
    return fabs(pixel - 1) > 0.005 ? pixel * info->width / info->height : 0;
}

WeftStatus rig_fit(const Rig *rig, const Inputs *inputs, WeftRig **fitted, WeftError *error) {
    TRY(weft_rig_copy(rig->cameras, fitted, error));
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(*fitted, index, &camera, sizeof camera); index++) {
        const GstVideoInfo *info = &inputs->all[rig_input_of(*fitted, index, inputs->count)].info;
        if (info->width && rig->lacks_sizes) {
            camera.width = info->width;
            camera.height = info->height;
            TRY(weft_rig_set_camera(*fitted, index, &camera, error));
        }
        /* The rig refuses an aspect that is not its camera's. It may then have been calibrated on
         * the frames as they are stored, which the stitcher checks. */
        if (info->width && !camera.input_aspect && (camera.input_aspect = rig_input_aspect(info)))
            weft_rig_set_camera(*fitted, index, &camera, NULL);
    }
    return WEFT_OK;
}
