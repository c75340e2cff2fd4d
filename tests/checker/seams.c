/* The seam kernels, through the public seam finder. Those for video run in the stitcher's cases. */
#include "checker.h"

#include <weft/seam.h>

enum { MOST_LAYERS = 4 };

void check_seams(Check *check) {
    static const WeftFormat formats[] = {WEFT_FORMAT_RGBA, WEFT_FORMAT_RGB24, WEFT_FORMAT_GRAY16};
    const WeftFormat format = formats[check->timing ? 1 : check_random(check, 0, 2)];
    const int count = check->timing ? 2 : check_random(check, 1, MOST_LAYERS);
    /* Random alpha breaks a layer into many islands, so such layers are kept small. */
    const int side = check->timing ? 1920 : format == WEFT_FORMAT_RGBA ? 24 : 150;
    WeftImage layers[MOST_LAYERS];
    int positions[2 * MOST_LAYERS];
    WeftCanvas canvas = {sizeof canvas, check_random(check, side, 2 * side),
                         .positions = positions};
    canvas.height = check_random(check, 0, 1) ? canvas.width / 2 : check_random(check, 1, side);
    canvas.wrap = check_random(check, 0, 1);
    WeftSeamParams params;
    weft_seam_defaults(&params, sizeof params);
    params.reach = check->timing || check_random(check, 0, 1) ? 2 : check_random(check, 1, 8);
    for (size_t index = 0; index < (size_t)count; index++) {
        const int width = check_random(check, side / 2, side);
        layers[index] = check_image(check, format, width, check_random(check, side / 2, side));
        positions[2 * index] = check_random(check, -side / 4, side);
        positions[2 * index + 1] = check_random(check, -side / 4, canvas.height / 2);
    }
    check_describe(check, "%d of %s on %dx%d, wrap %d, reach %d", count,
                   weft_format_info(format)->name, canvas.width, canvas.height, canvas.wrap,
                   params.reach);
    WeftImage pictures[5];
    for (int index = 0; index < 5; index++)
        pictures[index] = check_image(check,
                                      index == 4   ? format
                                      : index == 3 ? WEFT_FORMAT_GRAY16
                                                   : WEFT_FORMAT_GRAY,
                                      canvas.width, canvas.height);
    const int layer = check_random(check, 0, count - 1), neighbours = 4 * check_random(check, 1, 2);
    WeftSeams *seams;
    WeftError error;
    check_require(
        weft_seams_create(check->device, &canvas, layers, count, &params, &seams, &error) ||
            weft_seams_refine(seams, &error) ||
            weft_seams_coverage(seams, layer, &pictures[0], &error) ||
            weft_seams_border(seams, layer, neighbours, &pictures[1], &error) ||
            weft_seams_feather(seams, layer, 5, &pictures[2], &error) ||
            weft_seams_labels(seams, &pictures[3], &error) ||
            weft_seams_composite(seams, layers, &pictures[4], &error),
        &error);
    weft_seams_destroy(seams);
}
