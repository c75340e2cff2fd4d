/* A proxy is a small grey picture of all that the job's rig sees, from which its motion or its
 * level is found. It has the same bytes on every device. */
#ifndef WEFT_JOB_PROXY_H
#define WEFT_JOB_PROXY_H

#include "job/remap.h"

#include <weft/job.h>

/* Set the first two fields and zeros, and close it even after a failure. */
typedef struct Proxy {
    WeftView (*choose_view)(const WeftImage *seen);
    bool is_busy; /* It draws every frame, so that speed counts for more than smooth seams. */
    /* These are set by the first frame. `seen` is not 0 where a camera sees. */
    WeftView view;
    WeftImage picture, seen;
    WeftDevice *device;
    WeftStitcher *stitcher;
    Remap *remap;
} Proxy;

/* Draws the frames, one for each camera, into the proxy's picture. `turns` is for a rolling
 * shutter, as weft_stitcher_set_shutter takes it, or NULL. */
WeftStatus proxy_draw(Proxy *proxy, const WeftJob *job, const WeftImage *frames,
                      const double *turns, WeftError *error);

void proxy_close(Proxy *proxy);

#endif
