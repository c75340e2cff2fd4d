/* Writes nested fields as indented text or as JSON, whatever the locale and the bytes. */
#ifndef WEFT_JOB_PRINTER_H
#define WEFT_JOB_PRINTER_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_FIELD_DEPTH = 8 };

/* Set the first two, and zero the rest. The outermost group and a list's items have a NULL key. */
typedef struct Printer {
    FILE *file;
    bool json;
    int depth;
    int counts[MAX_FIELD_DEPTH]; /* How many fields each open group or list has so far. */
    bool is_list[MAX_FIELD_DEPTH];
} Printer;

void printer_open_group(Printer *printer, const char *key);
void printer_open_list(Printer *printer, const char *key);
void printer_close(Printer *printer);

/* A text that is NULL or empty is left out, and so is a number that is not finite. */
void printer_text(Printer *printer, const char *key, const char *text);
void printer_number(Printer *printer, const char *key, double number);
void printer_numbers(Printer *printer, const char *key, const double *numbers, int count);
void printer_flag(Printer *printer, const char *key, bool flag);

/* Writes a number for which 0 means unknown, if it is known. */
void printer_known(Printer *printer, const char *key, double number);

#endif
