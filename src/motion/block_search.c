#include "motion/block_search.h"

#include <limits.h>
#include <string.h>

#include "base/rotation.h"
#include "base/util.h"
#include "motion/consensus.h"

enum {
    BLOCK = 8,
    MAX_REACH = 10,
    MAX_SPAN = 2 * MAX_REACH + 1,
    MAX_BLOCKS = 256,
    MIN_CONTRAST = 2 * BLOCK * BLOCK,
    MIN_AGREEING = 6,
};

/* A level, how far blocks are sought in its pixels, and about how many there are. */
typedef struct Scale {
    int level, reach, blocks;
} Scale;

static const Scale FINE = {1, 5, 160}, COARSE = {3, MAX_REACH, 40};

typedef struct Search {
    const Grid *grid;
    const uint8_t *usable;
    const GrayPyramid *before, *now;
} Search;

typedef struct Matches {
    RayPair pairs[MAX_BLOCKS];
    int count, tried;
} Matches;

/* Copies rows of a block's width one after another, so that any block among them is contiguous. */
static void copy_strip(const Level *level, int left, int top, int rows, uint8_t *strip) {
    for (ptrdiff_t y = 0; y < rows; y++)
        memcpy(strip + y * BLOCK, level_row(level, top + (int)y) + left, BLOCK);
}

static int difference(const uint8_t *a, const uint8_t *b) {
    int sum = 0;
    for (int index = 0; index < BLOCK * BLOCK; index++)
        sum += abs(a[index] - b[index]);
    return sum;
}

static int contrast(const uint8_t *block) {
    uint8_t flat[BLOCK * BLOCK];
    memset(flat, 128, sizeof flat);
    return difference(block, flat);
}

/* Returns where, from -0.5 to 0.5, a V through three costs has its tip. */
static double tip(int before, int least, int after) {
    return 0.5 * (before - after) / MAX(MAX(before, after) - least, 1);
}

/* Seeks a block around the top-left corner `corner`, and moves that to the best match. Returns
 * false if the match is poor, or lies on the edge of the range. */
static bool seek(const Level *level, const uint8_t *block, int reach, double corner[2]) {
    const int x = (int)floor(corner[0] + 0.5), y = (int)floor(corner[1] + 0.5);
    const int left = MAX(x - reach, -2 * BLOCK), top = MAX(y - reach, 0);
    const int columns = MIN(x + reach, level->width + BLOCK) - left + 1;
    const int rows = MIN(y + reach, level->height - BLOCK) - top + 1;
    if (columns < 3 || rows < 3)
        return false;
    uint8_t strips[MAX_SPAN][(MAX_SPAN + BLOCK) * BLOCK];
    for (int column = 0; column < columns; column++)
        copy_strip(level, left + column, top, rows + BLOCK - 1, strips[column]);
    int costs[MAX_SPAN][MAX_SPAN], best = INT_MAX;
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < rows; row++) {
            costs[column][row] = difference(block, strips[column] + (ptrdiff_t)row * BLOCK);
            best = MIN(best, costs[column][row] << 10 | column << 5 | row);
        }
    const int least = best >> 10, column = best >> 5 & 31, row = best & 31;
    if (!column || !row || column >= columns - 1 || row >= rows - 1 ||
        10 * least > 8 * contrast(block))
        return false;
    corner[0] = left + column + tip(costs[column - 1][row], least, costs[column + 1][row]);
    corner[1] = top + row + tip(costs[column][row - 1], least, costs[column][row + 1]);
    return true;
}

static void match_block(const Search *search, Scale scale, const Matrix3 *guess, int left, int top,
                        Matches *matches) {
    const int size = 1 << scale.level;
    const double middle = (BLOCK * size - 1) / 2.0, x = left * size + middle;
    const double y = top * size + middle;
    uint8_t block[BLOCK * BLOCK];
    copy_strip(&search->before->details[scale.level], left, top, BLOCK, block);
    if (!search->usable[(int)y * search->grid->width + (int)x] || contrast(block) < MIN_CONTRAST)
        return;
    RayPair *pair = &matches->pairs[matches->count];
    double corner[2];
    grid_ray(search->grid, x, y, pair->then);
    matrix_undo(guess, pair->then, pair->now);
    grid_position(search->grid, pair->now, corner);
    for (int axis = 0; axis < 2; axis++)
        corner[axis] = (corner[axis] - middle) / size;
    matches->tried++;
    if (!seek(&search->now->details[scale.level], block, scale.reach, corner))
        return;
    grid_ray(search->grid, corner[0] * size + middle, corner[1] * size + middle, pair->now);
    pair->weight = 1;
    matches->count++;
}

static void match_blocks(const Search *search, Scale scale, const Matrix3 *guess,
                         Matches *matches) {
    const Level *level = &search->before->details[scale.level];
    const int across = level->width - BLOCK, down = level->height - BLOCK;
    matches->count = matches->tried = 0;
    if (across < 1 || down < 1)
        return;
    const int rows = CLAMP((int)(sqrt((double)scale.blocks * down / across) + 0.5), 1, down);
    const int columns = MIN(scale.blocks / rows, across);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            match_block(search, scale, guess, (2 * column + 1) * across / (2 * columns),
                        (2 * row + 1) * down / (2 * rows), matches);
}

/* Returns whether the list has a turn that is within the angle of this one. */
static bool is_listed(const Turns *turns, const Matrix3 *turn, double angle) {
    for (int index = 0; index < turns->count; index++)
        if (rotation_difference(&turns->turns[index], turn) < angle)
            return true;
    return false;
}

static void insert_turn(Turns *turns, const Matrix3 *turn, double share) {
    int place = MIN(turns->count, MAX_TURNS - 1);
    if (turns->count == MAX_TURNS && share <= turns->shares[place])
        return;
    turns->count = place + 1;
    for (; place > 0 && turns->shares[place - 1] < share; place--) {
        turns->turns[place] = turns->turns[place - 1];
        turns->shares[place] = turns->shares[place - 1];
    }
    turns->turns[place] = *turn;
    turns->shares[place] = share;
}

/* Adds the turn that most blocks agree on, then the one that most of the others do, and so on. */
static void add_turns(const Search *search, Scale scale, const Matrix3 *guess, Turns *turns) {
    const double tolerance = 0.6 * search->grid->pixel * (1 << scale.level);
    Matches matches;
    match_blocks(search, scale, guess, &matches);
    for (int round = 0; round < 3 && matches.count >= MIN_AGREEING; round++) {
        const Matrix3 turn = consensus_rotation(matches.pairs, matches.count, tolerance, guess);
        int others = 0;
        for (int index = 0; index < matches.count; index++)
            if (consensus_miss(&matches.pairs[index], &turn) > 2 * tolerance * tolerance)
                matches.pairs[others++] = matches.pairs[index];
        const int agreeing = matches.count - others;
        if (agreeing < MAX(MIN_AGREEING, matches.tried / 20))
            return;
        if (!is_listed(turns, &turn, tolerance))
            insert_turn(turns, &turn, (double)agreeing / matches.tried);
        matches.count = others;
    }
}

Turns block_search(const Grid *grid, const uint8_t *usable, const GrayPyramid *before,
                   const GrayPyramid *now, const Matrix3 *guess) {
    const Search search = {grid, usable, before, now};
    Turns turns = {0}, rough = {0};
    add_turns(&search, FINE, guess, &turns);
    if (turns.count && turns.shares[0] > 0.8)
        return turns;
    add_turns(&search, COARSE, &IDENTITY, &rough);
    for (int index = 0; index < rough.count; index++) {
        const Matrix3 *turn = &rough.turns[index];
        if (!is_listed(&turns, turn, 5 * grid->pixel))
            add_turns(&search, FINE, turn, &turns);
        /* Blur may leave nothing for the fine blocks. */
        if (!is_listed(&turns, turn, 8 * grid->pixel))
            insert_turn(&turns, turn, rough.shares[index] / 2);
    }
    return turns;
}
