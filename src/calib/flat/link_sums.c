#include "calib/flat/link_sums.h"

#include <string.h>

#define STEP 1e-6 /* Derivatives are taken over this change of a value. */
/* Errors in one overlap have common causes, such as a fold in the paper, so many matches there are
 * worth only this many independent ones. */
#define INDEPENDENT_MATCHES 12.0

Placement estimate_placement(const double values[SLOTS]) {
    Placement placement;
    memcpy(placement.values, values, sizeof placement.values);
    return placement;
}

void estimate_update(Estimate *estimate, const Lens *lens) {
    for (int slot = SLOTS; slot >= 0; slot--) {
        if (slot < SLOTS && estimate->unknowns[slot] == FIXED)
            continue;
        double values[SLOTS + 1] = {0};
        memcpy(values, estimate->values, sizeof estimate->values);
        values[slot] += STEP;
        Geometry *geometry = &estimate->geometries[slot];
        geometry->lens = slot < SLOTS ? estimate->geometries[SLOTS].lens : *lens;
        if (slot >= PLACEMENT_VALUES) {
            memcpy(geometry->lens.values, values + PLACEMENT_VALUES, LENS_SLOTS * sizeof *values);
            lens_update(&geometry->lens);
        }
        const Placement placement = estimate_placement(values);
        geometry->to_plane = placement_homography(&placement, geometry->lens.focal);
    }
}

/* One of a link's values changed by STEP, or none of them. */
typedef struct Variant {
    int slot;
    const Geometry *sides[2];
    Matrix3 between;
} Variant;

static int list_variants(const Estimate *sides[2], Variant *variants) {
    int count = 0;
    for (int slot = -1; slot < LINK_SLOTS; slot++) {
        if (slot >= 0 && sides[slot / SLOTS]->unknowns[slot % SLOTS] == FIXED)
            continue;
        Variant *variant = &variants[count++];
        variant->slot = slot;
        for (int side = 0; side < 2; side++) {
            const int changed = slot >= 0 && slot / SLOTS == side ? slot % SLOTS : SLOTS;
            variant->sides[side] = &sides[side]->geometries[changed];
        }
        variant->between =
            homography_between(&variant->sides[0]->to_plane, &variant->sides[1]->to_plane);
    }
    return count;
}

/* Gives a match's error in pixels under each variant. */
static bool find_errors(const Variant *variants, int count, const Match *match,
                        double errors[][2]) {
    double usual[2][2] = {0};
    for (int i = 0; i < count; i++) {
        const Variant *variant = &variants[i];
        double points[2][2];
        memcpy(points, usual, sizeof points);
        for (int side = 0; side < 2; side++) {
            const bool is_new =
                !i || (variant->slot / SLOTS == side && variant->slot % SLOTS >= PLACEMENT_VALUES);
            if (is_new &&
                !point_of_position(&variant->sides[side]->lens, match->at[side], points[side]))
                return false;
        }
        if (!i)
            memcpy(usual, points, sizeof usual);
        if (!homography_apply(&variant->between, points[0], points[0]))
            return false;
        for (int axis = 0; axis < 2; axis++)
            errors[i][axis] = (points[0][axis] - points[1][axis]) * variant->sides[1]->lens.focal;
    }
    return true;
}

static void add_match(const Variant *variants, int count, double errors[][2], double weight,
                      LinkSums *sums) {
    for (int axis = 0; axis < 2; axis++) {
        double slopes[LINK_SLOTS + 1];
        for (int i = 1; i < count; i++) {
            slopes[i] = (errors[i][axis] - errors[0][axis]) / STEP;
            sums->gradient[variants[i].slot] += weight * slopes[i] * errors[0][axis];
            for (int j = 1; j <= i; j++)
                sums->normal[variants[i].slot][variants[j].slot] += weight * slopes[i] * slopes[j];
        }
    }
}

/* The loss is Cauchy's. A match that cannot be mapped costs as much as a very large error. */
void link_sums_find(const Estimate *sides[2], const Matches *matches, double noise,
                    double loss_scale, LinkSums *sums) {
    memset(sums, 0, sizeof *sums);
    Variant variants[LINK_SLOTS + 1];
    const int count = list_variants(sides, variants);
    const double weight = fmin(INDEPENDENT_MATCHES / matches->count, 1) / square(noise);
    for (int i = 0; i < matches->count; i++) {
        double errors[LINK_SLOTS + 1][2] = {0};
        const bool is_valid = find_errors(variants, count, &matches->items[i], errors);
        const double error = is_valid ? length_2d(errors[0][0], errors[0][1]) : WEFT_MAX_SIDE;
        const double tail = 1 + square(error / loss_scale);
        sums->cost += weight * square(loss_scale) * exact_log(tail);
        if (is_valid)
            add_match(variants, count, errors, weight / tail, sums);
    }
}
