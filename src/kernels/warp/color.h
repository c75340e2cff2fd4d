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

#define EACH_BAND UNROLL for (i32 band = 0; band < 3; band++)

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

/* What a band adds to the sample of a camera with no gain. The sum is positive, so that it is
 * rounded down. */
INLINE Integers round_band(Floats band) {
    return to_integers(band + 65536.5f) - 65536;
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

/* The share that a colour loses if its brightest channel is `peak`. It is exactly 0 below the
 * shoulder, and wherever that has no height. Above, a hyperbola takes white plus the excess to just
 * under white, so that only what the camera showed as white ends as white. */
INLINE Floats shoulder_loss(GLOBAL const CameraColor *camera, const Fields *fields, Floats peak) {
    const Floats whole = fields->of[FIELD_SHOULDER], knee = camera->white - whole;
    const Floats margin = floats_min(whole * 0.125f, floats_of(camera->white * 0.025f));
    const Floats excess = fields->of[FIELD_EXCESS] + margin, height = whole - margin;
    const Floats reach = height + excess;
    const Floats limited = floats_max(peak, knee), over = floats_min(limited - knee, reach);
    const Floats part = excess * over;
    return part * over * floats_inverse((height * reach + part + 1.0f) * limited);
}

/* How nearly the camera showed this luma as white, from 0 to 1. */
INLINE Floats whiteness(GLOBAL const CameraColor *camera, Floats luma) {
    const Floats ramp = floats_clamp((luma - camera->white_start) * camera->white_steepness, 0, 1);
    return ramp * ramp * (3.0f - 2.0f * ramp);
}

/* The least channel that the shoulder can change, where it is at most this high. */
INLINE float shoulder_knee(GLOBAL const CameraColor *camera, float height) {
    return height > 0 ? camera->white - height : 1e30f;
}

/* What a cast adds to a channel. The camera's response flattens it towards white. */
INLINE Floats cast_of(GLOBAL const CameraColor *camera, Floats channel, Floats cast) {
    return channel * cast * (1.0f - channel * camera->cast_rolloff);
}

/* Words of ten bits may hold larger numbers, whose products would overflow. */
INLINE Floats sample_value(const SourceLayout layout, Integers sample) {
    return layout.bits == 10 ? floats_clamp(to_floats(sample), -131072, 131072) : to_floats(sample);
}

/* How far the brightest of red, green and blue lies above luma. */
INLINE Floats chroma_peak(GLOBAL const CameraColor *camera, const Floats chroma[2]) {
    const Floats blue = chroma[0] * camera->to_difference[0],
                 red = chroma[1] * camera->to_difference[1];
    return floats_max(floats_max(red, blue),
                      chroma[0] * camera->to_green[0] + chroma[1] * camera->to_green[1]);
}

/* A chroma sample and the one, two or four luma samples that it serves. */
typedef struct YuvGroup {
    Integers lumas[4], chroma[2];
} YuvGroup;

#define EACH_LUMA UNROLL for (i32 luma = 0; luma < count; luma++)
#define EACH_CHROMA UNROLL for (i32 side = 0; side < 2; side++)

/* A group on its way through the four steps below. A CPU takes several groups through each step
 * before the next, since all four together are too long a chain for it to overlap. */
typedef struct YuvWork {
    /* The samples in the target's range and matrix, with chroma measured from neutral. */
    Floats lumas[4], shown[2], mean, top;
    Floats luma, chroma[2]; /* The mean colour so far, measured from black. */
    /* A luma sample becomes sample * slope + offset. With `peak_offset`, that gives its brightest
     * channel instead. */
    Floats slope, offset, peak_offset;
} YuvWork;

INLINE void read_yuv(GLOBAL const CameraColor *camera, const SourceLayout layout, i32 count,
                     const YuvGroup *group, YuvWork *work) {
    const Floats second = sample_value(layout, group->chroma[0]);
    const Floats third = sample_value(layout, group->chroma[1]);
    Floats lumas[4], chroma[2] = {second - 32768.0f, third - 32768.0f};
    EACH_LUMA lumas[luma] = sample_value(layout, group->lumas[luma]);
    if (camera->converts) {
        Floats parts[3];
        UNROLL
        for (i32 row = 0; row < 3; row++)
            parts[row] = second * camera->matrix[row][0] + third * camera->matrix[row][1] +
                         camera->matrix[row][2];
        EACH_LUMA lumas[luma] = lumas[luma] * camera->scale + parts[0];
        EACH_CHROMA chroma[side] = parts[1 + side];
    }
    EACH_LUMA work->lumas[luma] = lumas[luma];
    EACH_CHROMA work->chroma[side] = work->shown[side] = chroma[side];
    const Floats sum = count > 1 ? lumas[0] + lumas[1] : lumas[0];
    const Floats top = count > 1 ? floats_max(lumas[0], lumas[1]) : lumas[0];
    work->mean = (count > 2 ? sum + (lumas[2] + lumas[3]) : sum) * (1.0f / (float)count);
    work->top = count > 2 ? floats_max(top, floats_max(lumas[2], lumas[3])) : top;
    work->luma = work->mean - camera->black;
}

/* Blue for side 0, and red for side 1. */
INLINE Floats cast_channel(GLOBAL const CameraColor *camera, const YuvWork *work, i32 side) {
    return work->luma + work->chroma[side] * camera->to_difference[side];
}

INLINE void add_casts(GLOBAL const CameraColor *camera, const Floats more[2], YuvWork *work) {
    const Floats cast = more[0] * camera->to_luma[0] + more[1] * camera->to_luma[1];
    work->luma += cast;
    EACH_CHROMA work->chroma[side] += (more[side] - cast) * camera->from_difference[side];
}

INLINE void cast_yuv(GLOBAL const CameraColor *camera, const Fields *fields, YuvWork *work) {
    Floats more[2];
    EACH_CHROMA more[side] = cast_of(camera, cast_channel(camera, work, side),
                                     fields->of[side ? FIELD_RED : FIELD_BLUE]);
    add_casts(camera, more, work);
}

INLINE void set_line(Floats gain, Floats slope, YuvWork *work) {
    work->slope = slope;
    work->offset = work->luma * gain - work->mean * slope;
}

/* The gain is found for the mean luma. Its slope there serves for all differences from that. */
INLINE void find_line(const Fields *fields, YuvWork *work) {
    const Floats tilt = fields->of[FIELD_SLOPE] * work->luma, gain = fields->of[FIELD_GAIN] + tilt;
    set_line(gain, floats_max(gain + tilt, floats_of(0)), work);
}

INLINE void gain_chroma(GLOBAL const CameraColor *camera, YuvWork *work) {
    work->peak_offset = work->offset + chroma_peak(camera, work->chroma) * work->slope;
    EACH_CHROMA work->chroma[side] *= work->slope;
}

INLINE void gain_yuv(GLOBAL const CameraColor *camera, const Fields *fields, YuvWork *work) {
    find_line(fields, work);
    gain_chroma(camera, work);
}

/* Whether a group may reach the shoulder or white. `knee` is at most the start of the shoulder. */
INLINE Integers is_near_white(GLOBAL const CameraColor *camera, float knee, const YuvWork *work) {
    return (work->top * work->slope + work->peak_offset > knee) |
           (work->top - camera->black > camera->white_start);
}

INLINE void write_yuv(GLOBAL const CameraColor *camera, i32 count, const Fields *fields,
                      bool near_white, const YuvWork *work, YuvGroup *group) {
    const Floats lifted = work->offset + fields->of[FIELD_BANDS] + (camera->black + 0.5f);
    Floats lumas[4], chroma[2] = {work->chroma[0], work->chroma[1]};
    EACH_LUMA lumas[luma] = work->lumas[luma] * work->slope + lifted;
    /* For a group that is far from white, this would add exactly nothing. */
    if (near_white) {
        EACH_LUMA {
            const Floats scaled = work->lumas[luma] * work->slope, lit = scaled + work->offset;
            const Floats loss = lit * shoulder_loss(camera, fields, scaled + work->peak_offset);
            const Floats own = work->lumas[luma] - camera->black;
            lumas[luma] +=
                whiteness(camera, own) * floats_max(own - lit + loss, floats_of(0)) - loss;
        }
        const Floats mean = floats_min(work->mean, work->top);
        const Floats kept =
            1.0f - shoulder_loss(camera, fields, mean * work->slope + work->peak_offset);
        const Floats white = whiteness(camera, mean - camera->black);
        EACH_CHROMA chroma[side] =
            chroma[side] * kept + white * (work->shown[side] - chroma[side] * kept);
    }
    EACH_LUMA group->lumas[luma] = to_integers(lumas[luma]);
    EACH_CHROMA group->chroma[side] =
        to_integers(chroma[side] + fields->of[FIELD_BANDS + 1 + side] + 32768.5f);
}

INLINE void finish_yuv(GLOBAL const CameraColor *camera, i32 count, const Fields *fields,
                       float knee, const YuvWork *work, YuvGroup *group) {
    write_yuv(camera, count, fields, any_lane(is_near_white(camera, knee, work)), work, group);
}

/* Corrects a group in place, and returns the brightest channel that the camera showed. */
INLINE Floats correct_yuv(GLOBAL const CameraColor *camera, const SourceLayout layout, i32 count,
                          const Fields *fields, float knee, YuvGroup *group) {
    YuvWork work;
    read_yuv(camera, layout, count, group, &work);
    const Floats peak = work.luma + chroma_peak(camera, work.shown);
    if (camera->has_casts)
        cast_yuv(camera, fields, &work);
    gain_yuv(camera, fields, &work);
    finish_yuv(camera, count, fields, knee, &work, group);
    return peak;
}

#define EACH_CHANNEL UNROLL for (i32 channel = 0; channel < count; channel++)

INLINE Floats rgb_luma(const Floats values[3], i32 count) {
    return count == 1 ? values[0] : (values[0] + values[2]) * 0.25f + values[1] * 0.5f;
}

INLINE Floats rgb_peak(const Floats values[3], i32 count) {
    return count == 1 ? values[0] : floats_max(floats_max(values[0], values[1]), values[2]);
}

/* The same for a pixel of RGB, or of grey if `count` is 1. */
INLINE Floats correct_rgb(GLOBAL const CameraColor *camera, i32 count, const Fields *fields,
                          float knee, Integers samples[3]) {
    Floats shown[3], values[3];
    EACH_CHANNEL {
        Floats value = shown[channel] = to_floats(samples[channel]) * camera->scale - camera->black;
        if (count > 1 && channel != 1)
            value += cast_of(camera, value, fields->of[channel ? FIELD_BLUE : FIELD_RED]);
        values[channel] = value * (fields->of[FIELD_GAIN] + fields->of[FIELD_SLOPE] * value);
    }
    const Floats luma = rgb_luma(shown, count), peak = rgb_peak(values, count);
    if (any_lane((peak > knee) | (luma > camera->white_start))) {
        const Floats kept = 1.0f - shoulder_loss(camera, fields, peak);
        EACH_CHANNEL values[channel] *= kept;
        /* White takes the camera's own hue, and is never made darker than the gains left it. */
        const Floats lift = floats_max(rgb_luma(values, count) - luma, floats_of(0));
        const Floats white = whiteness(camera, luma);
        EACH_CHANNEL values[channel] += white * (shown[channel] + lift - values[channel]);
    }
    EACH_CHANNEL samples[channel] =
        to_integers(values[channel] + fields->of[FIELD_BANDS + channel] + (camera->black + 0.5f));
    return rgb_peak(shown, count);
}

/* The same for a pixel that has all of its components to itself. */
INLINE Floats correct_pixel(GLOBAL const CameraColor *camera, const SourceLayout layout,
                            const Fields *fields, float knee, Integers samples[3]) {
    if (layout.components == 1)
        return correct_rgb(camera, 1, fields, knee, samples);
    if (!layout.shift_x && camera->is_rgb)
        return correct_rgb(camera, 3, fields, knee, samples);
    YuvGroup group = {{samples[0]}, {samples[1], samples[2]}};
    const Floats peak = correct_yuv(camera, layout, 1, fields, knee, &group);
    samples[0] = group.lumas[0];
    EACH_CHROMA samples[1 + side] = group.chroma[side];
    return peak;
}

#endif
