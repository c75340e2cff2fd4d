/* The checker's own view of a running case. */
#ifndef WEFT_TESTS_CHECKER_BUFFERS_H
#define WEFT_TESTS_CHECKER_BUFFERS_H

#include "checker.h"

enum { MAX_CHECK_BUFFERS = 128 };

typedef struct CheckBuffer {
    u8 *mapping, *host;
    size_t mapping_bytes, bytes;
    DeviceRef on_device; /* zero on the CPU, which uses `host` */
} CheckBuffer;

struct CheckState {
    u64 random;
    char description[512];
    int buffer_count;
    CheckBuffer buffers[MAX_CHECK_BUFFERS];
};

/* Brings every buffer's content to `host`. */
WeftStatus check_collect(Check *check, WeftError *error);
void check_release(Check *check);

#endif
