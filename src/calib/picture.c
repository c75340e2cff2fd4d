#include "calib/picture.h"

#include <string.h>

#include "calib/clearance.h"
#include "calib/known_lens.h"
#include "calib/rims.h"

#define FULL_FRAME_DIAGONAL_MM 43.27

PyramidLevel picture_level(const Picture *picture, int moment, double step) {
    const Input *input = picture->input;
    const Pyramid *frame = &input->frames[MIN(moment, input->frame_count - 1)];
    int level = 0;
    while (level + 1 < frame->count && frame->factor * (2 << level) <= step)
        level++;
    const double across = frame->factor * (1 << level), down = frame->factor_down * (1 << level);
    return (PyramidLevel){
        &frame->levels[level],
        {input->width / across / picture->width, input->height / down / picture->height}};
}

double picture_margin(const Picture *picture, const double at[2]) {
    const Gray *clearance = &picture->input->clearance;
    double margin =
        MIN(MIN(at[0], picture->width - 1 - at[0]), MIN(at[1], picture->height - 1 - at[1]));
    if (picture->radius)
        margin = MIN(margin, picture->radius - distance_2d(at, picture->centre));
    if (margin >= 0 && clearance->pixels)
        margin = fmin(margin, clearance_at(clearance, picture->width, picture->height, at));
    return margin;
}

void picture_edge(const Picture *picture, SinCos around, double at[2]) {
    enum { STEPS = 128 };
    for (int step = STEPS; step >= 0; step--) {
        const double radius = picture->diameter / 2 * step / STEPS;
        at[0] = CLAMP(picture->centre[0] + radius * around.cos, 0, picture->width - 1);
        at[1] = CLAMP(picture->centre[1] + radius * around.sin, 0, picture->height - 1);
        if (!picture->input->clearance.pixels || picture_margin(picture, at) >= 0)
            return;
    }
}

Lens picture_lens(const Picture *picture, bool fisheye, double focal) {
    Lens lens = {.fisheye = fisheye, .unit = MIN(picture->width, picture->height) / 2.0};
    lens.values[LOG_FOCAL] = exact_log(focal);
    lens.values[CENTRE_X] = picture->centre[0];
    lens.values[CENTRE_Y] = picture->centre[1];
    lens_update(&lens);
    return lens;
}

double picture_fov_width(const Picture *picture) {
    if (picture->radius)
        return 2 * picture->radius;
    return picture->input->info.orientation >= 5 ? picture->height : picture->width;
}

static bool same_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Width and height may be swapped, since a camera may have rotated one picture upright. */
static bool same_camera(const Input *a, const Input *b) {
    return MAX(a->width, a->height) == MAX(b->width, b->height) &&
           MIN(a->width, a->height) == MIN(b->width, b->height) &&
           same_text(a->info.camera, b->info.camera) && a->info.focal_mm == b->info.focal_mm &&
           a->info.focal_35mm == b->info.focal_35mm;
}

void picture_set_shape(Picture *picture, const Ellipse *rim, double squeeze) {
    const Input *input = picture->input;
    picture->width = input->width;
    picture->height = (int)CLAMP(round(input->height * squeeze), 1, WEFT_MAX_SIDE);
    picture->centre[0] = (picture->width - 1) / 2.0;
    picture->centre[1] = (picture->height - 1) / 2.0;
    picture->diameter = length_2d(picture->width, picture->height);
    if (!rim->radius[0])
        return;
    const double stretch = (double)picture->height / input->height;
    picture->centre[0] = rim->centre[0];
    picture->centre[1] = (rim->centre[1] + 0.5) * stretch - 0.5;
    picture->radius = (rim->radius[0] + rim->radius[1] * stretch) / 2;
    picture->diameter = 2 * picture->radius;
}

void picture_of_whole(const Input *input, double squeeze, Picture *picture) {
    *picture = (Picture){.input = input};
    picture_set_shape(picture, &(Ellipse){0}, squeeze);
}

/* The circle of an elliptical crop is the one round it, and the clearance leaves out the rest. */
void picture_of_known(const Input *input, Picture *picture) {
    const WeftCamera *lens = input->info.lens;
    picture_of_whole(input, (double)lens->height / input->height, picture);
    if (!known_lens_has_crop(lens) || !lens_kind(lens->lens)->crops_to_circle)
        return;
    const WeftRect crop = lens->crop;
    const double width = (double)crop.right - crop.left, height = (double)crop.bottom - crop.top;
    picture->centre[0] = crop.left + width / 2;
    picture->centre[1] = crop.top + height / 2;
    picture->diameter =
        lens->intrinsics.model == WEFT_LENS_MODEL_HUGIN ? MIN(width, height) : MAX(width, height);
    picture->radius = picture->diameter / 2;
}

Lens picture_known_lens(const Picture *picture) {
    return lens_of_known(picture->input->info.lens, picture->diameter / 2);
}

void picture_set_hint(Picture *picture, double fov) {
    const WeftCalibrateInput *info = &picture->input->info;
    double *focal = picture->hinted_focal;
    if (fov > 0) {
        const double half = picture_fov_width(picture) / 2;
        focal[0] = fov < 179 ? half / exact_tan(RADIANS(fov / 2)) : 0;
        focal[1] = half / RADIANS(fov / 2);
        return;
    }
    if (picture->radius)
        return; /* Makers of circular fisheyes disagree on what a focal length means. */
    double pixels = info->focal_35mm / FULL_FRAME_DIAGONAL_MM * picture->diameter;
    if (!(pixels > 0) && info->sensor_width_mm > 0)
        pixels = info->focal_mm / info->sensor_width_mm * picture->width;
    if (pixels > 0.1 * picture->diameter && pixels < 100 * picture->diameter)
        focal[0] = focal[1] = pixels;
}

static void group_lenses(Calibration *calib) {
    double reference = 0;
    for (int i = 0; i < calib->count; i++) {
        Picture *picture = &calib->pictures[i];
        const Picture *first = calib->pictures;
        while (first != picture &&
               !(same_camera(first->input, picture->input) && !first->radius == !picture->radius &&
                 fabs(first->diameter / picture->diameter - 1) < 0.05))
            first++;
        picture->lens = (int)(first - calib->pictures);
        const double hinted = calib->params->fov ? 0 : picture->hinted_focal[0] / picture->diameter;
        reference = reference ? reference : hinted;
        picture->zoom = hinted ? hinted / reference : first->diameter / picture->diameter;
    }
}

static WeftStatus prepare_known(Calibration *calib, const Input *inputs, int count) {
    if (count == 1)
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: one picture with a known lens has no pose to be found; add the pictures "
                    "that overlap it, or give no lens if it holds both circles of a dual fisheye",
                    inputs[0].info.name);
    calib->count = count;
    for (int i = 0; i < count; i++) {
        Picture *picture = &calib->pictures[i];
        picture_of_known(&inputs[i], picture);
        while (!known_lenses_are_equal(inputs[picture->lens].info.lens, inputs[i].info.lens))
            picture->lens++;
        calib->moments = MAX(calib->moments, inputs[i].frame_count);
    }
    return WEFT_OK;
}

WeftStatus pictures_prepare(Calibration *calib, const Input *inputs, int count) {
    const WeftLensHint hint = calib->params->lens;
    if (hint == WEFT_LENS_HINT_FLAT && count == 1)
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: one picture of a flat subject is not enough; add those that overlap it",
                    inputs[0].info.name);
    calib->dual = hint == WEFT_LENS_HINT_DUAL_FISHEYE || count == 1;
    if (calib->dual && count > 2)
        return FAIL(calib->error, WEFT_ERROR_ARGUMENT,
                    "%s: a dual fisheye is one input with both lenses, or one for each; stitch one "
                    "shot or one bracket at a time",
                    inputs[2].info.name);
    if (calib->knows_lenses)
        return prepare_known(calib, inputs, count);
    RimSearch search = {.calib = calib, .parts = count == 1 ? 2 : 1};
    calib->count = count * search.parts;
    for (int i = 0; i < calib->count; i++) {
        calib->pictures[i].input = &inputs[i / search.parts];
        calib->moments = MAX(calib->moments, calib->pictures[i].input->frame_count);
    }
    if (hint != WEFT_LENS_HINT_RECTILINEAR)
        TRY(rims_find(&search));
    const bool lacks_circles = count == 1 && !(search.found[0] && search.found[1]);
    if (lacks_circles && hint == WEFT_LENS_HINT_DUAL_FISHEYE && inputs[0].is_one_piece)
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: it seems to be one ordinary picture, and no dual fisheye, as it has no "
                    "circles and its halves join; give the 360 camera's original file",
                    inputs[0].info.name);
    if (lacks_circles && hint != WEFT_LENS_HINT_DUAL_FISHEYE)
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: one picture is not enough, and it does not show two fisheye circles; add "
                    "the pictures that overlap it, reframe it if it is a finished sphere, or say "
                    "that it is a dual fisheye",
                    inputs[0].info.name);
    for (int i = 0; i < calib->count; i++) {
        picture_set_shape(&calib->pictures[i], &search.rims[i], rims_squeeze(&search, i));
        calib->pictures[i].rim_is_assumed = calib->dual && !search.found[i];
        picture_set_hint(&calib->pictures[i], calib->params->fov);
    }
    group_lenses(calib);
    return WEFT_OK;
}
