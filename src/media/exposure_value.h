#ifndef WEFT_MEDIA_EXPOSURE_VALUE_H
#define WEFT_MEDIA_EXPOSURE_VALUE_H

#include <math.h>

/* Returns the exposure value for ISO 100, or NAN without an exposure time. A manual lens reports no
 * aperture, and some cameras report no sensitivity. Those are then taken to be the same in every
 * shot, so that the differences between shots still hold. */
static inline double exposure_value_of(double seconds, double f_number, double iso) {
    const double usual_f_number = 5.6;
    f_number = f_number > 0 ? f_number : usual_f_number;
    const double value = log2(f_number * f_number / seconds * (iso > 0 ? 100 / iso : 1));
    return isfinite(value) ? value : NAN;
}

#endif
