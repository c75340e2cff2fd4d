/* A motion file's text: it is refused with a printable message, or gives readings in order. */
#include "job/motion_file.h"

#include "readings.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    MotionFile file;
    WeftError error = {0};
    bool holds = motion_file_parse(text, size, &file, &error)
                     ? error.message[0]
                     : file.telemetry.rate_count > 1 && readings_are_sound(&file.telemetry);
    for (const char *at = error.message; *at; at++)
        holds &= *at >= ' ' && *at <= '~';
    if (!holds)
        abort();
    motion_file_free(&file);
    free(text);
    return 0;
}
