#include "calib/flat/mosaic.h"

/* A ray more than about 80 degrees from the axis meets the subject too far away. */
#define LEAST_COSINE 0.17

bool point_of_position(const Lens *lens, const double at[2], double point[2]) {
    double ray[3];
    if (!lens_unproject(lens, at, ray) || ray[2] < LEAST_COSINE)
        return false;
    point[0] = ray[0] / ray[2];
    point[1] = ray[1] / ray[2];
    return true;
}

bool homography_apply(const Matrix3 *homography, const double point[2], double result[2]) {
    double mapped[3];
    matrix_apply(homography, (const double[]){point[0], point[1], 1}, mapped);
    if (!(mapped[2] > 1e-6))
        return false;
    result[0] = mapped[0] / mapped[2];
    result[1] = mapped[1] / mapped[2];
    return true;
}

Matrix3 placement_homography(const Placement *placement, double focal) {
    const double *values = placement->values;
    Matrix3 tilt = rotation_from_vector((const double[]){values[TILT_X], values[TILT_Y], 0});
    const double *depth = tilt.rows[2];
    for (int row = 0; row < 2; row++) {
        double *across = tilt.rows[row];
        vector_set(across, depth[2] * across[0] - across[2] * depth[0],
                   depth[2] * across[1] - across[2] * depth[1], 0);
    }
    const Matrix3 stretch = {{{1 + values[STRETCH], values[SHEAR], 0},
                              {values[SHEAR], 1 - values[STRETCH], 0},
                              {0, 0, 1}}};
    const SinCos turn = exact_sincos(values[ANGLE]);
    const double scale = focal * exact_exp(values[LOG_SCALE]);
    const Matrix3 similarity = {{{scale * turn.cos, -scale * turn.sin, values[AT_X]},
                                 {scale * turn.sin, scale * turn.cos, values[AT_Y]},
                                 {0, 0, 1}}};
    const Matrix3 affine = matrix_product(&similarity, &stretch);
    return matrix_product(&affine, &tilt);
}

Matrix3 homography_between(const Matrix3 *from, const Matrix3 *to) {
    Matrix3 cofactors;
    for (int row = 0; row < 3; row++)
        vector_cross(to->rows[(row + 1) % 3], to->rows[(row + 2) % 3], cofactors.rows[row]);
    const double determinant = vector_dot(to->rows[0], cofactors.rows[0]);
    Matrix3 inverse;
    for (int entry = 0; entry < 9; entry++)
        inverse.rows[entry / 3][entry % 3] = cofactors.rows[entry % 3][entry / 3] / determinant;
    return matrix_product(&inverse, from);
}

Matrix3 mosaic_between(const Mosaic *mosaic, const int pictures[2]) {
    Matrix3 to_plane[2];
    for (int side = 0; side < 2; side++)
        to_plane[side] = placement_homography(&mosaic->placements[pictures[side]],
                                              mosaic->solution->cameras[pictures[side]].lens.focal);
    return homography_between(&to_plane[0], &to_plane[1]);
}

double mosaic_radius(const Mosaic *mosaic, int index) {
    return mosaic->calib->pictures[index].diameter / 2 *
           exact_exp(mosaic->placements[index].values[LOG_SCALE]);
}

double mosaic_match_error(const Mosaic *mosaic, const int pictures[2], const Matrix3 *between,
                          const Match *match) {
    const Lens *first = &mosaic->solution->cameras[pictures[0]].lens;
    const Lens *second = &mosaic->solution->cameras[pictures[1]].lens;
    double expected[2], seen[2];
    if (!point_of_position(first, match->at[0], expected) ||
        !point_of_position(second, match->at[1], seen) ||
        !homography_apply(between, expected, expected))
        return 1;
    return distance_2d(expected, seen) * second->focal /
           mosaic->calib->pictures[pictures[1]].diameter;
}

double mosaic_link_error(const Mosaic *mosaic, const Link *link) {
    enum { SAMPLES = 64 };
    const Matrix3 between = mosaic_between(mosaic, link->pictures);
    const int count = MIN(link->matches.count, SAMPLES);
    double errors[SAMPLES];
    for (int i = 0; i < count; i++)
        errors[i] = mosaic_match_error(mosaic, link->pictures, &between,
                                       &link->matches.items[i * link->matches.count / count]);
    return median(errors, count);
}

/* The tracker only applies the second camera's matrix to rays, so that may be any homography. */
TrackCounts mosaic_track(const Mosaic *mosaic, const Link *link, TrackParams search,
                         Matches *found) {
    const Camera *cameras = mosaic->solution->cameras;
    const Camera first = {.rotation = IDENTITY, .lens = cameras[link->pictures[0]].lens};
    const Camera second = {.rotation = link->rotation, .lens = cameras[link->pictures[1]].lens};
    return track(mosaic->calib, link->pictures, &first, &second, search, found);
}
