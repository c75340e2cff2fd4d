#include "media/floats/float_packer.h"

#include <math.h>

/* The upper half of a positive float's bits chooses a step of the curve. */
enum { STEP_SHIFT = 16, STEP_COUNT = 1 << 15 };

struct FloatPacker {
    const FloatHeader *header;
    const Gamut *gamut;
    const WeftImage *target;
    int channels;
    float most;
    long long undefined, excessive; /* These count samples. */
    double positive, negative;      /* These are sums of light. */
    float curve[STEP_COUNT + 1];
};

FloatPacker *float_packer_new(const FloatHeader *header, const Gamut *gamut,
                              const WeftImage *target) {
    FloatPacker *packer = calloc(1, sizeof *packer);
    if (!packer)
        return NULL;
    packer->header = header;
    packer->gamut = gamut;
    packer->target = target;
    packer->channels = weft_format_info(target->format)->component_count;
    const bool is_radiance = color_is_radiance(target->color);
    packer->most = is_radiance ? MOST_RADIANCE : 1;
    for (uint32_t step = 0; step <= STEP_COUNT; step++) {
        const uint32_t bits = step << STEP_SHIFT;
        float light;
        memcpy(&light, &bits, sizeof light);
        const double value =
            is_radiance ? RADIANCE_WHITE * cbrt(sqrt((double)light)) : UINT16_MAX * (double)light;
        packer->curve[step] = (float)fmin(value, UINT16_MAX);
    }
    return packer;
}

static float make_finite(FloatPacker *packer, float light) {
    if (isfinite(light))
        return light;
    packer->undefined += !(light > 0);
    return light > 0 ? 2 * packer->most : 0;
}

static uint16_t code_light(FloatPacker *packer, float light) {
    if (!(light > 0)) {
        packer->negative -= light < 0 ? light : 0;
        return 0;
    }
    packer->excessive += light > packer->most;
    light = MIN(light, packer->most);
    packer->positive += light;
    uint32_t bits;
    memcpy(&bits, &light, sizeof bits);
    const float *step = &packer->curve[bits >> STEP_SHIFT];
    const float fraction = (float)(bits & ((1 << STEP_SHIFT) - 1)) / (1 << STEP_SHIFT);
    return (uint16_t)(step[0] + fraction * (step[1] - step[0]) + 0.5);
}

static void pack_color(FloatPacker *packer, const float *pixel, float scale, uint16_t *values) {
    const int colors = packer->header->colors;
    float light[3] = {0};
    for (int color = 0; color < colors; color++)
        light[color] = make_finite(packer, pixel[color] * scale);
    if (packer->gamut->converts)
        gamut_apply(packer->gamut, light);
    for (int color = 0; color < MIN(packer->channels, 3); color++)
        values[color] = color < colors ? code_light(packer, light[color]) : values[0];
}

void float_pack(FloatPacker *packer, int x, int y, const float *pixels, int count) {
    const FloatHeader *header = packer->header;
    uint16_t *values = (uint16_t *)image_row(packer->target, 0, y) + (size_t)x * packer->channels;
    for (; count--; pixels += header->samples, values += packer->channels) {
        const float given = header->alpha_at ? pixels[header->alpha_at] : 1;
        const float alpha = given > 0 ? MIN(given, 1) : 0;
        const uint16_t coverage = (uint16_t)(alpha * UINT16_MAX + 0.5);
        /* A layer may hold anything where it is transparent. */
        if (coverage)
            pack_color(packer, pixels, header->is_premultiplied ? 1 / alpha : 1, values);
        else
            values[0] = values[1] = values[2] = 0;
        if (header->alpha_at)
            values[3] = coverage;
    }
}

__attribute__((format(printf, 2, 3))) static void append(GString *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append(list, list->len ? ", and " : "");
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

void float_packer_warn(const FloatPacker *packer, const Source *source) {
    /* Noise, and the ringing of a sharp interpolation, leave slightly negative values in many good
     * files. */
    const double usual_negative_share = 0.02;
    g_autoptr(GString) losses = g_string_new(NULL);
    if (packer->excessive)
        append(losses, "values that are infinite or above %g are clipped there (%lld of them)",
               packer->most, packer->excessive);
    if (packer->undefined)
        append(losses, "values that are NaN or minus infinity are taken as 0 (%lld of them)",
               packer->undefined);
    if (packer->negative > usual_negative_share * packer->positive)
        append(losses, "negative values are taken as 0");
    if (losses->len)
        SOURCE_WARN(source, "%s; %s", losses->str,
                    packer->excessive ? "to keep its brightest light, save it darker"
                                      : "if that shows, repair it in the program that made it");
}
