/* The arguments of the kernel that copies the costs into the host's pinned memory. It leaves out
 * the chunks that are not listed, which are about half of the planes and never change. */
#ifndef WEFT_KERNELS_SEAM_DOWNLOAD_ARGS_H
#define WEFT_KERNELS_SEAM_DOWNLOAD_ARGS_H

#include "kernels/seam/args.h"

enum { DOWNLOAD_CHUNKS, DOWNLOAD_RESULTS, DOWNLOAD_HOST_RESULTS, DOWNLOAD_BUFFERS };

/* The two planes of steps have words, and the other two bytes. */
enum { RESULT_PLANES = 4 };

typedef struct DownloadArgs {
    i32 chunk_count, plane_cells;
} DownloadArgs;

#endif
