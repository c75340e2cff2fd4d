#include "motion/rough_down.h"

#include "base/error.h"
#include "base/util.h"
#include "motion/votes.h"

#define STEP RADIANS(4.5)

/* These weigh the signs of down against each other, in natural logarithms of the odds. No one sign
 * holds everywhere: a corridor's length outvotes its walls, and snow outshines the sky. */
#define ODDS_OF_GUESS_SIDE 2.25
#define ODDS_OF_GUESS_AXIS 1.25
#define ODDS_OF_UPRIGHT 2.0
#define ODDS_OF_FLAT 12.0
#define ODDS_OF_BELT 20.0
#define ODDS_OF_LIGHT 4.0
#define ODDS_OF_RISE 3.0
#define MIN_LEAD 2.0

/* Chance gives upright votes of up to this. */
#define CHANCE_UPRIGHT 5.0

typedef struct Signs {
    const double *guess;
    const Lighting *lighting;
    double reach;
    Matrix3 belt;
    Votes votes;
} Signs;

/* Returns the matrix B for which d^T B d says how much nearer to the horizon of d the edges lie
 * than the rest of what is seen. Far things gather there, and have the finest detail. */
static Matrix3 belt_of(const Segments *segments, const Lighting *lighting) {
    Matrix3 belt = lighting->seen;
    for (int index = 0; index < segments->count; index++) {
        const Segment *segment = &segments->items[index];
        const double share = segment->length / segments->length;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                belt.rows[row][column] -= share * segment->middle[row] * segment->middle[column];
    }
    return belt;
}

/* Returns the logarithm of the odds that `down`, which is along the vote's axis, is right. */
static double odds_of(const Signs *signs, const Vote *vote, const double down[3]) {
    double turned[3];
    matrix_apply(&signs->belt, down, turned);
    const double cosine = vector_dot(down, signs->guess);
    /* Walls and trees rise further above a camera than they reach below it. */
    const double rise = -vote->offset * vector_dot(down, vote->axis);
    return (ODDS_OF_GUESS_SIDE + ODDS_OF_GUESS_AXIS * cosine) * cosine +
           ODDS_OF_UPRIGHT * exact_log(MAX(vote->upright / CHANCE_UPRIGHT, 1)) +
           ODDS_OF_FLAT * vote->flat + ODDS_OF_BELT * vector_dot(down, turned) +
           ODDS_OF_LIGHT * lighting_suits(signs->lighting, down) + ODDS_OF_RISE * rise;
}

/* Finds the likeliest down within reach, and returns its odds. If `other` is not NULL, only the
 * rivals of that are tried. */
static double likeliest(const Signs *signs, const double *other, double best[3]) {
    const double in_reach = exact_cos(signs->reach), same = exact_cos(ROUGH_DOWN_RIVALS);
    double most = -INFINITY;
    for (int index = 0; index < 2 * signs->votes.count; index++) {
        const Vote *vote = &signs->votes.items[index / 2];
        const double sign = index % 2 ? -1 : 1;
        const double down[3] = {sign * vote->axis[0], sign * vote->axis[1], sign * vote->axis[2]};
        if (vector_dot(down, signs->guess) < in_reach - 1e-9 ||
            (other && vector_dot(down, other) > same))
            continue;
        const double odds = odds_of(signs, vote, down);
        if (odds > most) {
            most = odds;
            vector_set(best, down[0], down[1], down[2]);
        }
    }
    return most;
}

WeftStatus rough_down_find(const Segments *segments, const Lighting *lighting,
                           const double guess[3], double reach, RoughDown *rough,
                           WeftError *error) {
    *rough = (RoughDown){0};
    Signs signs = {guess, lighting, reach, .belt = belt_of(segments, lighting)};
    TRY(votes_count(segments, guess, reach, STEP, &signs.votes, error));
    double rival[3];
    const double odds = likeliest(&signs, NULL, rough->down);
    rough->is_clear = odds >= likeliest(&signs, rough->down, rival) + MIN_LEAD;
    free(signs.votes.items);
    return WEFT_OK;
}
