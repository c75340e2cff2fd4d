#include "calib/match_graph.h"

static int strongest_first(const void *first, const void *second) {
    const Link *a = first, *b = second;
    if (a->strength != b->strength)
        return a->strength < b->strength ? 1 : -1;
    return (a->pictures[0] - b->pictures[0]) * MAX_PICTURES + a->pictures[1] - b->pictures[1];
}

WeftStatus match_graph_build(Calibration *calib, Solution *solution, PoolJob *link_pair,
                             void *context) {
    if (!(solution->links = calloc(calib->pair_count + 1, sizeof *solution->links)))
        return FAIL_MEMORY(calib->error);
    solution->link_count = calib->pair_count;
    TRY(calibration_run(calib, calib->pair_count, link_pair, context));
    qsort(solution->links, solution->link_count, sizeof *solution->links, strongest_first);
    while (solution->link_count && !solution->links[solution->link_count - 1].strength)
        free(solution->links[--solution->link_count].matches.items);
    return WEFT_OK;
}

void match_graph_separate(const Calibration *calib, int *groups) {
    for (int i = 0; i < calib->count; i++)
        groups[i] = i;
}

bool match_graph_merge(const Calibration *calib, int *groups, const int pictures[2]) {
    const int first = groups[pictures[0]], second = groups[pictures[1]];
    for (int i = 0; first != second && i < calib->count; i++)
        if (groups[i] == MAX(first, second))
            groups[i] = MIN(first, second);
    return first != second;
}

void match_graph_groups(const Calibration *calib, const Solution *solution, int *groups) {
    match_graph_separate(calib, groups);
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used)
            match_graph_merge(calib, groups, solution->links[i].pictures);
}

void matches_thin(Matches *matches, int most) {
    const int kept = MIN(matches->count, most);
    for (int i = 0; i < kept; i++)
        matches->items[i] = matches->items[i * matches->count / kept];
    *matches = (Matches){shrink_to_fit(matches->items, kept, sizeof *matches->items), kept};
}
