/* A CSV file's text: it is refused with a printable message, or gives finite numbers by line. */
#include "job/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"u", "v", NULL};
    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    Csv csv;
    WeftError error = {0};
    const WeftStatus status = csv_parse(text, size, names, &csv, &error);
    bool holds = status ? error.message[0] : csv.count > 0;
    for (const char *at = error.message; *at; at++)
        holds &= *at >= ' ' && *at <= '~';
    for (int row = 0; !status && row < csv.count; row++)
        holds &= csv.rows[row].line > (row ? csv.rows[row - 1].line : 1) &&
                 isfinite(csv.rows[row].values[0]) && isfinite(csv.rows[row].values[1]);
    if (!holds)
        abort();
    free(csv.rows);
    free(text);
    return 0;
}
