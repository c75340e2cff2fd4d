#include "job/describe.h"

#include "base/error.h"
#include "base/util.h"
#include "job/named_files.h"

#include <strings.h>
#include <sys/stat.h>
#include <weft/import.h>

static void describe_rect(Facts *facts, const char *key, WeftRect rect) {
    facts_open_group(facts, key);
    facts_number(facts, "left", rect.left);
    facts_number(facts, "top", rect.top);
    facts_number(facts, "right", rect.right);
    facts_number(facts, "bottom", rect.bottom);
    facts_close(facts);
}

void describe_view(Facts *facts, const char *key, const WeftView *view) {
    facts_open_group(facts, key);
    facts_text(facts, "projection", weft_projection_name(view->projection));
    facts_number(facts, "width", view->width);
    facts_number(facts, "height", view->height);
    facts_number(facts, "hfov", view->hfov);
    facts_number(facts, "yaw", view->yaw);
    facts_number(facts, "pitch", view->pitch);
    facts_number(facts, "roll", view->roll);
    if (view->stretch != 1)
        facts_number(facts, "stretch", view->stretch);
    describe_rect(facts, "window", weft_view_window(view));
    facts_close(facts);
}

static void describe_unless_zero(Facts *facts, const char *key, const double *numbers, int count) {
    bool is_zero = true;
    for (int index = 0; index < count; index++)
        is_zero &= numbers[index] == 0;
    if (!is_zero)
        facts_numbers(facts, key, numbers, count);
}

static void describe_intrinsics(Facts *facts, const WeftIntrinsics *lens) {
    int count = WEFT_MAX_LENS_TERMS;
    while (count && lens->terms[count - 1] == 0)
        count--;
    facts_numbers(facts, "focal", lens->focal, 2);
    facts_numbers(facts, "centre", lens->centre, 2);
    describe_unless_zero(facts, "skew", lens->skew, 2);
    describe_unless_zero(facts, "terms", lens->terms, count);
    facts_known(facts, "max_angle", lens->max_angle);
}

static void describe_camera(Facts *facts, const WeftRig *rig, int index, const WeftCamera *camera) {
    static const char *const lenses[] = {"rectilinear", "circular fisheye", "fisheye",
                                         "equisolid",   "stereographic",    "orthographic",
                                         "thoby",       "cylindrical",      "equirectangular"};
    const char *path = weft_rig_camera_path(rig, index);
    facts_open_group(facts, NULL);
    facts_text(facts, "picture", path);
    facts_flag(facts, "exists", path && named_files_exist(path));
    facts_number(facts, "input", weft_rig_camera_source(rig, index));
    facts_number(facts, "width", camera->width);
    facts_number(facts, "height", camera->height);
    facts_text(facts, "model", weft_lens_model_name(camera->intrinsics.model));
    if (camera->intrinsics.model)
        describe_intrinsics(facts, &camera->intrinsics);
    facts_text(facts, "lens", (int)camera->lens < COUNT_OF(lenses) ? lenses[camera->lens] : NULL);
    facts_number(facts, "hfov", camera->hfov);
    facts_number(facts, "yaw", camera->yaw);
    facts_number(facts, "pitch", camera->pitch);
    facts_number(facts, "roll", camera->roll);
    describe_unless_zero(facts, "position", camera->position, 3);
    describe_unless_zero(facts, "readout", camera->readout, 2);
    facts_number(facts, "offset", camera->time_offset);
    describe_unless_zero(facts, "distortion", camera->distortion, 3);
    describe_unless_zero(facts, "shift", camera->shift, 2);
    describe_unless_zero(facts, "shear", camera->shear, 2);
    describe_unless_zero(facts, "translation", camera->translation, 3);
    facts_known(facts, "exposure", camera->exposure);
    facts_known(facts, "input_aspect", camera->input_aspect);
    if (camera->crop.right > camera->crop.left)
        describe_rect(facts, "crop", camera->crop);
    facts_flag(facts, "mask", weft_rig_has_mask(rig, index));
    facts_flag(facts, "disabled", camera->disabled);
    facts_close(facts);
}

void describe_cameras(Facts *facts, const WeftRig *rig) {
    facts_open_list(facts, "cameras");
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        describe_camera(facts, rig, index, &camera);
    facts_close(facts);
}

static void describe_rig(Facts *facts, const WeftRig *rig, const WeftImportInfo *info) {
    facts_flag(facts, "has_poses", info->has_poses);
    facts_flag(facts, "has_size", info->has_size);
    facts_known(facts, "offset_rate", info->offset_rate);
    facts_number(facts, "inputs", weft_rig_source_count(rig));
    int count;
    weft_rig_control_points(rig, &count);
    facts_number(facts, "control_points", count);
    weft_rig_pins(rig, &count);
    facts_number(facts, "pins", count);
    facts_text(facts, "parallax",
               weft_rig_get_parallax(rig) == WEFT_PARALLAX_FLOW ? "flow" : "none");
    facts_number(facts, "distance", weft_rig_get_distance(rig));
    facts_number(facts, "ground", weft_rig_get_ground(rig));
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    describe_view(facts, "view", &view);
    describe_cameras(facts, rig);
}

void warnings_keep(void *user, const char *message) {
    Warnings *warnings = user;
    if (warnings->count < COUNT_OF(warnings->texts))
        warnings->texts[warnings->count++] = strdup(message);
    if (warnings->params->warn)
        warnings->params->warn(warnings->params->user, message);
}

void describe_warnings(Facts *facts, Warnings *warnings) {
    if (!warnings->count)
        return;
    facts_open_list(facts, "warnings");
    for (int index = 0; index < warnings->count; index++) {
        facts_text(facts, NULL, warnings->texts[index]);
        free(warnings->texts[index]);
    }
    facts_close(facts);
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

bool describe_project(Facts *facts, const char *name, const WeftReaderParams *params,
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
    facts_text(facts, "kind", "project");
    facts_text(facts, "file_type", info ? info->file_type : NULL);
    if (rig && info)
        describe_rig(facts, rig, info);
    describe_warnings(facts, &warnings);
    weft_rig_destroy(rig);
    return true;
}
