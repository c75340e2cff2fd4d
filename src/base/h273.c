#include "base/h273.h"

#include "base/util.h"

#include <math.h>
#include <stdio.h>

static const Primaries known_primaries[] = {
    {PRIMARIES_BT709, "BT.709", {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}},
    {4, "BT.470 M", {0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, {0.31, 0.316}},
    {5, "BT.601 PAL", {0.64, 0.33}, {0.29, 0.6}, {0.15, 0.06}, {0.3127, 0.329}},
    {6, "BT.601 NTSC", {0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}, {0.3127, 0.329}},
    {7, "SMPTE 240M", {0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}, {0.3127, 0.329}},
    {8, "film", {0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, {0.31, 0.316}},
    {PRIMARIES_BT2020, "BT.2020", {0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}, {0.3127, 0.329}},
    {11, "DCI-P3", {0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, {0.314, 0.351}},
    {PRIMARIES_DISPLAY_P3,
     "Display P3",
     {0.68, 0.32},
     {0.265, 0.69},
     {0.15, 0.06},
     {0.3127, 0.329}},
};

const Primaries *primaries_at(int index) {
    return index < COUNT_OF(known_primaries) ? &known_primaries[index] : NULL;
}

const Primaries *primaries_find(int code) {
    for (int index = 0; index < COUNT_OF(known_primaries); index++)
        if (known_primaries[index].code == (code ? code : PRIMARIES_BT709))
            return &known_primaries[index];
    return NULL;
}

static void xyz_of(const double chromaticity[2], double xyz[3]) {
    vector_set(xyz, chromaticity[0] / chromaticity[1], 1,
               (1 - chromaticity[0] - chromaticity[1]) / chromaticity[1]);
}

/* Finds how much of each row of `colorants` adds up to a colour, by Cramer's rule. */
static void find_shares(const Matrix3 *colorants, const double xyz[3], double shares[3]) {
    for (int color = 0; color < 3; color++) {
        double normal[3];
        vector_cross(colorants->rows[(color + 1) % 3], colorants->rows[(color + 2) % 3], normal);
        shares[color] = vector_dot(xyz, normal) / vector_dot(colorants->rows[color], normal);
    }
}

/* The rows are the XYZ of full red, green and blue. */
static Matrix3 colorants_of(int code) {
    const Primaries *own = primaries_find(code) ? primaries_find(code) : known_primaries;
    Matrix3 colorants;
    double white[3], shares[3];
    xyz_of(own->red, colorants.rows[0]);
    xyz_of(own->green, colorants.rows[1]);
    xyz_of(own->blue, colorants.rows[2]);
    xyz_of(own->white, white);
    find_shares(&colorants, white, shares);
    for (int entry = 0; entry < 9; entry++)
        colorants.rows[entry / 3][entry % 3] *= shares[entry / 3];
    return colorants;
}

Matrix3 primaries_conversion(int from, int to) {
    const Matrix3 given = colorants_of(from), wanted = colorants_of(to);
    Matrix3 columns;
    for (int color = 0; color < 3; color++)
        find_shares(&wanted, given.rows[color], columns.rows[color]);
    Matrix3 matrix = matrix_transpose(&columns);
    for (double(*row)[3] = matrix.rows; row < matrix.rows + 3; row++) {
        const double white = (*row)[0] + (*row)[1] + (*row)[2];
        vector_set(*row, (*row)[0] / white, (*row)[1] / white, (*row)[2] / white);
    }
    return matrix;
}

/* BT.601, SMPTE 240M, xvYCC, BT.1361 and BT.2020 have codes of their own for BT.709's curve, or
 * nearly. */
static bool is_like_bt709(int transfer) {
    return transfer == TRANSFER_BT709 || transfer == 6 || transfer == 7 || transfer == 11 ||
           transfer == 12 || transfer == 14 || transfer == 15;
}

/* This is HDR's reference white in BT.2408, in cd/m2. */
enum { REFERENCE_WHITE = 203 };

/* Light up to half of the reference white stays in proportion. */
static double compress_highlights(double luminance) {
    const double light = luminance / REFERENCE_WHITE;
    return light < 0.5 ? light : 1 - 0.25 / light;
}

static double pq_luminance(double signal) {
    const double power = exact_pow(signal, 32 / 2523.0);
    return 10000 * exact_pow(fmax(power - 107 / 128.0, 0) / (2413 / 128.0 - 2392 / 128.0 * power),
                             8192 / 1305.0);
}

/* This is BT.2100's display of 1000 cd/m2. */
static double hlg_luminance(double signal) {
    const double scene = signal <= 0.5
                             ? signal * signal / 3
                             : (exact_exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * exact_pow(scene, 1.2);
}

double transfer_to_light(int transfer, double signal) {
    if (is_like_bt709(transfer))
        return signal < 0.081 ? signal / 4.5 : exact_pow((signal + 0.099) / 1.099, 1 / 0.45);
    switch (transfer) {
    case 0:
    case TRANSFER_SRGB:
        return signal < 0.04045 ? signal / 12.92 : exact_pow((signal + 0.055) / 1.055, 2.4);
    case TRANSFER_GAMMA22:
        return exact_pow(signal, 2.2);
    case TRANSFER_GAMMA28:
        return exact_pow(signal, 2.8);
    case TRANSFER_LINEAR:
        return signal;
    case TRANSFER_PQ:
        return compress_highlights(pq_luminance(signal));
    case TRANSFER_HLG:
        return compress_highlights(hlg_luminance(signal));
    default:
        return NAN;
    }
}

double transfer_to_radiance(int transfer, double signal) {
    if (transfer == WEFT_TRANSFER_RADIANCE) {
        const double root = signal * UINT16_MAX / RADIANCE_WHITE, cube = root * root * root;
        return cube * cube;
    }
    if (transfer == TRANSFER_PQ)
        return pq_luminance(signal) / REFERENCE_WHITE;
    if (transfer == TRANSFER_HLG)
        return hlg_luminance(signal) / REFERENCE_WHITE;
    return transfer_to_light(transfer == TRANSFER_LINEAR ? transfer : TRANSFER_SRGB, signal);
}

bool color_is_radiance(WeftColor color) {
    return color.transfer == WEFT_TRANSFER_RADIANCE;
}

bool color_is_hdr(WeftColor color) {
    return color.transfer == TRANSFER_PQ || color.transfer == TRANSFER_HLG;
}

/* These two return 0 for any ordinary code, and the code itself for another. */
static int unusual_primaries(WeftColor color) {
    const int code = color.primaries;
    return code <= H273_RESERVED || (code >= 5 && code <= 7) ? 0 : code;
}

static int unusual_transfer(WeftColor color) {
    const int code = color.transfer;
    return code <= H273_RESERVED || is_like_bt709(code) || code == TRANSFER_SRGB ||
                   code == TRANSFER_GAMMA22 || code == TRANSFER_GAMMA28 || color_is_radiance(color)
               ? 0
               : code;
}

bool color_is_ordinary(WeftColor color) {
    return !unusual_primaries(color) && !unusual_transfer(color);
}

bool colors_are_alike(WeftColor a, WeftColor b) {
    return unusual_primaries(a) == unusual_primaries(b) &&
           unusual_transfer(a) == unusual_transfer(b);
}

bool color_needs_no_conversion(WeftColor color, WeftColor wanted) {
    if (wanted.primaries == PRIMARIES_BT709 && wanted.transfer == TRANSFER_SRGB)
        return color_is_ordinary(color);
    return wanted.primaries && color.primaries == wanted.primaries &&
           color.transfer == wanted.transfer;
}

bool color_is_known(WeftColor color) {
    return primaries_find(color.primaries) && !isnan(transfer_to_light(color.transfer, 0));
}

const char *color_name(WeftColor color, char text[COLOR_NAME_BYTES]) {
    const char *curve = color.transfer == TRANSFER_PQ       ? " PQ"
                        : color.transfer == TRANSFER_HLG    ? " HLG"
                        : color.transfer == TRANSFER_LINEAR ? " linear"
                                                            : "";
    if (!color_is_known(color))
        snprintf(text, COLOR_NAME_BYTES, "H.273 primaries %d with transfer %d", color.primaries,
                 color.transfer);
    else if (color.primaries)
        snprintf(text, COLOR_NAME_BYTES, "%s%s", primaries_find(color.primaries)->name, curve);
    else
        snprintf(text, COLOR_NAME_BYTES, "%s", *curve ? curve + 1 : "untagged");
    return text;
}
