/* The state of the window's thread, which controls.c changes, present.c shows and save.c writes. */
#ifndef WEFT_VIEWER_VIEWER_H
#define WEFT_VIEWER_VIEWER_H

#include "player.h"
#include "tiles.h"
#include "window.h"

#include <limits.h>

typedef enum Drag { DRAG_NOTHING, DRAG_PICTURE, DRAG_PIN } Drag;

typedef struct Viewer {
    const FootageInfo *info;
    char device_name[32];
    Player *player;
    const Frame *frame;
    Request request;
    Pins pins;
    char new_project[PATH_MAX]; /* where a calibrated rig has been saved */

    Window window;
    WeftDevice *device; /* for the tiles */
    Tiles picture_tiles, overlay_tiles;
    Viewport viewport;

    Point pointer;
    Drag drag;
    int held_pin;
    bool has_begun_move; /* the held pin's first position is in the undo history */

    char notice[sizeof(WeftError)];
    double notice_end;
    bool shows_help, asks_to_quit;
    bool needs_drawing, is_done;
} Viewer;

/* controls.c */
extern const char common_keys[], rig_keys[];
void handle_event(Viewer *viewer, const SDL_Event *event);
void request_quit(Viewer *viewer);

/* present.c */
void present(Viewer *viewer);
WeftStatus draw_scene(Viewer *viewer, WeftError *error); /* all but text */
bool locate_pin(const Viewer *viewer, int index, Point *in_window);
bool locate_stroke(const Viewer *viewer, const Stroke *stroke, Point in_window[2]);

/* Shows a message in the window for a few seconds, and prints it on standard error. */
void notify(Viewer *viewer, WeftLogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* save.c. Each says where it has written. */
WeftStatus save_window(Viewer *viewer, WeftError *error);
WeftStatus save_picture(Viewer *viewer, WeftError *error);
WeftStatus save_pins(Viewer *viewer, WeftError *error);

#endif
