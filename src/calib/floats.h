/* A vector of floats for the few loops that hold most of calibration's arithmetic. Unlike a plain
 * loop, it stays fast in builds that are not vectorised, such as those with sanitizers. */
#ifndef WEFT_CALIB_FLOATS_H
#define WEFT_CALIB_FLOATS_H

enum { FLOAT_LANES = 8 };

/* It may be read at any float's address. */
typedef float Floats
    __attribute__((vector_size(FLOAT_LANES * sizeof(float)), aligned(sizeof(float))));

#endif
