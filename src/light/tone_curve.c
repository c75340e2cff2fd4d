#include "light/tone_curve.h"

#include "base/exact_math.h"
#include "light/radiance.h"

#include <math.h>

#define MIDDLE_GREY 0.18
/* The brightest colour of an average pixel is somewhat above its luminance. */
#define KEY_LIGHT 0.2
#define EXPOSED_KNEE 0.4
/* Lamps and the sun may clip, so that they do not take the shoulder from everything else. */
#define WHITE_SHARE 0.998
#define MOST_WHITE 64.0
#define SHADOW_SHARE 0.05
#define MOST_LIFT 1.5
/* The lift is half done this many stops under middle grey. */
#define LIFT_REACH 3.0
#define SLOPE_STEP 0.125

static double stops_of(double light) {
    return exact_log(light) * M_LOG2E;
}

Tone tone_of_exposed(double white) {
    return (Tone){.gain = 1, .white = fmax(white, 1), .knee = EXPOSED_KNEE};
}

Tone tone_of_range(double white, double lift) {
    return (Tone){1, fmax(white, 1), CLAMP(lift, 0, MOST_LIFT), MIDDLE_GREY};
}

/* A picture that barely exceeds 1 was most likely exposed on purpose, so the freedom to change it
 * grows with its peak. */
Tone tone_of_scene(const Histogram *histogram) {
    const double peak = light_of_code((float)histogram->peak);
    if (peak <= 1)
        return tone_of_exposed(1);
    const double gain = CLAMP(KEY_LIGHT / histogram_key(histogram), 1 / peak, exact_pow(peak, 4));
    const double depth =
        stops_of(MIDDLE_GREY / (gain * histogram_quantile(histogram, SHADOW_SHARE)));
    Tone tone = tone_of_range(fmin(gain * histogram_quantile(histogram, WHITE_SHARE), MOST_WHITE),
                              fmin((depth - 2) / 2, stops_of(peak)));
    tone.gain = gain;
    return tone;
}

/* What was white stays white, however much darker the rest becomes. */
Tone tone_brightened(Tone tone, double factor) {
    tone.gain *= factor;
    tone.white *= factor;
    return tone;
}

static double lifted(const ToneCurve *curve, double stops) {
    const double depth = fmax(stops_of(MIDDLE_GREY) - stops, 0) / LIFT_REACH;
    return stops + curve->tone.lift * depth * depth / (1 + depth * depth);
}

static double plain_value(const ToneCurve *curve, double stops) {
    return response_value(curve->response, exact_exp2(stops));
}

ToneCurve tone_curve_of(const Tone *tone, const Response *response) {
    ToneCurve curve = {.tone = *tone, .response = response, .white = stops_of(tone->white)};
    /* The more there is to bring in, the lower the shoulder starts. */
    curve.knee = curve.white < 0 ? curve.white - fmin(-curve.white, 1)
                                 : fmax(-1.5 * curve.white, stops_of(tone->knee));
    curve.knee_value = plain_value(&curve, lifted(&curve, curve.knee));
    curve.knee_slope =
        (curve.knee_value - plain_value(&curve, lifted(&curve, curve.knee - SLOPE_STEP))) /
        SLOPE_STEP;
    return curve;
}

/* The shoulder is a hyperbola that starts with the response's slope. */
double tone_curve_value(const ToneCurve *curve, double stops) {
    if (stops >= curve->white)
        return 1;
    if (stops <= curve->knee)
        return plain_value(curve, lifted(curve, stops));
    const double range = curve->white - curve->knee, room = 1 - curve->knee_value;
    const double along = (stops - curve->knee) / range, bend = curve->knee_slope * range / room;
    return curve->knee_value + room * bend * along / (1 + (bend - 1) * along);
}

double tone_curve_compression(const ToneCurve *curve, double stops) {
    const double at = fmin(stops, curve->white), before = at - SLOPE_STEP;
    if (at <= curve->knee)
        return fmax(SLOPE_STEP / (lifted(curve, at) - lifted(curve, before)), 1);
    const double rise = tone_curve_value(curve, at) - tone_curve_value(curve, before);
    return fmax(curve->knee_slope * SLOPE_STEP / rise, 1);
}
