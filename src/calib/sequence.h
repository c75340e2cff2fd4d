/* The pictures in the order they were taken, and the placing of plain ones among them. */
#ifndef WEFT_CALIB_SEQUENCE_H
#define WEFT_CALIB_SEQUENCE_H

#include "calib/job.h"

#define SAME_ROW 15.0 /* degrees of pitch */

/* A shot is a place in the order. */
typedef struct Sequence {
    const Job *job;
    Solution *solution;
    int pictures[MAX_PICTURES];
    bool waiting[MAX_PICTURES]; /* shots that are plain, and not yet placed */
    bool in_order;
} Sequence;

/* The order is that of the inputs or of the numbers in their names, whichever the links bear out.
 */
Sequence sequence_find(const Job *job, Solution *solution);

bool shot_is_placed(const Sequence *sequence, int shot);
/* In degrees, of a shot that is placed. */
double shot_yaw(const Sequence *sequence, int shot);
double shot_pitch(const Sequence *sequence, int shot);

/* The camera of the placed shot `like`, held the same way up but aimed elsewhere. */
Camera shot_aimed(const Sequence *sequence, int like, double yaw, double pitch);

/* The degrees of pitch between rows of such shots, if they overlap as is usual. */
double shot_row_step(const Sequence *sequence, int shot);

/* Whether the two have one lens, and are stored alike. */
bool shots_are_alike(const Sequence *sequence, int a, int b);

/* Places a waiting shot there, if the pictures round it admit that. */
bool shot_try(Sequence *sequence, int shot, int like, double yaw, double pitch);

#endif
