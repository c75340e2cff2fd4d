#include "job/describe.h"

#include "base/error.h"
#include "base/util.h"
#include "job/named_files.h"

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
    facts_text(facts, "lens", (int)camera->lens < COUNT_OF(lenses) ? lenses[camera->lens] : NULL);
    facts_number(facts, "hfov", camera->hfov);
    facts_number(facts, "yaw", camera->yaw);
    facts_number(facts, "pitch", camera->pitch);
    facts_number(facts, "roll", camera->roll);
    facts_number(facts, "offset", camera->time_offset);
    describe_unless_zero(facts, "distortion", camera->distortion, 3);
    describe_unless_zero(facts, "shift", camera->shift, 2);
    describe_unless_zero(facts, "shear", camera->shear, 2);
    describe_unless_zero(facts, "translation", camera->translation, 3);
    facts_known(facts, "exposure", camera->exposure);
    facts_known(facts, "input_aspect", camera->input_aspect);
    if (camera->crop.right > camera->crop.left)
        describe_rect(facts, "crop", camera->crop);
    facts_flag(facts, "disabled", camera->disabled);
    facts_close(facts);
}

WeftStatus describe_project(Facts *facts, const char *name, WeftError *error) {
    WeftRig *rig;
    facts_text(facts, "kind", "project");
    TRY(weft_rig_load(name, &rig, error));
    facts_text(facts, "file_type", "pto");
    facts_number(facts, "inputs", weft_rig_source_count(rig));
    int count;
    weft_rig_control_points(rig, &count);
    facts_number(facts, "control_points", count);
    weft_rig_pins(rig, &count);
    facts_number(facts, "pins", count);
    facts_text(facts, "parallax",
               weft_rig_get_parallax(rig) == WEFT_PARALLAX_FLOW ? "flow" : "none");
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    describe_view(facts, "view", &view);
    facts_open_list(facts, "cameras");
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        describe_camera(facts, rig, index, &camera);
    facts_close(facts);
    weft_rig_destroy(rig);
    return WEFT_OK;
}
