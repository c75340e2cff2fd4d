/* Writes nested facts as indented text or as JSON, whatever the locale and the bytes. */
#ifndef WEFT_JOB_FACTS_H
#define WEFT_JOB_FACTS_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_FACT_DEPTH = 8 };

/* Set the first two, and zero the rest. The outermost group and a list's items have a NULL key. */
typedef struct Facts {
    FILE *file;
    bool json;
    int depth;
    int counts[MAX_FACT_DEPTH]; /* How many facts each open group or list has so far. */
    bool is_list[MAX_FACT_DEPTH];
} Facts;

void facts_open_group(Facts *facts, const char *key);
void facts_open_list(Facts *facts, const char *key);
void facts_close(Facts *facts);

/* A text that is NULL or empty is left out, and so is a number that is not finite. */
void facts_text(Facts *facts, const char *key, const char *text);
void facts_number(Facts *facts, const char *key, double number);
void facts_numbers(Facts *facts, const char *key, const double *numbers, int count);
void facts_flag(Facts *facts, const char *key, bool flag);

/* Writes a number for which 0 means unknown, if it is known. */
void facts_known(Facts *facts, const char *key, double number);

#endif
