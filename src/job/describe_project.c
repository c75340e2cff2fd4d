#include "job/describe.h"

#include "base/error.h"
#include "base/util.h"
#include "job/named_files.h"

#include <strings.h>
#include <sys/stat.h>
#include <weft/import.h>

static void describe_rect(Printer *printer, const char *key, WeftRect rect) {
    printer_open_group(printer, key);
    printer_number(printer, "left", rect.left);
    printer_number(printer, "top", rect.top);
    printer_number(printer, "right", rect.right);
    printer_number(printer, "bottom", rect.bottom);
    printer_close(printer);
}

void describe_view(Printer *printer, const char *key, const WeftView *view) {
    printer_open_group(printer, key);
    printer_text(printer, "projection", weft_projection_name(view->projection));
    printer_number(printer, "width", view->width);
    printer_number(printer, "height", view->height);
    printer_number(printer, "hfov", view->hfov);
    printer_number(printer, "yaw", view->yaw);
    printer_number(printer, "pitch", view->pitch);
    printer_number(printer, "roll", view->roll);
    if (view->stretch != 1)
        printer_number(printer, "stretch", view->stretch);
    describe_rect(printer, "window", weft_view_window(view));
    printer_close(printer);
}

static void describe_unless_zero(Printer *printer, const char *key, const double *numbers,
                                 int count) {
    bool is_zero = true;
    for (int index = 0; index < count; index++)
        is_zero &= numbers[index] == 0;
    if (!is_zero)
        printer_numbers(printer, key, numbers, count);
}

static void describe_intrinsics(Printer *printer, const WeftIntrinsics *lens) {
    int count = WEFT_MAX_LENS_TERMS;
    while (count && lens->terms[count - 1] == 0)
        count--;
    printer_numbers(printer, "focal", lens->focal, 2);
    printer_numbers(printer, "centre", lens->centre, 2);
    describe_unless_zero(printer, "skew", lens->skew, 2);
    describe_unless_zero(printer, "terms", lens->terms, count);
    printer_known(printer, "max_angle", lens->max_angle);
}

static void describe_camera(Printer *printer, const WeftRig *rig, int index,
                            const WeftCamera *camera) {
    static const char *const lenses[] = {"rectilinear", "circular fisheye", "fisheye",
                                         "equisolid",   "stereographic",    "orthographic",
                                         "thoby",       "cylindrical",      "equirectangular"};
    const char *path = weft_rig_camera_path(rig, index);
    printer_open_group(printer, NULL);
    printer_text(printer, "picture", path);
    printer_flag(printer, "exists", path && named_files_exist(path));
    printer_number(printer, "input", weft_rig_camera_source(rig, index));
    printer_number(printer, "width", camera->width);
    printer_number(printer, "height", camera->height);
    printer_text(printer, "model", weft_lens_model_name(camera->intrinsics.model));
    if (camera->intrinsics.model)
        describe_intrinsics(printer, &camera->intrinsics);
    printer_text(printer, "lens",
                 (int)camera->lens < COUNT_OF(lenses) ? lenses[camera->lens] : NULL);
    printer_number(printer, "hfov", camera->hfov);
    printer_number(printer, "yaw", camera->yaw);
    printer_number(printer, "pitch", camera->pitch);
    printer_number(printer, "roll", camera->roll);
    describe_unless_zero(printer, "position", camera->position, 3);
    describe_unless_zero(printer, "readout", camera->readout, 2);
    printer_number(printer, "offset", camera->time_offset);
    describe_unless_zero(printer, "distortion", camera->distortion, 3);
    describe_unless_zero(printer, "shift", camera->shift, 2);
    describe_unless_zero(printer, "shear", camera->shear, 2);
    describe_unless_zero(printer, "translation", camera->translation, 3);
    printer_known(printer, "exposure", camera->exposure);
    printer_known(printer, "input_aspect", camera->input_aspect);
    if (camera->crop.right > camera->crop.left)
        describe_rect(printer, "crop", camera->crop);
    printer_flag(printer, "mask", weft_rig_has_mask(rig, index));
    printer_flag(printer, "disabled", camera->disabled);
    printer_close(printer);
}

void describe_cameras(Printer *printer, const WeftRig *rig) {
    printer_open_list(printer, "cameras");
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        describe_camera(printer, rig, index, &camera);
    printer_close(printer);
}

static void describe_rig(Printer *printer, const WeftRig *rig, const WeftImportInfo *info) {
    printer_flag(printer, "has_poses", info->has_poses);
    printer_flag(printer, "has_size", info->has_size);
    printer_known(printer, "offset_rate", info->offset_rate);
    printer_number(printer, "inputs", weft_rig_source_count(rig));
    int count;
    weft_rig_control_points(rig, &count);
    printer_number(printer, "control_points", count);
    weft_rig_pins(rig, &count);
    printer_number(printer, "pins", count);
    printer_text(printer, "parallax",
                 weft_rig_get_parallax(rig) == WEFT_PARALLAX_FLOW ? "flow" : "none");
    printer_number(printer, "distance", weft_rig_get_distance(rig));
    printer_number(printer, "ground", weft_rig_get_ground(rig));
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    describe_view(printer, "view", &view);
    describe_cameras(printer, rig);
}

void warnings_keep(void *user, const char *message) {
    Warnings *warnings = user;
    if (warnings->count < COUNT_OF(warnings->texts))
        warnings->texts[warnings->count++] = strdup(message);
    if (warnings->params->warn)
        warnings->params->warn(warnings->params->user, message);
}

void describe_warnings(Printer *printer, Warnings *warnings) {
    if (!warnings->count)
        return;
    printer_open_list(printer, "warnings");
    for (int index = 0; index < warnings->count; index++) {
        printer_text(printer, NULL, warnings->texts[index]);
        free(warnings->texts[index]);
    }
    printer_close(printer);
}

/* Such a file is no input, so the importer's reason for refusing it is the one to give. */
static bool is_named_as_project(const char *name) {
    static const char *const extensions[] = {".pto", ".pts", ".ptv", ".json", ".yaml", ".yml"};
    const char *extension = strrchr(name, '.');
    for (int index = 0; extension && index < COUNT_OF(extensions); index++)
        if (!strcasecmp(extension, extensions[index]))
            return !strstr(name, "://");
    return false;
}

/* Only a regular file can be looked into and then still be read as an input. */
static bool may_be_project(const char *name, const WeftReaderParams *params) {
    struct stat file;
    return !params->headerless.format && strcmp(name, "-") != 0 && !stat(name, &file) &&
           S_ISREG(file.st_mode);
}

bool describe_project(Printer *printer, const char *name, const WeftReaderParams *params,
                      WeftStatus *status, WeftError *error) {
    const bool is_named = is_named_as_project(name);
    if (!is_named && !may_be_project(name, params))
        return false;
    Warnings warnings = {.params = params};
    WeftImportParams importing;
    weft_import_defaults(&importing, sizeof importing);
    importing.warn = warnings_keep;
    importing.user = &warnings;
    WeftRig *rig;
    const WeftImportInfo *info;
    *status = weft_import(name, &importing, &rig, &info, error);
    if (!is_named && !info)
        return false;
    printer_text(printer, "kind", "project");
    printer_text(printer, "file_type", info ? info->file_type : NULL);
    if (rig && info)
        describe_rig(printer, rig, info);
    describe_warnings(printer, &warnings);
    weft_rig_destroy(rig);
    return true;
}
