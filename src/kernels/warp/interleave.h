/* A file that has long chains of arithmetic includes this first. Many processors cannot overlap
 * such chains by themselves, and on x86 gcc interleaves them only if it is asked to. clang always
 * does. */
#ifndef WEFT_KERNELS_WARP_INTERLEAVE_H
#define WEFT_KERNELS_WARP_INTERLEAVE_H

#if defined(__x86_64__) && !defined(__clang__)
/* The build's own options are repeated, so that no version of gcc can drop them here. */
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off", "no-strict-aliasing",  \
                     "no-trapping-math")
#endif

#endif
