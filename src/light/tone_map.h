/* Tone mapping: radiance in, an ordinary picture out. */
#ifndef WEFT_LIGHT_TONE_MAP_H
#define WEFT_LIGHT_TONE_MAP_H

#include "light/tone_curve.h"

/* Both pictures are on the host and have the same components, and they may be the same. The target
 * has 8 or 16 bits, and its midtones are coded by `response`. */
WeftStatus tone_map(Pool *pool, const WeftImage *radiance, const ToneParams *tone,
                    const Response *response, const WeftImage *target, WeftError *error);

#endif
