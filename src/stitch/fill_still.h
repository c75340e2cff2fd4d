/* Filling a still, on the host and one rectangle at a time.
 *
 * When the first gap is met, each face of the view is drawn small and worked out as a sketch. A gap
 * is then painted from the smooth fill and from full-size pixels, which are drawn again where the
 * sketch says. So the output is never read, and the bytes do not depend on the rectangles. */
#ifndef WEFT_STITCH_FILL_STILL_H
#define WEFT_STITCH_FILL_STILL_H

#include "base/util.h"
#include "stitch/fill.h"
#include "stitch/fill_cap.h"

enum {
    SKETCH_PIXELS = 1 << 20, /* in all faces together */
    SMOOTH_SPACING = 4,      /* of the smooth fill's lattice, in pixels of the sketch */
    SOURCE_BLOCK = 128,      /* Full-size pixels are drawn again in squares of this side. */
    MOST_SOURCE_BYTES = 16 << 20,
};

/* Its pixels follow it in memory. */
typedef struct SourceBlock {
    SampleLayout layout;
    Planes planes;
} SourceBlock;

/* How the gaps of one face are painted. */
typedef struct FaceFill {
    Box box;      /* the face's pixels */
    Sketch shape; /* without its pictures */
    SketchPixel *pixels;
    u16 (*smooth)[3];     /* on a lattice of pixel corners, from edge to edge */
    SourceBlock **blocks; /* for each square of the face: its pixels, if they are at hand */
} FaceFill;

struct StillFill {
    RenderView view;
    FaceFill faces[MOST_FACES]; /* The view's own are followed by those of its caps. */
    Cap caps[2];
    size_t block_bytes;
};

static inline int block_count(Box face) {
    return DIVIDE_UP(face.width, SOURCE_BLOCK) * DIVIDE_UP(face.height, SOURCE_BLOCK);
}

static inline bool fills_still(const Plan *plan) {
    return plan->params.fills && plan->params.still;
}

/* Returns the most memory that filling a still takes on the host, beside the plan's arena. */
size_t fill_bytes(const Plan *plan, const RenderView *view);

/* Works out the stitcher's `fill.still`, for its view and the frame that was measured last. */
WeftStatus still_fill_analyse(WeftStitcher *stitcher, WeftError *error);

void still_fill_drop_blocks(StillFill *still);

/* Call this when the frame changes. */
void still_fill_forget(Fill *fill);

/* Paints the gaps in a rectangle of a view, whose faces are the still's from `first_face` on. */
WeftStatus still_fill_paint(WeftStitcher *stitcher, const RenderView *view, int first_face,
                            WeftRect rect, const WeftImage *image, WeftError *error);

/* Paints the gaps of an image that stitcher_draw_plain has drawn of the stitcher's view. It does
 * nothing unless the parameters ask for a fill. */
WeftStatus fill_paint(WeftStitcher *stitcher, WeftRect rect, const WeftImage *image,
                      WeftError *error);

/* Does the same for the whole view, in an image that is being drawn on the device. */
WeftStatus fill_whole_still(WeftStitcher *stitcher, const WeftImage *image, WeftError *error);

#endif
