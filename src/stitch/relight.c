#include "stitch/relight.h"

#include "base/util.h"
#include "kernels/table.h"
#include "light/radiance.h"
#include "stitch/lens.h"

double vignetting_gain(const CameraMap *map, double fraction) {
    const double *terms = map->photometry.vignetting, q = fraction * widest_radius(map);
    return 1 / fmax(terms[0] + q * (terms[1] + q * (terms[2] + q * terms[3])), 1.0 / 256);
}

static double srgb_to_light(double value) {
    if (value <= 0.04045)
        return value / 12.92;
    return exact_pow((value + SRGB_PIVOT) / (1 + SRGB_PIVOT), SRGB_POWER);
}

static double light_to_srgb(double light) {
    if (light <= 0.0031308)
        return light * 12.92;
    return (1 + SRGB_PIVOT) * exact_pow(light, 1 / SRGB_POWER) - SRGB_PIVOT;
}

static bool changes_light(const CameraPhotometry *photometry) {
    bool changes =
        photometry->linear != photometry->output_linear || photometry->vignetting[0] != 1;
    for (int index = 0; index < 3; index++)
        changes |= photometry->gain[index] != 1 || photometry->vignetting[index + 1] != 0;
    return changes;
}

static void draw_curves(const CameraMap *map, bool is_gray, bool is_radiance, Curves *curves) {
    const CameraPhotometry *photometry = &map->photometry;
    for (int step = 0; step < CURVE_STEPS + 2; step++) {
        const double value = step * (65536.0 / CURVE_STEPS / 65535);
        const double light = fmin((double)step / CURVE_STEPS, 1);
        curves->to_light[step] =
            (u32)((photometry->linear ? value : srgb_to_light(value)) * (1 << LIGHT_BITS) + 0.5);
        curves->to_value[step] =
            (u32)((photometry->output_linear ? light : light_to_srgb(light)) * 65535 * 256 + 0.5);
    }
    for (int color = 0; color < 3; color++)
        for (int step = 0; step < VIGNETTE_STEPS + 2; step++) {
            const double gain = photometry->gain[is_gray ? 1 : color] *
                                vignetting_gain(map, (double)step / VIGNETTE_STEPS);
            const double factor = is_radiance ? exact_pow(gain, 1.0 / RADIANCE_POWER) : gain;
            curves->gains[color][step] = (u32)(fmin(factor, 65535) * 65536 + 0.5);
        }
}

DeviceRef relight_plan(Plan *plan, int camera) {
    const CameraMap *map = plan->scene.is_rig ? &plan->scene.maps[camera] : NULL;
    const WeftModel model = weft_format_info(plan->formats.source)->model;
    if (plan->params.exposure != WEFT_EXPOSURE_RIG || !map || model == WEFT_MODEL_YUV ||
        !changes_light(&map->photometry))
        return (DeviceRef){0};
    Curves *curves = malloc(sizeof *curves);
    if (curves)
        draw_curves(map, model == WEFT_MODEL_GRAY, plan_has_radiance(plan), curves);
    return arena_table(&plan->arena, curves, sizeof *curves);
}

void relight_queue(const Plan *plan, int camera, DeviceRef curves, const WeftImage *source,
                   const WeftImage *target) {
    const CameraMap *map = &plan->scene.maps[camera];
    const CameraPhotometry *photometry = &map->photometry;
    const WeftFormatInfo *info = weft_format_info(source->format);
    RelightArgs args = {
        .width = source->width,
        .height = source->height,
        .source_stride = (i32)source->planes[0].stride,
        .target_stride = (i32)target->planes[0].stride,
        .components = plan->formats.layout.components,
        .step = info->components[0].step,
        .bits = info->depth,
        .squeeze =
            (u32)(CLAMP(photometry->radius[0] / photometry->radius[1], 1.0 / 64, 64) * 65536 +
                  0.5)};
    for (int component = 0; component < 3; component++)
        args.offsets[component] = info->components[component].offset;
    for (int axis = 0; axis < 2; axis++)
        args.centre[axis] = (i32)floor(4 * CLAMP(photometry->centre[axis], -1e6, 1e6) + 0.5);
    double farthest =
        fmax(16 * photometry->radius[0] * photometry->radius[0] * widest_radius(map), 512);
    for (; farthest >= 1 << 20; farthest /= 2)
        args.radius_shift++;
    args.radius_scale = (u32)(65535.0 * (1 << 24) / farthest);
    const DeviceRef buffers[RELIGHT_BUFFERS] = {plane_ref(source, 0), plane_ref(target, 0), curves};
    device_launch(plan->device, &kernel_relight, buffers, &args);
}
