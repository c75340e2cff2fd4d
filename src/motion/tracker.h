/* Follows how a rig turns, from small grey pictures of what it sees. */
#ifndef WEFT_MOTION_TRACKER_H
#define WEFT_MOTION_TRACKER_H

#include "base/vector.h"

#include <weft/view.h>

typedef struct Tracker Tracker;

typedef struct Tracked {
    /* From the rig's axes in this frame to its axes in the first frame. */
    Matrix3 to_first;
    /* If this is false, the frame had too little detail that moved as one, as after a cut or in the
     * dark. `to_first` is then that of the frame before, and tracking goes on from there. After
     * blank frames, the next is compared with the last before them, and so makes up their turn. */
    bool is_found;
} Tracked;

/* Chooses the view, in the rig's axes, that the pictures are to show. It has no window. `seen` is a
 * GRAY picture of the whole sphere, equirectangular and of any size, which is not 0 where the rig
 * sees. */
WeftView tracker_choose_view(const WeftImage *seen);

/* `view` is from tracker_choose_view, and `seen` is a GRAY picture in that view. */
WeftStatus tracker_create(const WeftView *view, const WeftImage *seen, Tracker **tracker,
                          WeftError *error);
void tracker_destroy(Tracker *tracker);

/* Takes the next frame, which is a GRAY picture in the view. It uses only the frames so far, and
 * allocates nothing. The result is the same on every machine. */
Tracked tracker_add(Tracker *tracker, const WeftImage *picture);

/* The next frame is the first again. */
void tracker_reset(Tracker *tracker);

#endif
