#include "job/csv.h"

#include "base/text_file.h"
#include "job/log.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

enum { ABSENT = -1, REPEATED = -2 };

typedef struct Cursor {
    const char *at;
    int line;
    char separator;
} Cursor;

typedef struct Parser {
    Cursor cursor;
    const char *const *names;
    int columns[CSV_MAX_COLUMNS]; /* where each name is in the heading, or ABSENT or REPEATED */
    int width;                    /* the number of fields in the heading */
    locale_t c_locale;
    char decimal_mark; /* the first that was met, or 0 */
    char other_name[CSV_FIELD_SIZE];
} Parser;

static bool may_be_empty(const Parser *parser, int name) {
    return parser->names[name][0] == '*';
}

static bool is_optional(const Parser *parser, int name) {
    return parser->names[name][0] == '?' || may_be_empty(parser, name);
}

static bool is_time(const Parser *parser, int name) {
    return parser->names[name][0] == ':';
}

static const char *column_name(const Parser *parser, int name) {
    return parser->names[name] + (is_optional(parser, name) || is_time(parser, name));
}

static bool ends_line(const Cursor *cursor) {
    return !*cursor->at || *cursor->at == '\r' || *cursor->at == '\n';
}

/* A line ends in LF, CR LF or CR. */
static char take(Cursor *cursor) {
    const char byte = *cursor->at++;
    cursor->line += byte == '\n' || (byte == '\r' && *cursor->at != '\n');
    return byte;
}

static void skip_blanks(Cursor *cursor) {
    cursor->at += strspn(cursor->at, cursor->separator == '\t' ? " " : " \t");
}

/* Reads a field without its quotes and blanks, and passes its separator. The text is safe to print,
 * and ends in "..." if it was too long. Returns false if a quote is never closed. */
static bool read_field(Cursor *cursor, char field[CSV_FIELD_SIZE]) {
    int length = 0;
    skip_blanks(cursor);
    const bool starts_quoted = *cursor->at == '"';
    bool is_quoted = false;
    while (is_quoted ? *cursor->at : !ends_line(cursor) && *cursor->at != cursor->separator) {
        const char byte = take(cursor);
        const bool is_blank = byte == ' ' || byte == '\t';
        if (byte == '"' && starts_quoted)
            is_quoted = !is_quoted;
        else if (length == CSV_FIELD_SIZE - 1 && !is_blank)
            memset(field + length - 3, '.', 3);
        else if (length < CSV_FIELD_SIZE - 1 && (length || !is_blank))
            field[length++] = is_blank ? ' ' : byte > ' ' && byte <= '~' ? byte : '?';
    }
    while (length && field[length - 1] == ' ')
        length--;
    field[length] = 0;
    cursor->at += *cursor->at == cursor->separator;
    skip_blanks(cursor);
    return !is_quoted;
}

/* Moves to the next text, past blank lines and a spreadsheet's empty rows. Returns false at the
 * end. */
static bool find_line(Cursor *cursor) {
    for (;; take(cursor)) {
        Cursor rest = *cursor;
        rest.at += strspn(rest.at, " \t,;");
        if (!ends_line(&rest))
            return true;
        *cursor = rest;
        if (!*cursor->at)
            return false;
    }
}

static void skip_line(Cursor *cursor) {
    cursor->at += strcspn(cursor->at, "\r\n");
}

/* Takes the line as a heading, and returns how many of the names it has exactly once. */
static int read_names(Parser *parser) {
    int times[CSV_MAX_COLUMNS] = {0}, found = 0;
    char field[CSV_FIELD_SIZE];
    parser->other_name[0] = 0;
    for (parser->width = 0; !ends_line(&parser->cursor); parser->width++) {
        read_field(&parser->cursor, field);
        bool is_known = false;
        for (int name = 0; parser->names[name]; name++)
            if (!strcasecmp_l(field, column_name(parser, name), parser->c_locale)) {
                parser->columns[name] = parser->width;
                times[name]++;
                is_known = true;
            }
        if (!is_known && !parser->other_name[0])
            memcpy(parser->other_name, field, strlen(field) + 1);
    }
    for (int name = 0; parser->names[name]; name++) {
        found += times[name] == 1;
        if (times[name] != 1)
            parser->columns[name] = times[name] ? REPEATED : ABSENT;
    }
    return found;
}

/* Reads the heading with the separator that finds the most names. Returns one that it lacks, or
 * NULL. */
static const char *read_heading(Parser *parser) {
    const Parser start = *parser;
    int most = -1;
    for (const char *separator = ",;\t "; *separator; separator++) {
        Parser trial = start;
        trial.cursor.separator = *separator;
        const int found = read_names(&trial);
        if (found > most) {
            most = found;
            *parser = trial;
        }
    }
    for (int name = 0; parser->names[name]; name++)
        if (parser->columns[name] < (is_optional(parser, name) ? ABSENT : 0))
            return column_name(parser, name);
    return NULL;
}

static WeftStatus find_heading(Parser *parser, WeftError *error) {
    Cursor *cursor = &parser->cursor;
    for (; find_line(cursor); skip_line(cursor)) {
        /* NumPy writes a heading as a comment, and Excel takes a first line "sep=;" as a hint. */
        const bool is_remark = *cursor->at == '#' || !strncmp(cursor->at, "sep=", 4);
        cursor->at += *cursor->at == '#';
        const Cursor start = *cursor;
        const char *lacking = read_heading(parser);
        if (!lacking)
            return WEFT_OK;
        if (!is_remark)
            return FAIL(error, WEFT_ERROR_DATA,
                        "line %d: the heading must have one column named \"%s\"", start.line,
                        lacking);
        *cursor = start;
    }
    return FAIL(error, WEFT_ERROR_DATA, "it is empty");
}

/* Passes the hours and minutes of a time, and returns them in seconds. */
static double take_minutes(char **text) {
    double seconds = 0;
    for (int colons = 0; colons < 2; colons++) {
        const size_t digits = strspn(*text, "0123456789");
        const double part = (double)strtoll(*text, NULL, 10);
        if (!digits || (*text)[digits] != ':' || (colons && part >= 60))
            break;
        seconds = (seconds + part) * 60;
        *text += digits + 1;
    }
    return seconds;
}

static WeftStatus read_number(Parser *parser, const char *field, int name, CsvRow *row,
                              WeftError *error) {
    char text[CSV_FIELD_SIZE], *rest = text, *end;
    snprintf(text, sizeof text, "%s", field);
    const size_t mark = strcspn(text, ".,");
    if (text[mark])
        text[mark] = '.';
    const double minutes = is_time(parser, name) ? take_minutes(&rest) : 0;
    const double value = strtod_l(rest, &end, parser->c_locale);
    if (end == rest || *end || rest[strspn(rest, "0123456789+-.eE")] || !isfinite(value) ||
        (rest != text && (signbit(value) || value >= 60)))
        return FAIL(error, WEFT_ERROR_DATA, "line %d: %s is \"%s\", which is not a number%s",
                    row->line, column_name(parser, name), field,
                    is_time(parser, name) ? " of seconds, or a time such as 1:30.5" : "");
    if (!parser->decimal_mark)
        parser->decimal_mark = field[mark];
    /* The other mark may be there to group thousands. */
    if (field[mark] && field[mark] != parser->decimal_mark)
        return FAIL(error, WEFT_ERROR_DATA,
                    "line %d: %s is \"%s\", but earlier numbers have a decimal %s", row->line,
                    column_name(parser, name), field,
                    parser->decimal_mark == '.' ? "point" : "comma");
    row->values[name] = rest == text ? value : minutes + value;
    return WEFT_OK;
}

static WeftStatus read_row(Parser *parser, CsvRow *row, WeftError *error) {
    char field[CSV_FIELD_SIZE];
    int column = 0;
    *row = (CsvRow){.line = parser->cursor.line};
    for (int name = 0; parser->names[name]; name++)
        row->values[name] = NAN;
    for (; !ends_line(&parser->cursor); column++) {
        if (!read_field(&parser->cursor, field))
            return FAIL(error, WEFT_ERROR_DATA, "line %d: a quote is never closed", row->line);
        if (column >= parser->width && *field)
            return FAIL(error, WEFT_ERROR_DATA, "line %d: it has more fields than the heading%s",
                        row->line,
                        parser->cursor.separator == ',' ? "; are some of its commas decimal?" : "");
        for (int name = 0; parser->names[name]; name++)
            if (parser->columns[name] == column && (*field || !may_be_empty(parser, name)))
                TRY(read_number(parser, field, name, row, error));
    }
    for (int name = 0; parser->names[name]; name++)
        if (parser->columns[name] >= column && !may_be_empty(parser, name))
            return FAIL(error, WEFT_ERROR_DATA, "line %d: it has no %s", row->line,
                        column_name(parser, name));
    return WEFT_OK;
}

static WeftStatus read_table(Parser *parser, Csv *csv, WeftError *error) {
    TRY(find_heading(parser, error));
    memcpy(csv->other_name, parser->other_name, sizeof csv->other_name);
    for (size_t room = 0; find_line(&parser->cursor); skip_line(&parser->cursor)) {
        if (*parser->cursor.at == '#')
            continue;
        if ((size_t)csv->count == room) {
            room = MAX(2 * room, 64);
            CsvRow *rows = realloc(csv->rows, room * sizeof *rows);
            if (!rows)
                return FAIL_MEMORY(error);
            csv->rows = rows;
        }
        TRY(read_row(parser, &csv->rows[csv->count++], error));
    }
    return csv->count ? WEFT_OK : FAIL(error, WEFT_ERROR_DATA, "it has nothing under its heading");
}

WeftStatus csv_parse(const char *text, size_t length, const char *const *names, Csv *csv,
                     WeftError *error) {
    *csv = (Csv){0};
    if (strlen(text) != length)
        return FAIL(
            error, WEFT_ERROR_DATA,
            "it is not plain text, and may be a workbook or UTF-16; save it as CSV in UTF-8");
    const bool has_byte_order_mark = !strncmp(text, BYTE_ORDER_MARK, 3);
    Parser parser = {.cursor = {.at = text + (has_byte_order_mark ? 3 : 0), .line = 1},
                     .names = names,
                     .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!parser.c_locale)
        return FAIL_MEMORY(error);
    const WeftStatus status = read_table(&parser, csv, error);
    freelocale(parser.c_locale);
    return status;
}

WeftStatus csv_read_text(const char *path, int max_mib, char **text, size_t *length,
                         WeftError *error) {
    const size_t limit = (size_t)max_mib << 20;
    TRY(text_file_read(path, limit, text, length, error));
    return *length > limit ? FAIL(error, WEFT_ERROR_LIMIT,
                                  "%s: it is larger than the limit of %d MiB", path, max_mib)
                           : WEFT_OK;
}

WeftStatus csv_read(const char *path, int max_mib, const char *const *names, Csv *csv,
                    WeftError *error) {
    char *text;
    size_t length;
    *csv = (Csv){0};
    WeftStatus status = csv_read_text(path, max_mib, &text, &length, error);
    if (!status && (status = csv_parse(text, length, names, csv, error)))
        name_failure(path, status, error);
    free(text);
    return status;
}
