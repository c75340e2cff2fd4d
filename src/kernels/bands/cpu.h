/* How the band kernels' work is divided on the CPU. */
#ifndef WEFT_KERNELS_BANDS_CPU_H
#define WEFT_KERNELS_BANDS_CPU_H

#include "kernels/bands/lattice.h"
#include "kernels/kernel.h"

enum { CENTRES_A_JOB = 8192, SHRINK_ROWS_A_JOB = 8, MERGE_ROWS_A_JOB = 4, PATCHES_A_JOB = 256 };

DECLARE_CPU_KERNEL(band_centre);
DECLARE_CPU_KERNEL(band_shrink);
DECLARE_CPU_KERNEL(band_merge);
DECLARE_CPU_KERNEL(patch_shares);
DECLARE_CPU_KERNEL(patch_tones);

static inline ShrinkData shrink_data(u8 *const *buffers) {
    return (ShrinkData){(const Window *)buffers[SHRINK_FINE_WINDOWS],
                        (const Window *)buffers[SHRINK_WINDOWS],
                        (const Spread *)buffers[SHRINK_SPREADS],
                        (const i16 *)buffers[SHRINK_FINE_CELLS],
                        buffers[SHRINK_FINE_WEIGHTS],
                        (i16 *)buffers[SHRINK_CELLS],
                        (u16 *)buffers[SHRINK_WEIGHTS]};
}

static inline MergeData merge_data(u8 *const *buffers) {
    return (MergeData){
        (const Window *)buffers[MERGE_WINDOWS],   (const Window *)buffers[MERGE_COARSE_WINDOWS],
        (const u16 *)buffers[MERGE_WEIGHTS],      (i16 *)buffers[MERGE_CELLS],
        (const i16 *)buffers[MERGE_COARSE_CELLS], (i16 *)buffers[MERGE_BLEND],
        (const i16 *)buffers[MERGE_COARSE_BLEND]};
}

static inline LatticeData lattice_data(u8 *const *buffers) {
    return (LatticeData){(const Tile *)buffers[LATTICE_TILES],
                         (const Patch *)buffers[LATTICE_PATCHES],
                         (const Place *)buffers[LATTICE_PLACES],
                         (const Window *)buffers[LATTICE_WINDOWS],
                         buffers[LATTICE_FIELD],
                         (Shares *)buffers[LATTICE_SHARES],
                         (const WarpCamera *)buffers[LATTICE_CAMERAS],
                         (Tones *)buffers[LATTICE_TONES]};
}

#endif
