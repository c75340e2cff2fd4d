/* Drawing any rectangle of the frame that was measured last, one window at a time. So neither the
 * output nor all of the sources need be in memory at once.
 *
 * On the CPU the prepared sources lie in the spool, which is trimmed after each window. A GPU that
 * has no room for them all is sent only the cameras that a window needs. */
#ifndef WEFT_STITCH_WINDOWS_H
#define WEFT_STITCH_WINDOWS_H

#include "stitch/renderer.h"

typedef struct Windows {
    int width, height; /* of the largest window; multiples of TILE */
    size_t room;       /* the most bytes that the set may take on a GPU */
    FrameSet set;
    bool has_camera[WEFT_MAX_CAMERAS]; /* Which cameras the set holds, for views of these steps. */
    float least_step, most_step;
    Renderer renderer;
    WeftImage drawn; /* the window, on the device */
    Tile *tiles;     /* its tiles, on the host */
} Windows;

/* A GPU's windows are larger, since each may need other cameras to be sent. */
void windows_plan(Windows *windows, Plan *plan);
void windows_release(Windows *windows, WeftDevice *device);

/* Call this when the frames or the rig model change. */
static inline void windows_forget(Windows *windows) {
    windows->most_step = 0;
    windows->renderer.view = (RenderView){0};
}

/* Returns how many bytes a window takes on the device, without its sources. */
size_t window_bytes(const Windows *windows, const Plan *plan);

/* Returns the pixels of the face's tiles that a rectangle meets. */
WeftRect whole_tiles(WeftRect rect, Box face);

/* Prepares the roll call's frames, and queues the rig model's measuring of them. */
WeftStatus windows_measure(WeftStitcher *stitcher, WeftError *error);

/* Draws a rectangle of a view into an image in host memory, which has its size and the output's
 * format. There is no fill and no nadir. The bytes do not depend on the rectangle, unless the
 * chroma is subsampled; its corner must then be even. The roll call's frames must still be valid,
 * and the rig model must have blended them. */
WeftStatus stitcher_draw_plain(WeftStitcher *stitcher, const RenderView *view, WeftRect rect,
                               const WeftImage *image, WeftError *error);

/* Lays the nadir's picture over such an image. */
WeftStatus stitcher_draw_nadir(WeftStitcher *stitcher, const RenderView *view, WeftRect rect,
                               const WeftImage *image, WeftError *error);

#endif
