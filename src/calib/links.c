/* Decides which pairs of pictures really overlap. */
#include "calib/assemble.h"
#include "calib/match_graph.h"
#include "calib/pair_fit.h"
#include "calib/track.h"

enum { KEPT_MATCHES = 64, TESTED_CORNERS = 32 };

typedef struct Linking {
    Calibration *calib;
    Solution *solution;
} Linking;

/* Moves the matches that agree with the link's rotation to the front, and counts them. */
static int partition(const Camera cameras[2], double tolerance, Match *matches, int count) {
    int agreeing = 0;
    for (int i = 0; i < count; i++) {
        double expected[2];
        if (camera_transfer(&cameras[0], &cameras[1], matches[i].at[0], expected) &&
            distance_2d(expected, matches[i].at[1]) < tolerance) {
            const Match match = matches[i];
            matches[i] = matches[agreeing];
            matches[agreeing++] = match;
        }
    }
    return agreeing;
}

/* Fits a rotation to the matches, and keeps only the inliers. */
static Link fit_link(const Linking *linking, const Pair *pair, Matches matches) {
    Link link = {.pictures = {pair->pictures[0], pair->pictures[1]}, .matches = matches};
    Camera cameras[2] = {linking->solution->cameras[pair->pictures[0]],
                         linking->solution->cameras[pair->pictures[1]]};
    const double tolerance = LOOSE_TOLERANCE * linking->calib->pictures[pair->pictures[1]].diameter;
    link.rotation = pair_fit(&matches, &cameras[0].lens, &cameras[1].lens, tolerance).rotation;
    cameras[0].rotation = IDENTITY;
    cameras[1].rotation = link.rotation;
    link.matches.count = partition(cameras, tolerance, matches.items, matches.count);
    if (link.matches.count < MIN_MATCHES)
        return link;
    const TrackCounts counts = track(linking->calib, link.pictures, &cameras[0], &cameras[1],
                                     (TrackParams){2.5 * LOOSE_TOLERANCE, TESTED_CORNERS}, NULL);
    /* The added constants make a count of few corners neutral, which leaves the decision to the
     * features. */
    const double found_fraction = (counts.found + 1.0) / (counts.tried + 4);
    link.tracked = counts;
    /* A dual fisheye's thin overlap is often filled by whoever holds the camera, so tracking may
     * fail there. Its link is tested later, by whether the lenses come out back to back. */
    if (linking->calib->dual || (found_fraction > 0.15 && found_fraction * link.matches.count > 2))
        link.strength = square(found_fraction) * sqrt(link.matches.count);
    return link;
}

static void link_pair(void *context, int index, int worker) {
    (void)worker;
    const Linking *linking = context;
    const Pair *pair = &linking->calib->pairs[index];
    const int count = pair->is_foreign ? 0 : pair->candidates.count;
    Match *matches =
        count >= MIN_MATCHES ? calibration_alloc(linking->calib, count, sizeof *matches) : NULL;
    if (!matches)
        return;
    for (int i = 0; i < count; i++)
        matches[i] = pair->candidates.items[i];
    Link link = fit_link(linking, pair, (Matches){matches, count});
    matches_thin(&link.matches, KEPT_MATCHES);
    linking->solution->links[index] = link;
}

WeftStatus links_from_features(Calibration *calib, const LensGuess *guess, Solution *solution) {
    solution->hinted = guess->hinted;
    for (int i = 0; i < calib->count; i++)
        solution->cameras[i] = (Camera){.rotation = IDENTITY, .lens = guess_lens(calib, guess, i)};
    return match_graph_build(calib, solution, link_pair, &(Linking){calib, solution});
}
