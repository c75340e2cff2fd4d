#include "media/camera_color.h"

#include "base/error.h"
#include "base/h273.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/rig.h>

typedef struct Vector {
    double at[3];
} Vector;

/* A matrix is kept as its columns, which are the images of red, green and blue. */
typedef struct Matrix {
    Vector columns[3];
} Matrix;

static Vector transformed(const Matrix *matrix, Vector vector) {
    Vector result = {{0}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.at[row] += matrix->columns[column].at[row] * vector.at[column];
    return result;
}

static double determinant(const Matrix *matrix) {
    const double *a = matrix->columns[0].at, *b = matrix->columns[1].at, *c = matrix->columns[2].at;
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* Undoes `transformed`, by Cramer's rule. */
static Vector solved(const Matrix *matrix, Vector vector) {
    Vector result;
    for (int column = 0; column < 3; column++) {
        Matrix replaced = *matrix;
        replaced.columns[column] = vector;
        result.at[column] = determinant(&replaced) / determinant(matrix);
    }
    return result;
}

static Vector xyz_of(const double xy[2]) {
    return (Vector){{xy[0] / xy[1], 1, (1 - xy[0] - xy[1]) / xy[1]}};
}

static Matrix rgb_to_xyz(int code) {
    const Primaries *primaries = primaries_find(code);
    Matrix matrix = {{xyz_of(primaries->red), xyz_of(primaries->green), xyz_of(primaries->blue)}};
    const Vector shares = solved(&matrix, xyz_of(primaries->white));
    for (int at = 0; at < 9; at++)
        matrix.columns[at / 3].at[at % 3] *= shares.at[at / 3];
    return matrix;
}

static Matrix camera_to_xyz(const CameraSensor *camera) {
    const Matrix rgb = rgb_to_xyz(camera->primaries);
    const double(*rows)[3] = camera->sensor.matrix;
    Matrix matrix;
    for (int column = 0; column < 3; column++)
        matrix.columns[column] =
            transformed(&rgb, (Vector){{rows[0][column], rows[1][column], rows[2][column]}});
    return matrix;
}

static void set_primaries(CameraSensor *camera, int code) {
    const Matrix from = camera_to_xyz(camera), to = rgb_to_xyz(code);
    for (int column = 0; column < 3; column++) {
        const Vector rgb = solved(&to, from.columns[column]);
        for (int row = 0; row < 3; row++)
            camera->sensor.matrix[row][column] = rgb.at[row];
    }
    camera->primaries = code;
}

static Vector gains_of(const CameraSensor *camera) {
    Vector gains = {{0}};
    for (int site = 0; site < 4; site++)
        gains.at[camera->colors[site]] = camera->sensor.gains[site];
    return gains;
}

static void set_gains(CameraSensor *camera, const double gains[3]) {
    for (int site = 0; site < 4; site++)
        camera->sensor.gains[site] = gains[camera->colors[site]];
}

WeftStatus camera_color_adjust(CameraSensor *camera, const WeftReaderParams *params,
                               WeftError *error) {
    const int code = params->primaries;
    if (code && code != PRIMARIES_BT709 && code != PRIMARIES_DISPLAY_P3 && code != PRIMARIES_BT2020)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the primaries are %d; expected 1, 9 or 12", code);
    if (code && code != camera->primaries)
        set_primaries(camera, code);
    if (gives_white_balance(params))
        set_gains(camera, params->white_balance);
    camera->sensor.ev += params->ev;
    return WEFT_OK;
}

/* Returns the colour, in XYZ, of the light that a sensor is balanced for. */
static Vector light_of(const CameraSensor *camera) {
    const Matrix matrix = camera_to_xyz(camera);
    Vector seen = gains_of(camera);
    for (int color = 0; color < 3; color++)
        seen.at[color] = camera->daylight[color] / seen.at[color];
    return transformed(&matrix, seen);
}

static Vector gains_for(const CameraSensor *camera, Vector light) {
    const Matrix matrix = camera_to_xyz(camera);
    Vector gains = solved(&matrix, light);
    for (int color = 0; color < 3; color++)
        gains.at[color] = camera->daylight[color] / gains.at[color];
    return gains;
}

static bool are_one_model(const CameraSensor *a, const CameraSensor *b) {
    bool alike = true;
    for (int at = 0; at < 9; at++)
        alike &= a->sensor.matrix[at / 3][at % 3] == b->sensor.matrix[at / 3][at % 3] &&
                 a->daylight[at % 3] == b->daylight[at % 3];
    return alike;
}

/* Returns the gains with which `camera` sees as white what `other` does, where green's is 1. */
static Vector gains_like(const CameraSensor *camera, const CameraSensor *other) {
    const Vector gains =
        are_one_model(camera, other) ? gains_of(other) : gains_for(camera, light_of(other));
    return (Vector){{gains.at[0] / gains.at[1], 1, gains.at[2] / gains.at[1]}};
}

static bool are_usable(Vector gains) {
    const double most = 8;
    return gains.at[0] >= 1 / most && gains.at[0] <= most && gains.at[2] >= 1 / most &&
           gains.at[2] <= most;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of two middle values it takes the geometric mean, since these are ratios. */
static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_numbers);
    return sqrt(values[(count - 1) / 2] * values[count / 2]);
}

/* A shot of only sky or grass misleads a camera, and the median passes over such shots. */
static Vector median_gains(const CameraSensor *camera, CameraSensor *const *voters, int count) {
    double reds[WEFT_MAX_CAMERAS], blues[WEFT_MAX_CAMERAS];
    int votes = 0;
    for (int index = 0; index < count; index++) {
        const Vector gains = gains_like(camera, voters[index]);
        if (!are_one_model(camera, voters[index]) && !are_usable(gains))
            continue;
        reds[votes] = gains.at[0];
        blues[votes++] = gains.at[2];
    }
    return votes ? (Vector){{median(reds, votes), 1, median(blues, votes)}} : gains_of(camera);
}

void camera_color_match(CameraSensor *const *cameras, int count, CameraSensor *anchor) {
    Vector gains[WEFT_MAX_CAMERAS];
    for (int index = 0; index < count; index++)
        gains[index] = median_gains(cameras[index], anchor ? &anchor : cameras, anchor ? 1 : count);
    for (int index = 0; index < count; index++)
        set_gains(cameras[index], gains[index].at);
}
