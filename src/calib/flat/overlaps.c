/* Finds the overlaps of a mosaic whose pictures are roughly placed, and tracks corners in them. */
#include "calib/flat/mosaic.h"
#include "calib/flat/plane_fit.h"
#include "calib/guess.h"
#include "calib/picture.h"

/* Besides those that its features matched, a picture is compared with this many near ones. */
enum { NEIGHBOURS = 8 };

/* The tracker's patch reaches this many of the copy's pixels, and is biased where it crosses an
 * edge. */
#define PATCH_REACH 7.0

typedef struct Round {
    Mosaic *mosaic;
    TrackParams search;
} Round;

/* Marks the pairs of one picture with the nearest others that it may overlap. */
static void mark_neighbours(const Mosaic *mosaic, int index, const double *radii, bool *is_near) {
    const int count = mosaic->calib->count;
    double apart[MAX_PICTURES], nearest[NEIGHBOURS + 1] = {0};
    int found = 0;
    for (int other = 0; other < count; other++) {
        apart[other] =
            other == index || !mosaic->solution->cameras[other].placed
                ? INFINITY
                : distance_2d(mosaic->placements[index].values, mosaic->placements[other].values) /
                      (radii[index] + radii[other]);
        insert_sorted(nearest, found, apart[other]);
        found = MIN(found + 1, NEIGHBOURS);
    }
    for (int other = 0; other < count; other++)
        if (apart[other] < 1 && apart[other] <= nearest[found - 1])
            is_near[MIN(index, other) * count + MAX(index, other)] = true;
}

WeftStatus mosaic_link_neighbours(Mosaic *mosaic) {
    const Calibration *calib = mosaic->calib;
    Solution *solution = mosaic->solution;
    const int count = calib->count;
    bool *is_near = calloc((size_t)count * count, sizeof *is_near);
    if (!is_near)
        return FAIL_MEMORY(calib->error);
    double radii[MAX_PICTURES];
    for (int i = 0; i < count; i++)
        radii[i] = mosaic_radius(mosaic, i);
    for (int i = 0; i < count; i++)
        if (solution->cameras[i].placed)
            mark_neighbours(mosaic, i, radii, is_near);
    for (int i = 0; i < solution->link_count; i++)
        is_near[solution->links[i].pictures[0] * count + solution->links[i].pictures[1]] = false;
    size_t total = solution->link_count;
    for (int i = 0; i < count * count; i++)
        total += is_near[i];
    Link *links = realloc(solution->links, (total + 1) * sizeof *links);
    solution->links = links ? links : solution->links;
    for (int i = 0; links && i < count * count; i++)
        if (is_near[i])
            links[solution->link_count++] = (Link){.pictures = {i / count, i % count}};
    free(is_near);
    return links ? WEFT_OK : FAIL_MEMORY(calib->error);
}

/* A very thin overlap has only such matches, and keeps them. */
static void drop_near_edges(const Calibration *calib, const Link *link, Matches *matches) {
    int kept = 0;
    for (int i = 0; i < matches->count; i++) {
        const Match match = matches->items[i];
        bool is_clear = true;
        for (int side = 0; side < 2; side++) {
            const Picture *picture = &calib->pictures[link->pictures[side]];
            is_clear &= picture_margin(picture, match.at[side]) > PATCH_REACH * copy_pixel(picture);
        }
        if (is_clear) {
            matches->items[i] = matches->items[kept];
            matches->items[kept++] = match;
        }
    }
    matches->count = kept >= MIN_MATCHES ? kept : matches->count;
}

/* False matches are scattered over the search area, while true ones fit one homography. Where
 * tracking finds too little, a link keeps the matches that it has. */
static void track_link(void *context, int index, int worker) {
    (void)worker;
    const Round *round = context;
    const Mosaic *mosaic = round->mosaic;
    Link *link = &mosaic->solution->links[index];
    const Camera *first = &mosaic->solution->cameras[link->pictures[0]];
    const Camera *second = &mosaic->solution->cameras[link->pictures[1]];
    if (!first->placed || !second->placed)
        return;
    Matches found = {0};
    link->rotation = mosaic_between(mosaic, link->pictures);
    link->tracked = mosaic_track(mosaic, link, round->search, &found);
    const double tolerance =
        round->search.reach / 4 * mosaic->calib->pictures[link->pictures[1]].diameter;
    const double score = plane_fit(&found, &first->lens, &second->lens, tolerance).score;
    if (score > MIN_MATCHES - 1 && score > (link->used ? 0.2 : 0.4) * link->tracked.tried) {
        drop_near_edges(mosaic->calib, link, &found);
        free(link->matches.items);
        link->matches = found;
        link->used = true;
    } else {
        free(found.items);
    }
}

WeftStatus mosaic_track_links(Mosaic *mosaic, double reach) {
    Calibration *calib = mosaic->calib;
    const int corners = CLAMP(600 / calib->count, 32, 256);
    return calibration_run(calib, mosaic->solution->link_count, track_link,
                           &(Round){mosaic, {reach, corners}});
}
