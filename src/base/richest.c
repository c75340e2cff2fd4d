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

WeftFormat format_richest(const WeftImage *inputs, int count) {
    const WeftFormat first = format_developed(inputs[0].format);
    bool alike = true, alpha = false;
    WeftModel model = WEFT_MODEL_GRAY;
    int depth = 8, halvings = 2;
    for (int index = 0; index < count; index++) {
        const WeftFormat format = format_developed(inputs[index].format);
        const WeftFormatInfo *info = weft_format_info(format);
        alike &= format == first;
        alpha |= info->component_count == 4;
        depth = MAX(depth, info->depth);
        if (model != WEFT_MODEL_RGB && info->model != WEFT_MODEL_GRAY)
            model = info->model;
        if (info->model == WEFT_MODEL_YUV)
            halvings = MIN(halvings, info->chroma_shift_x + info->chroma_shift_y);
    }
    if (alpha && !alike)
        return depth == 8 ? WEFT_FORMAT_RGBA : WEFT_FORMAT_RGBA64;
    return alike ? first : format_plain(model, depth, halvings);
}
