#include "motion/vanishing.h"

#include "base/cholesky.h"
#include "base/rotation.h"
#include "base/util.h"

/* Edges that stand side by side often lean together, so errors are judged by sectors of heading. */
enum { SECTORS = 36, ROUNDS = 8 };

/* The jackknife holds the weights still, and so sees too little of the variance: segments that
 * disagree with the fit have lost their say in it. */
#define JACKKNIFE_FACTOR 3

/* How many degrees upright edges may scatter, from those of trees to those of buildings. */
static const double LEANS[] = {2.5, 1.2, 0.6};

/* A segment's part in Tukey's robust fit, in a frame whose z is the axis. */
typedef struct Term {
    double middle[3], normal[3];
    double weight;       /* in the fit */
    double vote, chance; /* its closeness, and the variance of that for a random direction */
} Term;

/* The normal equations of some of the terms. */
typedef struct Sums {
    double gradient[2];
    Symmetric weights;
} Sums;

bool symmetric_solve(Symmetric matrix, double vector[2]) {
    return cholesky_solve((double[4]){matrix.xx, matrix.xy, matrix.xy, matrix.yy}, 2, vector);
}

double symmetric_largest_eigenvalue(Symmetric matrix) {
    const double half = (matrix.xx - matrix.yy) / 2;
    return matrix.yy + half + sqrt(half * half + matrix.xy * matrix.xy);
}

static Term term_of(const Segment *segment, const Matrix3 *frame, double lean) {
    Term term = {0};
    const double limit = 9 * (segment->variance + lean * lean);
    const double height = vector_dot(segment->middle, frame->rows[2]), lever = 1 - height * height;
    const double miss = vector_dot(segment->normal, frame->rows[2]);
    term.chance = segment->weight * segment->weight * lever * lever * sqrt(limit);
    if (miss * miss >= 9 * limit * lever)
        return term;
    const double share = miss * miss / (limit * lever), wide = 1 - share / 9;
    const double narrow = MAX(1 - share, 0);
    term.vote = segment->weight * lever * (narrow * narrow - wide * wide / 3);
    matrix_apply(frame, segment->middle, term.middle);
    matrix_apply(frame, segment->normal, term.normal);
    term.weight = segment->weight / limit * narrow * narrow;
    return term;
}

static void add_term(Sums *sums, const Term *term) {
    const double *normal = term->normal;
    sums->gradient[0] += term->weight * normal[0] * normal[2];
    sums->gradient[1] += term->weight * normal[1] * normal[2];
    symmetric_add(&sums->weights, term->weight, normal[0], normal[1]);
}

static void aim(VanishingPoint *point, const double axis[3]) {
    vector_set(point->axis, axis[0], axis[1], axis[2]);
    vector_normalize(point->axis);
    point->frame = rotation_aligning(point->axis, (double[3]){0, 0, 1});
}

/* Moves the point by reweighted least squares. Returns how far it then stands out from chance. */
static double descend(const Segments *segments, double lean, VanishingPoint *point) {
    double vote = 0, chance = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Sums sums = {0};
        vote = chance = 0;
        for (int index = 0; index < segments->count; index++) {
            const Term term = term_of(&segments->items[index], &point->frame, lean);
            if (term.weight > 0)
                add_term(&sums, &term);
            vote += term.vote;
            chance += term.chance;
        }
        if (!symmetric_solve(sums.weights, sums.gradient))
            return 0;
        double axis[3];
        matrix_undo(&point->frame, (double[3]){-sums.gradient[0], -sums.gradient[1], 1}, axis);
        aim(point, axis);
    }
    return vote / sqrt(chance);
}

/* Adds up how far the point would move without each sector, as the jackknife does, and how far if
 * that sector leaned as a whole. Returns false if it rests on one sector. */
static bool estimate_covariance(const Segments *segments, double lean, VanishingPoint *point) {
    Sums sectors[SECTORS] = {0}, all = {0};
    for (int index = 0; index < segments->count; index++) {
        const Term term = term_of(&segments->items[index], &point->frame, lean);
        if (term.weight <= 0)
            continue;
        const double turns = exact_atan2(term.middle[1], term.middle[0]) / (2 * EXACT_PI) + 1;
        add_term(&sectors[(int)(turns * SECTORS) % SECTORS], &term);
        add_term(&all, &term);
    }
    /* All the edges may lean one way, by the wind or by a fault in the lens's calibration. */
    point->covariance = (Symmetric){.xx = lean * lean / 4, .yy = lean * lean / 4};
    for (int index = 0; index < SECTORS; index++) {
        Sums *own = &sectors[index];
        const Symmetric others = {all.weights.xx - own->weights.xx,
                                  all.weights.xy - own->weights.xy,
                                  all.weights.yy - own->weights.yy};
        const SinCos heading = exact_sincos_degrees((index + 0.5) * 360 / SECTORS);
        const double pull = lean * (own->weights.xx + own->weights.yy);
        double leaning[2] = {-heading.sin * pull, heading.cos * pull};
        if (!symmetric_solve(others, own->gradient) || !symmetric_solve(all.weights, leaning))
            return false;
        symmetric_add(&point->covariance, JACKKNIFE_FACTOR, own->gradient[0], own->gradient[1]);
        symmetric_add(&point->covariance, 1, leaning[0], leaning[1]);
    }
    return true;
}

bool vanishing_fit(const Segments *segments, const double start[3], VanishingPoint *point) {
    VanishingPoint trial;
    double best = 0, lean = 0;
    aim(&trial, start);
    for (int index = 0; index < COUNT_OF(LEANS); index++) {
        const double evidence = descend(segments, RADIANS(LEANS[index]), &trial);
        if (evidence <= best)
            break;
        best = evidence;
        lean = RADIANS(LEANS[index]);
        *point = trial;
    }
    return best > 0 && estimate_covariance(segments, lean, point);
}
