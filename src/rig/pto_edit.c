#include "rig/pto_edit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add(Text *text, Span span) {
    const size_t length = span.end - span.start;
    if (!text->failed && text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 4096;
        char *grown = realloc(text->data, text->capacity);
        text->failed = !grown;
        if (grown)
            text->data = grown;
    }
    if (text->failed)
        return;
    memcpy(text->data + text->length, span.start, length);
    text->length += length;
    text->data[text->length] = 0;
}

void text_add_string(Text *text, const char *string) {
    text_add(text, (Span){string, string + strlen(string)});
}

static struct Edit *add_edit(Edits *edits, const char *key) {
    edits->items[edits->count] = (struct Edit){.key = key};
    return &edits->items[edits->count++];
}

void edit_remove(Edits *edits, const char *key) {
    add_edit(edits, key);
}

void edit_string(Edits *edits, const char *key, const char *string) {
    add_edit(edits, key)->string = string;
}

void edit_text(Edits *edits, const char *key, const char *text) {
    struct Edit *edit = add_edit(edits, key);
    snprintf(edit->value, sizeof edit->value, "%s", text);
}

void edit_link(Edits *edits, const char *key, int image) {
    struct Edit *edit = add_edit(edits, key);
    snprintf(edit->value, sizeof edit->value, "=%d", image);
}

void format_number(char text[NUMBER_BYTES], double number) {
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, NUMBER_BYTES, "%.*g", digits, number == 0 ? 0 : number);
        if (strtod(text, NULL) == number)
            break;
    }
}

void edit_number(Edits *edits, const char *key, double number) {
    format_number(add_edit(edits, key)->value, number);
}

void edit_rect(Edits *edits, const char *key, WeftRect rect) {
    struct Edit *edit = add_edit(edits, key);
    if (rect.left != rect.right)
        snprintf(edit->value, sizeof edit->value, "%d,%d,%d,%d", rect.left, rect.right, rect.top,
                 rect.bottom);
}

static void add_field(Text *text, Span blanks, const struct Edit *edit) {
    if (!edit->string && !*edit->value)
        return;
    text_add(text, blanks);
    text_add_string(text, edit->key);
    text_add_string(text, edit->value);
    if (edit->string) {
        text_add_string(text, "\"");
        text_add_string(text, edit->string);
        text_add_string(text, "\"");
    }
}

static bool leaves_quote_open(Span span) {
    bool open = false;
    for (const char *at = span.start; at < span.end; at++)
        open ^= *at == '"';
    return open;
}

void text_add_edited(Text *text, const Line *line, const Edits *edits) {
    static const char blank[] = " ";
    bool placed[MAX_EDITS] = {0};
    Span rest = line->fields;
    const char *copied = rest.start;
    text_add(text, (Span){line->text.start, copied});
    for (Field field; field_next(&rest, &field); copied = rest.start) {
        if (leaves_quote_open(field.value))
            break; /* The open quote would swallow any field appended after it. */
        int index = 0;
        while (index < edits->count && !span_is(field.key, edits->items[index].key))
            index++;
        if (index == edits->count) {
            text_add(text, (Span){copied, field.value.end});
        } else {
            add_field(text, (Span){copied, field.key.start}, &edits->items[index]);
            placed[index] = true;
        }
    }
    for (int index = 0; index < edits->count; index++)
        if (!placed[index])
            add_field(text, (Span){blank, blank + 1}, &edits->items[index]);
    text_add(text, (Span){copied, line->text.end});
}
