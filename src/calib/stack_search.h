/* The state of the search for stacks, which its files share. */
#ifndef WEFT_CALIB_STACK_SEARCH_H
#define WEFT_CALIB_STACK_SEARCH_H

#include "calib/likeness.h"
#include "calib/stacks.h"

/* Cameras bracket by a third of a stop at least. */
#define LEAST_STEP 0.25

/* How the second of two inputs differs from the first. */
typedef struct ShotOffset {
    double shift[2]; /* In fractions of the width and the height. */
    double stops;
} ShotOffset;

typedef struct Comparison {
    ShotPair pair;
    ShotOffset offset;
    bool is_due; /* Their detail is worth comparing, and has not been yet. */
    /* Their detail shows that they have one view, or that they do not, or neither. */
    bool agrees, disagrees;
    bool may_repeat; /* They are joined even if their stack then has an exposure twice. */
} Comparison;

typedef struct StackSearch {
    Calibration calib; /* It has a picture for each input. */
    Stacks *stacks;
    Thumbnail thumbnails[MAX_PICTURES];
    int group[MAX_PICTURES];          /* One input of each input's stack so far. */
    ShotOffset offsets[MAX_PICTURES]; /* From that input. */
} StackSearch;

/* Returns whether two inputs could be shots of one camera. */
bool shots_have_one_size(const StackSearch *search, int first, int second);

/* Tracks corners from one of the comparison's inputs to the other, starting from its shift. */
void shots_compare_detail(StackSearch *search, Comparison *comparison);

/* Joins the stacks of the comparison's inputs, and takes over its matches. It does nothing if they
 * are joined already, or if the result would look in too many directions. */
void stacks_join(StackSearch *search, Comparison *comparison);

/* Lists a group's inputs from the darkest to the brightest, and returns how many they are. */
int stacks_list_group(const StackSearch *search, int group, int *members);

/* Adds shots without detail, such as very dark ones, where the shooting order shows their stack. */
void stacks_join_by_order(StackSearch *search);

/* Adds each shot that is nearly all black or white to the stack that it suits best, if any. */
void stacks_join_clipped(StackSearch *search);

#endif
