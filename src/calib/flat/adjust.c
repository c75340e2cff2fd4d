/* Fits the placements and the lenses to the matches, by sparse least squares. */
#include <string.h>

#include "calib/flat/priors.h"
#include "calib/least_squares.h"
#include "calib/link_order.h"

#define MIN_NOISE 1e-5

typedef struct Adjustment {
    Mosaic *mosaic;
    double loss_scale, noise;
    Priors priors;
    Estimate *estimates;
    bool owns_lens[MAX_PICTURES];
    int size, *starts;
    const Link **links;
    int link_count;
    LinkSums *sums;
    WeftStatus status;
} Adjustment;

static bool is_free(const Mosaic *mosaic, int slot) {
    const Calibration *calib = mosaic->calib;
    const PlaneModel model = mosaic->model;
    if (slot < PLACEMENT_VALUES)
        return slot <= ANGLE || model == (slot <= SHEAR ? MODEL_AFFINE : MODEL_HOMOGRAPHY);
    if (calib->knows_lenses && !calib->params->refines_lenses)
        return false;
    return model == MODEL_HOMOGRAPHY ||
           (model == MODEL_DISTORTED && slot != PLACEMENT_VALUES + LOG_FOCAL);
}

/* Neighbours get near numbers, and a lens follows its last picture, so the envelope is narrow. The
 * lens of a single picture stays as it is, since it would only bend that to fit the others. */
static void number_unknowns(Adjustment *adjustment, const int *order) {
    const Mosaic *mosaic = adjustment->mosaic;
    const Picture *pictures = mosaic->calib->pictures;
    const Camera *cameras = mosaic->solution->cameras;
    const int count = mosaic->calib->count;
    int last[MAX_PICTURES] = {0}, uses[MAX_PICTURES] = {0};
    for (int i = 0; i < count; i++)
        if (cameras[order[i]].placed) {
            last[pictures[order[i]].lens] = order[i];
            uses[pictures[order[i]].lens]++;
        }
    for (int i = 0; i < count; i++) {
        const int picture = order[i], lens = pictures[picture].lens;
        adjustment->owns_lens[picture] = last[lens] == picture && uses[lens] > 1;
        for (int slot = 0; slot < SLOTS; slot++) {
            const bool is_own =
                slot < PLACEMENT_VALUES ? cameras[picture].placed : adjustment->owns_lens[picture];
            adjustment->estimates[picture].unknowns[slot] =
                is_own && is_free(mosaic, slot) ? adjustment->size++ : FIXED;
        }
    }
    for (int i = 0; i < count; i++)
        for (int slot = PLACEMENT_VALUES; cameras[i].placed && slot < SLOTS; slot++)
            adjustment->estimates[i].unknowns[slot] =
                adjustment->estimates[last[pictures[i].lens]].unknowns[slot];
}

static int link_unknown(const Adjustment *adjustment, const Link *link, int slot) {
    return adjustment->estimates[link->pictures[slot / SLOTS]].unknowns[slot % SLOTS];
}

static void plan_envelope(const Adjustment *adjustment) {
    for (int unknown = 0; unknown < adjustment->size; unknown++)
        adjustment->starts[unknown] = unknown;
    for (int i = 0; i < adjustment->link_count; i++) {
        const Link *link = adjustment->links[i];
        const int first =
            MIN(link_unknown(adjustment, link, AT_X), link_unknown(adjustment, link, SLOTS + AT_X));
        for (int slot = 0; slot < LINK_SLOTS; slot++) {
            const int unknown = link_unknown(adjustment, link, slot);
            if (unknown != FIXED)
                adjustment->starts[unknown] = MIN(adjustment->starts[unknown], first);
        }
    }
}

static void set_unknowns(const Adjustment *adjustment, const double *unknowns) {
    const Mosaic *mosaic = adjustment->mosaic;
    for (int i = 0; i < mosaic->calib->count; i++) {
        Estimate *estimate = &adjustment->estimates[i];
        for (int slot = 0; slot < SLOTS; slot++) {
            const int unknown = estimate->unknowns[slot];
            estimate->values[slot] =
                estimate->start[slot] + (unknown == FIXED ? 0 : unknowns[unknown]);
        }
        estimate_update(estimate, &mosaic->solution->cameras[i].lens);
    }
}

static void sum_link(void *context, int index, int worker) {
    (void)worker;
    const Adjustment *adjustment = context;
    const Link *link = adjustment->links[index];
    const Estimate *sides[2] = {&adjustment->estimates[link->pictures[0]],
                                &adjustment->estimates[link->pictures[1]]};
    const double diameter = adjustment->mosaic->calib->pictures[link->pictures[1]].diameter;
    link_sums_find(sides, &link->matches, adjustment->noise * diameter,
                   adjustment->loss_scale * diameter, &adjustment->sums[index]);
}

/* Two slots of a link are one unknown where its pictures share a lens. */
static double add_link(const Adjustment *adjustment, int index, const Envelope *normal,
                       double *gradient) {
    const LinkSums *sums = &adjustment->sums[index];
    for (int row = 0; row < LINK_SLOTS; row++) {
        const int first = link_unknown(adjustment, adjustment->links[index], row);
        if (first == FIXED)
            continue;
        gradient[first] += sums->gradient[row];
        for (int column = 0; column <= row; column++) {
            const int second = link_unknown(adjustment, adjustment->links[index], column);
            if (second != FIXED)
                envelope_row(normal, MAX(first, second))[MIN(first, second)] +=
                    (first == second && row != column ? 2 : 1) * sums->normal[row][column];
        }
    }
    return sums->cost;
}

static double linearise(void *context, const double *unknowns, const Envelope *normal,
                        double *gradient) {
    Adjustment *adjustment = context;
    Calibration *calib = adjustment->mosaic->calib;
    set_unknowns(adjustment, unknowns);
    if ((adjustment->status = calibration_run(calib, adjustment->link_count, sum_link, adjustment)))
        return NAN;
    double cost = 0;
    for (int i = 0; i < adjustment->link_count; i++)
        cost += add_link(adjustment, i, normal, gradient);
    for (int i = 0; i < calib->count; i++)
        for (int slot = 0; slot < (adjustment->owns_lens[i] ? SLOTS : PLACEMENT_VALUES); slot++) {
            const Estimate *estimate = &adjustment->estimates[i];
            const int unknown = estimate->unknowns[slot];
            if (unknown != FIXED)
                cost += priors_add(&adjustment->priors, &calib->pictures[i], estimate, slot,
                                   &envelope_row(normal, unknown)[unknown], &gradient[unknown]);
        }
    return cost;
}

static double measure_noise(const Adjustment *adjustment) {
    double sum = 0, weight = 1e-9;
    for (int i = 0; i < adjustment->link_count; i++) {
        const Link *link = adjustment->links[i];
        sum += link->matches.count * mosaic_link_error(adjustment->mosaic, link);
        weight += link->matches.count;
    }
    return MAX(sum / weight, MIN_NOISE);
}

static WeftStatus minimise(Adjustment *adjustment) {
    Mosaic *mosaic = adjustment->mosaic;
    Camera *cameras = mosaic->solution->cameras;
    for (int i = 0; i < mosaic->calib->count; i++) {
        double *start = adjustment->estimates[i].start;
        memcpy(start, mosaic->placements[i].values, sizeof mosaic->placements[i].values);
        memcpy(start + PLACEMENT_VALUES, cameras[i].lens.values, LENS_SLOTS * sizeof *start);
    }
    LeastSquares search;
    const bool has_memory =
        least_squares_solve(&search, adjustment->size, adjustment->starts, linearise, adjustment);
    if (has_memory)
        set_unknowns(adjustment, search.unknowns);
    least_squares_free(&search);
    TRY(has_memory ? adjustment->status : FAIL_MEMORY(mosaic->calib->error));
    for (int i = 0; i < mosaic->calib->count; i++) {
        mosaic->placements[i] = estimate_placement(adjustment->estimates[i].values);
        cameras[i].lens = adjustment->estimates[i].geometries[SLOTS].lens;
    }
    mosaic->solution->noise = measure_noise(adjustment);
    return WEFT_OK;
}

static WeftStatus adjust(Adjustment *adjustment, double hope, double *scratch) {
    const Mosaic *mosaic = adjustment->mosaic;
    const Solution *solution = mosaic->solution;
    for (int i = 0; i < solution->link_count; i++)
        if (solution->links[i].used && solution->links[i].matches.count)
            adjustment->links[adjustment->link_count++] = &solution->links[i];
    if (!adjustment->link_count)
        return WEFT_OK;
    int order[MAX_PICTURES];
    if (!link_order_find(mosaic->calib, solution, order))
        return FAIL_MEMORY(mosaic->calib->error);
    number_unknowns(adjustment, order);
    plan_envelope(adjustment);
    adjustment->noise = hope * fmin(measure_noise(adjustment), adjustment->loss_scale);
    adjustment->priors =
        priors_find(mosaic, adjustment->links, adjustment->link_count, adjustment->noise, scratch);
    return minimise(adjustment);
}

WeftStatus mosaic_adjust(Mosaic *mosaic, double loss_scale, double hope) {
    Calibration *calib = mosaic->calib;
    const int links = mosaic->solution->link_count;
    Adjustment adjustment = {
        .mosaic = mosaic,
        .loss_scale = loss_scale,
        .estimates = calibration_alloc(calib, calib->count, sizeof(Estimate)),
        .starts = calibration_alloc(calib, (size_t)calib->count * SLOTS, sizeof(int)),
        .links = calibration_alloc(calib, links, sizeof(Link *)),
        .sums = calibration_alloc(calib, links, sizeof(LinkSums))};
    double *scratch = calibration_alloc(calib, links, sizeof *scratch);
    const WeftStatus status =
        calib->out_of_memory ? FAIL_MEMORY(calib->error) : adjust(&adjustment, hope, scratch);
    free(scratch);
    free(adjustment.sums);
    free((void *)adjustment.links);
    free(adjustment.starts);
    free(adjustment.estimates);
    return status;
}
