/* Converts the caller's parameters to the kernel's fixed-point arguments, and launches the kernel
 * on tiles. */
#include "ops/demosaic.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/table.h"
#include "ops/staging.h"

enum { AHD_PASSES = 1, SMALLEST_TILE = 32 };

typedef struct Area {
    int x, y, width, height;
} Area;

DemosaicPlan demosaic_plan(const WeftImage *source, const WeftImage *target,
                           const WeftDemosaicParams *params) {
    static const int red_sites[] = {0, 3, 1, 2}; /* For RGGB, BGGR, GRBG and GBRG. */
    static const int methods[] = {[WEFT_DEMOSAIC_AHD] = METHOD_AHD,
                                  [WEFT_DEMOSAIC_BILINEAR] = METHOD_BILINEAR,
                                  [WEFT_DEMOSAIC_FINE] = METHOD_FINE};
    const bool is_mosaic = source->format != WEFT_FORMAT_RGB48;
    const int red_site = !is_mosaic ? 0 : red_sites[(source->format - WEFT_FORMAT_BAYER_RGGB8) % 4];
    const int usual_passes = params->method == WEFT_DEMOSAIC_AHD ? AHD_PASSES : 0;
    const WeftFormatInfo *given = weft_format_info(source->format);
    const WeftFormatInfo *stored = weft_format_info(target->format);
    DemosaicPlan plan = {.orientation = 1, .memory_limit = params->memory_limit};
    plan.args = (DemosaicArgs){.target_bytes = stored->sample_bytes,
                               .target_bits = stored->depth,
                               .source_bytes = given->sample_bytes,
                               .source_bits = image_bits(source),
                               .mipi_bits = given->group_samples ? given->depth : 0,
                               .red_x = red_site & 1,
                               .red_y = red_site >> 1,
                               .area_width = source->width,
                               .area_height = source->height,
                               .method = methods[params->method],
                               .radius = params->radius,
                               .passes = params->median < 0 ? usual_passes : params->median};
    if (!is_mosaic) {
        plan.args.method = METHOD_NONE;
        plan.args.passes = 0;
    }
    if (params->sensor) {
        demosaic_plan_development(params, demosaic_gives_radiance(target, params), &plan.args);
        plan.orientation = params->sensor->orientation;
    } else if (params->keep_values) {
        plan.args.target_bits = MIN(stored->depth, image_bits(source));
    }
    return plan;
}

/* These three say what an EXIF orientation does to the mosaic's axes. */
static bool reverses_x(int orientation) {
    return orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
}

static bool reverses_y(int orientation) {
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

static bool swaps_axes(int orientation) {
    return orientation >= 5;
}

static void launch(WeftDevice *device, const DemosaicPlan *plan, const WeftImage *source,
                   const WeftImage *target) {
    DemosaicArgs args = plan->args;
    args.width = source->width;
    args.height = source->height;
    args.source_stride = (i32)source->planes[0].stride;
    const i32 pixel = 3 * args.target_bytes, row = (i32)target->planes[0].stride;
    args.step_x = swaps_axes(plan->orientation) ? row : pixel;
    args.step_y = swaps_axes(plan->orientation) ? pixel : row;
    if (reverses_x(plan->orientation)) {
        args.origin += (i64)args.step_x * (args.area_width - 1);
        args.step_x = -args.step_x;
    }
    if (reverses_y(plan->orientation)) {
        args.origin += (i64)args.step_y * (args.area_height - 1);
        args.step_y = -args.step_y;
    }
    const DeviceRef buffers[] = {plane_ref(source, 0), plane_ref(target, 0)};
    device_launch(device, &kernel_demosaic, buffers, &args);
}

void demosaic_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target,
                    const WeftDemosaicParams *params) {
    WeftDemosaicParams defaults;
    weft_demosaic_defaults(&defaults, sizeof defaults);
    const DemosaicPlan plan = demosaic_plan(source, target, params ? params : &defaults);
    launch(device, &plan, source, target);
}

static WeftImage cropped(const WeftImage *image, Area area) {
    WeftImage part = *image;
    const WeftImage before = {.format = image->format, .width = area.x};
    part.width = area.width;
    part.height = area.height;
    part.planes[0].offset +=
        (size_t)area.y * part.planes[0].stride + weft_image_row_bytes(&before, 0);
    return part;
}

/* Returns the part of the target that a tile of the plan's area fills. */
static Area target_area(const DemosaicPlan *plan, Area tile) {
    if (reverses_x(plan->orientation))
        tile.x = plan->args.area_width - tile.x - tile.width;
    if (reverses_y(plan->orientation))
        tile.y = plan->args.area_height - tile.y - tile.height;
    return swaps_axes(plan->orientation) ? (Area){tile.y, tile.x, tile.height, tile.width} : tile;
}

/* Returns the margin of the mosaic that a tile needs round it. An area that extends past the
 * mosaic's edge also needs the pixels that are mirrored there. */
static int margin_of(const DemosaicPlan *plan) {
    const DemosaicArgs *args = &plan->args;
    return demosaic_halo(args->method, args->radius, args->passes) - 2 * MIN(args->area_x, 0);
}

/* A part of a mosaic can start only at a multiple of this many columns. */
static int column_group(const WeftImage *mosaic) {
    return MAX(weft_format_info(mosaic->format)->group_samples, 1);
}

static WeftStatus run_tile(WeftDevice *device, const DemosaicPlan *plan, const WeftImage *source,
                           const WeftImage *target, Area tile, WeftError *error) {
    const int margin = margin_of(plan);
    const int x = plan->args.area_x + tile.x, y = plan->args.area_y + tile.y;
    const int group = column_group(source);
    const int left = MAX(x - margin, 0) / group * group, top = MAX(y - margin, 0);
    const Area window = {left, top, MIN(x + tile.width + margin, source->width) - left,
                         MIN(y + tile.height + margin, source->height) - top};
    DemosaicPlan part = *plan;
    part.args.red_x ^= left & 1;
    part.args.red_y ^= top & 1;
    part.args.area_x = x - left;
    part.args.area_y = y - top;
    part.args.area_width = tile.width;
    part.args.area_height = tile.height;

    const WeftImage mosaic = cropped(source, window),
                    result = cropped(target, target_area(plan, tile));
    WeftImage from, to;
    Staging staging = {.device = device};
    staging_input(&staging, &mosaic, &from);
    staging_output(&staging, &result, &to);
    if (!staging.failure.status)
        launch(device, &part, &from, &to);
    return staging_finish(&staging, error);
}

static size_t copy_bytes(const WeftDevice *device, const WeftImage *image, Area area) {
    WeftImage copy = {.format = image->format, .width = area.width, .height = area.height};
    return image->memory == device_memory(device)
               ? 0
               : image_lay_out(&copy, NULL, DEVICE_ROW_ALIGNMENT);
}

static size_t tile_bytes(const WeftDevice *device, const DemosaicPlan *plan,
                         const WeftImage *source, const WeftImage *target, Area tile) {
    const int margins = 2 * margin_of(plan);
    const Area window = {0, 0, MIN(tile.width + margins + column_group(source) - 1, source->width),
                         MIN(tile.height + margins, source->height)};
    return copy_bytes(device, source, window) + copy_bytes(device, target, target_area(plan, tile));
}

WeftStatus demosaic_run(WeftDevice *device, const DemosaicPlan *plan, const WeftImage *source,
                        const WeftImage *target, WeftError *error) {
    const int width = plan->args.area_width, height = plan->args.area_height;
    Area size = {0, 0, width, height};
    size_t bytes = tile_bytes(device, plan, source, target, size);
    const size_t free_bytes = bytes ? device_free_bytes(device) : 0;
    const size_t limit = plan->memory_limit ? MIN(plan->memory_limit, free_bytes) : free_bytes;
    for (; bytes > limit; bytes = tile_bytes(device, plan, source, target, size)) {
        int *longer = size.width > size.height ? &size.width : &size.height;
        if (*longer <= SMALLEST_TILE)
            return FAIL(
                error, WEFT_ERROR_MEMORY,
                "the smallest tile needs %zu bytes of the device's memory, and it may have %zu",
                bytes, limit);
        *longer = DIVIDE_UP(*longer, 2);
    }
    for (int y = 0; y < height; y += size.height)
        for (int x = 0; x < width; x += size.width) {
            const Area tile = {x, y, MIN(size.width, width - x), MIN(size.height, height - y)};
            TRY(run_tile(device, plan, source, target, tile, error));
        }
    return WEFT_OK;
}
