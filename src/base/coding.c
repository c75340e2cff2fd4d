#include "base/coding.h"

#include "base/image.h"

int coding_depth(const WeftFormatInfo *info) {
    return info->model == WEFT_MODEL_DETAIL ? 8 : info->depth;
}

Coding coding_of(const WeftImage *image, WeftMatrix matrix) {
    static const double coefficients[][2] = {[WEFT_MATRIX_BT601] = {0.299, 0.114},
                                             [WEFT_MATRIX_BT709] = {0.2126, 0.0722},
                                             [WEFT_MATRIX_BT2020] = {0.2627, 0.0593}};
    const WeftFormatInfo *info = weft_format_info(image->format);
    const bool limited = image_color(image).range == WEFT_RANGE_LIMITED;
    const double level = 1 << (coding_depth(info) - 8), full = 256 * level - 1;
    return (Coding){.model = info->model,
                    .red = coefficients[matrix][0],
                    .blue = coefficients[matrix][1],
                    .black = limited ? 16 * level : 0,
                    .luma_span = limited ? 219 * level : full,
                    .neutral = 128 * level,
                    .chroma_span = limited ? 224 * level : full};
}

void coding_decode(const Coding *coding, const double samples[3], double rgb[3]) {
    for (int index = 0; index < 3; index++)
        rgb[index] = samples[coding->model == WEFT_MODEL_GRAY ? 0 : index] / coding->luma_span;
    if (coding->model != WEFT_MODEL_YUV)
        return;
    const double luma = (samples[0] - coding->black) / coding->luma_span;
    rgb[0] = luma + 2 * (1 - coding->red) * (samples[2] - coding->neutral) / coding->chroma_span;
    rgb[2] = luma + 2 * (1 - coding->blue) * (samples[1] - coding->neutral) / coding->chroma_span;
    rgb[1] =
        (luma - coding->red * rgb[0] - coding->blue * rgb[2]) / (1 - coding->red - coding->blue);
}

void coding_encode(const Coding *coding, const double rgb[3], double samples[3]) {
    for (int index = 0; index < 3; index++)
        samples[index] = rgb[index] * coding->luma_span;
    if (coding->model != WEFT_MODEL_YUV && coding->model != WEFT_MODEL_GRAY)
        return;
    const double luma =
        coding->red * rgb[0] + (1 - coding->red - coding->blue) * rgb[1] + coding->blue * rgb[2];
    samples[0] = coding->black + coding->luma_span * luma;
    samples[1] = coding->neutral + coding->chroma_span * (rgb[2] - luma) / (2 * (1 - coding->blue));
    samples[2] = coding->neutral + coding->chroma_span * (rgb[0] - luma) / (2 * (1 - coding->red));
}
