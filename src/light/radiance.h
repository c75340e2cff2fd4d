/* Light, and the codes of WEFT_TRANSFER_RADIANCE that stand for it.
 *
 * The inline functions use only arithmetic that IEEE 754 fixes, so they give the same bits on every
 * machine, and loops over them become vector code. */
#ifndef WEFT_LIGHT_RADIANCE_H
#define WEFT_LIGHT_RADIANCE_H

#include "base/pool.h"
#include "base/util.h"
#include "light/response.h"

#include <string.h>
#include <weft/image.h>

enum { RADIANCE_ONE = 8192, RADIANCE_POWER = 6, RADIANCE_MOST = 65535 };

/* Other formats cannot hold radiance, whatever their transfer says. */
static inline bool format_holds_radiance(WeftFormat format) {
    return format == WEFT_FORMAT_GRAY16 || format == WEFT_FORMAT_RGB48 ||
           format == WEFT_FORMAT_RGBA64;
}

/* Returns the format that holds as radiance all that this one holds. */
static inline WeftFormat format_of_radiance(const WeftFormatInfo *info) {
    if (info->component_count == 4)
        return WEFT_FORMAT_RGBA64;
    return info->model == WEFT_MODEL_GRAY ? WEFT_FORMAT_GRAY16 : WEFT_FORMAT_RGB48;
}

static inline bool image_is_radiance(const WeftImage *image) {
    return image->color.transfer == WEFT_TRANSFER_RADIANCE && format_holds_radiance(image->format);
}

static inline int32_t bits_of_float(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of_bits(int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The value must be positive and normal. The error is under 1e-4. */
static inline float quick_log2(float value) {
    const int32_t bits = bits_of_float(value), power = (bits - 0x3f3504f3) >> 23;
    const float fraction = float_of_bits(bits - power * (1 << 23));
    const float z = (fraction - 1) / (fraction + 1);
    return (float)power + z * (2.885390f + z * z * 0.977f);
}

/* The power lies within 100 of 0. The relative error is under 1e-4, and there is none at 0. */
static inline float quick_exp2(float power) {
    const int32_t whole = (int32_t)(power + 128.5f) - 128;
    const float x = power - (float)whole;
    return (1 + x * (0.693147f + x * (0.240227f + x * (0.055504f + x * 0.009618f)))) *
           float_of_bits((whole + 127) << 23);
}

static inline float light_of_code(float code) {
    const float root = code * (1.0f / RADIANCE_ONE), square = root * root;
    return square * square * square;
}

/* Returns the code, not yet rounded or limited. Newton's method finds the inverse sixth root. */
static inline float code_of_light(float light) {
    const float value = MAX(light, 1e-30f);
    float root = float_of_bits(0x4a0c4000 - (int32_t)((float)bits_of_float(value) * (1.0f / 6)));
    for (int step = 0; step < 3; step++) {
        const float cube = root * root * root;
        root *= (7 - value * cube * cube) * (1.0f / 6);
    }
    return RADIANCE_ONE / root;
}

/* Writes the light of a grey or RGB picture, times `gain`, as radiance. Both are on the host and
 * have the same components, and they may be the same. `response` is NULL if the source is radiance
 * already. */
void radiance_from(Pool *pool, const WeftImage *source, const Response *response, double gain,
                   const WeftImage *target);

#endif
