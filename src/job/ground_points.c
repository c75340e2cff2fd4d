#include "job/ground_points.h"

#include "job/csv.h"
#include "job/job.h"

#include <math.h>
#include <stdlib.h>
#include <weft/ground.h>

enum { CAMERA, U, V, X, Y };
static const char *const column_names[] = {"camera", "u", "v", "x", "y", NULL};

#define MAX_FILE_MIB 4
/* Cameras that come out this many metres high were more likely measured in a smaller unit. */
#define DOUBTFUL_HEIGHT 15
#define MILLIMETRES_HEIGHT 400
/* An origin is far if it lies this many metres, and times the points' spread, away from them. */
#define FAR_METRES 50
#define FAR_SPREADS 10

typedef struct GroundFile {
    WeftJob *job;
    const char *name;
    const WeftImage *frames;
    Csv csv;
    int first_camera; /* the file's number for camera 0 */
    WeftGroundPoint *points;
    double *errors;
} GroundFile;

static WeftCamera camera_of(const GroundFile *file, int index) {
    WeftCamera camera;
    weft_rig_get_camera(file->job->rig, index, &camera, sizeof camera);
    return camera;
}

/* Returns how many enabled cameras have no points, if the file counts them from `first`. */
static int count_unmarked(const GroundFile *file, const bool *is_named, int first) {
    int unmarked = 0;
    for (int index = 0; index < weft_rig_camera_count(file->job->rig); index++)
        unmarked += !is_named[first + index] && !camera_of(file, index).disabled;
    return unmarked;
}

static WeftStatus find_first_camera(GroundFile *file, WeftError *error) {
    const int cameras = weft_rig_camera_count(file->job->rig);
    bool is_named[WEFT_MAX_CAMERAS + 1] = {0};
    for (int at = 0; at < file->csv.count; at++) {
        const CsvRow *row = &file->csv.rows[at];
        const double number = row->values[CAMERA];
        const bool is_known = number >= 0 && number <= cameras && number == floor(number);
        if (is_known)
            is_named[(int)number] = true;
        if (!is_known || (is_named[0] && is_named[cameras]))
            return FAIL(error, WEFT_ERROR_DATA,
                        "line %d: there is no camera %g; number them from 0 to %d, or from 1 to %d",
                        row->line, number, cameras - 1, cameras);
    }
    if (is_named[0] || is_named[cameras]) {
        file->first_camera = !is_named[0];
        return WEFT_OK;
    }
    const int from_0 = count_unmarked(file, is_named, 0),
              from_1 = count_unmarked(file, is_named, 1);
    file->first_camera = from_1 < from_0;
    if (from_0 == from_1)
        return FAIL(error, WEFT_ERROR_DATA,
                    "it has points for neither camera 0 nor camera %d, so the first or the last "
                    "of the %d cameras has none",
                    cameras, cameras);
    return WEFT_OK;
}

/* Gives how many of the camera's own pixels go to one of the file's, across and down. */
static void get_scale(const GroundFile *file, int index, double scale[2]) {
    const WeftCamera camera = camera_of(file, index);
    scale[0] = file->frames ? (double)camera.width / file->frames[index].width : 1;
    scale[1] = file->frames ? (double)camera.height / file->frames[index].height : 1;
}

static WeftGroundPoint point_of_row(const GroundFile *file, const double *values) {
    const int camera = (int)values[CAMERA] - file->first_camera;
    double scale[2];
    get_scale(file, camera, scale);
    return (WeftGroundPoint){camera, (values[U] + 0.5) * scale[0] - 0.5,
                             (values[V] + 0.5) * scale[1] - 0.5, values[X], values[Y]};
}

/* If the text starts with the word, a number and ": ", this passes them and returns the number.
 * Otherwise it returns -1. */
static int take_label(const char **text, const char *word) {
    char *end;
    if (strncmp(*text, word, strlen(word)) != 0)
        return -1;
    const long number = strtol(*text + strlen(word), &end, 10);
    if (strncmp(end, ": ", 2) != 0)
        return -1;
    *text = end + 2;
    return (int)number;
}

/* The solver's messages count cameras and points from 0. They are put in the file's terms. */
static WeftStatus solve(GroundFile *file, WeftError *error) {
    const WeftStatus status =
        weft_rig_solve_ground(file->job->rig, file->points, file->csv.count, file->errors, error);
    if (!status)
        return WEFT_OK;
    const char *cause = error->message;
    const int camera = take_label(&cause, "camera "), point = take_label(&cause, "point ");
    if (point >= 0)
        return FAIL(error, status, "line %d: camera %d: %s", file->csv.rows[point].line,
                    camera + file->first_camera, cause);
    if (camera >= 0)
        return FAIL(error, status, "camera %d: %s", camera + file->first_camera, cause);
    return status;
}

static int compare_columns(const void *a, const void *b, void *column) {
    const double first = ((const CsvRow *)a)->values[*(int *)column];
    const double second = ((const CsvRow *)b)->values[*(int *)column];
    return (first > second) - (first < second);
}

/* A view that is centred on a survey's origin would show nothing. The quartiles tell where the
 * points lie, even if some are mistyped. */
static WeftStatus move_far_origin(GroundFile *file, WeftError *error) {
    const int count = file->csv.count;
    CsvRow *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return FAIL_MEMORY(error);
    memcpy(sorted, file->csv.rows, count * sizeof *sorted);
    double middle[2], spread[2];
    for (int column = X; column <= Y; column++) {
        qsort_r(sorted, count, sizeof *sorted, compare_columns, &column);
        const double low = sorted[count / 4].values[column];
        spread[column - X] = sorted[count - 1 - count / 4].values[column] - low;
        middle[column - X] = round(low + spread[column - X] / 2);
    }
    free(sorted);
    if (hypot(middle[0], middle[1]) <= FAR_METRES + FAR_SPREADS * hypot(spread[0], spread[1]))
        return WEFT_OK;
    log_line(&file->job->log, WEFT_LOG_WARNING,
             "%s: its origin is far from its points, so the rig is centred on x %.0f, y %.0f",
             file->name, middle[0], middle[1]);
    for (int at = 0; at < count; at++)
        for (int column = X; column <= Y; column++)
            file->csv.rows[at].values[column] -= middle[column - X];
    return WEFT_OK;
}

/* How one camera's points fit, in the camera's own pixels. */
typedef struct Tally {
    int count, bad;
    int worst;      /* the index of a point */
    double squares; /* of all errors */
    double good_squares;
} Tally;

static Tally tally_points(const GroundFile *file, int camera, double tolerance) {
    Tally tally = {0};
    for (int at = 0; at < file->csv.count; at++) {
        const double miss = file->errors[at];
        if (file->points[at].camera != camera)
            continue;
        if (!tally.count++ || miss > file->errors[tally.worst])
            tally.worst = at;
        tally.bad += miss > tolerance;
        tally.squares += miss * miss;
        tally.good_squares += miss > tolerance ? 0 : miss * miss;
    }
    return tally;
}

static void report_camera(const GroundFile *file, int index, const WeftCamera *camera) {
    Log *log = &file->job->log;
    const int number = index + file->first_camera;
    const double tolerance = WEFT_GROUND_TOLERANCE * hypot(camera->width, camera->height);
    const Tally tally = tally_points(file, index, tolerance);
    const int good = tally.count - tally.bad;
    const bool most_agree = good >= 4 && 3 * good >= 2 * tally.count;
    const int used = most_agree ? good : tally.count;
    const double rms = sqrt((most_agree ? tally.good_squares : tally.squares) / used);
    double scale[2];
    get_scale(file, index, scale);
    log_line(log, WEFT_LOG_INFO, "%s: camera %d: %.2f m high, %d points, rms error %.2f pixels",
             file->name, number, weft_rig_get_ground(file->job->rig) - camera->position[1], used,
             rms / scale[0]);
    for (int at = 0; most_agree && at < file->csv.count; at++)
        if (file->points[at].camera == index && file->errors[at] > tolerance)
            log_line(log, WEFT_LOG_WARNING,
                     "%s: line %d: the point is left out, since it is %.0f pixels from where the "
                     "others of camera %d put it",
                     file->name, file->csv.rows[at].line, file->errors[at] / scale[0], number);
    if (!most_agree || rms > tolerance / 2)
        log_line(log, WEFT_LOG_WARNING,
                 "%s: camera %d fits its points badly, by %.1f pixels rms and worst on line %d; "
                 "check them, and that it has the right lens",
                 file->name, number, rms / scale[0], file->csv.rows[tally.worst].line);
}

static void report(const GroundFile *file) {
    for (int index = 0; index < weft_rig_camera_count(file->job->rig); index++) {
        const WeftCamera camera = camera_of(file, index);
        if (!camera.disabled)
            report_camera(file, index, &camera);
    }
    const double height = weft_rig_get_ground(file->job->rig);
    if (height > DOUBTFUL_HEIGHT)
        log_line(
            &file->job->log, WEFT_LOG_WARNING,
            "%s: the cameras come out %.0f m high; x and y must be in metres, and may be in %s",
            file->name, height, height > MILLIMETRES_HEIGHT ? "millimetres" : "centimetres");
}

static WeftStatus apply_file(GroundFile *file, WeftError *error) {
    TRY(find_first_camera(file, error));
    TRY(move_far_origin(file, error));
    file->points = calloc(file->csv.count, sizeof *file->points);
    file->errors = calloc(file->csv.count, sizeof *file->errors);
    if (!file->points || !file->errors)
        return FAIL_MEMORY(error);
    for (int at = 0; at < file->csv.count; at++)
        file->points[at] = point_of_row(file, file->csv.rows[at].values);
    TRY(solve(file, error));
    report(file);
    return WEFT_OK;
}

WeftStatus ground_points_apply(WeftJob *job, const WeftImage *frames, WeftError *error) {
    GroundFile file = {.job = job, .name = job->settings.params.ground_points, .frames = frames};
    WeftStatus status = csv_read(file.name, MAX_FILE_MIB, column_names, &file.csv, error);
    if (!status)
        status = name_failure(file.name, apply_file(&file, error), error);
    free(file.csv.rows);
    free(file.points);
    free(file.errors);
    return status;
}
