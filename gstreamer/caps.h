/* Choosing the output's caps from those that downstream takes. */
#ifndef WEFT_GSTREAMER_CAPS_H
#define WEFT_GSTREAMER_CAPS_H

#include "inputs.h"
#include "settings.h"

#include <weft/rig.h>

/* Gives the rate of the fastest input, or 25 a second if none has one. */
void caps_fastest_rate(const Inputs *inputs, int *frames, int *seconds);

/* Makes fixed caps. Some input must have a description. */
WeftStatus caps_choose(GstCaps *allowed, const Inputs *inputs, const WeftRig *rig,
                       const Canvas *canvas, GstCaps **chosen, WeftError *error);

/* Warns of what the output's colorimetry would need, and the stitcher does not convert. */
void caps_check_color(const Inputs *inputs, const GstVideoInfo *output);

#endif
