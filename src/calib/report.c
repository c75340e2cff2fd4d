#include "calib/report.h"

#include <stdarg.h>
#include <stdio.h>

#include "calib/bundle.h"
#include "calib/export.h"
#include "calib/picture.h"

enum { JUDGED_SPOTS = 24 };

#define LEAST_SHARE 0.12 /* of an overlap's spots: chance alone finds about as many */
#define LOOSEST_FIT 0.03 /* of the span */

static const char *name_of(const Job *job, int picture) {
    return job->pictures[picture].input->about.name;
}

__attribute__((format(printf, 3, 4))) static WeftStatus warn(const Job *job, Report *report,
                                                             const char *format, ...) {
    if (report->warning_count == COUNT_OF(report->warnings))
        return WEFT_OK;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&report->warnings[report->warning_count], format, arguments);
    va_end(arguments);
    report->warning_count += length >= 0;
    return length < 0 ? FAIL_MEMORY(job->error) : WEFT_OK;
}

void report_clear(Report *report) {
    while (report->warning_count)
        free(report->warnings[--report->warning_count]);
    report->camera_count = 0;
}

static void describe_camera(const Job *job, const Solution *solution, int index,
                            WeftCameraReport *report) {
    const Picture *picture = &job->pictures[index];
    const Camera *camera = &solution->cameras[index];
    *report =
        (WeftCameraReport){.input = (int)(picture->input - job->pictures[0].input),
                           .placed = camera->placed,
                           .lens = export_lens(picture, &camera->lens),
                           .origin = camera->placed ? camera->origin : WEFT_LENS_ORIGIN_ASSUMED};
    if (!camera->placed) {
        for (int other = 0; other < job->count; other++)
            if (other != index)
                report->matches =
                    MAX(report->matches, job_pair(job, index, other)->candidates.count);
        return;
    }
    report->fov = 2 * DEGREES(lens_angle(&camera->lens, picture_fov_width(picture) / 2));
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        if (!link->used || (link->pictures[0] != index && link->pictures[1] != index))
            continue;
        report->neighbours++;
        for (int i = 0; i < export_point_count(job, link); i++, report->matches++)
            report->residual +=
                match_error(solution, link, export_point(job, link, i), link->pictures[1] == index);
    }
    report->residual /= MAX(report->matches, 1);
}

static WeftStatus warn_of_doubts(const Job *job, const Solution *solution, Report *report) {
    if (solution->turned)
        TRY(warn(job, report,
                 "%s: the scene seems to lie on its side, so it is turned upright; if that is "
                 "wrong, roll the panorama by 90 degrees",
                 name_of(job, 0)));
    if (job->dual && !solution->links[0].used)
        return warn(
            job, report,
            "%s: too little detail where the lenses overlap, so they are taken to be "
            "exactly back to back, %d degrees each; for a better join, calibrate on a scene "
            "with detail all round",
            name_of(job, 0), (int)lround(report->cameras[0].fov));
    for (int i = 0; i < job->count; i++)
        if (!solution->cameras[i].placed)
            TRY(warn(job, report,
                     "%s: left out, as it does not join the others (%d matches at most); it needs "
                     "detail in common with one of them",
                     name_of(job, i), report->cameras[i].matches));
        else if (job->pictures[i].repeats)
            TRY(warn(job, report,
                     "%s: its detail repeats, so it may be out by a step of the pattern",
                     name_of(job, i)));
        else if (!report->cameras[i].neighbours)
            TRY(warn(job, report,
                     "%s: too plain to match (0 matches), so it is placed by its order among the "
                     "pictures, where it fills a hole",
                     name_of(job, i)));
    return WEFT_OK;
}

static WeftStatus check_repeats(const Job *job, const Report *report) {
    int matched = 0, repeating = 0, first = 0;
    for (int i = job->count - 1; i >= 0; i--) {
        matched += report->cameras[i].neighbours > 0;
        repeating += job->pictures[i].repeats;
        first = job->pictures[i].repeats ? i : first;
    }
    if (2 * repeating < matched)
        return WEFT_OK;
    return FAIL(job->error, WEFT_ERROR_DATA,
                "%s: its detail repeats, so the pictures fit together in more than one way; "
                "calibrate on a scene with detail that does not repeat",
                name_of(job, first));
}

/* Wherever the solution lays two pictures over each other, they should show the same. */
static WeftStatus check_overlaps(const Job *job, const Solution *solution) {
    const Link *worst = NULL;
    int balance = 0;
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        const Agreement seen = link->agreement;
        const bool differs = seen.tried >= JUDGED_SPOTS && seen.found < LEAST_SHARE * seen.tried;
        const bool loose = link->used && link_error(job, solution, link) > LOOSEST_FIT;
        if ((differs || loose) && (!worst || seen.tried > worst->agreement.tried))
            worst = link;
        balance += differs || loose ? -1 : link->used;
    }
    if (!worst || balance > 0)
        return WEFT_OK;
    return FAIL(job->error, WEFT_ERROR_DATA,
                "%s: the best solution lays it over %s, but they differ there; pictures must be "
                "taken from one spot, of a scene that keeps still",
                name_of(job, worst->pictures[0]), name_of(job, worst->pictures[1]));
}

WeftStatus report_solution(const Job *job, const Solution *solution, Report *report) {
    report->camera_count = job->count;
    for (int i = 0; i < job->count; i++)
        describe_camera(job, solution, i, &report->cameras[i]);
    if (!solution_placed(job, solution))
        return FAIL(
            job->error, WEFT_ERROR_DATA,
            "%s: no other picture joins it (%d matches at most), nor do any two others; "
            "pictures must overlap by about a quarter, with detail there that does not repeat",
            name_of(job, 0), report->cameras[0].matches);
    if (!job->dual) {
        TRY(check_repeats(job, report));
        TRY(check_overlaps(job, solution));
    }
    return warn_of_doubts(job, solution, report);
}
