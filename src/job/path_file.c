/* Reading and writing a path's CSV file. */
#include "job/path.h"

#include "base/c_locale.h"
#include "base/output_file.h"
#include "base/util.h"
#include "job/csv.h"

#include <math.h>
#include <stdio.h>

/* A row has the time, and then the values in the order of KeyValue. */
static const char *const columns[] = {":t", "*yaw", "*pitch", "*roll", "*hfov", NULL};

const char *key_value_name(KeyValue which) {
    return columns[1 + which] + 1;
}

static WeftKeyFrame key_of(const CsvRow *row) {
    const double *values = row->values;
    return (WeftKeyFrame){values[0], values[1], values[2], values[3], values[4]};
}

WeftStatus path_check_key(WeftKeyFrame key, const WeftView *view, WeftError *error) {
    const double latest = 1e9;
    if (!(fabs(key.time) <= latest))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "t is %g; expected up to %g seconds", key.time,
                    latest);
    WeftView aimed;
    weft_view_defaults(&aimed, sizeof aimed);
    if (view)
        aimed = *view;
    else if (key.hfov <= 0 || key.hfov > aimed.hfov)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "hfov is %g; expected over 0 and up to 360 degrees",
                    key.hfov);
    weft_path_view(&key, 1, key.time, &aimed);
    return weft_view_check(&aimed, error);
}

static int compare_rows(const void *first, const void *second) {
    const CsvRow *a = first, *b = second;
    return a->values[0] < b->values[0] ? -1 : a->values[0] > b->values[0] ? 1 : a->line - b->line;
}

/* Lines of one time make one key, unless they disagree. */
static WeftStatus merge_rows(CsvRow *into, const CsvRow *row, WeftError *error) {
    for (KeyValue which = 0; which < KEY_VALUES; which++) {
        double *value = &into->values[1 + which];
        if (isnan(*value))
            *value = row->values[1 + which];
        else if (!isnan(row->values[1 + which]) && *value != row->values[1 + which])
            return FAIL(error, WEFT_ERROR_DATA,
                        "line %d: it has the time of line %d, but another %s; for a cut, put the "
                        "two keys a millisecond apart",
                        row->line, into->line, key_value_name(which));
    }
    return WEFT_OK;
}

static bool has_values(const Csv *csv, KeyValue which) {
    for (int index = 0; index < csv->count; index++)
        if (!isnan(csv->rows[index].values[1 + which]))
            return true;
    return false;
}

static WeftStatus sort_rows(Csv *csv, WeftError *error) {
    if (!has_values(csv, KEY_YAW) && !has_values(csv, KEY_PITCH) && !has_values(csv, KEY_ROLL) &&
        !has_values(csv, KEY_HFOV))
        return FAIL(error, WEFT_ERROR_DATA, "it gives no yaw, pitch, roll or hfov");
    for (int index = 0; index < csv->count; index++)
        if (path_check_key(key_of(&csv->rows[index]), NULL, error))
            return FAIL(error, WEFT_ERROR_DATA, "line %d: %s", csv->rows[index].line,
                        error->message);
    qsort(csv->rows, (size_t)csv->count, sizeof *csv->rows, compare_rows);
    int kept = 1;
    for (int index = 1; index < csv->count; index++)
        if (csv->rows[index].values[0] == csv->rows[kept - 1].values[0])
            TRY(merge_rows(&csv->rows[kept - 1], &csv->rows[index], error));
        else
            csv->rows[kept++] = csv->rows[index];
    csv->count = kept;
    return WEFT_OK;
}

static WeftStatus read_keys(const char *name, Csv *csv, WeftKeyFrame **keys, int **lines,
                            int *count, WeftError *error) {
    TRY(csv_read(name, WEFT_MAX_PATH_BYTES >> 20, columns, csv, error));
    TRY(name_failure(name, sort_rows(csv, error), error));
    if (lines && !(*lines = calloc((size_t)csv->count, sizeof **lines)))
        return FAIL_MEMORY(error);
    for (int index = 0; lines && index < csv->count; index++)
        (*lines)[index] = csv->rows[index].line;
    if (!(*keys = calloc((size_t)csv->count, sizeof **keys)))
        return FAIL_MEMORY(error);
    for (; *count < csv->count; ++*count)
        (*keys)[*count] = key_of(&csv->rows[*count]);
    return WEFT_OK;
}

WeftStatus path_read(const char *name, Log *log, WeftKeyFrame **keys, int **lines, int *count,
                     WeftError *error) {
    *keys = NULL;
    *count = 0;
    Csv csv;
    const WeftStatus status = read_keys(name, &csv, keys, lines, count, error);
    if (!status && log && csv.other_name[0])
        log_line(log, WEFT_LOG_WARNING,
                 "%s: its column \"%s\" is ignored; a path has t, yaw, pitch, roll and hfov", name,
                 csv.other_name);
    free(csv.rows);
    return status;
}

WeftStatus weft_path_load(const char *name, WeftKeyFrame **keys, int *count, WeftError *error) {
    if (keys)
        *keys = NULL;
    if (!name || !keys || !count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a name and places for the keys are needed");
    WeftError failure;
    return return_failure(path_read(name, NULL, keys, NULL, count, &failure), &failure, error);
}

/* Writes no more digits than it takes to read the same number back, and nothing for NAN. */
static void print_number(FILE *file, double number) {
    char text[32] = "";
    for (int digits = 15; !isnan(number) && (!*text || strtod(text, NULL) != number); digits++)
        snprintf(text, sizeof text, "%.*g", digits, number + 0.0);
    fputs(text, file);
}

static WeftStatus print_keys(FILE *file, const WeftKeyFrame *keys, int count, WeftError *error) {
    bool sets_any = false;
    fputs("t,yaw,pitch,roll,hfov\n", file);
    for (int index = 0; index < count; index++) {
        if (path_check_key(keys[index], NULL, error))
            return FAIL(error, WEFT_ERROR_ARGUMENT, "key %d: %s", index, error->message);
        if (index && keys[index].time <= keys[index - 1].time)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "key %d is no later than the one before",
                        index);
        print_number(file, keys[index].time);
        for (KeyValue which = 0; which < KEY_VALUES; which++) {
            fputc(',', file);
            print_number(file, key_value(&keys[index], which));
            sets_any |= !isnan(key_value(&keys[index], which));
        }
        fputc('\n', file);
    }
    if (!sets_any)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path needs a key that sets a value");
    if (ftell(file) > WEFT_MAX_PATH_BYTES)
        return FAIL(error, WEFT_ERROR_LIMIT, "%d keys are past the limit of %d MiB", count,
                    WEFT_MAX_PATH_BYTES >> 20);
    return fflush(file) || ferror(file) ? FAIL_MEMORY(error) : WEFT_OK;
}

/* Release the text with free(), even after a failure. */
static WeftStatus format_keys(const WeftKeyFrame *keys, int count, char **text, WeftError *error) {
    locale_t previous;
    TRY(c_locale_enter(&previous, error));
    size_t length;
    FILE *file = open_memstream(text, &length);
    WeftStatus status = file ? print_keys(file, keys, count, error) : FAIL_MEMORY(error);
    if (file && (fclose(file) || !*text) && !status)
        status = FAIL_MEMORY(error);
    c_locale_leave(previous);
    return status;
}

WeftStatus weft_path_save(const char *name, const WeftKeyFrame *keys, int count, WeftError *error) {
    if (!name || !keys)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a name and keys are needed");
    WeftError failure;
    char *text = NULL;
    WeftStatus status = name_failure(name, format_keys(keys, count, &text, &failure), &failure);
    if (!status)
        status = output_file_save_text(name, text, &failure);
    free(text);
    return return_failure(status, &failure, error);
}
