#include "base/richest.h"

#include "base/util.h"

WeftFormat format_developed(WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    if (info->model != WEFT_MODEL_BAYER)
        return format;
    return info->depth == 8 ? WEFT_FORMAT_RGB24 : WEFT_FORMAT_RGB48;
}

WeftFormat format_plain(WeftModel model, int depth, int halvings) {
    static const WeftFormat planar[3][3] = {
        {WEFT_FORMAT_YUV444P, WEFT_FORMAT_YUV422P, WEFT_FORMAT_YUV420P},
        {WEFT_FORMAT_YUV444P10, WEFT_FORMAT_YUV422P10, WEFT_FORMAT_YUV420P10},
        {WEFT_FORMAT_YUV444P16, WEFT_FORMAT_YUV422P16, WEFT_FORMAT_YUV420P16}};
    if (model == WEFT_MODEL_GRAY)
        return depth == 8 ? WEFT_FORMAT_GRAY : WEFT_FORMAT_GRAY16;
    if (model == WEFT_MODEL_RGB)
        return depth == 8 ? WEFT_FORMAT_RGB24 : WEFT_FORMAT_RGB48;
    return planar[(depth > 8) + (depth > 10)][halvings];
}

bool format_is_swapped(WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    return info->model == WEFT_MODEL_RGB ? info->components[0].offset : format == WEFT_FORMAT_YV12;
}

static WeftFormat plain_richest(const WeftImage *inputs, int count) {
    bool alpha = false;
    WeftModel model = WEFT_MODEL_GRAY;
    int depth = 8, halvings = 2;
    for (int index = 0; index < count; index++) {
        const WeftFormatInfo *info = weft_format_info(format_developed(inputs[index].format));
        alpha |= info->component_count == 4;
        depth = MAX(depth, info->depth);
        if (model != WEFT_MODEL_RGB && info->model != WEFT_MODEL_GRAY)
            model = info->model;
        if (info->model == WEFT_MODEL_YUV)
            halvings = MIN(halvings, info->chroma_shift_x + info->chroma_shift_y);
    }
    if (alpha)
        return depth == 8 ? WEFT_FORMAT_RGBA : WEFT_FORMAT_RGBA64;
    return format_plain(model, depth, halvings);
}

WeftFormat format_richest(const WeftImage *inputs, int count) {
    const WeftFormat plain = plain_richest(inputs, count);
    /* Frames without a header are read back in the layout of an input, so the first input that
     * holds as much sets the layout. */
    for (int index = 0; index < count; index++)
        if (plain_richest(&inputs[index], 1) == plain)
            return format_developed(inputs[index].format);
    return plain;
}
