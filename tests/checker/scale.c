#include "ops/scale.h"
#include "base/util.h"
#include "checker.h"
#include "ops/convert.h"

static WeftFormat any_format(Check *check) {
    return check_format(check, WEFT_FORMAT_RGB210);
}

/* Half the widths are 1 to 130; the rest reach past the widest vector loop. */
static int any_width(Check *check) {
    return check_random(check, 1, check_random(check, 0, 1) ? 130 : 1200);
}

void check_scale_down(Check *check) {
    const WeftFormat format = check->timing ? WEFT_FORMAT_RGBA : any_format(check);
    const int width = check->timing ? 3840 : any_width(check);
    const int height = check->timing ? 2160 : check_random(check, 1, 70);
    const int largest = check_random(check, 0, 3) ? 5 : WEFT_MAX_SCALE_FACTOR;
    const int factor = check->timing ? 2 : check_random(check, 1, largest);
    const int rounding = check_random(check, 0, 1), alpha = check_random(check, 0, 3);
    check_describe(check, "%s %dx%d by %d, rounding %d, alpha %d", weft_format_info(format)->name,
                   width, height, factor, rounding, alpha);
    const WeftImage source = check_image(check, format, width, height);
    const WeftImage target =
        check_image(check, format, DIVIDE_UP(width, factor), DIVIDE_UP(height, factor));
    scale_down_queue(check->device, &source, &target, factor, rounding, alpha);
}

void check_scale_up(Check *check) {
    const WeftFormat format = check->timing ? WEFT_FORMAT_RGBA : any_format(check);
    const int width = check->timing ? 3840 : any_width(check);
    const int height = check->timing ? 2160 : check_random(check, 1, 40);
    const int rounding = check_random(check, 0, 1), alpha = check_random(check, 0, 3);
    const bool wrap = check_random(check, 0, 1);
    check_describe(check, "%s to %dx%d, rounding %d, alpha %d, wrap %d",
                   weft_format_info(format)->name, width, height, rounding, alpha, wrap);
    const WeftImage source = check_image(check, format, DIVIDE_UP(width, 2), DIVIDE_UP(height, 2));
    const WeftImage target = check_image(check, format, width, height);
    scale_up_queue(check->device, &source, &target, wrap, rounding, alpha);
}

static WeftColor any_color(Check *check) {
    WeftColor color = {0};
    color.matrix = (WeftMatrix)check_random(check, 0, WEFT_MATRIX_BT2020);
    color.range = (WeftRange)check_random(check, 0, WEFT_RANGE_FULL);
    color.siting = (WeftSiting)check_random(check, 0, WEFT_SITING_TOP_LEFT);
    return color;
}

void check_convert(Check *check) {
    const WeftFormat from = check->timing ? WEFT_FORMAT_NV12 : any_format(check);
    const WeftFormat to = check->timing ? WEFT_FORMAT_RGB24 : any_format(check);
    const int width = check->timing ? 3840 : any_width(check);
    const int height = check->timing ? 2160 : check_random(check, 1, 20);
    check_describe(check, "%s to %s, %dx%d", weft_format_info(from)->name,
                   weft_format_info(to)->name, width, height);
    WeftImage source = check_image(check, from, width, height);
    WeftImage target = check_image(check, to, width, height);
    source.color = any_color(check);
    target.color = check_random(check, 0, 1) ? source.color : any_color(check);
    convert_queue(check->device, &source, &target);
}
