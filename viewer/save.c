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

WeftStatus save_pins(Viewer *viewer, WeftError *error) {
    const FootageInfo *info = viewer->info;
    if (!info->project && !*viewer->new_project)
        choose_name("pto", viewer->new_project, sizeof viewer->new_project);
    const char *path = info->project ? info->project : viewer->new_project;
    TRY(pins_save(&viewer->pins, info, path, error));
    const int count = viewer->pins.now.count;
    notify(viewer, WEFT_LOG_INFO, "saved %s with %d pin%s", path, count, count == 1 ? "" : "s");
    return WEFT_OK;
}
