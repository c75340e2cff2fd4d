/* Which of a GPU's entry points composes a tile. */
#ifndef WEFT_KERNELS_WARP_ENTRIES_H
#define WEFT_KERNELS_WARP_ENTRIES_H

#include "kernels/tiles/args.h"

/* Returns kernel_compose_420's entry point for single tiles or for seam tiles, or NULL if it has
 * none for this format and filter. */
const char *compose_420_entry(const RenderArgs *args, int kind);

#endif
