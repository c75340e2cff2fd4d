/* The global part of tone mapping. Midtones follow a response curve; below them shadows may be
 * lifted, and above them a shoulder reaches white. Light is counted in stops over 1. */
#ifndef WEFT_LIGHT_TONE_CURVE_H
#define WEFT_LIGHT_TONE_CURVE_H

#include "light/histogram.h"
#include "light/response.h"

typedef struct Tone {
    double gain;  /* It multiplies the light before anything else. */
    double white; /* the light, after the gain, that becomes white; at least 1 */
    double lift;  /* the stops by which the deepest shadows are brightened */
    double knee;  /* The shoulder leaves at least this much light alone. */
} Tone;

/* Chooses the tone for light of an unknown scale. If none of it exceeds 1, it is only encoded. */
Tone tone_of_scene(const Histogram *histogram);

/* Returns the tone of a picture that is already exposed as it should be, whose midtones and shadows
 * therefore stay as they are. */
Tone tone_of_exposed(double white);

/* Returns the tone of a scene whose midtones lie at middle grey. */
Tone tone_of_range(double white, double lift);

/* Returns the same tone for light that is brighter by a factor. */
Tone tone_brightened(Tone tone, double factor);

typedef struct ToneCurve {
    Tone tone;
    const Response *response;
    double knee, white;            /* in stops */
    double knee_value, knee_slope; /* The slope is per stop. */
} ToneCurve;

ToneCurve tone_curve_of(const Tone *tone, const Response *response);

/* Returns the coded value, from 0 to 1. */
double tone_curve_value(const ToneCurve *curve, double stops);

/* Returns the factor by which the curve lowers contrast here, which is at least 1. */
double tone_curve_compression(const ToneCurve *curve, double stops);

#endif
