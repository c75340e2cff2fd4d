#include "stitch/formats.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"

WeftFormat developed_format(WeftFormat format) {
    const WeftFormatInfo *info = weft_format_info(format);
    if (info->model != WEFT_MODEL_BAYER)
        return format;
    return info->depth == 8 ? WEFT_FORMAT_RGB24 : WEFT_FORMAT_RGB48;
}

static bool is_packed_422(const WeftFormatInfo *info) {
    return info->model == WEFT_MODEL_YUV && info->plane_count == 1;
}

/* `halvings` counts the axes along which chroma is halved. */
static WeftFormat plain_format(WeftModel model, int depth, int halvings) {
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

static WeftFormat richest_format(const WeftImage *inputs, int count) {
    const WeftFormat first = developed_format(inputs[0].format);
    bool alike = true, alpha = false;
    WeftModel model = WEFT_MODEL_GRAY;
    int depth = 8, halvings = 2;
    for (int index = 0; index < count; index++) {
        const WeftFormat format = developed_format(inputs[index].format);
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
    return alike ? first : plain_format(model, depth, halvings);
}

/* Then two faces would share a chroma sample. */
static bool has_odd_faces(const Scene *scene) {
    int corners = 0;
    for (int face = 0; face < scene->view.face_count; face++)
        corners |= scene_face(scene, face).left | scene_face(scene, face).top;
    return corners & 1;
}

static bool changes_curve(const Scene *scene) {
    for (int index = 0; index < scene->count; index++) {
        const CameraPhotometry *photometry = &scene->eyes[index].map.photometry;
        if (photometry->linear != photometry->output_linear)
            return true;
    }
    return false;
}

static WeftFormat source_format(const Scene *scene, WeftFormat richest, WeftFormat output,
                                WeftExposureMode exposure) {
    const WeftFormatInfo *info = weft_format_info(richest);
    if (info->model != WEFT_MODEL_RGB && weft_format_info(output)->component_count == 4)
        return plain_format(WEFT_MODEL_RGB, info->depth, 0);
    if (info->model == WEFT_MODEL_YUV && exposure == WEFT_EXPOSURE_RIG && changes_curve(scene))
        return WEFT_FORMAT_RGB48;
    if (info->chroma_shift_x && has_odd_faces(scene))
        return plain_format(WEFT_MODEL_YUV, info->depth, 0);
    return richest;
}

static WeftFormat target_format(WeftFormat source, WeftFormat output) {
    const WeftFormatInfo *from = weft_format_info(source), *to = weft_format_info(output);
    if (from->model == to->model && from->depth == to->depth && !is_packed_422(to) &&
        from->chroma_shift_x == to->chroma_shift_x && from->chroma_shift_y == to->chroma_shift_y)
        return output;
    if (to->component_count == 4)
        return from->depth == 8 ? WEFT_FORMAT_RGBA : WEFT_FORMAT_RGBA64;
    return is_packed_422(from) ? WEFT_FORMAT_YUV422P : source;
}

/* A range means something only in YUV, so the first such input is followed if there is one. */
static WeftColor output_color(WeftColor asked, const WeftImage *inputs, int count) {
    WeftColor followed = inputs[0].color;
    followed.range = WEFT_RANGE_DEFAULT;
    for (int index = count - 1; index >= 0; index--)
        if (weft_format_info(inputs[index].format)->model == WEFT_MODEL_YUV)
            followed = inputs[index].color;
    return (WeftColor){asked.matrix ? asked.matrix : followed.matrix,
                       asked.range ? asked.range : followed.range,
                       asked.siting ? asked.siting : followed.siting,
                       asked.transfer ? asked.transfer : inputs[0].color.transfer,
                       asked.primaries ? asked.primaries : inputs[0].color.primaries};
}

WeftStatus formats_choose(Formats *formats, const Scene *scene, const WeftImage *inputs,
                          const WeftStitchParams *params, WeftError *error) {
    const WeftFormat richest = richest_format(inputs, scene->count);
    WeftImage *output = &formats->output;
    *output = (WeftImage){.format = params->format ? params->format : richest,
                          .width = scene->view.width,
                          .height = scene->view.height,
                          .color = output_color(params->color, inputs, scene->count)};
    TRY(image_check_description(output, "the panorama", error));
    const WeftFormatInfo *info = weft_format_info(output->format);
    if (info->model == WEFT_MODEL_BAYER || info->model == WEFT_MODEL_DETAIL)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "a panorama cannot be %s", info->name);
    formats->source = source_format(scene, richest, output->format, params->exposure);
    formats->target = *output;
    formats->target.format = target_format(formats->source, output->format);
    formats->target.color = image_color(&formats->target);
    output->color = image_color(output);
    info = weft_format_info(formats->source);
    formats->layout = (SourceLayout){MIN(info->component_count, 3),
                                     info->depth + info->shift,
                                     info->chroma_shift_x,
                                     info->chroma_shift_y,
                                     {info->components[0].step, info->components[1].step}};
    return WEFT_OK;
}

void chroma_offset(const SourceLayout *layout, WeftSiting siting, double offset[2]) {
    offset[0] = layout->shift_x && siting == WEFT_SITING_CENTRE ? 0.5 : 0;
    offset[1] = layout->shift_y && siting != WEFT_SITING_TOP_LEFT ? 0.5 : 0;
}
