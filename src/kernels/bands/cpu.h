/* How the band kernels' work is divided on the CPU. */
#ifndef WEFT_KERNELS_BANDS_CPU_H
#define WEFT_KERNELS_BANDS_CPU_H

#include "kernels/bands/pyramid.h"
#include "kernels/kernel.h"

enum { CENTRES_A_JOB = 8192, REDUCE_ROWS_A_JOB = 8, COLLAPSE_ROWS_A_JOB = 4 };

DECLARE_CPU_KERNEL(band_centre);
DECLARE_CPU_KERNEL(band_reduce);
DECLARE_CPU_KERNEL(band_collapse);

static inline ClippingData clipping_data(u8 *const *buffers) {
    return (ClippingData){(i16 *)buffers[CENTRE_CELLS], buffers[CENTRE_MARKS],
                          (const Roi *)buffers[CENTRE_ROIS], buffers[CENTRE_WEIGHTS],
                          buffers[CENTRE_ABSENT]};
}

static inline ReduceData reduce_data(u8 *const *buffers) {
    return (ReduceData){(const Roi *)buffers[REDUCE_FINE_ROIS],
                        (const Roi *)buffers[REDUCE_ROIS],
                        (const TapSpacing *)buffers[REDUCE_SPACINGS],
                        (const i16 *)buffers[REDUCE_FINE_CELLS],
                        buffers[REDUCE_FINE_WEIGHTS],
                        (i16 *)buffers[REDUCE_CELLS],
                        (u16 *)buffers[REDUCE_WEIGHTS]};
}

static inline CollapseData collapse_data(u8 *const *buffers) {
    return (CollapseData){
        (const Roi *)buffers[COLLAPSE_ROIS],         (const Roi *)buffers[COLLAPSE_COARSE_ROIS],
        (const u16 *)buffers[COLLAPSE_WEIGHTS],      (i16 *)buffers[COLLAPSE_CELLS],
        (const i16 *)buffers[COLLAPSE_COARSE_CELLS], (i16 *)buffers[COLLAPSE_BLEND],
        (const i16 *)buffers[COLLAPSE_COARSE_BLEND]};
}

#endif
