/* A low-pass filter for vectors. With three poles it lets through almost no tremor, and it never
 * overshoots. It lags by three time constants. */
#ifndef WEFT_MOTION_LOWPASS_H
#define WEFT_MOTION_LOWPASS_H

#include "base/vector.h"

enum { LOWPASS_POLES = 3 };

typedef struct Lowpass {
    double stages[LOWPASS_POLES][3];
} Lowpass;

/* Returns a filter that has settled on the value. */
static inline Lowpass lowpass_at(const double value[3]) {
    Lowpass filter;
    for (int pole = 0; pole < LOWPASS_POLES; pole++)
        vector_set(filter.stages[pole], value[0], value[1], value[2]);
    return filter;
}

/* Replaces the value, which came `seconds` after the one before, by the filter's output. */
static inline void lowpass_step(Lowpass *filter, double seconds, double time_constant,
                                double value[3]) {
    const double gain = seconds / (seconds + time_constant);
    for (int pole = 0; pole < LOWPASS_POLES; pole++)
        for (int axis = 0; axis < 3; axis++)
            value[axis] = filter->stages[pole][axis] +=
                gain * (value[axis] - filter->stages[pole][axis]);
}

#endif
