/* The thread that reads, stitches and filters, so that the window answers meanwhile. The window
 * sends requests, and gets frames. */
#ifndef WEFT_VIEWER_PLAYER_H
#define WEFT_VIEWER_PLAYER_H

#include "pins.h"
#include "seam_overlay.h"

typedef enum Stage {
    STAGE_COLOUR,
    STAGE_GREY,
    STAGE_BLURRED,
    STAGE_EDGES,
    STAGE_SHARP_EDGES,
    STAGE_AREAS,
    STAGE_COST,
} Stage;

typedef struct Request {
    Stage stage;
    int camera; /* the only one to show, or ALL_CAMERAS */
    bool seams, playing, flow;
    bool dragging;  /* a pin or the timeline is held, so playback pauses and seams are updated first
                     */
    int seeks;      /* how many there have been */
    int64_t sought; /* the frame that the last of them went to */
    int64_t steps;  /* the sum of all steps since then, in frames */
} Request;

typedef struct Frame {
    Request request; /* the one that this frame answers */
    WeftImage picture, overlay;
    uint64_t picture_version, overlay_version; /* they change with the pixels; 0 for no picture */
    Outline outline;
    WeftView view_in_rig; /* the picture's view, in the axes that pins are in */
    int64_t index, goal;  /* They differ during a long move. */
    bool at_end;
    bool is_stale;  /* the seams have moved since the picture was made */
    double seconds; /* how long its picture took to make */
    WeftError failure;
} Frame;

typedef struct Player Player;

/* Makes the first frame, and from then on has the footage and its device to itself. Each frame is
 * announced by an SDL_USEREVENT. Stop the player even after a failure. */
WeftStatus player_start(Footage *footage, const Request *request, const PinList *pins,
                        Player **player, WeftError *error);
void player_stop(Player *player);

void player_request(Player *player, const Request *request, const PinList *pins);

/* A new frame, which is valid until the next new one is taken; or NULL. */
const Frame *player_take(Player *player);

#endif
