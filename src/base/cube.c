#include "base/cube.h"

#include "base/util.h"

/* An equi-angular cube map is two strips of three faces, each inside a margin this wide. */
enum { EAC_MARGIN = 2 };

const Matrix3 *cube_face_axes(WeftProjection projection, int face) {
    static const Matrix3 standard[CUBE_FACES] = {
        {{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}}, {{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}},
        {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}, {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
        {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},  {{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}},
    };
    static const Matrix3 equiangular[CUBE_FACES] = {
        {{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}},   {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        {{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}},   {{{0, 0, -1}, {-1, 0, 0}, {0, 1, 0}}},
        {{{0, -1, 0}, {-1, 0, 0}, {0, 0, -1}}}, {{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}},
    };
    return projection == WEFT_PROJECTION_EAC ? &equiangular[face] : &standard[face];
}

/* Returns the first pixel of a column of faces, for columns 0 to 3. */
static int column_start(const WeftView *view, int column) {
    if (view->projection == WEFT_PROJECTION_EAC && column % 3)
        return EAC_MARGIN + (column * (view->width - 2 * EAC_MARGIN) + 1) / 3;
    return DIVIDE_UP(column * view->width, 3);
}

static int row_start(const WeftView *view, int row) {
    return (row * view->height + (view->projection != WEFT_PROJECTION_EAC)) / 2;
}

WeftRect cube_face_rect(const WeftView *view, int face) {
    const int column = face % 3, row = face / 3;
    return (WeftRect){column_start(view, column), row_start(view, row),
                      column_start(view, column + 1), row_start(view, row + 1)};
}

void cube_face_placement(const WeftView *view, int face, double centre[2], double half[2]) {
    if (view->projection == WEFT_PROJECTION_EAC) {
        const int column = face % 3, row = face / 3;
        half[0] = (view->width - 2 * EAC_MARGIN) / 6.0;
        half[1] = view->height / 4.0 - EAC_MARGIN;
        centre[0] = EAC_MARGIN + (2 * column + 1) * half[0] - 0.5;
        centre[1] = (2 * row + 1) * (view->height / 4.0) - 0.5;
        return;
    }
    const WeftRect rect = cube_face_rect(view, face);
    half[0] = (rect.right - rect.left) / 2.0;
    half[1] = (rect.bottom - rect.top) / 2.0;
    centre[0] = rect.left + half[0] - 0.5;
    centre[1] = rect.top + half[1] - 0.5;
}

void cube_face_to_camera(WeftProjection projection, int face, const double centre[2],
                         const double half[2], WeftCamera *camera) {
    const bool is_eac = projection == WEFT_PROJECTION_EAC;
    const double edge = is_eac ? EXACT_PI / 4 : 1;
    camera->intrinsics =
        (WeftIntrinsics){.model = is_eac ? WEFT_LENS_MODEL_EAC_FACE : WEFT_LENS_MODEL_CUBE_FACE,
                         .focal = {half[0] / edge, half[1] / edge},
                         .centre = {centre[0], centre[1]}};
    matrix_to_pose(cube_face_axes(projection, face), &camera->yaw, &camera->pitch, &camera->roll);
}
