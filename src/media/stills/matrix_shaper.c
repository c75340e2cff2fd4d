#include "media/stills/matrix_shaper.h"

#include <math.h>

enum { STEPS = 4096 };

/* Each table has its last entry twice, for interpolation. Light is looked up by its square root,
 * since curves are steep near black. */
struct MatrixShaper {
    float lights[3][STEPS + 2], values[3][STEPS + 2];
    float columns[3][3];
};

static bool is_matrix_shaper(cmsHPROFILE profile, cmsUInt32Number direction) {
    return cmsIsMatrixShaper(profile) && !cmsIsCLUT(profile, INTENT_PERCEPTUAL, direction) &&
           !cmsIsCLUT(profile, INTENT_RELATIVE_COLORIMETRIC, direction);
}

static bool tabulate(MatrixShaper *shaper, cmsHPROFILE from, cmsHPROFILE to, int channel) {
    const cmsToneCurve *decoding = cmsReadTag(from, profile_curve_tags[channel]);
    const cmsToneCurve *wanted = cmsReadTag(to, profile_curve_tags[channel]);
    cmsToneCurve *encoding = decoding && wanted ? cmsReverseToneCurve(wanted) : NULL;
    if (!encoding)
        return false;
    for (int step = 0; step <= STEPS + 1; step++) {
        const float at = (float)MIN(step, STEPS) / STEPS;
        const float value = cmsEvalToneCurveFloat(encoding, at * at);
        shaper->lights[channel][step] = cmsEvalToneCurveFloat(decoding, at);
        shaper->values[channel][step] = fminf(fmaxf(value, 0), 1) * UINT16_MAX + 0.5F;
    }
    cmsFreeToneCurve(encoding);
    return true;
}

/* Without their curves, the profiles take red, green and blue to the matrix's columns. */
static bool find_matrix(MatrixShaper *shaper, cmsHPROFILE from, cmsHPROFILE to) {
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    bool is_linear = line;
    for (int channel = 0; is_linear && channel < 3; channel++)
        is_linear = cmsWriteTag(from, profile_curve_tags[channel], line) &&
                    cmsWriteTag(to, profile_curve_tags[channel], line);
    cmsFreeToneCurve(line);
    cmsHTRANSFORM transform =
        is_linear ? cmsCreateTransform(from, TYPE_RGB_FLT, to, TYPE_RGB_FLT,
                                       INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE)
                  : NULL;
    if (!transform)
        return false;
    cmsDoTransform(transform, (const float[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, shaper->columns, 3);
    cmsDeleteTransform(transform);
    return true;
}

MatrixShaper *matrix_shaper_create(cmsHPROFILE from, cmsHPROFILE to) {
    if (!is_matrix_shaper(from, LCMS_USED_AS_INPUT) || !is_matrix_shaper(to, LCMS_USED_AS_OUTPUT))
        return NULL;
    MatrixShaper *shaper = g_new(MatrixShaper, 1);
    if (tabulate(shaper, from, to, 0) && tabulate(shaper, from, to, 1) &&
        tabulate(shaper, from, to, 2) && find_matrix(shaper, from, to))
        return shaper;
    g_free(shaper);
    return NULL;
}

static float look_up(const float *table, float at) {
    const float place = at * STEPS;
    const float *entry = table + (int)place;
    return entry[0] + (entry[1] - entry[0]) * (place - (float)(int)place);
}

void matrix_shaper_apply(const MatrixShaper *shaper, const uint16_t *from, uint16_t *to, int width,
                         int channels) {
    for (int x = 0; x < width; x++, from += channels, to += channels) {
        float light[3] = {0};
        for (int column = 0; column < 3; column++) {
            const float own =
                look_up(shaper->lights[column], (float)from[column] * (1.0F / UINT16_MAX));
            for (int row = 0; row < 3; row++)
                light[row] += own * shaper->columns[column][row];
        }
        /* The comparisons are written so that a NaN from a damaged profile gives 0. */
        for (int row = 0; row < 3; row++)
            to[row] = (uint16_t)look_up(shaper->values[row],
                                        sqrtf(light[row] > 0 ? MIN(light[row], 1) : 0));
        if (channels == 4)
            to[3] = from[3];
    }
}
