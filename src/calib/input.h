/* An input of the calibrator: what the caller said of it, and small grey copies of its frames. */
#ifndef WEFT_CALIB_INPUT_H
#define WEFT_CALIB_INPUT_H

#include <weft/calibrate.h>

#include "calib/gray.h"

enum { MAX_MOMENTS = WEFT_MAX_CALIBRATION_MOMENTS };

typedef struct Input {
    /* The input owns copies of all that this points to. From the first frame on, the lens is that
     * of the picture: it has the frames' width, and any circle that they show. */
    WeftCalibrateInput info;
    bool borrows_mask; /* The mask is an earlier input's copy. */
    WeftFormat format;
    int width, height; /* They are the picture's, of which the frames may be smaller copies. */
    int frame_width, frame_height, frame_count;
    double max_pixels; /* Frames are scaled down to at most this many pixels. */
    Pyramid frames[MAX_MOMENTS];
    Gray clearance; /* It has no pixels unless there is a known lens or a mask. */
    bool is_judged; /* The next two are known for the frames so far. */
    WeftPictureKind kind;
    bool is_one_piece; /* Its detail goes on across the line that would part two lenses. */
} Input;

/* `info` must have a name. After a failure there is nothing to free. */
WeftStatus input_create(Input *input, const WeftCalibrateInput *info, WeftDevice *device,
                        WeftError *error);
void input_free(Input *input);

/* Gives up the input's own copy of its mask, if an earlier input has the same. */
void input_share_mask(Input *input, const Input *earlier);

/* The frame must have been checked. A failure leaves the input as it was. */
WeftStatus input_add_frame(Input *input, const WeftImage *frame, WeftDevice *device,
                           WeftError *error);

#endif
