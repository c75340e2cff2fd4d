/* The lines, fields and numbers of a .pto. The text ends in a NUL and holds no other. */
#ifndef WEFT_RIG_PTO_SYNTAX_H
#define WEFT_RIG_PTO_SYNTAX_H

#include <weft/rig.h>

#include <locale.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Span {
    const char *start, *end;
} Span;

typedef enum LineKind {
    LINE_OTHER,
    LINE_PANORAMA,      /* p */
    LINE_IMAGE,         /* i */
    LINE_MASK,          /* k */
    LINE_CONTROL_POINT, /* c */
    LINE_HUGIN_OPTIONS, /* #-hugin, about the next image */
    LINE_WEFT_FORMAT,
    LINE_WEFT_VIEW,
    LINE_WEFT_CAMERA,
    LINE_WEFT_PIN,
} LineKind;

typedef struct Line {
    LineKind kind;
    int number;
    Span text;        /* without its ending */
    Span fields;      /* what follows the kind */
    const char *next; /* the line after it */
} Line;

typedef struct Field {
    Span key,
        value; /* the leading letters, and the rest; the key's start is NULL if it is absent */
} Field;

/* Start with `Line line = {.next = text}`. False at the end. */
bool line_next(Line *line);

/* Takes the first field off `rest`. False at the end, or at a comment. */
bool field_next(Span *rest, Field *field);

/* These leave the result alone if the field is absent. */
WeftStatus field_number(const Line *line, const char *key, double *number, WeftError *error);
WeftStatus field_whole(const Line *line, const char *key, int *whole, WeftError *error);
WeftStatus field_rect(const Line *line, const char *key, WeftRect *rect, WeftError *error);
WeftStatus field_string(const Line *line, const char *key, Span *string, WeftError *error);

/* `link` is set for `key=N`, and otherwise `number`. */
WeftStatus field_number_or_link(const Line *line, const char *key, double *number, int *link,
                                WeftError *error);

/* The word `disabled` of a #-hugin line, or an absent field. */
Field line_disabled_word(const Line *line);

/* The pin of a `#weft pin` line, not yet validated. */
WeftStatus line_pin(const Line *line, WeftPin *pin, WeftError *error);

bool span_is(Span span, const char *text);

/* Takes the first run of other characters than `separators` off `rest`. False if none is left. */
bool span_next(Span *rest, const char *separators, Span *word);

/* False unless it is all one finite decimal number. */
bool span_number(Span span, double *number);

/* Makes this thread read and write numbers with a decimal point until they are left. */
WeftStatus plain_numbers_enter(locale_t *previous, WeftError *error);
void plain_numbers_leave(locale_t previous);

#endif
