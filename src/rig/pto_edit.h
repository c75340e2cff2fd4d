/* Builds a project's text out of old lines, with some of their fields replaced. */
#ifndef WEFT_RIG_PTO_EDIT_H
#define WEFT_RIG_PTO_EDIT_H

#include "rig/pto_syntax.h"

/* Once memory has run out, `failed` is set and nothing more is added. */
typedef struct Text {
    char *data;
    size_t length, capacity;
    bool failed;
} Text;

void text_add(Text *text, Span span);
void text_add_string(Text *text, const char *string);

enum { MAX_EDITS = 40, NUMBER_BYTES = 32 };

/* Writes the fewest digits that read back as the same number. */
void format_number(char text[NUMBER_BYTES], double number);

/* Edits to a line. Each replaces the field that has its key, or else is appended. */
typedef struct Edits {
    int count;
    struct Edit {
        const char *key;
        char value[64]; /* An empty value removes the field. */
        /* If this is set, it is quoted and used as the value. It is not copied. */
        const char *string;
    } items[MAX_EDITS];
} Edits;

void edit_remove(Edits *edits, const char *key);
void edit_string(Edits *edits, const char *key, const char *string);
/* The text is copied, and is the value as it stands. */
void edit_text(Edits *edits, const char *key, const char *text);
void edit_link(Edits *edits, const char *key, int image);
void edit_number(Edits *edits, const char *key, double number);
/* A rectangle of zeros removes the field. */
void edit_rect(Edits *edits, const char *key, WeftRect rect);

/* Appends the edited line, without its line ending. */
void text_add_edited(Text *text, const Line *line, const Edits *edits);

#endif
