/* Turns a picture into the levels of texels that the overlay kernel reads. */
#ifndef WEFT_STITCH_NADIR_TEXTURE_H
#define WEFT_STITCH_NADIR_TEXTURE_H

#include "ops/arena.h"

/* The texels are coded as the components of `output` are. The finest level's longer side is at most
 * `longest`. The texture lies in the arena. */
WeftStatus nadir_texture_make(Arena *arena, const WeftImage *picture, const WeftImage *output,
                              int longest, DeviceRef *texture, int *level_count, WeftError *error);

#endif
