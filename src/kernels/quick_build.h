/* CI runs the GPU source on PoCL, which takes far longer to optimise a filter's many entries than
 * the tests take to run them. Such a program includes this early, and CI defines QUICK_BUILD.
 * PoCL 3.1 then gets the demosaicing's sliding window wrong, so that program must do without. */
#ifndef WEFT_KERNELS_QUICK_BUILD_H
#define WEFT_KERNELS_QUICK_BUILD_H

#ifdef QUICK_BUILD
#pragma clang optimize off
#endif

#endif
