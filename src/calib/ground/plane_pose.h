/* A camera's pose over a plane, in closed form. */
#ifndef WEFT_CALIB_GROUND_PLANE_POSE_H
#define WEFT_CALIB_GROUND_PLANE_POSE_H

#include "base/vector.h"

enum { MINIMAL_MARKS = 4 };

/* A point of the plane z = 0, and where a camera sees it. */
typedef struct Mark {
    double point[3];
    double pixel[2];
    double ray[3]; /* of length 1, in the camera's axes */
} Mark;

typedef struct PlanePose {
    Matrix3 rotation; /* from the plane's axes to the camera's */
    double position[3];
} PlanePose;

/* Gives the vector from the camera to a point, in the camera's axes. */
void plane_pose_apply(const PlanePose *pose, const double point[3], double seen[3]);

/* Finds the pose from the homography between the points and their rays. Returns false if three of
 * the points lie near one line, or three of the rays in one plane. */
bool plane_pose_from_marks(const Mark marks[MINIMAL_MARKS], PlanePose *pose);

/* Returns the other pose from which the plane looks the same near a point: the plane is tilted the
 * opposite way to the line of sight. Only perspective tells the two apart. */
PlanePose plane_pose_twin(const PlanePose *pose, const double point[3]);

#endif
