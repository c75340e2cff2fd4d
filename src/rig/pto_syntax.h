/* The tokeniser for the lines, fields and numbers of a .pto file. The text ends in a NUL, and
 * contains no other. */
#ifndef WEFT_RIG_PTO_SYNTAX_H
#define WEFT_RIG_PTO_SYNTAX_H

#include <weft/rig.h>

#include "base/c_locale.h"
#include "base/text_file.h"

#include <locale.h>

/* The newest version of the #weft lines. */
enum { FORMAT_VERSION = 2 };

typedef struct Span {
    const char *start, *end;
} Span;

typedef enum LineKind {
    LINE_OTHER,
    LINE_PANORAMA,      /* p */
    LINE_IMAGE,         /* i */
    LINE_MASK,          /* k */
    LINE_CONTROL_POINT, /* c */
    LINE_HUGIN_OPTIONS, /* #-hugin, which describes the next image */
    LINE_WEFT_FORMAT,
    LINE_WEFT_VIEW,
    LINE_WEFT_STITCH,
    LINE_WEFT_CAMERA,
    LINE_WEFT_PIN,
} LineKind;

typedef struct Line {
    LineKind kind;
    int number;
    Span text;        /* The line without its line ending. */
    Span fields;      /* The text after the words that give its kind. */
    const char *next; /* The start of the next line. */
} Line;

/* The key is a field's leading letters, and the value is the rest. In an absent field, the key's
 * start is NULL. */
typedef struct Field {
    Span key, value;
} Field;

/* Advances to the next line, or returns false at the end. Start with `Line line = {.next =
 * text}`. */
bool line_next(Line *line);

/* Removes the first field from `rest`. Returns false at the end, or at a comment. */
bool field_next(Span *rest, Field *field);

/* These leave the result alone if the field is absent. */
WeftStatus field_number(const Line *line, const char *key, double *number, WeftError *error);
WeftStatus field_integer(const Line *line, const char *key, int *integer, WeftError *error);
WeftStatus field_rect(const Line *line, const char *key, WeftRect *rect, WeftError *error);
WeftStatus field_string(const Line *line, const char *key, Span *string, WeftError *error);

/* Sets `link` if the field has the form `key=N`, and otherwise sets `number`. */
WeftStatus field_number_or_link(const Line *line, const char *key, double *number, int *link,
                                WeftError *error);

/* Returns the word `disabled` of a #-hugin line, or an absent field. */
Field line_disabled_word(const Line *line);

/* Reads the pin of a `#weft pin` line, without validating it. */
WeftStatus line_pin(const Line *line, WeftPin *pin, WeftError *error);

bool span_is(Span span, const char *text);

/* Removes the first word from `rest`, where words are delimited by `separators`. Returns false if
 * none is left. */
bool span_next(Span *rest, const char *separators, Span *word);

/* Returns false unless the whole span is one finite decimal number. */
bool span_number(Span span, double *number);

#endif
