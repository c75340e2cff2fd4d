/* The thread that reads, stitches and filters, so that the window answers meanwhile. The window
 * says what it wishes to see, and gets frames. */
#ifndef WEFT_VIEWER_PLAYER_H
#define WEFT_VIEWER_PLAYER_H

#include "pins.h"
#include "seam_art.h"

typedef enum Stage {
    STAGE_COLOUR,
    STAGE_GREY,
    STAGE_BLURRED,
    STAGE_EDGES,
    STAGE_SHARP_EDGES,
    STAGE_AREAS,
    STAGE_COST,
} Stage;

typedef struct Wish {
    Stage stage;
    int camera; /* the only one to show, or ALL_CAMERAS */
    bool seams, playing;
    bool dragging; /* a pin is held: time stands still, and seams come before pictures */
    int64_t steps; /* the sum of all steps and seeks so far, in frames */
} Wish;

typedef struct Frame {
    Wish wish; /* that it answers */
    WeftImage picture, overlay;
    uint64_t picture_version, overlay_version; /* they change with the pixels; 0 for no picture */
    Outline outline;
    int64_t index;
    bool at_end;
    bool is_behind; /* the picture has yet to follow the seams */
    double seconds; /* that its picture took */
    WeftError failure;
} Frame;

typedef struct Player Player;

/* Makes the first frame, and from then on has the footage and its device to itself. Each frame is
 * announced by an SDL_USEREVENT. Stop the player even after a failure. */
WeftStatus player_start(Footage *footage, const Wish *wish, const PinList *pins, Player **player,
                        WeftError *error);
void player_stop(Player *player);

void player_ask(Player *player, const Wish *wish, const PinList *pins);

/* A new frame, which is valid until the next new one is taken; or NULL. */
const Frame *player_take(Player *player);

#endif
