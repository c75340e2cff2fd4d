#include "project.h"

#include "viewport.h"

#include <string.h>

static WeftStatus replace_pins(WeftRig *rig, const WeftPin *pins, int count, WeftError *error) {
    int old_count;
    weft_rig_pins(rig, &old_count);
    while (old_count > count)
        TRY(weft_rig_remove_pin(rig, --old_count, error));
    for (int index = 0; index < count; index++)
        TRY(index < old_count ? weft_rig_set_pin(rig, index, &pins[index], error)
                              : weft_rig_add_pin(rig, &pins[index], error));
    return WEFT_OK;
}

static WeftStatus aim_view(WeftRig *rig, const WeftKeyFrame *look, WeftError *error) {
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    view.yaw = look->yaw;
    view.pitch = look->pitch;
    view.roll = look->roll;
    /* The field of view of any other projection is the panorama's extent, which is to stay. */
    if (view.projection == WEFT_PROJECTION_RECTILINEAR && look->hfov > 0)
        view.hfov = look->hfov;
    return weft_rig_set_view(rig, &view, error);
}

/* A view that was level stays so. One that was tilted on purpose shows what it showed. */
static WeftStatus change_level(WeftRig *rig, const double from[3], const double to[3],
                               WeftError *error) {
    if (is_same_level(from, to))
        return WEFT_OK;
    WeftKeyFrame ahead = {0};
    weft_path_change_level(&ahead, 1, to, from);
    TRY(weft_rig_rotate(rig, ahead.yaw, ahead.pitch, ahead.roll, error));
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    WeftKeyFrame look = {.yaw = view.yaw, .pitch = view.pitch, .roll = view.roll};
    if (look.pitch || look.roll)
        weft_path_change_level(&look, 1, from, to);
    look = rounded_look(look);
    return aim_view(rig, &look, error);
}

static bool is_same_aim(const WeftView *one, const WeftView *other) {
    return one->yaw == other->yaw && one->pitch == other->pitch && one->roll == other->roll &&
           one->hfov == other->hfov;
}

/* A crop fitted what the cameras covered before they or the view were turned. A view that shows no
 * camera is left whole, so that the edits are still saved. */
static WeftStatus crop_afresh(WeftRig *rig, WeftError *error) {
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    if (!view.window.right)
        return WEFT_OK;
    view.window = (WeftRect){0};
    if (weft_rig_crop_view(rig, &view, error))
        log_message(WEFT_LOG_WARNING, "%s; the project is saved without a crop", error->message);
    return weft_rig_set_view(rig, &view, error);
}

/* The rig has been turned already, if `is_turned`. `look` may be NULL. */
static WeftStatus frame_view(WeftRig *rig, bool is_turned, const WeftKeyFrame *look,
                             WeftError *error) {
    WeftView before, after;
    weft_rig_get_view(rig, &before, sizeof before);
    if (look)
        TRY(aim_view(rig, look, error));
    weft_rig_get_view(rig, &after, sizeof after);
    return is_turned || !is_same_aim(&before, &after) ? crop_afresh(rig, error) : WEFT_OK;
}

/* The file is read again, because options have changed the rig in use, and Hugin may have changed
 * the file. It takes the pins of `levelled`. */
static WeftStatus reload(const Project *project, const char *path, const WeftRig *levelled,
                         const double level[3], WeftRig **rig, WeftError *error) {
    TRY(weft_rig_load(path, rig, error));
    TRY(change_level(*rig, project->level, level, error));
    int count;
    const WeftPin *pins = weft_rig_pins(levelled, &count);
    return prefix_failure(path, replace_pins(*rig, pins, count, error), error);
}

WeftStatus project_save(Project *project, const FootageInfo *info, const PinList *pins,
                        const double level[3], const WeftKeyFrame *look, WeftError *error) {
    WeftRig *levelled, *own = NULL;
    TRY(weft_rig_copy(info->rig, &levelled, error));
    WeftStatus status = replace_pins(levelled, pins->items, pins->count, error);
    if (!status)
        status = change_level(levelled, info->level, level, error);
    if (!status && info->project)
        status = reload(project, info->project, levelled, level, &own, error);
    WeftRig *rig = own ? own : levelled;
    if (!status)
        status =
            frame_view(rig, !is_same_level(own ? project->level : NO_LEVEL, level), look, error);
    if (!status)
        status = weft_rig_save(rig, own ? info->project : project->new_file, error);
    if (!status && own)
        memmove(project->level, level, sizeof project->level);
    weft_rig_destroy(own);
    weft_rig_destroy(levelled);
    return status;
}
