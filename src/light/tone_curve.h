/* The global part of tone mapping. Midtones follow a response curve; below them shadows may be
 * lifted, and above them a shoulder reaches white. Light is counted in stops over 1. */
#ifndef WEFT_LIGHT_TONE_CURVE_H
#define WEFT_LIGHT_TONE_CURVE_H

#include "light/histogram.h"
#include "light/response.h"

typedef struct ToneParams {
    double gain;   /* It multiplies the light before anything else. */
    double white;  /* the light, after the gain, that becomes white */
    double lift;   /* the stops by which the deepest shadows are brightened */
    double knee;   /* The shoulder leaves at least this much light alone. */
    double detail; /* the share by which local contrast is raised, besides what the curve takes */
} ToneParams;

/* Chooses the tone for light of an unknown scale. If none of it exceeds 1, it is only encoded. */
ToneParams tone_of_scene(const Histogram *histogram);

/* These two give a tone that tone_brightened completes.
 *
 * This chooses it for a picture that is exposed as it should be, whose midtones and shadows
 * therefore stay as they are. */
ToneParams tone_of_exposed(const Histogram *histogram);

/* The same for a merged bracket, whose shadows are lifted. Its brightest shot had `brightest` times
 * the reference's exposure. */
ToneParams tone_of_bracket(const Histogram *histogram, double brightest);

/* Returns the tone for a picture that is brighter by a factor. Light that was `clip` or more before
 * any gain is white, however dark the rest becomes. */
ToneParams tone_brightened(ToneParams tone, double factor, double clip);

/* Returns the tone of a video's next frame. It holds still unless the one that suits the frame is
 * far off, and then creeps after it. */
ToneParams tone_towards(ToneParams tone, ToneParams wanted);

typedef struct ToneCurve {
    ToneParams tone;
    const Response *response;
    double knee, white;            /* in stops */
    double knee_value, knee_slope; /* The slope is per stop. */
} ToneCurve;

ToneCurve tone_curve_of(const ToneParams *tone, const Response *response);

/* Returns the coded value, from 0 to 1. */
double tone_curve_value(const ToneCurve *curve, double stops);

/* Returns the factor by which the curve lowers contrast here, which is at least 1. */
double tone_curve_compression(const ToneCurve *curve, double stops);

#endif
