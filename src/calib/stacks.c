#include "calib/stacks.h"

#include "calib/known_lens.h"
#include "calib/pairs.h"
#include "calib/picture.h"
#include "calib/stack_search.h"
#include "calib/track.h"

/* These correlations only choose the pairs whose detail is worth comparing. */
#define LEAST_SHADING 0.3
#define LEAST_EDGES 0.2
/* These are fractions of a side: how far a stack's shots may lie apart, and how far two of them may
 * if they have the same exposure. */
#define WIDEST_STACK 0.13
#define WIDEST_REPEAT 0.025
#define USUAL_STEP 3.0 /* Few brackets have more stops than this from one shot to the next. */
/* These are the least stops from a bracket's darkest shot to its brightest: by their tags, by their
 * pixels, and among single shots. The first two and the next are the stitcher's limits too. */
#define STATED_RANGE 0.6
#define SEEN_RANGE 0.9
#define RARE_RANGE 1.5
#define WIDTH_A_STOP 0.05 /* The shots may lie this much further apart for each of those stops. */

/* In a large set, a shot is compared with those that look most like it, and those taken next. */
enum { LOOKALIKES = 16, NEXT_SHOTS = 4 };

typedef struct Comparisons {
    StackSearch *search;
    Comparison *items;
    int count;
    double most_stops; /* Pairs that are further apart wait for a later round. */
} Comparisons;

bool shots_have_one_size(const StackSearch *search, int first, int second) {
    const Input *one = &search->stacks->inputs[first], *other = &search->stacks->inputs[second];
    return one->frame_count == 1 && other->frame_count == 1 && one->width == other->width &&
           one->height == other->height && one->info.aspect == other->info.aspect &&
           known_lenses_are_equal(one->info.lens, other->info.lens);
}

static void compare_thumbnails(void *context, int index, int worker) {
    (void)worker;
    const Comparisons *all = context;
    Comparison *comparison = &all->items[index];
    const Thumbnail *first = &all->search->thumbnails[comparison->pair.inputs[0]];
    const Thumbnail *second = &all->search->thumbnails[comparison->pair.inputs[1]];
    ShotOffset *offset = &comparison->offset;
    const bool has_shading = !thumbnail_is_clipped(first) && !thumbnail_is_clipped(second);
    if ((has_shading && likeness_of_shading(first, second) < LEAST_SHADING) ||
        likeness_of_edges(first, second, offset->shift) < LEAST_EDGES)
        return;
    offset->stops = likeness_stops(first, second);
    comparison->is_due = fabs(offset->stops) >= LEAST_STEP ||
                         length_2d(offset->shift[0], offset->shift[1]) < WIDEST_REPEAT;
}

static void compare_detail(void *context, int index, int worker) {
    (void)worker;
    const Comparisons *all = context;
    Comparison *comparison = &all->items[index];
    const int *ends = comparison->pair.inputs, *groups = all->search->group;
    if (!comparison->is_due || fabs(comparison->offset.stops) > all->most_stops ||
        groups[ends[0]] == groups[ends[1]])
        return;
    comparison->is_due = false;
    shots_compare_detail(all->search, comparison);
}

static int by_matches(const void *first, const void *second) {
    const ShotPair *a = &((const Comparison *)first)->pair,
                   *b = &((const Comparison *)second)->pair;
    if (a->matches.count != b->matches.count)
        return b->matches.count - a->matches.count;
    return a->inputs[0] != b->inputs[0] ? a->inputs[0] - b->inputs[0] : a->inputs[1] - b->inputs[1];
}

static ShotOffset offset_sum(ShotOffset a, double sign, ShotOffset b) {
    return (ShotOffset){{a.shift[0] + sign * b.shift[0], a.shift[1] + sign * b.shift[1]},
                        a.stops + sign * b.stops};
}

/* Returns whether one group, once it is moved, lies near every shot of another. An exposure that
 * would come twice suggests two views of a scene that repeats. */
static bool stay_together(const StackSearch *search, int kept, int moved, ShotOffset move,
                          bool may_repeat) {
    for (int one = 0; one < search->calib.count; one++)
        for (int other = 0; search->group[one] == kept && other < search->calib.count; other++) {
            const ShotOffset apart =
                offset_sum(offset_sum(search->offsets[other], 1, move), -1, search->offsets[one]);
            if (search->group[other] == moved &&
                (MAX(fabs(apart.shift[0]), fabs(apart.shift[1])) > WIDEST_STACK ||
                 (fabs(apart.stops) < LEAST_STEP && !may_repeat)))
                return false;
        }
    return true;
}

void stacks_join(StackSearch *search, Comparison *comparison) {
    const int *ends = comparison->pair.inputs;
    const int kept = search->group[ends[0]], moved = search->group[ends[1]];
    const ShotOffset move = offset_sum(offset_sum(search->offsets[ends[0]], 1, comparison->offset),
                                       -1, search->offsets[ends[1]]);
    if (kept == moved || !stay_together(search, kept, moved, move, comparison->may_repeat))
        return;
    for (int input = 0; input < search->calib.count; input++)
        if (search->group[input] == moved) {
            search->group[input] = kept;
            search->offsets[input] = offset_sum(search->offsets[input], 1, move);
        }
    search->stacks->pairs[search->stacks->pair_count++] = comparison->pair;
    comparison->pair.matches = (Matches){0};
}

/* The pairs with the most matches come first, so each stack's tree is its most exact one. */
static WeftStatus join_within(Comparisons *all, double most_stops) {
    all->most_stops = most_stops;
    TRY(calibration_run(&all->search->calib, all->count, compare_detail, all));
    qsort(all->items, all->count, sizeof *all->items, by_matches);
    for (int index = 0; index < all->count; index++)
        if (all->items[index].agrees)
            stacks_join(all->search, &all->items[index]);
    return WEFT_OK;
}

static void choose_comparisons(const StackSearch *search, bool *choice) {
    const Calibration *calib = &search->calib;
    choose_consecutive(calib, calib->count <= FEW_PICTURES ? calib->count : NEXT_SHOTS, choice);
    for (int input = 0; input < calib->count; input++) {
        float scores[MAX_PICTURES];
        for (int other = 0; other < calib->count; other++)
            scores[other] =
                likeness_of_sketches(&search->thumbnails[input], &search->thumbnails[other]);
        choose_best(calib, input, scores, LOOKALIKES, choice);
    }
}

static WeftStatus list_comparisons(Comparisons *all) {
    const StackSearch *search = all->search;
    const int count = search->calib.count;
    bool *choice = choice_create(count);
    all->items = calloc((size_t)count * (LOOKALIKES + FEW_PICTURES), sizeof *all->items);
    const bool has_memory = choice && all->items;
    if (has_memory)
        choose_comparisons(search, choice);
    for (int second = 1; has_memory && second < count; second++)
        for (int first = 0; first < second; first++)
            if (choice[choice_index(first, second)] && shots_have_one_size(search, first, second))
                all->items[all->count++].pair = (ShotPair){.inputs = {first, second}};
    free(choice);
    return has_memory ? WEFT_OK : FAIL_MEMORY(search->calib.error);
}

/* Neighbouring exposures match best, and once they are joined few other pairs are left to try. */
static WeftStatus join_by_detail(Comparisons *all) {
    StackSearch *search = all->search;
    TRY(list_comparisons(all));
    if (!all->count)
        return WEFT_OK;
    TRY(calibration_run(&search->calib, all->count, compare_thumbnails, all));
    TRY(corners_find(&search->calib));
    TRY(join_within(all, USUAL_STEP));
    return join_within(all, INFINITY);
}

int stacks_list_group(const StackSearch *search, int group, int *members) {
    int count = 0;
    for (int input = 0; input < search->calib.count; input++) {
        if (search->group[input] != group)
            continue;
        int place = count++;
        for (; place && search->offsets[members[place - 1]].stops > search->offsets[input].stops;
             place--)
            members[place] = members[place - 1];
        members[place] = input;
    }
    return count;
}

/* Duplicates and bursts are no brackets. Nor are two shots that happen to overlap widely and were
 * metered differently, which is the likelier cause in a set that is mostly of single shots. */
static bool is_bracket(const StackSearch *search, const int *members, int count) {
    const Input *inputs = search->stacks->inputs;
    const int darkest = members[0], brightest = members[count - 1];
    const ShotOffset range = offset_sum(search->offsets[brightest], -1, search->offsets[darkest]);
    const bool is_stated =
        inputs[darkest].info.exposure_value - inputs[brightest].info.exposure_value >= STATED_RANGE;
    const bool is_rare = count == 2 && 4 * search->stacks->pair_count < search->calib.count;
    return range.stops >= (is_rare     ? RARE_RANGE
                           : is_stated ? STATED_RANGE
                                       : SEEN_RANGE) &&
           length_2d(range.shift[0], range.shift[1]) <= WIDTH_A_STOP * range.stops;
}

static void keep_brackets(StackSearch *search) {
    Stacks *stacks = search->stacks;
    for (int group = 0; group < search->calib.count; group++) {
        int members[MAX_PICTURES];
        const int count = stacks_list_group(search, group, members);
        if (count > 1 && !is_bracket(search, members, count))
            for (int index = 0; index < count; index++)
                search->group[members[index]] = members[index];
    }
    int kept = 0;
    for (ShotPair *pair = stacks->pairs; pair < stacks->pairs + stacks->pair_count; pair++)
        if (search->group[pair->inputs[0]] == search->group[pair->inputs[1]])
            stacks->pairs[kept++] = *pair;
        else
            free(pair->matches.items);
    stacks->pair_count = kept;
}

/* A shot far from the middle exposure must show much more, as neighbours match best when alike. */
static int choose_most_detailed(const StackSearch *search, const int *members, int count,
                                int middle) {
    int best = middle;
    double most = 0;
    for (int index = 0; index < count; index++) {
        const double stops = search->offsets[members[index]].stops - search->offsets[middle].stops;
        const double detail = corners_count_textured(&search->calib.pictures[members[index]]) /
                              (1 + 0.1 * fabs(stops));
        if (detail > most) {
            most = detail;
            best = members[index];
        }
    }
    return best;
}

/* Of two middle shots, the stitcher fuses onto the one that is nearer to middle grey. */
static int choose_middle(const StackSearch *search, const int *members, int count) {
    const int darker = members[(count - 1) / 2], brighter = members[count / 2];
    const double sum =
        thumbnail_mean(&search->thumbnails[darker]) + thumbnail_mean(&search->thumbnails[brighter]);
    return sum < 0.9 * UINT8_MAX ? brighter : darker;
}

static void number_stacks(const StackSearch *search) {
    Stacks *stacks = search->stacks;
    bool is_numbered[MAX_PICTURES] = {0};
    for (int input = 0; input < stacks->input_count; input++) {
        if (is_numbered[search->group[input]])
            continue;
        is_numbered[search->group[input]] = true;
        int members[MAX_PICTURES] = {0};
        const int count = stacks_list_group(search, search->group[input], members);
        for (int index = 0; index < count; index++)
            stacks->of[members[index]] = stacks->count;
        const int middle = stacks->middle[stacks->count] = choose_middle(search, members, count);
        stacks->best[stacks->count++] = choose_most_detailed(search, members, count, middle);
    }
}

static WeftStatus search_stacks(StackSearch *search) {
    Calibration *calib = &search->calib;
    for (int input = 0; input < calib->count; input++) {
        picture_of_whole(&search->stacks->inputs[input], 1, &calib->pictures[input]);
        thumbnail_make(&calib->pictures[input], &search->thumbnails[input]);
        search->group[input] = input;
    }
    Comparisons all = {.search = search};
    const WeftStatus status = join_by_detail(&all);
    for (int index = 0; index < all.count; index++)
        free(all.items[index].pair.matches.items);
    free(all.items);
    TRY(status);
    keep_brackets(search);
    stacks_join_by_order(search);
    stacks_join_clipped(search);
    keep_brackets(search);
    number_stacks(search);
    return calib->out_of_memory ? FAIL_MEMORY(calib->error) : WEFT_OK;
}

WeftStatus stacks_of_inputs(const Calibration *calib, const Input *inputs, int count,
                            Stacks *stacks) {
    stacks->inputs = inputs;
    stacks->input_count = count;
    StackSearch *search = calloc(1, sizeof *search);
    if (!search)
        return FAIL_MEMORY(calib->error);
    search->stacks = stacks;
    search->calib.params = calib->params;
    search->calib.pool = calib->pool;
    search->calib.error = calib->error;
    search->calib.caller = calib->caller;
    search->calib.count = count;
    search->calib.moments = 1;
    const WeftStatus status = search_stacks(search);
    for (int input = 0; input < count; input++)
        free(search->calib.pictures[input].corners);
    free(search);
    return status;
}

void stacks_release(Stacks *stacks) {
    while (stacks->pair_count)
        free(stacks->pairs[--stacks->pair_count].matches.items);
}
