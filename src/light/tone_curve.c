#include "light/tone_curve.h"

#include "base/exact_math.h"
#include "light/radiance.h"

#include <math.h>

#define MIDDLE_GREY 0.18
/* The brightest colour of an average pixel is somewhat above its luminance. */
#define KEY_LIGHT 0.2
#define EXPOSED_KNEE 0.5
/* Lamps and the sun may clip, so that they do not take the shoulder from everything else. */
#define WHITE_SHARE 0.998
#define EXPOSED_WHITE_SHARE 0.9995
#define MOST_WHITE 64.0
#define SHADOW_SHARE 0.01
/* A compressed range looks flat, even where the curve keeps its slope. */
#define DETAIL 0.25
#define MOST_LIFT 2.5
/* The lift is half done this many stops under middle grey. */
#define LIFT_REACH 3.0
/* In a video, the stops by which a tone may be off, and the most that it moves in a frame. */
#define SLACK 1.0
#define CREEP 0.01
#define SLOPE_STEP 0.125

static double stops_of(double light) {
    return exact_log(light) * M_LOG2E;
}

ToneParams tone_of_exposed(const Histogram *histogram) {
    return (ToneParams){1, histogram_quantile(histogram, EXPOSED_WHITE_SHARE), 0, EXPOSED_KNEE, 0};
}

/* The deeper the shadows are, the more they are lifted. Noise is lifted too, so that stays under
 * the `room`, in stops, that the pictures have for it. */
static double lift_of(const Histogram *histogram, double gain, double room) {
    const double depth =
        stops_of(MIDDLE_GREY / (gain * histogram_quantile(histogram, SHADOW_SHARE)));
    return CLAMP(0.7 * fmin(depth - 1.5, room), 0, MOST_LIFT);
}

ToneParams tone_of_bracket(const Histogram *histogram, double brightest) {
    return (ToneParams){1, histogram_quantile(histogram, EXPOSED_WHITE_SHARE),
                        lift_of(histogram, 1, stops_of(brightest)), MIDDLE_GREY, DETAIL};
}

/* A picture that barely exceeds 1 was most likely exposed on purpose, so the freedom to change it
 * grows with its peak. */
ToneParams tone_of_scene(const Histogram *histogram) {
    const double peak = light_of_code((float)histogram->peak);
    if (peak <= 1)
        return (ToneParams){1, 1, 0, MIDDLE_GREY, 0};
    const double gain = CLAMP(KEY_LIGHT / histogram_key(histogram), 1 / peak, exact_pow(peak, 4));
    return (ToneParams){gain,
                        CLAMP(gain * histogram_quantile(histogram, WHITE_SHARE), 1, MOST_WHITE),
                        lift_of(histogram, gain, stops_of(peak)), MIDDLE_GREY,
                        DETAIL * fmin(stops_of(peak) / 2, 1)};
}

ToneParams tone_brightened(ToneParams tone, double factor, double clip) {
    tone.gain *= factor;
    tone.white = fmin(fmax(tone.white * factor, 1), clip * tone.gain);
    return tone;
}

/* Returns the change for one frame of a value that is `distance` stops from its goal. */
static double creep(double distance) {
    const double excess = fmin(fmax(fabs(distance) - SLACK, 0) * CREEP, CREEP);
    return distance < 0 ? -excess : excess;
}

ToneParams tone_towards(ToneParams tone, ToneParams wanted) {
    tone.gain *= exact_exp2(creep(stops_of(wanted.gain / tone.gain)));
    tone.white *= exact_exp2(creep(stops_of(wanted.white / tone.white)));
    tone.lift += creep(wanted.lift - tone.lift);
    tone.detail += CLAMP(wanted.detail - tone.detail, -CREEP * DETAIL, CREEP * DETAIL);
    return tone;
}

static double lifted(const ToneCurve *curve, double stops) {
    const double depth = fmax(stops_of(MIDDLE_GREY) - stops, 0) / LIFT_REACH;
    return stops + curve->tone.lift * depth * depth / (1 + depth * depth);
}

static double plain_value(const ToneCurve *curve, double stops) {
    return response_value(curve->response, exact_exp2(stops));
}

ToneCurve tone_curve_of(const ToneParams *tone, const Response *response) {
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
