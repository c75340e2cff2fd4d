/* Gives every shot of a stack its own camera, from that of the one shot that was calibrated. */
#ifndef WEFT_CALIB_SHOTS_H
#define WEFT_CALIB_SHOTS_H

#include "calib/stacks.h"

enum { SHOT_POINTS = 10 };

/* A shot becomes a camera of the rig. */
typedef struct Shot {
    int input, picture; /* The picture is the calibration's, and is that of the whole stack. */
    Matrix3 turn;       /* It maps that picture's rays to this shot's. */
    bool is_middle;     /* It has the middle exposure of its stack. */
    /* The control points lead from another shot of the stack to this one. */
    int parent, point_count;
    Match points[SHOT_POINTS];
    double errors; /* The sum of theirs, in pixels. */
} Shot;

typedef struct Shots {
    const Input *inputs;
    Shot items[MAX_PICTURES];
    int count;
    int of_picture[MAX_PICTURES]; /* The shot that each of the calibration's pictures shows. */
} Shots;

/* Lists the shots in the order of the inputs, with no turns yet. `shown` is the input that the
 * calibration has of each stack. */
WeftStatus shots_list(const Calibration *calib, const Stacks *stacks, const int *shown,
                      Shots *shots);

/* Finds the turns and the control points, now that the lenses are known. */
void shots_find_turns(const Calibration *calib, const Solution *solution, const Stacks *stacks,
                      Shots *shots);

/* Returns how well turns explain all the matches within the stacks, if this is the lens. */
double shots_score_lens(const Picture *picture, const Lens *lens, const Stacks *stacks);

#endif
