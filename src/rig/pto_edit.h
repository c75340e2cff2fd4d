/* Builds a project's text out of old lines, with some of their fields replaced. */
#ifndef WEFT_RIG_PTO_EDIT_H
#define WEFT_RIG_PTO_EDIT_H

#include "rig/pto_syntax.h"

/* Once memory has run out, `failed` is set and nothing more is added. */
typedef struct Text {
    char *data;
    size_t length, room;
    bool failed;
} Text;

void text_add(Text *text, Span span);
void text_add_string(Text *text, const char *string);

enum { MAX_EDITS = 40 };

/* Fields to put in a line, in place of those with their keys or else at its end. */
typedef struct Edits {
    int count;
    struct Edit {
        const char *key;
        char value[64];     /* empty to remove the field */
        const char *string; /* if not NULL, this in quotes is the value; it is not copied */
    } items[MAX_EDITS];
} Edits;

void edit_remove(Edits *edits, const char *key);
void edit_string(Edits *edits, const char *key, const char *string);
void edit_link(Edits *edits, const char *key, int image);
/* In the fewest digits that read back as the same number. */
void edit_number(Edits *edits, const char *key, double number);
/* A rectangle of zeros removes the field. */
void edit_rect(Edits *edits, const char *key, WeftRect rect);

/* Adds the line, without its ending. */
void text_add_edited(Text *text, const Line *line, const Edits *edits);

#endif
