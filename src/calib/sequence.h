/* Recovers the order in which the pictures were taken, which is used to place plain (featureless)
 * ones. */
#ifndef WEFT_CALIB_SEQUENCE_H
#define WEFT_CALIB_SEQUENCE_H

#include "calib/calibration.h"

#define SAME_ROW 15.0 /* Shots within this many degrees of pitch are in the same row. */

/* A shot is an index in the shooting order. `pictures` maps it to a picture. */
typedef struct Sequence {
    const Calibration *calib;
    Solution *solution;
    Camera *saved; /* It has room to keep every camera while another pose is tried. */
    int pictures[MAX_PICTURES];
    bool waiting[MAX_PICTURES]; /* These shots are plain, and not yet placed. */
    bool in_order;
} Sequence;

/* Uses the order of the inputs or that of the numbers in their names, whichever agrees better with
 * the links. */
Sequence sequence_find(const Calibration *calib, Solution *solution);

bool shot_is_placed(const Sequence *sequence, int shot);
/* These return degrees, for a shot that is placed. */
double shot_yaw(const Sequence *sequence, int shot);
double shot_pitch(const Sequence *sequence, int shot);

/* Returns the camera of the placed shot `like`, with the same side up but aimed at this yaw and
 * pitch. */
Camera shot_aimed(const Sequence *sequence, int like, double yaw, double pitch);

/* Returns the degrees of pitch between rows of such shots, given the usual overlap. */
double shot_row_step(const Sequence *sequence, int shot);

/* Returns whether two shots have the same lens and the same orientation. */
bool shots_are_alike(const Sequence *sequence, int a, int b);

/* Places a waiting shot at this yaw and pitch, if shading_accepts that. */
bool shot_try(Sequence *sequence, int shot, int like, double yaw, double pitch);

/* Lists the pictures by their names, with numbers in those in their natural order. */
void sequence_sort_by_name(const Calibration *calib, int *pictures);

#endif
