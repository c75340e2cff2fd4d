#include "ops/edges.h"
#include "checker.h"

/* Sizes are narrower than the filter, near a vector's width, several strips wide, or near the edge
 * of a CPU tile. */
static int any_width(Check *check) {
    static const int ranges[][2] = {{1, 9}, {1, 130}, {1, 130}, {230, 250}, {1, 800}, {4090, 4170}};
    const int *range = ranges[check_random(check, 0, 5)];
    const int width = check_random(check, range[0], range[1]);
    return check_random(check, 0, 3) ? width : (width + 7) / 8 * 8;
}

void check_edges(Check *check) {
    const WeftFormat format =
        check->timing ? WEFT_FORMAT_RGBA : check_format(check, WEFT_FORMAT_RGB210);
    const int width = check->timing ? 3840 : any_width(check);
    const int height =
        check->timing ? 2160 : check_random(check, 1, check_random(check, 0, 1) ? 9 : 70);
    const bool blur = check->timing || check_random(check, 0, 2);
    const bool sobel = check->timing || check_random(check, 0, 2);
    const int border = check_random(check, WEFT_BORDER_CLAMP, WEFT_BORDER_WRAP);
    check_describe(check, "%s %dx%d, blur %d, Sobel %d, border %d", weft_format_info(format)->name,
                   width, height, blur, sobel, border);
    const WeftImage source = check_image(check, format, width, height);
    const WeftImage target = check_image(check, WEFT_FORMAT_GRAY, width, height);
    edges_queue(check->device, &source, &target, blur, sobel, border);
}
