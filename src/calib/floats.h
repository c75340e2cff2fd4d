/* A vector of floats for the few loops that hold most of calibration's arithmetic. Unlike a plain
 * loop, it stays fast in builds that are not vectorised, such as those with sanitizers. */
#ifndef WEFT_CALIB_FLOATS_H
#define WEFT_CALIB_FLOATS_H

/* GCC keeps a vector in memory if it is wider than the registers. No lane is ever added to another,
 * so results do not depend on their number. */
#ifdef __x86_64__
enum { FLOAT_LANES = 8 };
#else
enum { FLOAT_LANES = 4 };
#endif

/* It may be read at any float's address. */
typedef float Floats
    __attribute__((vector_size(FLOAT_LANES * sizeof(float)), aligned(sizeof(float))));

#endif
