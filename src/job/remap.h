/* Draws what a stitcher's fixed view shows, in grey, through a table of taps in small copies of the
 * frames. For a view as coarse as a proxy's this is several times as fast as the stitcher, whose
 * meshes then fit few tiles. */
#ifndef WEFT_JOB_REMAP_H
#define WEFT_JOB_REMAP_H

#include <weft/stitch.h>

typedef struct Remap Remap;

/* Returns false for frames that only a stitcher can turn into grey, such as mosaics. */
bool remap_takes(const WeftImage *frames, int count);

/* The stitcher has stitched these frames, one for each camera. `sources` gives each camera's input.
 * Destroy the remap even after a failure. */
WeftStatus remap_create(WeftStitcher *stitcher, const WeftImage *frames, const int *sources,
                        int count, Remap **remap, WeftError *error);
void remap_destroy(Remap *remap);

/* `picture` is GRAY, in host memory, and has the view's size. An absent camera's part is black. */
WeftStatus remap_draw(Remap *remap, WeftDevice *device, const WeftImage *frames,
                      const WeftImage *picture, WeftError *error);

#endif
