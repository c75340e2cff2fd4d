/* Refuses a solution that is not credible, and warns of what is doubtful in one that is. */
#include "calib/bundle.h"
#include "calib/circle.h"
#include "calib/doubts.h"
#include "calib/picture.h"
#include "calib/report.h"

#include <stdio.h>

enum { MIN_JUDGED_CORNERS = 24 };
/* Pictures of different things seldom have this many candidate matches. */
enum { TELLING_MATCHES = 20 };

/* Chance alone finds about this fraction of an overlap's corners. */
#define MIN_FOUND_FRACTION 0.12
#define MAX_LINK_ERROR 0.03 /* This is a fraction of the diameter. */

static const char *name_of(const Calibration *calib, int picture) {
    return calib->pictures[picture].input->info.name;
}

static WeftStatus warn_of_redundancy(const Calibration *calib, Redundancy found, Report *report) {
    const double same_zoom = 1.05;
    const char *inner = name_of(calib, found.inner), *outer = name_of(calib, found.outer);
    char others[48] = "";
    if (found.pairs > 1)
        snprintf(others, sizeof others, " (one of %d such pairs)", found.pairs);
    if (found.zoom > same_zoom)
        return report_warn(
            calib->error, report,
            "%s: it shows a part of %s, %.0f%% larger%s, so the camera seems to have moved "
            "forward or zoomed; stay at one point, and turn between pictures",
            inner, outer, 100 * (found.zoom - 1), others);
    return report_warn(
        calib->error, report,
        "%s: it overlaps %s by %.0f%%%s, so they seem to be duplicates, a burst or a "
        "stereo pair; keep one of them, and turn between pictures",
        inner, outer, 100 * found.overlap, others);
}

/* Copies of one lens differ by a few per cent at most. */
static WeftStatus doubt_refinement(const Calibration *calib, const Solution *solution,
                                   Report *report) {
    const double usual_change = 0.05;
    for (int i = 0; calib->knows_lenses && i < calib->count; i++) {
        const double change = exact_exp(solution->cameras[i].lens.values[LOG_FOCAL]) - 1;
        if (fabs(change) > usual_change)
            return report_warn(
                calib->error, report,
                "%s: refining changed its focal length by %+.0f%%, so the given lens seems "
                "to be of another camera or mode; check the result, or calibrate without it",
                name_of(calib, i), 100 * change);
    }
    return WEFT_OK;
}

static WeftStatus add_doubts(const Calibration *calib, const Solution *solution, Report *report) {
    const Redundancy redundancy = doubts_find_redundancy(calib, solution);
    if (redundancy.pairs && !solution->is_flat)
        TRY(warn_of_redundancy(calib, redundancy, report));
    TRY(doubt_refinement(calib, solution, report));
    if (solution->refined_noise > 0)
        return report_warn(
            calib->error, report,
            "%s: the matches contradict the given lenses, with a residual of about %.1f "
            "pixels where adjusted ones leave %.1f; check that they are of this camera and "
            "mode, or let them be refined, unless the scene is near",
            name_of(calib, 0), solution->noise * calib->pictures[0].diameter,
            solution->refined_noise * calib->pictures[0].diameter);
    double pixels;
    const Link *misfit = doubts_find_misfit(calib, solution, &pixels);
    if (!misfit)
        return WEFT_OK;
    if (solution->is_flat)
        return report_warn(calib->error, report,
                           "%s: the residual against %s is large, about %.0f pixels, so seams may "
                           "show: the subject is not flat, or the camera turned too far",
                           name_of(calib, misfit->pictures[0]), name_of(calib, misfit->pictures[1]),
                           pixels);
    if (calib->dual)
        return report_warn(
            calib->error, report,
            "%s: the residual is large, about %.0f pixels, so the seam may show; calibrate "
            "on a scene with nothing near the camera",
            name_of(calib, 0), pixels);
    return report_warn(
        calib->error, report,
        "%s: the residual against %s is large, about %.0f pixels, so seams may show: the "
        "camera moved, the scene is near or moving, or the lens is misjudged; take the "
        "pictures from one point and at one time, or %s",
        name_of(calib, misfit->pictures[0]), name_of(calib, misfit->pictures[1]), pixels,
        calib->knows_lenses ? "check the given lenses" : "give the lens's type and field of view");
}

/* Says whether lenses that did not match lack circles too, although there is light and detail
 * enough to show both. */
static bool seems_no_fisheye(const Calibration *calib, const Link *link) {
    const double brightest_surround = 32;
    bool has_bright_corners = false;
    for (const Picture *picture = calib->pictures; picture < calib->pictures + 2; picture++) {
        if (!picture->rim_is_assumed)
            return false;
        has_bright_corners |=
            circle_surround_level(picture->input->frames[0].levels) > brightest_surround;
    }
    return has_bright_corners && link->tracked.tried >= MIN_JUDGED_CORNERS;
}

/* A lens that fills a square may be a fisheye all the same: a converter fills the corners, and with
 * 180 degrees there is no overlap to match. */
static WeftStatus doubt_fisheyes(const Calibration *calib, Report *report) {
    const Picture *first = &calib->pictures[0];
    const bool is_lone = first->input == calib->pictures[1].input;
    const WeftRect part = circle_part(first->width, first->height, 0, is_lone ? 2 : 1);
    const char *others = is_lone ? "its halves do" : "the other input does";
    if (4 * MAX(part.right, part.bottom) > 5 * MIN(part.right, part.bottom))
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: it seems to be no dual fisheye, as it is bright and detailed, but shows "
                    "no circle, and %s not match; give the 360 camera's original fisheye pictures",
                    name_of(calib, 0), others);
    return report_warn(
        calib->error, report,
        "%s: it may be no dual fisheye, as it shows no circle and %s not match, but the "
        "lenses are taken to be exactly back to back, %.0f degrees each; check that it is "
        "the 360 camera's original",
        name_of(calib, 0), others, report->cameras[0].fov);
}

static WeftStatus warn_of_nominal_rig(const Calibration *calib, const Link *link, Report *report) {
    const int fov = (int)lround(report->cameras[0].fov);
    const Picture *first = &calib->pictures[0];
    if (first->input == calib->pictures[1].input &&
        4 * MAX(first->width, first->height) < 5 * MIN(first->width, first->height))
        return report_warn(
            calib->error, report,
            "%s: its halves do not match and it is nearly square, so it may be one lens of "
            "two, but it is taken to hold both; if there is another file, name that too",
            name_of(calib, 0));
    if (seems_no_fisheye(calib, link))
        return doubt_fisheyes(calib, report);
    if (link->tracked.tried >= MIN_JUDGED_CORNERS)
        return report_warn(
            calib->error, report,
            "%s: too little detail in common where the lenses overlap, so they are taken "
            "to be exactly back to back, %d degrees each; check that they are the two "
            "lenses of one shot, or calibrate on a brighter scene",
            name_of(calib, 0), fov);
    return report_warn(
        calib->error, report,
        "%s: too little detail where the lenses overlap, so they are taken to be exactly "
        "back to back, %d degrees each; for a better join, calibrate on a scene with "
        "detail all round",
        name_of(calib, 0), fov);
}

WeftStatus report_contradiction(const char *name, bool is_kept, Report *report, WeftError *error) {
    return report_warn(
        error, report, "%s: %s", name,
        is_kept ? "its lenses do not match where they overlap, so the stored calibration "
                  "is used as it is; check that they are the two lenses of one shot"
                : "its pictures contradict the stored calibration, so they are calibrated "
                  "alone; a housing or a converter may have changed them");
}

static bool is_of_other_panorama(const Calibration *calib, const Solution *solution, int picture) {
    const int group = calib->pictures[picture].group;
    for (int i = 0; i < calib->count; i++)
        if (solution->cameras[i].placed && calib->pictures[i].group == group)
            return false;
    return group;
}

static WeftStatus warn_of_unplaced(const Calibration *calib, const Solution *solution, int picture,
                                   Report *report) {
    if (is_of_other_panorama(calib, solution, picture))
        return WEFT_OK;
    const Pair *pair = report_richest_pair(calib, picture);
    if (!pair || pair->candidates.count < TELLING_MATCHES || solution->is_flat)
        return report_warn(
            calib->error, report,
            "%s: left out, as it does not join the others (%d matches at most); it needs "
            "detail in common with one of them",
            name_of(calib, picture), report->cameras[picture].matches);
    return report_warn(calib->error, report,
                       "%s: left out, as it does not join the others (%d matches with %s, which no "
                       "turn of the camera explains); it must be taken from the same point, of a "
                       "scene that keeps still",
                       name_of(calib, picture), pair->candidates.count,
                       name_of(calib, pair->pictures[pair->pictures[0] == picture]));
}

static WeftStatus add_warnings(const Calibration *calib, const Solution *solution, Report *report) {
    /* A stored rig needs no matches, and what it leaves of them is parallax. */
    if (calib->is_stored) {
        const Link *link = &solution->links[0];
        report->doubts_stored = !link->used && link->tracked.tried >= MIN_JUDGED_CORNERS;
        return WEFT_OK;
    }
    if (solution->turned)
        TRY(report_warn(
            calib->error, report,
            "%s: the scene seems to lie on its side, so it is turned upright; if that is "
            "wrong, roll the panorama by 90 degrees",
            name_of(calib, 0)));
    if (calib->dual && !solution->links[0].used)
        return warn_of_nominal_rig(calib, &solution->links[0], report);
    TRY(add_doubts(calib, solution, report));
    for (int i = 0; i < calib->count; i++)
        if (!solution->cameras[i].placed)
            TRY(warn_of_unplaced(calib, solution, i, report));
        else if (calib->pictures[i].repeats)
            TRY(report_warn(calib->error, report,
                            "%s: its detail repeats, so it may be out by a step of the pattern",
                            name_of(calib, i)));
        else if (!report->cameras[i].neighbours)
            TRY(report_warn(
                calib->error, report,
                "%s: too plain to match (0 matches), so it is placed by its order among the "
                "pictures, where it fills a hole",
                name_of(calib, i)));
    return WEFT_OK;
}

static WeftStatus check_repeats(const Calibration *calib, const Report *report) {
    int matched = 0, repeating = 0, first = 0;
    for (int i = calib->count - 1; i >= 0; i--) {
        matched += report->cameras[i].neighbours > 0;
        repeating += calib->pictures[i].repeats;
        first = calib->pictures[i].repeats ? i : first;
    }
    if (2 * repeating < matched)
        return WEFT_OK;
    return FAIL(calib->error, WEFT_ERROR_DATA,
                "%s: its detail repeats, so the pictures fit together in more than one way; "
                "calibrate on a scene with detail that does not repeat",
                name_of(calib, first));
}

static const char *advice_on_lenses(const Calibration *calib) {
    return calib->knows_lenses ? ", and the given lenses must be theirs" : "";
}

/* Wherever the solution makes two pictures overlap, they should show the same thing. */
static WeftStatus check_overlaps(const Calibration *calib, const Solution *solution) {
    const Link *worst = NULL;
    int balance = 0;
    for (const Link *link = solution->links; link < solution->links + solution->link_count;
         link++) {
        const TrackCounts counts = link->tracked;
        const bool differs =
            counts.tried >= MIN_JUDGED_CORNERS && counts.found < MIN_FOUND_FRACTION * counts.tried;
        const bool loose = link->used && link_error(calib, solution, link) > MAX_LINK_ERROR;
        if ((differs || loose) && (!worst || counts.tried > worst->tracked.tried))
            worst = link;
        balance += differs || loose ? -1 : link->used;
    }
    if (!worst || balance > 0)
        return WEFT_OK;
    if (solution->refined_noise > 0)
        return FAIL(calib->error, WEFT_ERROR_DATA,
                    "%s: the pictures do not join with the given lenses, but do with adjusted "
                    "ones; check that they are of this camera and mode, or let them be refined",
                    name_of(calib, worst->pictures[0]));
    return FAIL(calib->error, WEFT_ERROR_DATA,
                "%s: the best solution lays it over %s, but they differ there; pictures must be "
                "%s that keeps still%s",
                name_of(calib, worst->pictures[0]), name_of(calib, worst->pictures[1]),
                solution->is_flat ? "of one flat subject" : "taken from one point, of a scene",
                advice_on_lenses(calib));
}

WeftStatus report_solution(const Calibration *calib, const Solution *solution, Report *report) {
    report_cameras(calib, solution, report);
    if (!solution_placed(calib, solution))
        return FAIL(
            calib->error, WEFT_ERROR_DATA,
            "%s: no other picture joins it (%d matches at most), nor do any two others; "
            "pictures must overlap by about a quarter, with detail there that does not repeat%s",
            name_of(calib, 0), report->cameras[0].matches, advice_on_lenses(calib));
    if (!calib->dual) {
        TRY(check_repeats(calib, report));
        TRY(check_overlaps(calib, solution));
    }
    return add_warnings(calib, solution, report);
}
