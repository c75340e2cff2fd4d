#include "job/facts.h"

#include "base/printable.h"

#include <math.h>
#include <string.h>

static void write_text(const Facts *facts, const char *text) {
    FILE *file = facts->file;
    fputs(facts->json ? "\"" : "", file);
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (facts->json && (*text == '"' || *text == '\\'))
            fputc('\\', file);
        if (length && code_is_printable(code))
            fwrite(text, 1, (size_t)length, file);
        else if (facts->json)
            fprintf(file, "\\u%04x", length ? code : 0xfffd);
        else
            for (int at = 0; at < length || !at; at++)
                fprintf(file, "\\x%02x", (unsigned char)text[at]);
        text += length ? length : 1;
    }
    fputs(facts->json ? "\"" : "", file);
}

/* printf writes the locale's decimal point, which may take several bytes. */
static void write_number(const Facts *facts, double number) {
    char digits[64];
    snprintf(digits, sizeof digits, "%.*g", number == round(number) ? 15 : 10, number + 0.0);
    const char *point = digits + strspn(digits, "-+e0123456789");
    fprintf(facts->file, "%.*s%s%s", (int)(point - digits), digits, *point ? "." : "",
            point + strcspn(point, "0123456789"));
}

/* Writes all that comes before a value. In text, a list's items are numbered from 0. */
static void begin(Facts *facts, const char *key, bool is_nested) {
    if (!facts->depth)
        return;
    const int index = facts->counts[facts->depth - 1]++;
    if (facts->json)
        fprintf(facts->file, "%s\n%*s", index ? "," : "", 2 * facts->depth, "");
    else
        fprintf(facts->file, "%*s", 2 * (facts->depth - 1), "");
    if (key)
        write_text(facts, key);
    else if (!facts->json)
        fprintf(facts->file, "%d", index);
    if (key || !facts->json)
        fputs(is_nested && !facts->json ? ":\n" : ": ", facts->file);
}

static void end(const Facts *facts) {
    fputs(facts->json ? "" : "\n", facts->file);
}

static void open_nested(Facts *facts, const char *key, bool is_list) {
    begin(facts, key, true);
    if (facts->json)
        fputc(is_list ? '[' : '{', facts->file);
    facts->counts[facts->depth] = 0;
    facts->is_list[facts->depth++] = is_list;
}

void facts_open_group(Facts *facts, const char *key) {
    open_nested(facts, key, false);
}

void facts_open_list(Facts *facts, const char *key) {
    open_nested(facts, key, true);
}

void facts_close(Facts *facts) {
    const int depth = --facts->depth;
    if (facts->json)
        fprintf(facts->file, "\n%*s%c%s", 2 * depth, "", facts->is_list[depth] ? ']' : '}',
                depth ? "" : "\n");
}

void facts_text(Facts *facts, const char *key, const char *text) {
    if (!text || !*text)
        return;
    begin(facts, key, false);
    write_text(facts, text);
    end(facts);
}

void facts_number(Facts *facts, const char *key, double number) {
    if (!isfinite(number))
        return;
    begin(facts, key, false);
    write_number(facts, number);
    end(facts);
}

void facts_known(Facts *facts, const char *key, double number) {
    if (number != 0)
        facts_number(facts, key, number);
}

void facts_numbers(Facts *facts, const char *key, const double *numbers, int count) {
    for (int index = 0; index < count; index++)
        if (!isfinite(numbers[index]))
            return;
    begin(facts, key, false);
    fputs(facts->json ? "[" : "", facts->file);
    for (int index = 0; index < count; index++) {
        fputs(index ? ", " : "", facts->file);
        write_number(facts, numbers[index]);
    }
    fputs(facts->json ? "]" : "\n", facts->file);
}

void facts_flag(Facts *facts, const char *key, bool flag) {
    begin(facts, key, false);
    fputs(facts->json ? (flag ? "true" : "false") : (flag ? "yes" : "no"), facts->file);
    end(facts);
}
