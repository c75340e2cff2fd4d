/* CI runs the GPU source on PoCL, which takes far longer to optimise a filter's many entries than
 * the tests take to run them. CI defines QUICK_BUILD, so that the kernels which follow this header
 * are not optimised. PoCL 3.1 would get the demosaicing's sliding window wrong, so that comes
 * first. */
#ifndef WEFT_KERNELS_QUICK_BUILD_H
#define WEFT_KERNELS_QUICK_BUILD_H

#ifdef QUICK_BUILD
#pragma clang optimize off
#endif

#endif
