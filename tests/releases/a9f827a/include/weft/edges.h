/* Grey, a 7x7 blur and the Sobel magnitude, alone or in one pass. docs/edges.md gives the
 * arithmetic, which is exact. */
#ifndef WEFT_EDGES_H
#define WEFT_EDGES_H

#include <weft/device.h>

/* The last stage to run. They run in the order grey, blur, edges. */
typedef enum WeftEdgesStage {
    WEFT_EDGES_STAGE_EDGES = 0,
    WEFT_EDGES_STAGE_BLUR = 1,
    WEFT_EDGES_STAGE_GRAY = 2,
} WeftEdgesStage;

/* What each stage reads outside its own input. */
typedef enum WeftBorder {
    WEFT_BORDER_CLAMP = 0, /* the nearest pixel */
    WEFT_BORDER_ZERO = 1,
    WEFT_BORDER_WRAP = 2, /* the left and right edges join, and rows are clamped: for panoramas */
} WeftBorder;

typedef struct WeftEdgesParams {
    size_t size;
    WeftEdgesStage stage;
    WeftBorder border;
    /* True by default. False takes the edges straight from grey, and contradicts the blur stage. */
    bool blur;
    /* Receives "gray", "blur" and "edges", as far as they are computed. Each costs a pass. */
    WeftDump dump;
    void *user;
} WeftEdgesParams;

WEFT_API void weft_edges_defaults(WeftEdgesParams *params, size_t size);

/* The source has any format but a Bayer mosaic. Its top 8 bits count, and alpha is ignored. Of YUV,
 * the luma is taken as it is, in either range; rgb210 is cut off to 0 to 255. A grey source passes
 * the first stage unchanged, so the blur or the Sobel filter can run alone.
 *
 * The target is WEFT_FORMAT_GRAY of the same size and does not overlap the source. Each lies in
 * host memory or in the device's. No intermediate picture is written to either. */
WEFT_API WeftStatus weft_edges(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                               const WeftEdgesParams *params, WeftError *error);

#endif
