#include "stitch/color_gain.h"

#include "base/coding.h"
#include "base/util.h"
#include "stitch/relight.h"

#define MOST_CAST 3.0
/* White fades in over this many times the height by which a camera is darkened, so that a glow
 * round the sun gets no edge. */
#define WHITE_FADE 1.2
#define LEAST_WHITE_START 0.4
/* A seam pays where vignetting needs more gain than the first, and its most at the second. */
#define FREE_VIGNETTE 1.15
#define WORST_VIGNETTE 2.2

ColorGain color_gain_none(void) {
    ColorGain gain = {.gains = {1, 1, 1}};
    for (int color = 0; color < 3; color++)
        for (int step = 0; step <= GAIN_STEPS; step++)
            gain.vignette[color][step] = 1;
    return gain;
}

ColorGain color_gain_of_rig(const CameraMap *map) {
    const CameraPhotometry *photometry = &map->photometry;
    /* Apart from its linear part near black, the sRGB curve is a power about a pivot. */
    const double power = photometry->linear ? 1 : 1 / SRGB_POWER;
    ColorGain gain = {.pivot = photometry->linear ? 0 : SRGB_PIVOT};
    for (int color = 0; color < 3; color++)
        gain.gains[color] = exact_pow(photometry->gain[color], power);
    for (int step = 0; step <= GAIN_STEPS; step++)
        gain.vignette[0][step] = gain.vignette[1][step] = gain.vignette[2][step] =
            exact_pow(vignetting_gain(map, (double)step / GAIN_STEPS), power);
    return gain;
}

Coding scaled_coding(const WeftImage *image) {
    Coding coding = coding_of(image, image->color.matrix);
    const double unit = 1 << (16 - weft_format_info(image->format)->depth);
    coding.black *= unit;
    coding.luma_span *= unit;
    coding.neutral *= unit;
    coding.chroma_span *= unit;
    return coding;
}

/* Sets the way from the source's samples to the target's, measured from the colour `-pivot`. */
static void set_codings(const Coding *from, const Coding *to, double pivot, CameraColor *camera) {
    double results[3][3];
    for (int column = 0; column < 3; column++) {
        double rgb[3];
        coding_decode(from, (const double[3]){0, column == 0, column == 1}, rgb);
        coding_encode(to, rgb, results[column]);
    }
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 2; column++)
            camera->matrix[row][column] = (float)(results[column][row] - results[2][row]);
        camera->matrix[row][2] = (float)(results[2][row] - (row ? to->neutral : 0));
    }
    camera->converts =
        from->luma_span != to->luma_span || (to->model == WEFT_MODEL_YUV && from->red != to->red);
    camera->black = (float)(to->black - pivot * to->luma_span);
    camera->scale = (float)(to->luma_span / from->luma_span);
    const double weights[2] = {to->blue, to->red};
    for (int side = 0; side < 2; side++) {
        const double factor = 2 * (1 - weights[side]) * to->luma_span / to->chroma_span;
        camera->to_difference[side] = (float)factor;
        camera->from_difference[side] = (float)(1 / factor);
        camera->to_luma[side] = (float)weights[side];
        camera->to_green[side] = (float)(-weights[side] * factor / (1 - to->red - to->blue));
    }
}

static i16 to_table(double value) {
    return (i16)CLAMP(floor(value * (1 << COLOR_BITS) + 0.5), INT16_MIN, INT16_MAX);
}

static void set_radial(const ColorGain *gain, bool is_gray, CameraColor *camera) {
    for (int row = 0; row < GAIN_STEPS + 2; row++) {
        const int step = MIN(row, GAIN_STEPS);
        const double green = gain->vignette[1][step];
        camera->radial[row][0] = to_table(green);
        for (int color = 0; color < 3 && !is_gray; color += 2) {
            const double cast =
                gain->gains[color] * gain->vignette[color][step] / (gain->gains[1] * green);
            camera->radial[row][1 + color / 2] = to_table(fmin(cast, MOST_CAST) - 1);
            camera->has_casts |= camera->radial[row][1 + color / 2] != 0;
        }
        const double badness = (green - FREE_VIGNETTE) / (WORST_VIGNETTE - FREE_VIGNETTE);
        camera->radial[row][3] = (i16)(127 * CLAMP(badness, 0, 1));
    }
}

static bool leaves_colors(const CameraColor *camera) {
    bool leaves =
        camera->gain == 1 && !camera->converts && !camera->has_casts && !camera->has_levels;
    for (int step = 0; step <= GAIN_STEPS; step++)
        leaves &= camera->radial[step][0] == 1 << COLOR_BITS;
    return leaves;
}

void color_gain_encode(const Plan *plan, int index, const ColorGain *gain, const Tone *tone,
                       CameraColor *camera) {
    const Coding from = scaled_coding(&plan->sources[index]);
    const Coding to = scaled_coding(&plan->formats.target);
    const double white = to.luma_span * (1 + gain->pivot);
    const bool protects = tone->shoulder > 0;
    const double dimmed_white = tone->dimming / (1 + gain->rolloff * (tone->dimming - 1));
    const double start = fmax(WHITE_START - WHITE_FADE * (1 - dimmed_white), LEAST_WHITE_START);
    *camera = (CameraColor){
        .has_levels = tone->has_map,
        .is_rgb = to.model == WEFT_MODEL_RGB,
        .gain = (float)(gain->gains[1] * tone->level),
        .rolloff = (float)gain->rolloff,
        .cast_rolloff = (float)(gain->rolloff / white),
        /* The kernels round the shoulder to this step, and must not pass the limit by that. */
        .shoulder = (float)(SHOULDER_STEP * ceil(tone->shoulder * white / SHOULDER_STEP)),
        .most_excess = protects ? (float)(3 * white) : 0,
        .white = (float)white,
        .inverse_white = (float)(1 / white),
        .white_start = protects ? (float)(start * tone->white * white) : 1e30f,
        .white_steepness = (float)(1 / ((WHITE_END - start) * tone->white * white))};
    set_codings(&from, &to, gain->pivot, camera);
    set_radial(gain, to.model == WEFT_MODEL_GRAY, camera);
    camera->is_plain = leaves_colors(camera) && !gain->pivot;
    for (int row = 0; tone->has_map && row < LEVEL_STEPS + 2; row++)
        for (int column = 0; column < LEVEL_STEPS + 2; column++)
            camera->levels[row][column] =
                to_table(tone->map[MIN(row, LEVEL_STEPS)][MIN(column, LEVEL_STEPS)]);
}
