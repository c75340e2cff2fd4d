/* The formats that a frame passes through: inputs -> source -> target -> output. The warp reads the
 * source and writes the target; a step between equal formats is skipped. */
#ifndef WEFT_STITCH_FORMATS_H
#define WEFT_STITCH_FORMATS_H

#include "kernels/warp/args.h"
#include "stitch/scene.h"

typedef struct Formats {
    WeftFormat source;
    SourceLayout layout;
    WeftImage target, output; /* descriptions */
} Formats;

WeftStatus formats_choose(Formats *formats, const Scene *scene, const WeftImage *inputs,
                          const WeftStitchParams *params, WeftError *error);

/* RGB for a mosaic, and any other format itself. */
WeftFormat developed_format(WeftFormat format);

/* Where the first chroma sample lies, in luma pixels; 0 along an axis that is not halved. */
void chroma_offset(const SourceLayout *layout, WeftSiting siting, double offset[2]);

#endif
