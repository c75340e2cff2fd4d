/* A proxy is a small grey picture of all that the job's rig sees, from which its motion or its level
 * is found. It has the same bytes on every device. */
#ifndef WEFT_JOB_PROXY_H
#define WEFT_JOB_PROXY_H

#include <weft/job.h>

/* Set `choose_view` and zeros, and close it even after a failure. */
typedef struct Proxy {
    WeftView (*choose_view)(const WeftImage *seen);
    /* These are set by the first frame. `seen` is not 0 where a camera sees. */
    WeftView view;
    WeftImage picture, seen;
    WeftStitcher *stitcher;
} Proxy;

/* Draws the frames, one for each camera, into the proxy's picture. `turns` is for a rolling shutter,
 * as weft_stitcher_set_shutter takes it, or NULL. */
WeftStatus proxy_draw(Proxy *proxy, const WeftJob *job, const WeftImage *frames, const double *turns,
                      WeftError *error);

void proxy_close(Proxy *proxy);

#endif
