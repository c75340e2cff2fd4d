/* The functions of weft/seam.h that write pictures: costs, masks, labels and composites. */
#include "base/error.h"
#include "base/image.h"
#include "ops/staging.h"
#include "seam/pictures.h"
#include "seam/seams.h"

#include <stdlib.h>

static WeftStatus check_picture(const WeftSeams *seams, const WeftImage *image, const char *role,
                                WeftFormat format, int width, int height, WeftError *error) {
    TRY(device_check_image(seams->device, image, role, error));
    if (image->format != format || image->width != width || image->height != height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s is %s %dx%d; expected %s %dx%d", role,
                    weft_format_info(image->format)->name, image->width, image->height,
                    weft_format_info(format)->name, width, height);
    return WEFT_OK;
}

static WeftStatus check_target(const WeftSeams *seams, int layer, const WeftImage *target,
                               WeftFormat format, WeftError *error) {
    TRY(seams_check_layer(seams, layer, error));
    const SeamGrid *grid = &seams->finder.layout.grid;
    return check_picture(seams, target, "the target", format, grid->width, grid->height, error);
}

WeftStatus weft_seams_costs(const WeftSeams *seams, int layer, int other, const WeftImage *right,
                            const WeftImage *down, WeftError *error) {
    const Pair *pair;
    TRY(seams_find_pair(seams, layer, other, &pair, error));
    const Pairs *pairs = &seams->finder.optimizer.pairs;
    const SeamGrid *grid = &pairs->layout->grid;
    for (int axis = 0; axis < 2; axis++) {
        const WeftImage *target = axis ? down : right;
        TRY(check_picture(seams, target, "a target", WEFT_FORMAT_GRAY16, grid->width + 1,
                          grid->height + 1, error));
        if (target->memory != WEFT_MEMORY_HOST)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "a target is not in host memory");
        for (int y = 0; y < target->height; y++)
            for (int x = 0; x < target->width; x++) {
                const int vertex = pair_vertex(pairs, pair, (WeftCorner){grid_column(grid, x), y});
                ((u16 *)image_row(target, 0, y))[x] =
                    vertex < 0 ? WEFT_NO_STEP : pairs->steps[axis][pair->offset + vertex];
            }
    }
    return WEFT_OK;
}

static WeftStatus paint(WeftSeams *seams, int layer, int mode, DeviceRef field,
                        const WeftImage *target, WeftError *error) {
    Staging staging = {.device = seams->device};
    WeftImage staged;
    staging_output(&staging, target, &staged);
    if (!staging.failure.status)
        seam_finder_paint(&seams->finder, layer, mode, field, NULL, NULL, &staged);
    return staging_finish(&staging, error);
}

WeftStatus weft_seams_coverage(WeftSeams *seams, int layer, const WeftImage *target,
                               WeftError *error) {
    TRY(check_target(seams, layer, target, WEFT_FORMAT_GRAY, error));
    return paint(seams, layer, PAINT_VALUES, seams->coverage, target, error);
}

WeftStatus weft_seams_border(WeftSeams *seams, int layer, int neighbours, const WeftImage *target,
                             WeftError *error) {
    TRY(check_target(seams, layer, target, WEFT_FORMAT_GRAY, error));
    if (neighbours != 4 && neighbours != 8)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%d neighbours; expected 4 or 8", neighbours);
    return paint(seams, layer, neighbours == 4 ? PAINT_BORDER4 : PAINT_BORDER8, seams->coverage,
                 target, error);
}

WeftStatus weft_seams_labels(WeftSeams *seams, const WeftImage *target, WeftError *error) {
    TRY(check_target(seams, 0, target, WEFT_FORMAT_GRAY16, error));
    const WeftImage labels = seam_finder_label_picture(&seams->finder);
    return weft_device_copy_image(seams->device, &labels, target, error);
}

WeftStatus weft_seams_feather(WeftSeams *seams, int layer, int reach, const WeftImage *target,
                              WeftError *error) {
    TRY(check_target(seams, layer, target, WEFT_FORMAT_GRAY, error));
    if (reach < 1 || reach > WEFT_MAX_SIDE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the reach is %d; expected 1 to %d", reach,
                    WEFT_MAX_SIDE);
    SeamFinder *finder = &seams->finder;
    if (reach != seams->feather) {
        TRY(seam_finder_feather(finder, reach, finder->target_weights, error));
        device_upload(seams->device, seams->ramps, finder->target_weights, finder->layout.cells);
        TRY(device_finish(seams->device, error));
        seams->feather = reach;
    }
    return paint(seams, layer, PAINT_VALUES, seams->ramps, target, error);
}

WeftStatus weft_seams_composite(WeftSeams *seams, const WeftImage *layers, const WeftImage *target,
                                WeftError *error) {
    TRY(image_check_description(target, "the target", error));
    TRY(check_target(seams, 0, target, target->format, error));
    if (weft_format_info(target->format)->model > WEFT_MODEL_RGB || !layers)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a composite needs layers, and is grey or RGB");
    const SeamFinder *finder = &seams->finder;
    for (int index = 0; index < finder->layout.count; index++)
        TRY(check_picture(seams, &layers[index], "a layer", target->format,
                          seams->placements[index].width, seams->placements[index].height, error));
    Staging staging = {.device = seams->device, .copied = true};
    WeftImage staged, layer;
    staging_output(&staging, target, &staged);
    const size_t label_bytes = grid_cell_count(&finder->layout.grid) * sizeof(u16);
    const DeviceRef labels = staging_bytes(&staging, label_bytes);
    if (!staging.failure.status)
        device_upload(staging.device, labels, finder->labels, label_bytes);
    /* Every layer is uploaded into the same staging buffer, one after another. */
    for (int index = 0, slots = staging.slots_taken; index < finder->layout.count; index++) {
        staging.slots_taken = slots;
        staging_input(&staging, &layers[index], &layer);
        if (!staging.failure.status)
            seam_finder_paint(finder, index, PAINT_OWNED, labels, &layer,
                              seams->placements[index].skipped, &staged);
    }
    return staging_finish(&staging, error);
}
