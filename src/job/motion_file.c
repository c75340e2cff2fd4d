#include "job/motion_file.h"

#include "base/readings.h"
#include "base/text_file.h"
#include "job/csv.h"
#include "job/log.h"

#include <locale.h>

enum { MAX_FILE_MIB = 256, MAX_LINES = 1 << 23 };
enum { TIME = 0, RATE = 1, FORCE = 4 };
static const char *const column_names[] = {"t", "gx", "gy", "gz", "*ax", "*ay", "*az", NULL};

#define MAX_READOUT_MS 500.0

/* What turns a row's numbers into readings. */
typedef struct Units {
    double time, rate, force;
    Matrix3 axes;
} Units;

/* The lines of "key,value" that come before a .gcsv's table. */
typedef struct Header {
    const char *text, *end;
    locale_t c_locale;
} Header;

static const char *next_line(const char *at) {
    at += strcspn(at, "\r\n");
    return at + strspn(at, "\r\n");
}

/* Returns what follows a word at the start of a line, and its quotes, or NULL. */
static const char *after_word(const Header *header, const char *line, const char *word) {
    line += strspn(line, " \"");
    if (strncasecmp_l(line, word, strlen(word), header->c_locale) != 0)
        return NULL;
    line += strlen(word);
    line += strspn(line, " \"");
    return strchr(",;\t\r\n", *line) ? line : NULL;
}

/* Copies a key's value, without the quotes and the empty cells that a spreadsheet adds. Returns
 * false if there is no such key. */
static bool find_value(const Header *header, const char *key, char value[CSV_FIELD_SIZE]) {
    for (const char *line = header->text; line < header->end; line = next_line(line)) {
        const char *at = after_word(header, line, key);
        if (!at)
            continue;
        at += strspn(at, ",;\t \"");
        size_t length = strcspn(at, "\r\n");
        while (length && strchr(",;\t \"", at[length - 1]))
            length--;
        length = MIN(length, CSV_FIELD_SIZE - 1);
        for (size_t index = 0; index < length; index++)
            value[index] = at[index] >= ' ' && at[index] <= '~' ? at[index] : '?';
        value[length] = 0;
        return true;
    }
    return false;
}

/* Leaves the number alone if there is no such key. */
static WeftStatus read_number(const Header *header, const char *key, double least, double most,
                              double *number, WeftError *error) {
    char value[CSV_FIELD_SIZE], *end;
    if (!find_value(header, key, value))
        return WEFT_OK;
    char *comma = strchr(value, ',');
    if (comma)
        *comma = '.';
    *number = strtod_l(value, &end, header->c_locale);
    if (end == value || *end || !(*number >= least && *number <= most))
        return FAIL(error, WEFT_ERROR_DATA, "its %s is \"%s\", and must be a number from %g to %g",
                    key, value, least, most);
    return WEFT_OK;
}

/* The letters name the columns that point up, left and backwards. */
static WeftStatus read_orientation(const Header *header, Matrix3 *axes, WeftError *error) {
    char value[CSV_FIELD_SIZE];
    if (!find_value(header, "orientation", value))
        return FAIL(error, WEFT_ERROR_DATA,
                    "it has no line such as \"orientation,YxZ\" that gives its axes");
    if (strlen(value) != 3 || !matrix_from_letters(value, axes))
        return FAIL(
            error, WEFT_ERROR_DATA,
            "its orientation is \"%s\", and must have each of X, Y and Z once, in either case",
            value);
    Matrix3 to_picture;
    matrix_from_letters("yxz", &to_picture);
    *axes = matrix_product(&to_picture, axes);
    return WEFT_OK;
}

/* Gyroflow also marks a shutter that runs upwards by a negative time. */
static WeftStatus read_readout(const Header *header, WeftTelemetry *telemetry, WeftError *error) {
    double time = 0, direction = WEFT_READOUT_DOWNWARDS;
    TRY(read_number(header, "frame_readout_time", -MAX_READOUT_MS, MAX_READOUT_MS, &time, error));
    TRY(read_number(header, "frame_readout_direction", 0, WEFT_READOUT_LEFTWARDS, &direction,
                    error));
    telemetry->readout_time = fabs(time) / 1000;
    telemetry->readout = time < 0 && !direction ? WEFT_READOUT_UPWARDS : (WeftReadout)direction;
    return WEFT_OK;
}

static WeftStatus read_header(Header *header, Units *units, WeftTelemetry *telemetry,
                              WeftError *error) {
    while (*header->end && !after_word(header, header->end, "t"))
        header->end = next_line(header->end);
    if (!*header->end)
        return FAIL(error, WEFT_ERROR_DATA, "it has no heading that starts with t,gx,gy,gz");
    units->time = 0.001;
    TRY(read_number(header, "tscale", 1e-12, 1e3, &units->time, error));
    TRY(read_number(header, "gscale", 1e-12, 1e3, &units->rate, error));
    TRY(read_number(header, "ascale", 1e-12, 1e3, &units->force, error));
    units->force *= GRAVITY;
    TRY(read_orientation(header, &units->axes, error));
    return read_readout(header, telemetry, error);
}

/* Reads a .gcsv's header, if it is one. That is then blanked, so that lines keep their numbers. */
static WeftStatus take_header(char *text, Units *units, MotionFile *file, WeftError *error) {
    text += strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3;
    Header header = {text, text, newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!header.c_locale)
        return FAIL_MEMORY(error);
    const char *first = text + strspn(text, "\r\n");
    first = strncmp(first, "sep=", 4) ? first : next_line(first);
    file->is_in_rig_axes = !after_word(&header, first, "GYROFLOW IMU LOG") &&
                           !after_word(&header, first, "CAMERA IMU LOG");
    file->telemetry.source = file->is_in_rig_axes ? "CSV" : "gcsv";
    const WeftStatus status =
        file->is_in_rig_axes ? WEFT_OK : read_header(&header, units, &file->telemetry, error);
    freelocale(header.c_locale);
    for (; text < header.end; text++)
        *text = *text == '\r' || *text == '\n' ? *text : ' ';
    return status;
}

static WeftStatus make_reading(const CsvRow *row, int column, const Units *units,
                               WeftReading *reading, WeftError *error) {
    const double scale = column == RATE ? units->rate : units->force;
    reading->time = row->values[TIME] * units->time;
    for (int axis = 0; axis < 3; axis++) {
        if (isnan(row->values[column + axis]))
            return FAIL(error, WEFT_ERROR_DATA, "line %d: it has no %s; ax, ay and az go together",
                        row->line, column_names[column + axis] + 1);
        reading->value[axis] = row->values[column + axis] * scale;
    }
    matrix_apply(&units->axes, reading->value, reading->value);
    if (!reading_is_possible(reading))
        return FAIL(error, WEFT_ERROR_DATA,
                    "line %d: no sensor reads so much; the units must be seconds and %s", row->line,
                    column == RATE ? "radians a second" : "m/s^2");
    return WEFT_OK;
}

static WeftStatus make_readings(const Csv *csv, const Units *units, MotionFile *file,
                                WeftError *error) {
    if (!(file->storage = malloc(2 * (size_t)csv->count * sizeof *file->storage)))
        return FAIL_MEMORY(error);
    WeftReading *rates = file->storage, *forces = rates + csv->count;
    int force_count = 0;
    for (int index = 0; index < csv->count; index++) {
        const CsvRow *row = &csv->rows[index];
        const double *force = row->values + FORCE;
        TRY(make_reading(row, RATE, units, &rates[index], error));
        if (!isnan(force[0]) || !isnan(force[1]) || !isnan(force[2]))
            TRY(make_reading(row, FORCE, units, &forces[force_count++], error));
    }
    WeftTelemetry *telemetry = &file->telemetry;
    const int sorted = readings_sort(rates, csv->count);
    telemetry->rate_count = rates_drop_wild(rates, sorted);
    file->wild_count = sorted - telemetry->rate_count;
    telemetry->force_count = readings_sort(forces, force_count);
    telemetry->rates = rates;
    telemetry->forces = force_count ? forces : NULL;
    return telemetry->rate_count > 1
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_DATA, "it needs readings at two different times at least");
}

static WeftStatus check_length(const char *text, WeftError *error) {
    for (int lines = 0; *text; text = next_line(text))
        if (++lines > MAX_LINES)
            return FAIL(error, WEFT_ERROR_LIMIT, "it has more lines than the limit of %d",
                        MAX_LINES);
    return WEFT_OK;
}

WeftStatus motion_file_parse(char *text, size_t length, MotionFile *file, WeftError *error) {
    *file = (MotionFile){0};
    Units units = {1, 1, 1, IDENTITY};
    TRY(check_length(text, error));
    TRY(take_header(text, &units, file, error));
    Csv csv;
    WeftStatus status = csv_parse(text, length, column_names, &csv, error);
    if (!status)
        status = make_readings(&csv, &units, file, error);
    free(csv.rows);
    return status;
}

WeftStatus motion_file_read(const char *path, MotionFile *file, WeftError *error) {
    char *text;
    size_t length;
    *file = (MotionFile){0};
    WeftStatus status = csv_read_text(path, MAX_FILE_MIB, &text, &length, error);
    if (!status && (status = motion_file_parse(text, length, file, error)))
        name_failure(path, status, error);
    free(text);
    return status;
}

void motion_file_free(MotionFile *file) {
    free(file->storage);
    *file = (MotionFile){0};
}
