/* Reads named columns of numbers from a CSV file, as spreadsheets and scripts save it.
 *
 * The heading tells the separator: a comma, a semicolon, a tab or spaces. Its names may be in any
 * order and case, among others. Fields may be quoted, and numbers may have a decimal comma. Blank
 * lines and those that start with # are skipped, but the heading may follow a #. */
#ifndef WEFT_JOB_CSV_H
#define WEFT_JOB_CSV_H

#include <weft/core.h>

enum { CSV_MAX_COLUMNS = 16, CSV_FIELD_SIZE = 64 };

typedef struct CsvRow {
    int line;                       /* counted from 1 */
    double values[CSV_MAX_COLUMNS]; /* in the order of the names that were asked for */
} CsvRow;

typedef struct Csv {
    CsvRow *rows; /* Release it with free(), also after a failure. */
    int count;
    char other_name[CSV_FIELD_SIZE]; /* the heading's first that was not asked for, or empty */
} Csv;

/* `names` ends in NULL. A name such as "?yaw" is optional: if the heading lacks it, its values are
 * NAN. One such as "*yaw" may also have empty cells, which are NAN. All other values are finite.
 * One such as ":t" is in seconds, which may be written as [H:]MM:SS.S. Messages name the file and
 * the line. */
WeftStatus csv_read(const char *path, int max_mib, const char *const *names, Csv *csv,
                    WeftError *error);

/* Reads the text for csv_parse. Release it with free(), even after a failure. */
WeftStatus csv_read_text(const char *path, int max_mib, char **text, size_t *length,
                         WeftError *error);

/* Parses `length` bytes, which a NUL must follow. */
WeftStatus csv_parse(const char *text, size_t length, const char *const *names, Csv *csv,
                     WeftError *error);

#endif
