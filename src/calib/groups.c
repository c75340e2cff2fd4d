#include "calib/groups.h"

#include "calib/assemble.h"
#include "calib/match_graph.h"

static WeftStatus join_by_guess(Calibration *calib, const LensGuess *guess, int *groups,
                                bool *has_joined) {
    Solution *solution = calloc(1, sizeof *solution);
    if (!solution)
        return FAIL_MEMORY(calib->error);
    const WeftStatus status = links_from_features(calib, guess, solution);
    for (int i = 0; status == WEFT_OK && i < solution->link_count; i++)
        *has_joined |= match_graph_merge(calib, groups, solution->links[i].pictures);
    solution_destroy(solution);
    return status;
}

/* Each panorama may have another lens, so the lens is guessed again and again, from the pairs that
 * no earlier guess has explained. `rest` is a copy that may be changed, with room for the pairs. */
static WeftStatus join_the_rest(const Calibration *calib, Calibration *rest, int *groups) {
    for (bool has_joined = true; has_joined;) {
        has_joined = false;
        rest->pair_count = 0;
        for (const Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++)
            if (pair->candidates.count >= MIN_MATCHES &&
                groups[pair->pictures[0]] != groups[pair->pictures[1]])
                rest->pairs[rest->pair_count++] = *pair;
        LensGuess guesses[MAX_GUESSES];
        int count = 0;
        if (rest->pair_count)
            TRY(guess_lenses(rest, guesses, &count));
        for (int i = 0; i < count; i++)
            TRY(join_by_guess(rest, &guesses[i], groups, &has_joined));
    }
    return WEFT_OK;
}

static void keep_largest(Calibration *calib, int largest) {
    for (Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++) {
        const int first = calib->pictures[pair->pictures[0]].group;
        const int second = calib->pictures[pair->pictures[1]].group;
        pair->is_foreign = first != largest || second != largest;
    }
}

WeftStatus groups_find(Calibration *calib, const Solution *solution, bool *are_several) {
    int groups[MAX_PICTURES] = {0}, sizes[MAX_PICTURES] = {0}, placed = -1;
    for (int i = 0; i < calib->count; i++) {
        placed = placed < 0 && solution->cameras[i].placed ? i : placed;
        groups[i] = solution->cameras[i].placed ? placed : i;
    }
    Calibration *rest = malloc(sizeof *rest);
    Pair *pairs = calloc(calib->pair_count + 1, sizeof *pairs);
    WeftStatus status = rest && pairs ? WEFT_OK : FAIL_MEMORY(calib->error);
    if (status == WEFT_OK) {
        *rest = *calib;
        rest->pairs = pairs;
        status = join_the_rest(calib, rest, groups);
    }
    free(rest);
    free(pairs);
    TRY(status);
    int count = 0, largest = 0;
    for (int i = 0; i < calib->count; i++)
        count += ++sizes[groups[i]] == 2;
    for (int i = 0; i < calib->count; i++) {
        calib->pictures[i].group = sizes[groups[i]] > 1 ? groups[i] + 1 : 0;
        largest = sizes[i] > sizes[largest] ? i : largest;
    }
    *are_several = count > 1;
    if (*are_several)
        keep_largest(calib, largest + 1);
    return WEFT_OK;
}
