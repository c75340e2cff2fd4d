/* Which pixels of a view the cameras saw, in the frame that was blended last. */
#ifndef WEFT_STITCH_FILL_GAPS_H
#define WEFT_STITCH_FILL_GAPS_H

#include "kernels/fill/args.h"
#include "stitch/renderer.h"

/* Coverage is found in windows of up to this size. */
enum {
    COVERAGE_WIDTH = 1024,
    COVERAGE_HEIGHT = 512,
    COVERAGE_TILES_A_WINDOW = COVERAGE_WIDTH * COVERAGE_HEIGHT / TILE_PIXELS,
};

typedef struct GapFinder {
    Renderer renderer;
    DeviceRef found;
    TileCoverage *tiles; /* pinned: the answer of gaps_find */
    Fence downloaded;
} GapFinder;

/* Start from zeros, and release the finder even after a failure. */
WeftStatus gaps_plan(GapFinder *finder, Plan *plan, WeftError *error);
void gaps_release(GapFinder *finder, WeftDevice *device);

/* Queues the finding of a TileCoverage for each tile that the renderer has planned last. */
void gaps_queue(const Renderer *renderer, const Plan *plan, const RigModel *model, DeviceRef found);

/* Returns the coverage of a window's tiles, row by row. It is valid until the next call. This waits
 * for the device. */
const TileCoverage *gaps_find(GapFinder *finder, const Plan *plan, const RigModel *model,
                              const RenderView *view, int face, Box window);

/* Gives each pixel of a small view its PixelKind. A pixel counts as seen only if its colour owes
 * nothing to a gap, even to one that is narrower than it. `scratch` has a byte for each pixel. */
void gaps_classify(GapFinder *finder, const Plan *plan, const RigModel *model,
                   const RenderView *view, u8 *kinds, u8 *scratch);

/* Returns a view that shows all of a face in a picture of this size. */
RenderView view_resized(const RenderView *view, int face, int width, int height);

#endif
