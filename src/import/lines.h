/* Steps through a text whose lines end in LF, CR LF or CR. */
#ifndef WEFT_IMPORT_LINES_H
#define WEFT_IMPORT_LINES_H

#include <stdbool.h>
#include <string.h>

typedef struct TextLine {
    const char *start; /* It is past the indentation. */
    int length, number;
    const char *next;
} TextLine;

/* Returns false at the end. Start with `TextLine line = {.next = text}`. */
static inline bool text_line_next(TextLine *line) {
    if (!*line->next)
        return false;
    line->start = line->next + strspn(line->next, " \t");
    line->length = (int)strcspn(line->start, "\r\n");
    line->number++;
    line->next = line->start + line->length;
    line->next += *line->next == '\r';
    line->next += *line->next == '\n';
    return true;
}

/* Passes over blank lines and # comments. */
static inline bool text_line_next_content(TextLine *line) {
    while (text_line_next(line))
        if (line->length && *line->start != '#')
            return true;
    return false;
}

/* Returns what follows the line's first word, or NULL if that is another word. */
static inline const char *text_line_after(const TextLine *line, const char *word) {
    const size_t length = strlen(word);
    return !strncmp(line->start, word, length) && strchr(" \t\r\n", line->start[length])
               ? line->start + length
               : NULL;
}

#endif
