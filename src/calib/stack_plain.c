/* Finds the stacks of shots that have too little detail to be matched. */
#include "calib/sequence.h"
#include "calib/stack_search.h"

enum { LONGEST_RUN = 15 };

static int spread_of(const Thumbnail *thumbnail) {
    return thumbnail_quantile(thumbnail, 0.95) - thumbnail_quantile(thumbnail, 0.05);
}

/* Returns whether a step of exposure could have left nearly nothing for the two to share. */
static bool fade_out(const Thumbnail *darker, const Thumbnail *brighter) {
    enum { BLANK_SPREAD = 6, DIM = 40, BRIGHT = 160 };
    const int low = thumbnail_quantile(darker, 0.5), high = thumbnail_quantile(brighter, 0.5);
    return (thumbnail_is_clipped(darker) && high <= DIM) ||
           (low >= BRIGHT && thumbnail_is_clipped(brighter)) ||
           MAX(spread_of(darker), spread_of(brighter)) <= BLANK_SPREAD;
}

static bool may_be_neighbours(StackSearch *search, int darker, int brighter) {
    const double same_shading = 0.9;
    if (search->group[darker] == search->group[brighter])
        return true;
    const Thumbnail *first = &search->thumbnails[darker], *second = &search->thumbnails[brighter];
    const bool are_clipped = thumbnail_quantile(first, 0.25) >= CLIPPED_WHITE ||
                             thumbnail_quantile(second, 0.75) <= CLIPPED_BLACK;
    if (!shots_have_one_size(search, darker, brighter))
        return false;
    /* Among brackets, a shot that is all black or white may end any stack. */
    if (search->stacks->pair_count && (thumbnail_quantile(first, 0.95) <= CLIPPED_BLACK ||
                                       thumbnail_quantile(second, 0.05) >= CLIPPED_WHITE))
        return true;
    if ((likeness_stops(first, second) < LEAST_STEP && !are_clipped) ||
        (likeness_of_shading(first, second) < same_shading && !fade_out(first, second)))
        return false;
    /* The few specks that are left of a scene in a white picture are no proof against it. */
    if (thumbnail_quantile(second, 0.25) >= CLIPPED_WHITE)
        return true;
    Comparison comparison = {.pair.inputs = {darker, brighter}};
    shots_compare_detail(search, &comparison);
    free(comparison.pair.matches.items);
    return !comparison.disagrees;
}

static void sort_by_exposure(const StackSearch *search, int *run, int length) {
    for (int next = 1; next < length; next++) {
        const int input = run[next];
        int place = next;
        for (; place &&
               likeness_stops(&search->thumbnails[input], &search->thumbnails[run[place - 1]]) > 0;
             place--)
            run[place] = run[place - 1];
        run[place] = input;
    }
}

/* If the runs fit, `runs` gets the inputs with each run sorted from dark to bright. */
static bool runs_fit(StackSearch *search, const int *order, int length, int *runs) {
    const int count = search->calib.count;
    int run_of[MAX_PICTURES] = {0};
    for (int place = 0; place < count; place++) {
        runs[place] = order[place];
        run_of[order[place]] = place / length;
    }
    for (int input = 0; input < count; input++)
        if (run_of[input] != run_of[search->group[input]])
            return false;
    for (int *run = runs; run < runs + count; run += length) {
        sort_by_exposure(search, run, length);
        for (int place = 1; place < length; place++)
            if (!may_be_neighbours(search, run[place - 1], run[place]))
                return false;
    }
    return true;
}

/* Matches that are too few to prove a stack may still be enough to align it. */
static void join_unmatched(StackSearch *search, int first, int second) {
    if (search->group[first] == search->group[second])
        return;
    const double stops = likeness_stops(&search->thumbnails[first], &search->thumbnails[second]);
    Comparison comparison = {.pair.inputs = {first, second}, .offset.stops = stops};
    shots_compare_detail(search, &comparison);
    comparison.may_repeat = true;
    stacks_join(search, &comparison);
    free(comparison.pair.matches.items);
}

static void join_runs(StackSearch *search, const int *runs, int length) {
    for (int place = 1; place < search->calib.count; place++)
        if (place % length)
            join_unmatched(search, runs[place - 1], runs[place]);
}

/* A camera takes a bracket's shots in a row, and as many for each view. So where the inputs, or
 * their names, fall into equal runs that agree with the stacks that detail has shown, each run is a
 * stack. Without any such stack, the only run that is tried is all of the inputs. */
void stacks_join_by_order(StackSearch *search) {
    const Calibration *calib = &search->calib;
    /* The two lenses of a 360 camera may both show nothing, and be exposed differently. */
    if (calib->params->lens == WEFT_LENS_HINT_DUAL_FISHEYE && calib->count == 2)
        return;
    int orders[2][MAX_PICTURES] = {{0}}, runs[MAX_PICTURES] = {0};
    sequence_sort_by_name(calib, orders[0]);
    for (int input = 0; input < calib->count; input++)
        orders[1][input] = input;
    const int shortest = search->stacks->pair_count ? 2 : MAX(calib->count, 2);
    for (int length = MIN(calib->count, LONGEST_RUN); length >= shortest; length--)
        for (int way = 0; way < 2 && calib->count % length == 0; way++)
            if (runs_fit(search, orders[way], length, runs)) {
                join_runs(search, runs, length);
                return;
            }
}

static bool are_all_clipped(const StackSearch *search, const int *members, int count) {
    for (int index = 0; index < count; index++)
        if (!thumbnail_is_clipped(&search->thumbnails[members[index]]))
            return false;
    return true;
}

/* Returns the shot at the end of a stack that a clipped one would continue best, or -1. A stack
 * that is short of a shot comes first. */
static int find_end(StackSearch *search, int input, bool is_white) {
    const Thumbnail *own = &search->thumbnails[input];
    int best = -1;
    double most = -INFINITY, shift[2];
    for (int group = 0; group < search->calib.count; group++) {
        int members[MAX_PICTURES];
        const int count = stacks_list_group(search, group, members);
        if (count < 2 || are_all_clipped(search, members, count))
            continue;
        const int end = members[is_white ? count - 1 : 0];
        const Thumbnail *other = &search->thumbnails[end];
        const double score =
            likeness_of_edges(own, other, shift) - 0.5 * count -
            abs(thumbnail_quantile(own, 0.5) - thumbnail_quantile(other, 0.5)) / 255.0;
        if (score > most &&
            may_be_neighbours(search, is_white ? end : input, is_white ? input : end)) {
            most = score;
            best = end;
        }
    }
    return best;
}

void stacks_join_clipped(StackSearch *search) {
    for (int group = 0; group < search->calib.count; group++) {
        int members[MAX_PICTURES];
        const int count = stacks_list_group(search, group, members);
        if (!count || !are_all_clipped(search, members, count))
            continue;
        const bool is_white = thumbnail_quantile(&search->thumbnails[members[0]], 0.5) > 128;
        const int input = members[is_white ? 0 : count - 1];
        const int end = find_end(search, input, is_white);
        if (end >= 0)
            join_unmatched(search, end, input);
    }
}
