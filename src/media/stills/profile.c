#include "media/stills/profile.h"

#include "base/h273.h"

#include <math.h>
#include <string.h>

/* ICC 4.4 lets a profile state H.273's codes, which is the only way for one to say HDR. */
#define CICP_TAG ((cmsTagSignature)0x63696370)
enum { CICP_BYTES = 12, CICP_PRIMARIES_AT = 8, CICP_TRANSFER_AT = 9 };

const cmsTagSignature profile_curve_tags[3] = {cmsSigRedTRCTag, cmsSigGreenTRCTag,
                                               cmsSigBlueTRCTag};
static const cmsTagSignature colorant_tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                                cmsSigBlueColorantTag};

static cmsToneCurve *build_curve(int transfer) {
    if (transfer == TRANSFER_LINEAR)
        return cmsBuildGamma(NULL, 1);
    if (transfer == TRANSFER_SRGB)
        return cmsBuildParametricToneCurve(
            NULL, 4, (const double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
    enum { CURVE_POINTS = 1024 };
    uint16_t table[CURVE_POINTS];
    for (int index = 0; index < CURVE_POINTS; index++)
        table[index] = (uint16_t)lround(UINT16_MAX *
                                        transfer_to_light(transfer, index / (CURVE_POINTS - 1.0)));
    return cmsBuildTabulatedToneCurve16(NULL, CURVE_POINTS, table);
}

/* This takes over the curve. Without primaries the profile is grey. */
static cmsHPROFILE build_profile(const Primaries *primaries, cmsToneCurve *curve,
                                 const char *name) {
    if (!curve)
        return NULL;
    cmsHPROFILE profile =
        primaries
            ? cmsCreateRGBProfile(&(cmsCIExyY){primaries->white[0], primaries->white[1], 1},
                                  &(cmsCIExyYTRIPLE){{primaries->red[0], primaries->red[1], 1},
                                                     {primaries->green[0], primaries->green[1], 1},
                                                     {primaries->blue[0], primaries->blue[1], 1}},
                                  (cmsToneCurve *[]){curve, curve, curve})
            : cmsCreateGrayProfile(cmsD50_xyY(), curve);
    cmsFreeToneCurve(curve);
    cmsMLU *text = cmsMLUalloc(NULL, 1);
    if (profile && text && cmsMLUsetASCII(text, "en", "US", name))
        cmsWriteTag(profile, cmsSigProfileDescriptionTag, text);
    cmsMLUfree(text);
    return profile;
}

/* Closes the profile, which may be NULL, and returns its bytes. */
static Blob save_profile(cmsHPROFILE profile, Arena *arena) {
    enum { DATE_AT = 24 };
    GByteArray *bytes = arena_bytes(arena);
    cmsUInt32Number size = 0;
    if (profile && cmsSaveProfileToMem(profile, NULL, &size) &&
        cmsSaveProfileToMem(profile, g_byte_array_set_size(bytes, size)->data, &size)) {
        /* A fixed date, the first day of 2000, keeps an output's bytes the same in every run. */
        const Blob date = BLOB("\x07\xd0\0\1\0\1\0\0\0\0\0\0");
        memcpy(bytes->data + DATE_AT, date.data, date.bytes);
    } else {
        g_byte_array_set_size(bytes, 0);
    }
    if (profile)
        cmsCloseProfile(profile);
    return blob_of(bytes);
}

Blob profile_srgb(bool is_gray, Arena *arena) {
    const Primaries *primaries = is_gray ? NULL : primaries_find(PRIMARIES_BT709);
    return save_profile(
        build_profile(primaries, build_curve(TRANSFER_SRGB), is_gray ? "Grey" : "sRGB"), arena);
}

Blob profile_adobe_rgb(Arena *arena) {
    const Primaries adobe = {0, NULL, {0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, {0.3127, 0.329}};
    return save_profile(
        build_profile(&adobe, cmsBuildGamma(NULL, 563 / 256.0), "Compatible with Adobe RGB (1998)"),
        arena);
}

static cmsHPROFILE open_codes(WeftColor color) {
    if (color_is_ordinary(color))
        return cmsCreate_sRGBProfile();
    if (!color_is_known(color))
        return NULL;
    char name[COLOR_NAME_BYTES];
    const Primaries *primaries = primaries_find(color.primaries);
    cmsHPROFILE profile =
        build_profile(primaries, build_curve(color.transfer), color_name(color, name));
    const uint8_t codes[CICP_BYTES] = {
        'c', 'i', 'c', 'p', [CICP_PRIMARIES_AT] = (uint8_t)primaries->code, (uint8_t)color.transfer,
        0,   1};
    if (profile && color.transfer) {
        cmsSetProfileVersion(profile, 4.4);
        cmsWriteRawTag(profile, CICP_TAG, codes, sizeof codes);
    }
    return profile;
}

static bool is_gray_profile(Blob icc) {
    enum { COLOR_SPACE_AT = 16 };
    return blob_starts(blob_from(icc, COLOR_SPACE_AT), BLOB("GRAY"));
}

static cmsToneCurve *copy_curve(cmsHPROFILE profile, cmsTagSignature tag) {
    const cmsToneCurve *curve = cmsReadTag(profile, tag);
    return curve ? cmsDupToneCurve(curve) : NULL;
}

cmsHPROFILE profile_open(Blob icc, WeftColor color) {
    if (!icc.bytes)
        return open_codes(color);
    cmsHPROFILE given = cmsOpenProfileFromMem(icc.data, (cmsUInt32Number)icc.bytes);
    if (!given || cmsGetColorSpace(given) == cmsSigRgbData)
        return given;
    cmsToneCurve *curve = is_gray_profile(icc) ? copy_curve(given, cmsSigGrayTRCTag) : NULL;
    cmsCloseProfile(given);
    return build_profile(primaries_find(PRIMARIES_BT709), curve, "Grey as RGB");
}

/* Square roots of light are compared, since the eye sees about equal steps in those. */
static bool has_curve(cmsHPROFILE profile, int transfer) {
    enum { STEPS = 32 };
    for (int channel = 0; channel < 3; channel++) {
        const cmsToneCurve *curve = cmsReadTag(profile, profile_curve_tags[channel]);
        for (int step = 1; step <= STEPS; step++) {
            const float signal = (float)step / STEPS;
            if (!curve || !(fabs(sqrtf(cmsEvalToneCurveFloat(curve, signal)) -
                                 sqrt(transfer_to_light(transfer, signal))) < 0.005))
                return false;
        }
    }
    return true;
}

static bool has_primaries(cmsHPROFILE profile, const Primaries *primaries) {
    cmsHPROFILE model = build_profile(primaries, cmsBuildGamma(NULL, 1), "");
    if (!model)
        return false;
    bool matches = true;
    for (int channel = 0; matches && channel < 3; channel++) {
        const cmsCIEXYZ *a = cmsReadTag(profile, colorant_tags[channel]);
        const cmsCIEXYZ *b = cmsReadTag(model, colorant_tags[channel]);
        matches = a && b && fabs(a->X - b->X) + fabs(a->Y - b->Y) + fabs(a->Z - b->Z) < 0.004;
    }
    cmsCloseProfile(model);
    return matches;
}

static void recognise(cmsHPROFILE profile, WeftColor *color) {
    static const int transfers[] = {TRANSFER_SRGB, TRANSFER_BT709, TRANSFER_GAMMA22,
                                    TRANSFER_GAMMA28, TRANSFER_LINEAR};
    uint8_t codes[CICP_BYTES] = {0};
    cmsReadRawTag(profile, CICP_TAG, codes, sizeof codes);
    WeftColor found = {.primaries = codes[CICP_PRIMARIES_AT], .transfer = codes[CICP_TRANSFER_AT]};
    if (!color_is_known(found))
        found = (WeftColor){0};
    for (int index = 0; !found.transfer && index < (int)G_N_ELEMENTS(transfers); index++)
        found.transfer = has_curve(profile, transfers[index]) ? transfers[index] : 0;
    for (int index = 0; found.transfer && !found.primaries && primaries_at(index); index++)
        found.primaries =
            has_primaries(profile, primaries_at(index)) ? primaries_at(index)->code : 0;
    if (found.primaries && found.transfer)
        *color = found;
}

static const char *name_profile(Blob icc, Arena *arena) {
    wchar_t wide[128] = {0};
    cmsHPROFILE profile = cmsOpenProfileFromMem(icc.data, (cmsUInt32Number)icc.bytes);
    if (profile) {
        cmsGetProfileInfo(profile, cmsInfoDescription, "en", "US", wide,
                          sizeof wide - sizeof *wide);
        cmsCloseProfile(profile);
    }
    /* An older profile's name is bytes, which lcms2 widens with their sign. */
    g_autoptr(GString) name = g_string_new("");
    for (const wchar_t *at = wide; *at; at++)
        g_string_append_unichar(name, g_unichar_validate((gunichar)*at) ? (gunichar)*at
                                                                        : (uint8_t)*at | 0x80u);
    if (!name->len)
        g_string_assign(name, "unnamed");
    return arena_copy(arena, (Blob){name->str, name->len + 1}).data;
}

const char *profile_describe(Blob icc, WeftColor *color, Arena *arena) {
    cmsHPROFILE profile = profile_open(icc, *color);
    if (!profile)
        return NULL;
    recognise(profile, color);
    cmsCloseProfile(profile);
    return name_profile(icc, arena);
}

Blob profile_for_file(Blob icc, WeftColor color, bool is_gray, Arena *arena) {
    if (icc.bytes ? is_gray_profile(icc) == is_gray : color_is_ordinary(color))
        return icc;
    cmsHPROFILE profile = profile_open(icc, color);
    if (!profile)
        return (Blob){0};
    /* Grey has no primaries, and a file without a profile is taken to have sRGB's curve. */
    const bool is_plain = (is_gray || icc.bytes) && has_curve(profile, TRANSFER_SRGB);
    if (!is_gray && !is_plain)
        return save_profile(profile, arena);
    cmsToneCurve *curve = is_plain ? NULL : copy_curve(profile, cmsSigGreenTRCTag);
    cmsCloseProfile(profile);
    return save_profile(build_profile(NULL, curve, "Grey"), arena);
}
