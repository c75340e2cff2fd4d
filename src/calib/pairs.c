#include "calib/pairs.h"

#include "calib/sequence.h"
#include "calib/track.h"

/* Rows that overlap by a half give a picture about this many neighbours. More add only time. */
enum { MOST_NEIGHBOURS = 24 };

typedef struct Neighbour {
    int picture;
    double cosine;
} Neighbour;

bool *choice_create(int count) {
    return calloc(choice_index(count, 0) + 1, sizeof(bool));
}

void choose_best(const Calibration *calib, int picture, const float *scores, int most,
                 bool *choice) {
    bool is_taken[MAX_PICTURES] = {0};
    is_taken[picture] = true;
    for (int rank = 0; rank < most; rank++) {
        int best = -1;
        for (int other = 0; other < calib->count; other++)
            if (!is_taken[other] && scores[other] > (best < 0 ? 0 : scores[best]))
                best = other;
        if (best < 0)
            return;
        is_taken[best] = choice[choice_index(picture, best)] = true;
    }
}

void choose_consecutive(const Calibration *calib, int reach, bool *choice) {
    int named[MAX_PICTURES] = {0};
    sequence_sort_by_name(calib, named);
    for (int second = 1; second < calib->count; second++)
        for (int first = MAX(second - reach, 0); first < second; first++)
            choice[choice_index(first, second)] =
                choice[choice_index(named[first], named[second])] = true;
}

WeftStatus pairs_add(Calibration *calib, const bool *choice) {
    int room = calib->pair_count + 1, count = 0, kept = 0;
    for (int index = 0; index < choice_index(calib->count, 0); index++)
        room += !choice || choice[index];
    Pair *pairs = calloc(room, sizeof *pairs);
    if (!pairs)
        return FAIL_MEMORY(calib->error);
    for (int second = 1; second < calib->count; second++)
        for (int first = 0; first < second; first++)
            if (kept < calib->pair_count && calib->pairs[kept].pictures[0] == first &&
                calib->pairs[kept].pictures[1] == second)
                pairs[count++] = calib->pairs[kept++];
            else if (!choice || choice[choice_index(first, second)])
                pairs[count++] = (Pair){.pictures = {first, second}};
    free(calib->pairs);
    calib->pairs = pairs;
    calib->pair_count = count;
    return WEFT_OK;
}

static int nearest_first(const void *first, const void *second) {
    const Neighbour *a = first, *b = second;
    if (a->cosine != b->cosine)
        return a->cosine < b->cosine ? 1 : -1;
    return a->picture - b->picture;
}

/* Of too many neighbours, the nearest alone might all lie in the picture's own row. */
static void choose_neighbours(const Calibration *calib, const Camera *cameras, int picture,
                              bool *choice) {
    const double reach = 2 * camera_cone_angle(&calib->pictures[picture], &cameras[picture]);
    const double least = exact_sincos(MIN(reach, EXACT_PI)).cos;
    Neighbour near[MAX_PICTURES];
    int count = 0;
    for (int other = 0; other < calib->count; other++) {
        const double cosine =
            vector_dot(cameras[picture].rotation.rows[2], cameras[other].rotation.rows[2]);
        if (other != picture && cameras[other].placed && cosine >= least)
            near[count++] = (Neighbour){other, cosine};
    }
    qsort(near, count, sizeof *near, nearest_first);
    const int taken = MIN(count, MOST_NEIGHBOURS);
    for (int i = 0; i < taken; i++)
        choice[choice_index(picture, near[i * count / taken].picture)] = true;
}

WeftStatus pairs_add_predicted(Calibration *calib, const Solution *solution) {
    bool *choice = choice_create(calib->count);
    if (!choice)
        return FAIL_MEMORY(calib->error);
    for (int picture = 0; picture < calib->count; picture++)
        if (solution->cameras[picture].placed)
            choose_neighbours(calib, solution->cameras, picture, choice);
    const WeftStatus status = pairs_add(calib, choice);
    free(choice);
    return status;
}

void pairs_drop_empty(Calibration *calib) {
    int kept = 0;
    for (Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++)
        if (pair->candidates.count || calib->count <= FEW_PICTURES)
            calib->pairs[kept++] = *pair;
        else
            free(pair->candidates.items);
    calib->pair_count = kept;
}
