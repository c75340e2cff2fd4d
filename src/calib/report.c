#include "calib/report.h"

#include <stdarg.h>
#include <stdio.h>

#include "calib/export.h"
#include "calib/picture.h"

WeftStatus report_warn(WeftError *error, Report *report, const char *format, ...) {
    if (report->warning_count == COUNT_OF(report->warnings))
        return WEFT_OK;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&report->warnings[report->warning_count], format, arguments);
    va_end(arguments);
    report->warning_count += length >= 0;
    return length < 0 ? FAIL_MEMORY(error) : WEFT_OK;
}

void report_clear(Report *report) {
    while (report->warning_count)
        free(report->warnings[--report->warning_count]);
    report->camera_count = 0;
    report->doubts_stored = false;
}

static WeftLensOrigin origin_of(const Camera *camera) {
    if (camera->lens.known)
        return lens_is_changed(&camera->lens) ? WEFT_LENS_ORIGIN_REFINED : WEFT_LENS_ORIGIN_KNOWN;
    return camera->placed ? camera->origin : WEFT_LENS_ORIGIN_ASSUMED;
}

/* Without a circle, it may be a mask or the end of a known lens that limits what it sees. */
static double fov_of(const Picture *picture, const Lens *lens) {
    if (!lens->known || picture->radius)
        return 2 * DEGREES(lens_reach(lens, picture_fov_width(picture) / 2));
    const int right = picture->input->info.orientation >= 5 ? 90 : 0;
    double fov = 0;
    for (int side = 0; side < 2; side++) {
        double at[2], ray[3];
        picture_edge(picture, exact_sincos_degrees(right + 180 * side), at);
        if (lens_unproject(lens, at, ray))
            fov += DEGREES(vector_angle(ray, (const double[]){0, 0, 1}));
    }
    return fov;
}

const Pair *report_richest_pair(const Calibration *calib, int picture) {
    const Pair *best = NULL;
    for (const Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++)
        if ((pair->pictures[0] == picture || pair->pictures[1] == picture) &&
            pair->candidates.count > (best ? best->candidates.count : 0))
            best = pair;
    return best;
}

static void describe_camera(const Calibration *calib, const Solution *solution, int index,
                            WeftCameraReport *report) {
    const Picture *picture = &calib->pictures[index];
    const Camera *camera = &solution->cameras[index];
    *report = (WeftCameraReport){.input = (int)(picture->input - calib->pictures[0].input),
                                 .placed = camera->placed,
                                 .lens = export_lens(picture, &camera->lens),
                                 .origin = origin_of(camera),
                                 .model = camera->lens.optics.model,
                                 .is_flat = solution->is_flat};
    if (!camera->placed) {
        const Pair *pair = report_richest_pair(calib, index);
        report->matches = pair ? pair->candidates.count : 0;
        return;
    }
    report->fov = fov_of(picture, &camera->lens);
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        if (!link->used || (link->pictures[0] != index && link->pictures[1] != index))
            continue;
        report->neighbours++;
        for (int i = 0; i < export_point_count(calib, link); i++, report->matches++)
            report->residual += match_error(solution, link, export_point(calib, link, i),
                                            link->pictures[1] == index);
    }
    report->residual /= MAX(report->matches, 1);
}

void report_cameras(const Calibration *calib, const Solution *solution, Report *report) {
    report->camera_count = calib->count;
    for (int i = 0; i < calib->count; i++)
        describe_camera(calib, solution, i, &report->cameras[i]);
}

static void add_points_of(const Shot *shot, WeftCameraReport *camera) {
    camera->residual =
        (camera->residual * camera->matches + shot->errors) / (camera->matches + shot->point_count);
    camera->matches += shot->point_count;
    camera->neighbours++;
}

void report_shots(const Calibration *calib, const Shots *shots, Report *report) {
    /* No shot comes before its picture, so going backwards overwrites none that is still needed. */
    for (int index = shots->count - 1; index >= 0; index--) {
        const Shot *shot = &shots->items[index];
        WeftCameraReport camera = report->cameras[shot->picture];
        camera.input = shot->input;
        if (camera.placed && shots->of_picture[shot->picture] != index)
            camera.residual = camera.matches = camera.neighbours = 0;
        report->cameras[index] = camera;
    }
    report->camera_count = shots->count;
    for (int index = 0; index < shots->count; index++) {
        const Shot *shot = &shots->items[index];
        if (!shot->point_count)
            continue;
        add_points_of(shot, &report->cameras[index]);
        add_points_of(shot, &report->cameras[shot->parent]);
    }
    report_number_groups(calib, shots, report);
}
