#include "stitch/formats.h"

#include "base/error.h"
#include "base/image.h"
#include "base/richest.h"
#include "base/util.h"

static bool is_packed_422(const WeftFormatInfo *info) {
    return info->model == WEFT_MODEL_YUV && info->plane_count == 1;
}

static bool changes_curve(const Scene *scene) {
    for (int index = 0; scene->is_rig && index < scene->count; index++) {
        const CameraPhotometry *photometry = &scene->maps[index].photometry;
        if (photometry->linear != photometry->output_linear)
            return true;
    }
    return false;
}

static WeftFormat source_format(const Scene *scene, const RenderView *view, WeftFormat richest,
                                WeftFormat output, WeftExposureMode exposure) {
    const WeftFormatInfo *info = weft_format_info(richest);
    if (info->model != WEFT_MODEL_RGB && weft_format_info(output)->component_count == 4)
        return format_plain(WEFT_MODEL_RGB, info->depth, 0);
    if (info->model == WEFT_MODEL_YUV && exposure == WEFT_EXPOSURE_RIG && changes_curve(scene))
        return WEFT_FORMAT_RGB48;
    /* Relighting rounds to the source's depth. */
    if (info->model != WEFT_MODEL_YUV && exposure == WEFT_EXPOSURE_RIG && info->depth == 8 &&
        weft_format_info(output)->depth > 8)
        return format_plain(info->model, 16, 0);
    if (info->chroma_shift_x && render_view_has_odd_faces(view))
        return format_plain(WEFT_MODEL_YUV, info->depth, 0);
    return richest;
}

static WeftFormat target_format(WeftFormat source, WeftFormat output) {
    const WeftFormatInfo *from = weft_format_info(source), *to = weft_format_info(output);
    if (from->model == to->model && from->depth <= to->depth && !is_packed_422(to) &&
        from->chroma_shift_x == to->chroma_shift_x && from->chroma_shift_y == to->chroma_shift_y)
        return output;
    if (to->component_count == 4)
        return MAX(from->depth, to->depth) == 8 ? WEFT_FORMAT_RGBA : WEFT_FORMAT_RGBA64;
    if (to->depth > from->depth)
        return format_plain(from->model, 16, from->chroma_shift_x + from->chroma_shift_y);
    return is_packed_422(from) ? WEFT_FORMAT_YUV422P : source;
}

/* A range means something only in YUV, so the first such input is followed if there is one. */
static WeftColor output_color(WeftColor asked, const WeftImage *inputs, int count) {
    WeftColor followed = image_color(&inputs[0]);
    followed.range = WEFT_RANGE_DEFAULT;
    for (int index = count - 1; index >= 0; index--)
        if (weft_format_info(inputs[index].format)->model == WEFT_MODEL_YUV)
            followed = image_color(&inputs[index]);
    return (WeftColor){asked.matrix ? asked.matrix : followed.matrix,
                       asked.range ? asked.range : followed.range,
                       asked.siting ? asked.siting : followed.siting,
                       asked.transfer ? asked.transfer : inputs[0].color.transfer,
                       asked.primaries ? asked.primaries : inputs[0].color.primaries};
}

static bool is_untagged_yuv(const WeftImage *inputs, int count) {
    bool has_yuv = false, has_matrix = false;
    for (const WeftImage *input = inputs; input < inputs + count; input++)
        if (weft_format_info(input->format)->model == WEFT_MODEL_YUV) {
            has_yuv = true;
            has_matrix |= input->color.matrix != WEFT_MATRIX_DEFAULT;
        }
    return has_yuv && !has_matrix;
}

/* A picture that is never held whole is limited only by its sides. */
static WeftStatus check_output(const WeftImage *output, bool in_strips, WeftError *error) {
    WeftImage held = *output;
    if (in_strips && MAX(held.width, held.height) <= WEFT_MAX_SIDE)
        held.height = 1;
    return image_check_description(&held, "the panorama", error);
}

WeftStatus formats_choose(Formats *formats, const Scene *scene, const RenderView *view,
                          const WeftImage *inputs, const WeftStitchParams *params,
                          WeftError *error) {
    const WeftFormat richest = format_richest(inputs, scene->count);
    WeftImage *output = &formats->output;
    *output = (WeftImage){.format = params->format ? params->format : richest,
                          .width = view->width,
                          .height = view->height,
                          .color = output_color(params->color, inputs, scene->count)};
    TRY(check_output(output, params->in_strips, error));
    const WeftFormatInfo *info = weft_format_info(output->format);
    if (info->model == WEFT_MODEL_BAYER || info->model == WEFT_MODEL_DETAIL)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "a panorama cannot be %s", info->name);
    formats->source = source_format(scene, view, richest, output->format, params->exposure);
    if (params->in_strips &&
        (info->chroma_shift_x || weft_format_info(formats->source)->chroma_shift_x))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "subsampled chroma is not drawn in strips");
    formats->target = *output;
    formats->target.format = target_format(formats->source, output->format);
    formats->target.color = image_color(&formats->target);
    output->color = image_color(output);
    /* Their samples pass through as they are, so naming a matrix for them would be a guess. */
    if (!params->color.matrix && is_untagged_yuv(inputs, scene->count))
        output->color.matrix = WEFT_MATRIX_DEFAULT;
    info = weft_format_info(formats->source);
    formats->layout = (SourceLayout){MIN(info->component_count, 3),
                                     info->depth + info->shift,
                                     info->chroma_shift_x,
                                     info->chroma_shift_y,
                                     {info->components[0].step, info->components[1].step}};
    return WEFT_OK;
}

void chroma_offset(const SourceLayout *layout, WeftSiting siting, float offset[2]) {
    offset[0] = layout->shift_x && siting == WEFT_SITING_CENTRE ? 0.5f : 0;
    offset[1] = layout->shift_y && siting != WEFT_SITING_TOP_LEFT ? 0.5f : 0;
}
