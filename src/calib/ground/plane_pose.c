#include "calib/ground/plane_pose.h"

#include "calib/numeric.h"

/* These are a triangle's height over its longest side. A homography needs all four triangles to
 * have some, and a pose that bears noise needs one to have more. */
#define LEAST_ASPECT 0.002
#define STEADY_ASPECT 0.05

void plane_pose_apply(const PlanePose *pose, const double point[3], double seen[3]) {
    for (int axis = 0; axis < 3; axis++)
        seen[axis] = point[axis] - pose->position[axis];
    matrix_apply(&pose->rotation, seen, seen);
}

static double triangle_aspect(const double a[2], const double b[2], const double c[2]) {
    const double twice_area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    const double longest = fmax(distance_2d(a, b), fmax(distance_2d(b, c), distance_2d(c, a)));
    return longest > 0 ? fabs(twice_area) / square(longest) : 0;
}

static bool spans_plane(const Mark marks[MINIMAL_MARKS]) {
    double least = INFINITY, most = 0;
    for (int first = 0; first < MINIMAL_MARKS; first++) {
        const double aspect =
            triangle_aspect(marks[first].point, marks[(first + 1) % MINIMAL_MARKS].point,
                            marks[(first + 2) % MINIMAL_MARKS].point);
        least = fmin(least, aspect);
        most = fmax(most, aspect);
    }
    return least > LEAST_ASPECT && most > STEADY_ASPECT;
}

/* Returns the matrix that takes the first three vectors to the axes, and the fourth to (1, 1, 1).
 * Each row is normal to two of the three. */
static Matrix3 to_projective_basis(double vectors[MINIMAL_MARKS][3]) {
    Matrix3 matrix;
    for (int index = 0; index < 3; index++) {
        double *row = matrix.rows[index];
        vector_cross(vectors[(index + 1) % 3], vectors[(index + 2) % 3], row);
        const double fourth = vector_dot(row, vectors[3]);
        vector_set(row, row[0] / fourth, row[1] / fourth, row[2] / fourth);
    }
    return matrix;
}

/* Returns the transpose of the homography that takes (x, y, 1), measured from the fourth point, to
 * a multiple of the ray. The fourth point goes to its ray itself, which settles the sign. */
static Matrix3 homography_columns(const Mark marks[MINIMAL_MARKS]) {
    double points[MINIMAL_MARKS][3], rays[MINIMAL_MARKS][3];
    for (int index = 0; index < MINIMAL_MARKS; index++) {
        const double *point = marks[index].point, *ray = marks[index].ray;
        vector_set(points[index], point[0] - marks[3].point[0], point[1] - marks[3].point[1], 1);
        vector_set(rays[index], ray[0], ray[1], ray[2]);
    }
    const Matrix3 from_points = to_projective_basis(points), from_rays = to_projective_basis(rays);
    Matrix3 to_rays;
    for (int index = 0; index < 3; index++)
        for (int axis = 0; axis < 3; axis++)
            to_rays.rows[axis][index] =
                rays[index][axis] / vector_dot(from_rays.rows[index], rays[index]);
    const Matrix3 homography = matrix_product(&to_rays, &from_points);
    return matrix_transpose(&homography);
}

bool plane_pose_from_marks(const Mark marks[MINIMAL_MARKS], PlanePose *pose) {
    if (!spans_plane(marks))
        return false;
    /* But for one factor, the columns are the plane's x and y axes, and the fourth point. */
    const Matrix3 columns = homography_columns(marks);
    double normal[3], offset[3];
    Matrix3 to_plane;
    vector_cross(columns.rows[0], columns.rows[1], normal);
    if (!rotation_from_axes(normal, columns.rows[1], &to_plane))
        return false;
    const double factor = sqrt(sqrt(vector_dot(normal, normal)));
    matrix_apply(&to_plane, columns.rows[2], offset);
    pose->rotation = matrix_transpose(&to_plane);
    for (int axis = 0; axis < 3; axis++)
        pose->position[axis] = marks[3].point[axis] - offset[axis] / factor;
    return true;
}

PlanePose plane_pose_twin(const PlanePose *pose, const double point[3]) {
    /* The camera goes half a turn round the point, and then half a turn about the line of sight. */
    static const Matrix3 round_point = {{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    double sight[3];
    plane_pose_apply(pose, point, sight);
    vector_normalize(sight);
    vector_set(sight, EXACT_PI * sight[0], EXACT_PI * sight[1], EXACT_PI * sight[2]);
    const Matrix3 about_sight = rotation_from_vector(sight);
    const Matrix3 moved = matrix_product(&pose->rotation, &round_point);
    const double *position = pose->position;
    return (PlanePose){matrix_product(&about_sight, &moved),
                       {2 * point[0] - position[0], 2 * point[1] - position[1], position[2]}};
}
