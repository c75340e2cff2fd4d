#include "job/printer.h"

#include "base/printable.h"

#include <math.h>
#include <string.h>

static void write_text(const Printer *printer, const char *text) {
    FILE *file = printer->file;
    fputs(printer->json ? "\"" : "", file);
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (printer->json && (*text == '"' || *text == '\\'))
            fputc('\\', file);
        if (length && code_is_printable(code))
            fwrite(text, 1, (size_t)length, file);
        else if (printer->json)
            fprintf(file, "\\u%04x", length ? code : 0xfffd);
        else
            for (int at = 0; at < length || !at; at++)
                fprintf(file, "\\x%02x", (unsigned char)text[at]);
        text += length ? length : 1;
    }
    fputs(printer->json ? "\"" : "", file);
}

/* printf writes the locale's decimal point, which may take several bytes. */
static void write_number(const Printer *printer, double number) {
    char digits[64];
    snprintf(digits, sizeof digits, "%.*g", number == round(number) ? 15 : 10, number + 0.0);
    const char *point = digits + strspn(digits, "-+e0123456789");
    fprintf(printer->file, "%.*s%s%s", (int)(point - digits), digits, *point ? "." : "",
            point + strcspn(point, "0123456789"));
}

/* Writes all that comes before a value. In text, a list's items are numbered from 0. */
static void begin(Printer *printer, const char *key, bool is_nested) {
    if (!printer->depth)
        return;
    const int index = printer->counts[printer->depth - 1]++;
    if (printer->json)
        fprintf(printer->file, "%s\n%*s", index ? "," : "", 2 * printer->depth, "");
    else
        fprintf(printer->file, "%*s", 2 * (printer->depth - 1), "");
    if (key)
        write_text(printer, key);
    else if (!printer->json)
        fprintf(printer->file, "%d", index);
    if (key || !printer->json)
        fputs(is_nested && !printer->json ? ":\n" : ": ", printer->file);
}

static void end(const Printer *printer) {
    fputs(printer->json ? "" : "\n", printer->file);
}

static void open_nested(Printer *printer, const char *key, bool is_list) {
    begin(printer, key, true);
    if (printer->json)
        fputc(is_list ? '[' : '{', printer->file);
    printer->counts[printer->depth] = 0;
    printer->is_list[printer->depth++] = is_list;
}

void printer_open_group(Printer *printer, const char *key) {
    open_nested(printer, key, false);
}

void printer_open_list(Printer *printer, const char *key) {
    open_nested(printer, key, true);
}

void printer_close(Printer *printer) {
    const int depth = --printer->depth;
    if (printer->json)
        fprintf(printer->file, "\n%*s%c%s", 2 * depth, "", printer->is_list[depth] ? ']' : '}',
                depth ? "" : "\n");
}

void printer_text(Printer *printer, const char *key, const char *text) {
    if (!text || !*text)
        return;
    begin(printer, key, false);
    write_text(printer, text);
    end(printer);
}

void printer_number(Printer *printer, const char *key, double number) {
    if (!isfinite(number))
        return;
    begin(printer, key, false);
    write_number(printer, number);
    end(printer);
}

void printer_known(Printer *printer, const char *key, double number) {
    if (number != 0)
        printer_number(printer, key, number);
}

void printer_numbers(Printer *printer, const char *key, const double *numbers, int count) {
    for (int index = 0; index < count; index++)
        if (!isfinite(numbers[index]))
            return;
    begin(printer, key, false);
    fputs(printer->json ? "[" : "", printer->file);
    for (int index = 0; index < count; index++) {
        fputs(index ? ", " : "", printer->file);
        write_number(printer, numbers[index]);
    }
    fputs(printer->json ? "]" : "\n", printer->file);
}

void printer_flag(Printer *printer, const char *key, bool flag) {
    begin(printer, key, false);
    fputs(printer->json ? (flag ? "true" : "false") : (flag ? "yes" : "no"), printer->file);
    end(printer);
}
