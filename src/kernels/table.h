/* Declares every kernel. A family's kernels.c defines `kernel_NAME`, and the checker requires a
 * test case for each. */
#ifndef WEFT_KERNELS_TABLE_H
#define WEFT_KERNELS_TABLE_H

#include "kernels/kernel.h"

#define KERNEL_ROW(name) extern const Kernel kernel_##name;
#include "kernels/table.def"
#undef KERNEL_ROW

#endif
