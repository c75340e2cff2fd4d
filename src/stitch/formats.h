/* The formats that a frame passes through: inputs -> source -> target -> output. The warp reads the
 * source and writes the target; a step between equal formats is skipped. */
#ifndef WEFT_STITCH_FORMATS_H
#define WEFT_STITCH_FORMATS_H

#include "stitch/render_view.h"
#include "stitch/scene.h"

typedef struct Formats {
    WeftFormat source;
    SourceLayout layout;
    WeftImage target, output; /* descriptions, at the size of the stitcher's own view */
} Formats;

WeftStatus formats_choose(Formats *formats, const Scene *scene, const RenderView *view,
                          const WeftImage *inputs, const WeftStitchParams *params,
                          WeftError *error);

/* Where the first chroma sample lies, in luma pixels; 0 along an axis that is not halved. */
void chroma_offset(const SourceLayout *layout, WeftSiting siting, float offset[2]);

#endif
