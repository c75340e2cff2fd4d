/* What each sink pad has delivered, and whether its camera is lost. Input N is sink_N, and outlives
 * that pad. Times are running times. */
#ifndef WEFT_GSTREAMER_INPUTS_H
#define WEFT_GSTREAMER_INPUTS_H

#include <gst/video/video.h>
#include <weft/image.h>

typedef enum PadState { PAD_RELEASED, PAD_ENDED, PAD_OPEN } PadState;

typedef struct Input {
    char name[16];
    PadState state;
    GstBuffer *frame; /* The latest one, or NULL. */
    GstVideoInfo
        info;         /* Of that frame, or else of the pad's caps. Its width is 0 without either. */
    GstClockTime due; /* When that frame ends. */
    bool is_lost;
    bool is_detached; /* The frame is a copy, which keeps nothing of upstream's pool. */
    GstVideoFrame mapped;
    WeftImage image; /* It has planes while the frame is mapped. */
} Input;

typedef struct Inputs {
    GstElement *element;
    Input *all;
    int count;
    bool have_changed; /* An input has a new description. The caller clears this. */
    bool have_begun;   /* Some frame has come since the start or the last flush. */
    GstClockTime began;
    GstClockTime busy_until; /* The element has kept live cameras waiting until then. */
} Inputs;

/* Adds inputs, up to this count. */
void inputs_grow(Inputs *inputs, int count);
void inputs_free(Inputs *inputs);

/* Drops the frames and forgets the losses, as after a flush. */
void inputs_reset(Inputs *inputs);

/* Takes each pad's caps, and its frame for the output that starts at `now`. */
void inputs_collect(Inputs *inputs, GstClockTime now);

/* Fails if a frame has come without caps. */
WeftStatus inputs_check_caps(const Inputs *inputs, WeftError *error);

/* Finds which cameras are lost or back, and tells the bus. Returns false if there is nothing to
 * stitch for this moment. */
bool inputs_check_losses(Inputs *inputs, GstClockTime now, bool excludes);

/* Says that the element did not take frames between these times. */
void inputs_excuse(Inputs *inputs, GstClockTime from, GstClockTime until);

/* Returns the first input that has a description, or NULL. */
const Input *inputs_first_described(const Inputs *inputs);

/* Gives each input's image its planes, unless it has no frame, or is lost and excluded. Unmap them
 * afterwards, even after a failure. */
WeftStatus inputs_map(Inputs *inputs, bool excludes, WeftError *error);
void inputs_unmap(Inputs *inputs);

#endif
