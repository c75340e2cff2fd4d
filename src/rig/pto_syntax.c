#include "rig/pto_syntax.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/util.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

bool span_is(Span span, const char *text) {
    const size_t length = span.end - span.start;
    return strlen(text) == length && !memcmp(span.start, text, length);
}

bool span_next(Span *rest, const char *separators, Span *word) {
    while (rest->start < rest->end && strchr(separators, *rest->start))
        rest->start++;
    word->start = rest->start;
    while (rest->start < rest->end && !strchr(separators, *rest->start))
        rest->start++;
    word->end = rest->start;
    return word->end > word->start;
}

bool span_number(Span span, double *number) {
    if (span.start == span.end || span.start + strspn(span.start, "0123456789+-.eE") != span.end)
        return false;
    char *end;
    *number = strtod(span.start, &end);
    return end == span.end && isfinite(*number);
}

static bool span_integer(Span span, int *integer) {
    double number;
    if (!span_number(span, &number) || fabs(number) > INT_MAX || number != (int)number)
        return false;
    *integer = (int)number;
    return true;
}

/* Removes from `rest` the words that give the line's kind, and returns that kind. */
static LineKind line_kind(Span *rest) {
    static const struct {
        const char *first, *second;
        LineKind kind;
    } kinds[] = {
        {"p", NULL, LINE_PANORAMA},
        {"i", NULL, LINE_IMAGE},
        {"k", NULL, LINE_MASK},
        {"c", NULL, LINE_CONTROL_POINT},
        {"#-hugin", NULL, LINE_HUGIN_OPTIONS},
        {"#weft", "format", LINE_WEFT_FORMAT},
        {"#weft", "view", LINE_WEFT_VIEW},
        {"#weft", "stitch", LINE_WEFT_STITCH},
        {"#weft", "camera", LINE_WEFT_CAMERA},
        {"#weft", "pin", LINE_WEFT_PIN},
    };
    Span first, second = {0};
    span_next(rest, BLANKS, &first);
    if (span_is(first, "#weft"))
        span_next(rest, BLANKS, &second);
    for (int index = 0; index < COUNT_OF(kinds); index++)
        if (span_is(first, kinds[index].first) &&
            (!kinds[index].second || span_is(second, kinds[index].second)))
            return kinds[index].kind;
    return LINE_OTHER;
}

bool line_next(Line *line) {
    const char *start = line->next, *end = start + strcspn(start, "\r\n");
    if (!*start)
        return false;
    line->text = line->fields = (Span){start, end};
    if (!strncmp(start, BYTE_ORDER_MARK, 3))
        line->fields.start += 3;
    line->kind = line_kind(&line->fields);
    line->next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    line->number++;
    return true;
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool field_next(Span *rest, Field *field) {
    const char *at = rest->start + strspn(rest->start, BLANKS);
    if (at >= rest->end || *at == '#')
        return false;
    field->key.start = at;
    while (is_letter(*at))
        at++;
    field->key.end = field->value.start = at;
    for (bool quoted = false; at < rest->end && (quoted || (*at != ' ' && *at != '\t')); at++)
        quoted ^= *at == '"';
    field->value.end = rest->start = at;
    return true;
}

static WeftStatus reject(Field field, const char *cause, WeftError *error) {
    char shown[56] = {0};
    size_t length = 0;
    /* A character takes up to four bytes, and so does a byte that is shown as its number. */
    for (const char *at = field.key.start; at < field.value.end && length + 4 < sizeof shown;) {
        uint32_t code;
        const int bytes = utf8_decode(at, &code);
        const bool is_text = bytes && code_is_printable(code);
        length += (size_t)(is_text ? snprintf(shown + length, 5, "%.*s", bytes, at)
                                   : snprintf(shown + length, 5, "\\x%02x", (unsigned char)*at));
        at += is_text ? bytes : 1;
    }
    return FAIL(error, WEFT_ERROR_DATA, "`%s` %s", shown, cause);
}

/* The letters of "nan" and "inf" belong to the value. Otherwise `vnan` would be ignored as an
 * unknown key. */
static bool has_key(Field *field, const char *key) {
    const size_t length = strlen(key), letters = field->key.end - field->key.start;
    if (letters < length || memcmp(field->key.start, key, length) != 0)
        return false;
    const char *value = field->key.start + length;
    if (letters > length && strncasecmp(value, "nan", 3) != 0 && strncasecmp(value, "inf", 3) != 0)
        return false;
    field->key.end = field->value.start = value;
    return true;
}

/* Finds the field with this key, which is left absent if there is none. Fails if there are two. */
static WeftStatus field_find(const Line *line, const char *key, Field *field, WeftError *error) {
    *field = (Field){0};
    Span rest = line->fields;
    for (Field next; field_next(&rest, &next);) {
        if (next.key.start == next.key.end)
            return reject(next, "has no key before it", error);
        if (!has_key(&next, key))
            continue;
        if (field->key.start)
            return reject(next, "repeats a key of its line", error);
        *field = next;
    }
    return WEFT_OK;
}

static WeftStatus read_number(Field field, double *number, WeftError *error) {
    if (!field.key.start || span_number(field.value, number))
        return WEFT_OK;
    return reject(field,
                  memchr(field.value.start, ',', field.value.end - field.value.start)
                      ? "has a comma; write numbers with a decimal point"
                      : "is not a key and a finite number",
                  error);
}

WeftStatus field_number(const Line *line, const char *key, double *number, WeftError *error) {
    Field field;
    TRY(field_find(line, key, &field, error));
    return read_number(field, number, error);
}

WeftStatus field_number_or_link(const Line *line, const char *key, double *number, int *link,
                                WeftError *error) {
    Field field;
    TRY(field_find(line, key, &field, error));
    if (!field.key.start || *field.value.start != '=')
        return read_number(field, number, error);
    if (!span_integer((Span){field.value.start + 1, field.value.end}, link) || *link < 0)
        return reject(field, "does not link to an image's number", error);
    return WEFT_OK;
}

WeftStatus field_integer(const Line *line, const char *key, int *integer, WeftError *error) {
    Field field;
    TRY(field_find(line, key, &field, error));
    if (field.key.start && !span_integer(field.value, integer))
        return reject(field, "is not a key and a whole number of at most ten digits", error);
    return WEFT_OK;
}

WeftStatus field_rect(const Line *line, const char *key, WeftRect *rect, WeftError *error) {
    Field field;
    TRY(field_find(line, key, &field, error));
    if (!field.key.start)
        return WEFT_OK;
    int *const sides[] = {&rect->left, &rect->right, &rect->top, &rect->bottom};
    Span rest = field.value, word;
    bool valid = true;
    for (int side = 0; side < 4; side++)
        valid = valid && span_next(&rest, ",", &word) && span_integer(word, sides[side]);
    if (!valid || rest.start != rest.end)
        return reject(field, "is not four whole numbers: left,right,top,bottom", error);
    return WEFT_OK;
}

WeftStatus field_string(const Line *line, const char *key, Span *string, WeftError *error) {
    Field field;
    TRY(field_find(line, key, &field, error));
    if (!field.key.start)
        return WEFT_OK;
    const char *start = field.value.start, *end = field.value.end;
    if (end - start < 2 || *start != '"' || memchr(start + 1, '"', end - start - 1) != end - 1)
        return reject(field, "is not a key and a string between two double quotes", error);
    *string = (Span){start + 1, end - 1};
    return WEFT_OK;
}

Field line_disabled_word(const Line *line) {
    Span rest = line->fields;
    for (Field field; field_next(&rest, &field);)
        if (span_is((Span){field.key.start, field.value.end}, "disabled"))
            return field;
    return (Field){0};
}

WeftStatus line_pin(const Line *line, WeftPin *pin, WeftError *error) {
    *pin = (WeftPin){.cameras = {-1, -1}, .direction = {NAN, NAN, NAN}};
    TRY(field_integer(line, "n", &pin->cameras[0], error));
    TRY(field_integer(line, "N", &pin->cameras[1], error));
    TRY(field_number(line, "x", &pin->direction[0], error));
    TRY(field_number(line, "y", &pin->direction[1], error));
    return field_number(line, "z", &pin->direction[2], error);
}
