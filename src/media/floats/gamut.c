#include "media/floats/gamut.h"

#include "media/stills/profile.h"

#include <math.h>

static const Gamut FROM_XYZ = {.converts = true,
                               .matrix = {{3.2406F, -1.5372F, -0.4986F},
                                          {-0.9689F, 1.8758F, 0.0415F},
                                          {0.0557F, -0.2040F, 1.0570F}}};

static cmsHPROFILE open_primaries(const Primaries *own) {
    const cmsCIExyYTRIPLE points = {{own->red[0], own->red[1], 1},
                                    {own->green[0], own->green[1], 1},
                                    {own->blue[0], own->blue[1], 1}};
    return cmsCreateRGBProfile(&(cmsCIExyY){own->white[0], own->white[1], 1}, &points, NULL);
}

/* Gives the XYZ of a profile's red, green and blue, and closes it. It may be NULL. */
static bool take_colorants(cmsHPROFILE profile, cmsCIEXYZ colorants[3]) {
    const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                    cmsSigBlueColorantTag};
    if (!profile)
        return false;
    int count = 0;
    for (const cmsCIEXYZ *found; count < 3 && (found = cmsReadTag(profile, tags[count])); count++)
        colorants[count] = *found;
    cmsCloseProfile(profile);
    return count == 3;
}

static double triple_product(const cmsCIEXYZ *a, const cmsCIEXYZ *b, const cmsCIEXYZ *c) {
    return a->X * (b->Y * c->Z - b->Z * c->Y) + a->Y * (b->Z * c->X - b->X * c->Z) +
           a->Z * (b->X * c->Y - b->Y * c->X);
}

/* Expresses each colorant in the target's, by Cramer's rule. */
static Gamut gamut_to(const cmsCIEXYZ from[3], const Primaries *target) {
    const double tolerance = 0.01;
    Gamut gamut = {.primaries = target->code == PRIMARIES_BT709 ? 0 : target->code};
    cmsCIEXYZ to[3];
    if (!take_colorants(open_primaries(target), to))
        return (Gamut){0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const double share =
                triple_product(&from[column], &to[(row + 1) % 3], &to[(row + 2) % 3]) /
                triple_product(&to[0], &to[1], &to[2]);
            gamut.matrix[row][column] = (float)share;
            gamut.converts |= fabs(share - (row == column)) > tolerance;
        }
    return gamut;
}

/* Radiance's own primaries are nearly sRGB's, and libraries name them for any picture. */
static bool is_radiance_default(const Primaries *own) {
    return fabs(own->red[0] - 0.64) < 0.002 && fabs(own->green[0] - 0.29) < 0.002 &&
           fabs(own->green[1] - 0.6) < 0.002;
}

Gamut gamut_choose(const FloatHeader *header, Blob icc) {
    if (header->colors == 1)
        return (Gamut){0};
    if (header->is_xyz)
        return FROM_XYZ;
    const Primaries *own = &header->primaries;
    const bool is_named = own->white[1] > 0 && !is_radiance_default(own);
    cmsCIEXYZ colorants[3];
    if (!take_colorants(icc.bytes  ? profile_open(icc, (WeftColor){0})
                        : is_named ? open_primaries(own)
                                   : NULL,
                        colorants))
        return (Gamut){0};
    for (int index = 0; primaries_at(index); index++) {
        const Gamut gamut = gamut_to(colorants, primaries_at(index));
        if (!gamut.converts)
            return gamut;
    }
    return gamut_to(colorants, primaries_find(PRIMARIES_BT2020));
}

void gamut_apply(const Gamut *gamut, float light[3]) {
    const float given[3] = {light[0], light[1], light[2]};
    for (int row = 0; row < 3; row++) {
        const float *shares = gamut->matrix[row];
        light[row] = shares[0] * given[0] + shares[1] * given[1] + shares[2] * given[2];
    }
}
