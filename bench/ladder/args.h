/* What every kernel of the ladder takes. Buffers: the source, the target.
 *
 * The source is RGBA or grey, the border rule is clamp, and rows start at multiples of 16 bytes. */
#ifndef WEFT_BENCH_LADDER_ARGS_H
#define WEFT_BENCH_LADDER_ARGS_H

#include "kernels/edges/args.h"

typedef struct LadderArgs {
    EdgesArgs picture;
    i32 threads[2];
    i32 tile[2]; /* the pixels that a block makes */
} LadderArgs;

enum { PACKED_BLUR_ROWS = 16 };

#endif
