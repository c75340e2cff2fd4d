/* Taking a camera's colour to the panorama's: the definition, shared by every device.
 *
 * A colour is measured from black, on the target's 16-bit scale. It is multiplied by its gains
 * without any limit. The shoulder then brings its brightest channel back into range and scales the
 * others alike, so that the hue stays. Last, what the camera showed as white is made white again.
 */
#ifndef WEFT_KERNELS_WARP_COLOR_H
#define WEFT_KERNELS_WARP_COLOR_H

#include "kernels/warp/args.h"
#include "kernels/warp/floats.h"

/* These vary smoothly over a camera's frame. Each is a whole number of up to 16 bits times a fixed
 * power of two. So interpolating it is exact, in whichever order a device does that. */
enum {
    FIELD_BANDS, /* There are three: the low-frequency correction of each component. */
    /* A value v has the gain FIELD_GAIN + FIELD_SLOPE * v, which follows the camera's response. */
    FIELD_GAIN = FIELD_BANDS + 3,
    FIELD_SLOPE,
    FIELD_RED, /* Red and blue have 1 plus these as further gains. */
    FIELD_BLUE,
    FIELD_EXCESS,   /* The gains can lift a channel this far above white. */
    FIELD_SHOULDER, /* The shoulder starts this far below white. */
    FIELDS,
};

typedef struct Fields {
    Floats of[FIELDS];
} Fields;

#define GAIN_UNIT (1.0f / (1 << COLOR_BITS))

/* What a camera's tables say about one place in its frame, with COLOR_BITS fraction bits. */
typedef struct TableGains {
    Integers radial[3], level;
} TableGains;

/* The value lies within 2^17 steps of 0. */
INLINE Floats whole_steps(Floats value, float step) {
    return to_floats(to_integers(value * (1 / step) + 131072.5f) - 131072) * step;
}

/* Sets every field but the bands. The gain at v is G / (1 + bend v), as ColorGain defines it. The
 * fields hold the line that meets that curve at v = 0.25 and at v = 0.8. */
INLINE void find_gain_fields(GLOBAL const CameraColor *camera, const TableGains table,
                             Fields *fields) {
    const Floats product = to_floats(table.radial[0]) * to_floats(table.level) * camera->gain;
    const Floats gain = floats_min(product * (GAIN_UNIT * GAIN_UNIT), floats_of(MOST_GAIN));
    /* With a greater bend, the line would make the brightest values fall again. */
    const Floats bend = floats_min((gain - 1.0f) * camera->rolloff, floats_of(0.7f));
    const Floats scale = gain * floats_inverse((bend * 0.25f + 1.0f) * (bend * 0.8f + 1.0f));
    const Floats at_black = whole_steps(scale * (bend * 1.05f + 1.0f), GAIN_UNIT);
    const Floats slope = whole_steps(scale * bend * -camera->inverse_white, GAIN_UNIT / 65536);
    const Floats red = to_floats(table.radial[1]) * GAIN_UNIT;
    const Floats blue = to_floats(table.radial[2]) * GAIN_UNIT;
    const Floats cast = floats_max(floats_max(red, blue), floats_of(0));
    const Floats peak = (cast * (1 - camera->rolloff) + 1.0f) * camera->white;
    const Floats excess =
        floats_clamp(peak * (at_black + slope * peak) - camera->white, 0, camera->most_excess);
    fields->of[FIELD_GAIN] = at_black;
    fields->of[FIELD_SLOPE] = slope;
    fields->of[FIELD_RED] = red;
    fields->of[FIELD_BLUE] = blue;
    fields->of[FIELD_EXCESS] = whole_steps(excess, SHOULDER_STEP);
    fields->of[FIELD_SHOULDER] =
        whole_steps(floats_min(excess * 1.25f, floats_of(camera->shoulder)), SHOULDER_STEP);
}

/* The factor for a colour whose brightest channel is `peak`. It is exactly 1 below the shoulder,
 * and wherever there is no excess. Above, a hyperbola takes white plus the excess to white. */
INLINE Floats shoulder_factor(GLOBAL const CameraColor *camera, const Fields *fields, Floats peak) {
    const Floats excess = fields->of[FIELD_EXCESS], height = fields->of[FIELD_SHOULDER];
    const Floats knee = camera->white - height, reach = height + excess;
    const Floats limited = floats_max(peak, knee), over = floats_min(limited - knee, reach);
    const Floats part = excess * over;
    return 1.0f - part * over * floats_inverse((height * reach + part + 1.0f) * limited);
}

/* How nearly the camera showed this luma as white, from 0 to 1. */
INLINE Floats whiteness(GLOBAL const CameraColor *camera, Floats luma) {
    const Floats ramp = floats_clamp((luma - camera->white_start) * camera->white_steepness, 0, 1);
    return ramp * ramp * (3.0f - 2.0f * ramp);
}

INLINE Integers to_component(GLOBAL const CameraColor *camera, i32 component, Floats value) {
    return to_integers(floats_clamp(value + camera->zeros[component], 0, 65535));
}

/* What a chroma sample tells the luma samples that it serves. */
typedef struct ChromaPart {
    Floats offset; /* It turns scaled luma into luma with the colour casts applied. */
    Floats cast;   /* This is the casts' part of that. */
    Floats peak;   /* After the gains, the brightest channel lies this far above luma. */
} ChromaPart;

/* A luma or a chroma sample: as the camera showed it, and after the gains. */
typedef struct Gained {
    Floats luma, peak; /* the camera's luma, and the brightest channel after the gains */
    Floats values[3];
    Floats shown[3];
} Gained;

/* The least channel that the shoulder can change, where it is at most this high. */
INLINE float shoulder_knee(GLOBAL const CameraColor *camera, float height) {
    return height > 0 ? camera->white - height : 1e30f;
}

/* Most colours are far from white, and then need only their bands. `knee` is at most the start of
 * the shoulder. */
INLINE Integers is_bright(GLOBAL const CameraColor *camera, const Gained *color, float knee) {
    return (color->peak > knee) | (color->luma > camera->white_start);
}

INLINE Floats affine_of(GLOBAL const float row[3], Floats second, Floats third) {
    return second * row[0] + third * row[1] + row[2];
}

/* How far the brightest of red, green and blue lies above luma. */
INLINE Floats chroma_peak(GLOBAL const CameraColor *camera, Floats blue, Floats red) {
    return floats_max(floats_max(red, blue),
                      red * camera->to_green[0] + blue * camera->to_green[1]);
}

/* What a cast adds to a channel. The camera's response flattens it towards white. */
INLINE Floats cast_of(GLOBAL const CameraColor *camera, Floats channel, Floats cast) {
    return channel * cast * (1.0f - channel * camera->cast_rolloff);
}

/* Gives the second and third values. `first` is the mean of the luma samples that they serve. */
INLINE ChromaPart gain_chroma(GLOBAL const CameraColor *camera, const Fields *fields, Floats first,
                              Floats second, Floats third, Gained *color) {
    const Floats offset = affine_of(camera->matrix[0], second, third);
    const Floats luma = color->luma = first * camera->scale + offset;
    color->shown[1] = affine_of(camera->matrix[1], second, third);
    color->shown[2] = affine_of(camera->matrix[2], second, third);
    /* From here on, chroma is blue less luma and red less luma. */
    Floats blue = color->shown[1] * camera->to_difference[0];
    Floats red = color->shown[2] * camera->to_difference[1];
    const Floats more_blue = cast_of(camera, luma + blue, fields->of[FIELD_BLUE]);
    const Floats more_red = cast_of(camera, luma + red, fields->of[FIELD_RED]);
    const Floats cast = more_red * camera->to_luma[0] + more_blue * camera->to_luma[1];
    /* A small difference between channels grows by the slope of the response. */
    const Floats tilt = fields->of[FIELD_SLOPE] * (luma + cast);
    const Floats gain = fields->of[FIELD_GAIN] + tilt, chroma_gain = gain + tilt;
    blue = (blue + more_blue - cast) * chroma_gain;
    red = (red + more_red - cast) * chroma_gain;
    const ChromaPart part = {offset + cast, cast, chroma_peak(camera, blue, red)};
    color->values[1] = blue * camera->from_difference[0];
    color->values[2] = red * camera->from_difference[1];
    color->peak = (luma + cast) * gain + part.peak;
    return part;
}

/* Gives the first value, of YUV or of grey. */
INLINE void gain_luma(GLOBAL const CameraColor *camera, const Fields *fields, Floats first,
                      const ChromaPart part, Gained *color) {
    const Floats luma = first * camera->scale + part.offset;
    color->values[0] = luma * (fields->of[FIELD_GAIN] + fields->of[FIELD_SLOPE] * luma);
    color->peak = color->values[0] + part.peak;
    color->luma = color->shown[0] = luma - part.cast;
}

INLINE ChromaPart no_chroma(GLOBAL const CameraColor *camera) {
    const ChromaPart part = {floats_of(camera->matrix[0][2]), floats_of(0), floats_of(0)};
    return part;
}

INLINE Floats rgb_luma(const Floats values[3]) {
    return (values[0] + values[2]) * 0.25f + values[1] * 0.5f;
}

INLINE void gain_rgb(GLOBAL const CameraColor *camera, const Fields *fields,
                     const Floats samples[3], Gained *color) {
    UNROLL
    for (i32 channel = 0; channel < 3; channel++) {
        Floats value = color->shown[channel] =
            samples[channel] * camera->scale + camera->matrix[0][2];
        if (channel != 1)
            value += cast_of(camera, value, fields->of[channel ? FIELD_BLUE : FIELD_RED]);
        color->values[channel] = value * (fields->of[FIELD_GAIN] + fields->of[FIELD_SLOPE] * value);
    }
    color->luma = rgb_luma(color->shown);
    color->peak = floats_max(floats_max(color->values[0], color->values[1]), color->values[2]);
}

/* Which of a colour's values are being worked on. */
enum { VALUES_LUMA, VALUES_CHROMA, VALUES_RGB };

#define EACH_VALUE(which)                                                                          \
    UNROLL for (i32 value = (which) == VALUES_CHROMA; value < ((which) == VALUES_LUMA ? 1 : 3);    \
                value++)

/* Applies the shoulder and restores white. A colour that is not bright stays exactly as it is. */
INLINE void finish_bright(GLOBAL const CameraColor *camera, const Fields *fields, i32 which,
                          Gained *color) {
    const Floats factor = shoulder_factor(camera, fields, color->peak);
    const Floats white = whiteness(camera, color->luma);
    EACH_VALUE(which) color->values[value] *= factor;
    /* White takes the camera's own hue, and is never made darker than the gains left it. */
    const Floats luma = which == VALUES_RGB    ? rgb_luma(color->values)
                        : which == VALUES_LUMA ? color->values[0]
                                               : color->luma;
    const Floats lift = floats_max(luma - color->luma, floats_of(0));
    EACH_VALUE(which) {
        const Floats lit = color->values[value];
        color->values[value] = lit + white * (color->shown[value] + lift - lit);
    }
}

INLINE void finish_color(GLOBAL const CameraColor *camera, const Fields *fields, i32 which,
                         float knee, Gained *color) {
    if (any_lane(is_bright(camera, color, knee)))
        finish_bright(camera, fields, which, color);
    EACH_VALUE(which) color->values[value] += fields->of[FIELD_BANDS + value];
}

/* Corrects a pixel that has all of its components to itself. Returns the brightest channel that the
 * camera showed. */
INLINE Floats correct_pixel(GLOBAL const CameraColor *camera, i32 components, const Fields *fields,
                            float knee, Integers samples[3]) {
    const Floats given[3] = {to_floats(samples[0]), to_floats(samples[1]), to_floats(samples[2])};
    Gained color;
    Floats peak;
    if (components == 1) {
        gain_luma(camera, fields, given[0], no_chroma(camera), &color);
        finish_color(camera, fields, VALUES_LUMA, knee, &color);
        color.values[1] = color.values[2] = floats_of(0);
        peak = color.luma;
    } else if (camera->is_rgb) {
        gain_rgb(camera, fields, given, &color);
        finish_color(camera, fields, VALUES_RGB, knee, &color);
        peak = floats_max(floats_max(color.shown[0], color.shown[1]), color.shown[2]);
    } else {
        const ChromaPart part = gain_chroma(camera, fields, given[0], given[1], given[2], &color);
        finish_color(camera, fields, VALUES_CHROMA, knee, &color);
        gain_luma(camera, fields, given[0], part, &color);
        finish_color(camera, fields, VALUES_LUMA, knee, &color);
        peak = color.luma + chroma_peak(camera, color.shown[1] * camera->to_difference[0],
                                        color.shown[2] * camera->to_difference[1]);
    }
    UNROLL
    for (i32 component = 0; component < 3; component++)
        samples[component] = to_component(camera, component, color.values[component]);
    return peak;
}

#endif
