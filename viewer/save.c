/* The files that the viewer writes. */
#include "viewer.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The first of weft-view-1.EXT, weft-view-2.EXT, ... that the working folder lacks. */
static void choose_name(const char *extension, char *name, size_t size) {
    struct stat status;
    int number = 1;
    do
        snprintf(name, size, "weft-view-%d.%s", number++, extension);
    while (!lstat(name, &status));
}

static WeftStatus write_png(Viewer *viewer, const WeftImage *picture, const WeftView *view,
                            WeftError *error) {
    char name[32];
    choose_name("png", name, sizeof name);
    WeftWriterParams params;
    weft_writer_defaults(&params, sizeof params);
    params.view = view;
    WeftWriter *writer = NULL;
    WeftStatus status = weft_writer_open(name, picture, &params, &writer, error);
    if (!status)
        status = weft_writer_write(writer, picture, error);
    if (!status)
        status = weft_writer_finish(writer, error);
    weft_writer_close(writer);
    if (!status)
        notify(viewer, WEFT_LOG_INFO, "saved %s", name);
    return status;
}

WeftStatus save_window(Viewer *viewer, WeftError *error) {
    WeftImage shown;
    TRY(draw_scene(viewer, error));
    TRY(window_read(viewer->viewport.window, &shown, error));
    const WeftStatus status = write_png(viewer, &shown, NULL, error);
    weft_image_free(&shown);
    return status;
}

WeftStatus save_picture(Viewer *viewer, WeftError *error) {
    const FootageInfo *info = viewer->info;
    return write_png(viewer, &viewer->frame->picture, info->has_view ? &info->view : NULL, error);
}

/* No option turns a stabiliser's level, so what is saved for such a job stays in that one. */
static const double *output_level(const Viewer *viewer) {
    return viewer->info->stabilises ? viewer->info->level : viewer->viewport.level;
}

static bool is_level_unsaved(const Viewer *viewer) {
    return !is_same_level(output_level(viewer), viewer->saved_level);
}

const char *unsaved_edits(const Viewer *viewer) {
    static const char *const names[] = {NULL,
                                        "the pins",
                                        "the key frames",
                                        "the key frames and the pins",
                                        "the level",
                                        "the level and the pins",
                                        "the key frames and the level",
                                        "the key frames, the level and the pins"};
    return names[!pins_are_saved(&viewer->pins) + 2 * viewer->keys.is_unsaved +
                 4 * is_level_unsaved(viewer)];
}

/* The level goes into the footage's own project only with `levels`, since one that came from an
 * option would be applied twice by the same command. */
static WeftStatus save_project(Viewer *viewer, bool levels, const WeftKeyFrame *look,
                               WeftError *error) {
    const FootageInfo *info = viewer->info;
    Project *project = &viewer->project;
    if (!info->project && !*project->new_file)
        choose_name("pto", project->new_file, sizeof project->new_file);
    levels = !info->project || (levels && !info->stabilises);
    const double *level = levels ? output_level(viewer) : project->level;
    TRY(project_save(project, info, &viewer->pins.now, level, look, error));
    pin_list_copy(&viewer->pins.saved, &viewer->pins.now);
    const int count = viewer->pins.now.count;
    notify(viewer, WEFT_LOG_INFO, "saved %s with %s%s%d pin%s",
           info->project ? info->project : project->new_file, look ? "the view, " : "",
           levels && !is_same_level(level, NO_LEVEL) ? "the level, " : "", count,
           count == 1 ? "" : "s");
    return WEFT_OK;
}

/* Gives the value of --level for the inputs and the project as they now are. */
static void format_level(const Viewer *viewer, char *text, size_t size) {
    const double *level = output_level(viewer);
    const FootageInfo *info = viewer->info;
    if (!info->stabilises && is_same_level(level, viewer->project.level))
        snprintf(text, size, "none");
    else if (info->level_word && is_same_level(level, info->level))
        snprintf(text, size, "%s", info->level_word);
    else if (fabs(level[0]) > 90) /* This is how the job reports a pitch past the pole. */
        snprintf(text, size, "%.10g,%.10g", rounded_angle(180 - level[1]),
                 rounded_angle(level[2] + 180));
    else
        snprintf(text, size, "%.10g,%.10g", rounded_angle(level[1]), rounded_angle(level[2]));
}

/* A new project holds the level, so the options are for the inputs as they were named. */
static const char *proviso(const Viewer *viewer) {
    return *viewer->project.new_file ? "without the new project, " : "";
}

/* The window's shape is that of the output, in the even numbers that video needs. */
static void print_options(Viewer *viewer, const char *lead, const char *aim) {
    const Size window = viewer->viewport.window;
    char level[64];
    format_level(viewer, level, sizeof level);
    notify(viewer, WEFT_LOG_INFO, "%s%s --level %s %s --projection rectilinear --size %dx%d",
           proviso(viewer), lead, level, aim, (window.width + 1) & ~1, (window.height + 1) & ~1);
    memcpy(viewer->saved_level, output_level(viewer), sizeof viewer->saved_level);
}

/* Returns false, with a warning if there is a file, unless the keys have been written to it. */
static bool save_path_back(Viewer *viewer) {
    KeyFrames *keys = &viewer->keys;
    WeftError error;
    if (!*keys->file)
        return false;
    if (key_frames_file_has_changed(keys))
        set_failure(&error, WEFT_ERROR_IO, "%s: it has changed meanwhile", keys->file);
    else if (keys->file_has_more)
        set_failure(&error, WEFT_ERROR_IO,
                    "%s: it has comments or other columns, which saving would drop", keys->file);
    else if (!key_frames_save(keys, viewer->viewport.level, output_level(viewer), &error))
        return true;
    log_message(WEFT_LOG_WARNING, "%s; the path gets a new file", error.message);
    return false;
}

static WeftStatus save_path(Viewer *viewer, WeftError *error) {
    KeyFrames *keys = &viewer->keys;
    if (!save_path_back(viewer)) {
        choose_name("csv", keys->file, sizeof keys->file);
        TRY(key_frames_save(keys, viewer->viewport.level, output_level(viewer), error));
    }
    const char *quote = strchr(keys->file, ' ') ? "\"" : "";
    char aim[PATH_MAX + 16];
    snprintf(aim, sizeof aim, "--path %s%s%s", quote, keys->file, quote);
    print_options(viewer, "the saved path is flown by", aim);
    return WEFT_OK;
}

static void print_level(Viewer *viewer) {
    char level[64];
    format_level(viewer, level, sizeof level);
    if (!viewer->info->project)
        notify(viewer, WEFT_LOG_INFO, "%sthis level is --level %s", proviso(viewer), level);
    memcpy(viewer->saved_level, output_level(viewer), sizeof viewer->saved_level);
}

void report_empty_path(Viewer *viewer) {
    if (viewer->keys.seen.st_mode)
        notify(viewer, WEFT_LOG_WARNING,
               "%s is unchanged and keeps its key frames, since a path needs one; I adds one",
               viewer->keys.file);
    else
        notify(viewer, WEFT_LOG_INFO, "there is no key frame to save; I adds one");
}

WeftStatus save_edits(Viewer *viewer, WeftError *error) {
    const bool has_level = is_level_unsaved(viewer), has_keys = viewer->keys.count;
    WeftStatus status = WEFT_OK;
    if (viewer->info->rig && (has_level || !has_keys || !pins_are_saved(&viewer->pins)))
        status = save_project(viewer, has_level, NULL, error);
    /* The key frames are kept even if the project cannot be written. */
    if (has_keys)
        TRY(save_path(viewer, error));
    else if (has_level && !status)
        print_level(viewer);
    if (!has_keys &&
        (viewer->keys.seen.st_mode || (!has_level && (!viewer->info->rig || *viewer->keys.file))))
        report_empty_path(viewer);
    return status;
}

WeftStatus save_view(Viewer *viewer, WeftError *error) {
    WeftKeyFrame look = viewport_look(&viewer->viewport);
    weft_path_change_level(&look, 1, viewer->viewport.level, output_level(viewer));
    look = rounded_look(look);
    const WeftStatus status =
        viewer->info->rig ? save_project(viewer, true, &look, error) : WEFT_OK;
    /* The options serve where the project cannot be written, unless it holds an earlier level. */
    if (status && !is_same_level(viewer->project.level, NO_LEVEL))
        return status;
    char aim[128];
    snprintf(aim, sizeof aim, "--yaw %.10g --pitch %.10g --roll %.10g --hfov %.10g", look.yaw,
             look.pitch, look.roll, look.hfov);
    print_options(viewer, "this view is", aim);
    return status;
}
