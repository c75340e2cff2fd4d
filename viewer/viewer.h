/* The state of the window's thread, which controls.c changes, present.c shows and save.c writes. */
#ifndef WEFT_VIEWER_VIEWER_H
#define WEFT_VIEWER_VIEWER_H

#include "key_frames.h"
#include "player.h"
#include "project.h"
#include "tiles.h"
#include "window.h"

typedef enum Drag { DRAG_NOTHING, DRAG_PICTURE, DRAG_PIN, DRAG_ROLL, DRAG_TIME } Drag;

typedef struct Viewer {
    const FootageInfo *info;
    char device_name[32];
    Player *player;
    const Frame *frame;
    int64_t shown_index; /* that frame's, which outlasts it */
    Request request;
    Pins pins;
    Project project;
    KeyFrames keys;
    bool follows_path;
    double saved_level[3]; /* the last that was written or printed, or else the job's */

    Window window;
    WeftDevice *device; /* for the tiles */
    Tiles picture_tiles, overlay_tiles;
    Viewport viewport;

    Point pointer;
    Drag drag;
    bool holds_control;
    int held_pin;
    bool has_begun_move; /* the held pin's first position is in the undo history */

    char notice[sizeof(WeftError)];
    double notice_end;
    bool shows_help, shows_guides, hides_timeline, asks_to_quit;
    bool needs_drawing, is_done;
} Viewer;

/* controls.c */
extern const char common_keys[], rig_keys[];
void handle_event(Viewer *viewer, const SDL_Event *event);
void send_request(Viewer *viewer);
void request_quit(Viewer *viewer);
void seek_to(Viewer *viewer, int64_t frame);
int64_t wanted_frame(const Viewer *viewer); /* the one that is shown, unless a seek is under way */

/* pin_controls.c. The pointer grabs a pin, or else a seam, which gets one, or else the picture. */
WeftStatus grab_at_pointer(Viewer *viewer, WeftError *error);
WeftStatus move_pin(Viewer *viewer, WeftError *error);
WeftStatus remove_pin(Viewer *viewer, WeftError *error);

/* path_controls.c */
extern const char look_keys[];
WeftStatus press_look_key(Viewer *viewer, SDL_Keysym key, WeftError *error);
void follow_path(Viewer *viewer);

/* timeline.c. The height is 0 if there is no timeline. With `snaps`, a key frame nearby is hit. */
int timeline_height(const Viewer *viewer);
int64_t timeline_frame_at(const Viewer *viewer, double x, bool snaps);
void timeline_draw(const Viewer *viewer);

/* present.c */
void present(Viewer *viewer);
WeftStatus draw_scene(Viewer *viewer, WeftError *error); /* all but text, guides and timeline */
bool locate_pin(const Viewer *viewer, int index, Point *in_window);
bool locate_stroke(const Viewer *viewer, const Stroke *stroke, Point in_window[2]);

/* Shows a message in the window for a few seconds, and prints it on standard error. */
void notify(Viewer *viewer, WeftLogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* save.c. Each says where it has written. */
WeftStatus save_window(Viewer *viewer, WeftError *error);
WeftStatus save_picture(Viewer *viewer, WeftError *error);
WeftStatus save_edits(Viewer *viewer,
                      WeftError *error); /* the key frames, the level and the pins */
WeftStatus save_view(Viewer *viewer, WeftError *error);
void report_empty_path(Viewer *viewer);

/* Names the edits that quitting would lose, such as "the pins"; NULL if there are none. */
const char *unsaved_edits(const Viewer *viewer);

#endif
