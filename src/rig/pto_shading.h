/* A camera's shading, in the `red`, `green` and `blue` fields of its `#weft camera` line. */
#ifndef WEFT_RIG_PTO_SHADING_H
#define WEFT_RIG_PTO_SHADING_H

#include "rig/pto_edit.h"

typedef struct ShadingText {
    char colors[3][(WEFT_SHADING_STEPS + 1) * NUMBER_BYTES];
} ShadingText;

/* Leaves a colour alone if its field is absent. */
WeftStatus pto_shading_read(const Line *line, WeftCamera *camera, WeftError *error);

/* Edits the colours that have changed. `before` is NULL for a new line. The edits point into
 * `text`. */
void pto_shading_edit(Edits *edits, const WeftCamera *camera, const WeftCamera *before,
                      ShadingText *text);

#endif
