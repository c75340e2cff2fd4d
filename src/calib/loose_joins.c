#include "calib/loose_joins.h"

#include "calib/match_graph.h"

enum { LEAST_CORNERS = 24 };

/* A join is loose if it finds less than this fraction of the corners that the best join of either
 * picture finds. Hand-held photos of a panorama find 0.75 to 1 of theirs, and like houses under
 * 0.5.
 */
#define LOOSE_FRACTION 0.5

/* Returns the fraction of the overlap's corners that were found, or NAN if they are too few. */
static double agreement_of(const Link *link) {
    return link->tracked.tried < LEAST_CORNERS ? NAN
                                               : (double)link->tracked.found / link->tracked.tried;
}

/* Joins the pictures of every firm link, and returns a link that still lies between two parts. */
static const Link *join_firmly(const Calibration *calib, const Solution *solution, int *parts) {
    const Link *links = solution->links, *end = links + solution->link_count;
    double best[MAX_PICTURES] = {0};
    match_graph_separate(calib, parts);
    for (const Link *link = links; link < end; link++)
        for (int side = 0; side < 2 && link->used; side++)
            best[link->pictures[side]] = fmax(best[link->pictures[side]], agreement_of(link));
    for (const Link *link = links; link < end; link++) {
        const int *ends = link->pictures;
        if (!link->used || agreement_of(link) < LOOSE_FRACTION * MAX(best[ends[0]], best[ends[1]]))
            continue;
        match_graph_merge(calib, parts, ends);
    }
    for (const Link *link = links; link < end; link++)
        if (link->used && parts[link->pictures[0]] != parts[link->pictures[1]])
            return link;
    return NULL;
}

/* A placed picture is labelled by its part, and any other by its old group, after those. */
static void renumber(const Shots *shots, const int *parts, Report *report) {
    int labels[MAX_PICTURES], sizes[2 * MAX_PICTURES] = {0}, numbers[2 * MAX_PICTURES] = {0};
    for (int index = 0; index < shots->count; index++) {
        const WeftCameraReport *camera = &report->cameras[index];
        labels[index] = camera->placed      ? parts[shots->items[index].picture]
                        : camera->group < 0 ? -1
                                            : MAX_PICTURES + camera->group;
        if (labels[index] >= 0)
            sizes[labels[index]]++;
    }
    for (int index = 0, count = 0; index < shots->count; index++) {
        const int label = labels[index];
        if (label >= 0 && sizes[label] > 1 && !numbers[label])
            numbers[label] = ++count;
        report->cameras[index].group = label < 0 ? -1 : numbers[label] - 1;
    }
}

WeftStatus loose_joins_report(const Calibration *calib, const Solution *solution,
                              const Shots *shots, Report *report) {
    int parts[MAX_PICTURES] = {0};
    const Link *link =
        calib->dual || calib->moments > 1 ? NULL : join_firmly(calib, solution, parts);
    if (!link)
        return WEFT_OK;
    renumber(shots, parts, report);
    return report_warn(calib->error, report,
                       "%s: it is joined to %s, but most of their overlap differs, so they may be "
                       "of two panoramas that look alike; give one panorama's pictures at a time",
                       calib->pictures[link->pictures[0]].input->info.name,
                       calib->pictures[link->pictures[1]].input->info.name);
}
