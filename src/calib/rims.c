#include "calib/rims.h"

#include <string.h>

/* Returns each pixel's maximum over all moments, in which dark parts of the scene hide the rim
 * least. The caller frees the pixels. */
static Gray brightest_of(Calibration *calib, const Input *input) {
    Gray brightest = input->frames[0].levels[0];
    const size_t size = (size_t)brightest.width * brightest.height;
    brightest.pixels = calibration_alloc(calib, size, 1);
    uint8_t *pixels = brightest.pixels;
    for (int moment = 0; pixels && moment < input->frame_count; moment++) {
        const uint8_t *frame = input->frames[moment].levels[0].pixels;
        for (size_t i = 0; i < size; i++)
            pixels[i] = MAX(pixels[i], frame[i]);
    }
    if (brightest.pixels && calib->dual)
        circle_darken_surround(&brightest);
    return brightest;
}

/* Takes a rim from the finest grey copy to the picture, or back. */
static void scale_rim(Ellipse *rim, const Pyramid *frame, bool is_back) {
    for (int axis = 0; axis < 2; axis++) {
        const double enlargement = axis ? frame->factor_down : frame->factor;
        const double factor = is_back ? 1 / enlargement : enlargement;
        rim->centre[axis] = (rim->centre[axis] + 0.5) * factor - 0.5;
        rim->radius[axis] *= factor;
    }
}

static void search_rim(void *context, int index, int worker) {
    (void)worker;
    RimSearch *search = context;
    const Input *input = search->calib->pictures[index].input;
    const Gray gray = brightest_of(search->calib, input);
    const WeftRect part =
        circle_part(gray.width, gray.height, index % search->parts, search->parts);
    Ellipse rim;
    if (gray.pixels && circle_find(&gray, part, &rim)) {
        scale_rim(&rim, input->frames, false);
        search->rims[index] = rim;
        search->found[index] = true;
    }
    free(gray.pixels);
}

/* If a dual fisheye's rim cannot be seen, it gets the size of the other rim, or else fills its part
 * of the frame. */
static void assume_rim(RimSearch *search, int index) {
    const Input *input = search->calib->pictures[index].input;
    const WeftRect part =
        circle_part(input->width, input->height, index % search->parts, search->parts);
    const double radius = MIN(part.right - part.left, part.bottom - part.top) / 2.0;
    Ellipse *rim = &search->rims[index];
    *rim = (Ellipse){{(part.left + part.right - 1) / 2.0, (part.top + part.bottom - 1) / 2.0},
                     {radius, radius}};
    if (search->found[!index] && search->calib->pictures[!index].input->width == input->width)
        memcpy(rim->radius, search->rims[!index].radius, sizeof rim->radius);
}

static double place_rim(const RimSearch *search, int index, Ellipse *rim) {
    const Input *input = search->calib->pictures[index].input;
    const Gray gray = brightest_of(search->calib, input);
    if (!gray.pixels)
        return 0;
    scale_rim(rim, input->frames, true);
    const double fit = circle_place(
        &gray, circle_part(gray.width, gray.height, index % search->parts, search->parts), rim);
    scale_rim(rim, input->frames, false);
    free(gray.pixels);
    return fit;
}

/* A dual fisheye's two lenses are identical. If the rims that were found differ, each of their
 * radii is tried for both. */
static void reconcile(RimSearch *search) {
    const Input *input = search->calib->pictures[0].input,
                *other = search->calib->pictures[1].input;
    const Ellipse found[2] = {search->rims[0], search->rims[1]};
    if (input->width != other->width || input->height != other->height ||
        distance_2d(found[0].radius, found[1].radius) < 0.01 * found[0].radius[0])
        return;
    const WeftRect second =
        circle_part(input->width, input->height, search->parts - 1, search->parts);
    const double common = rims_squeeze(search, 0);
    double best = -INFINITY;
    for (int trial = 0; trial < 4; trial++) {
        const int model = trial / 2, way = model ? -1 : 1;
        const double squeeze = found[model].radius[0] == found[model].radius[1] ? 1 : common;
        const double across = trial % 2 ? found[model].radius[1] * squeeze : found[model].radius[0];
        const double *centre = found[model].centre;
        Ellipse rims[2];
        rims[model] = rims[!model] = (Ellipse){{centre[0], centre[1]}, {across, across / squeeze}};
        rims[!model].centre[0] += way * second.left;
        rims[!model].centre[1] += way * second.top;
        const double fit = place_rim(search, 0, &rims[0]) + place_rim(search, 1, &rims[1]);
        if (fit > best) {
            best = fit;
            memcpy(search->rims, rims, sizeof rims);
        }
    }
}

WeftStatus rims_find(RimSearch *search) {
    Calibration *calib = search->calib;
    TRY(calibration_run(calib, calib->count, search_rim, search));
    if (calib->dual && search->found[0] && search->found[1])
        reconcile(search);
    for (int i = 0; calib->dual && i < calib->count; i++)
        if (!search->found[i])
            assume_rim(search, i);
    return calib->out_of_memory ? FAIL_MEMORY(calib->error) : WEFT_OK;
}

/* One camera's frames are all squeezed alike. Returns a rim's width over its height. */
static double common_squeeze(const RimSearch *search, int index) {
    const Calibration *calib = search->calib;
    const Input *input = calib->pictures[index].input;
    double sum = 0;
    int count = 0, round = 0;
    for (int i = 0; i < calib->count; i++) {
        const Input *other = calib->pictures[i].input;
        const Ellipse *rim = &search->rims[i];
        if (!search->found[i] || other->width != input->width || other->height != input->height)
            continue;
        if (rim->radius[0] == rim->radius[1]) {
            round++;
        } else {
            sum += rim->radius[0] / rim->radius[1];
            count++;
        }
    }
    if (count == 0 || count < round)
        return 1;
    /* A rim gives the true aspect ratio only roughly, so it snaps to a common one that is near. */
    static const double shapes[] = {1, 2, 0.5, 4.0 / 3, 1.5, 16.0 / 9};
    const double stored = (double)input->width / input->height;
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (fabs(stored / (sum / count) / shapes[i] - 1) < 0.02)
            return stored / shapes[i];
    return sum / count;
}

double rims_squeeze(const RimSearch *search, int index) {
    const Input *input = search->calib->pictures[index].input;
    if (input->info.aspect > 0)
        return input->width / input->info.aspect / input->height;
    return search->rims[index].radius[0] ? common_squeeze(search, index) : 1;
}
