/* The kernel checker runs each case with one seed on scalar C and on another device, and compares
 * every byte of every buffer that the case asked for, padding included.
 *
 * A case draws sizes and contents from check_random, gets memory from check_buffer or check_image,
 * and queues kernels on check->device, directly or through ops/. */
#ifndef WEFT_TESTS_CHECKER_H
#define WEFT_TESTS_CHECKER_H

#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct CheckState CheckState;

typedef struct Check {
    WeftDevice *device;
    bool timing; /* choose one large, typical size: the launches are being timed */
    CheckState *state;
} Check;

#define CASE_ROW(name) void check_##name(Check *check);
#include "cases.def"
#undef CASE_ROW

/* Ends the checker if a call has failed. */
static inline void check_require(bool has_failed, const WeftError *error) {
    if (has_failed) {
        printf("FAILED: %s\n", error->message);
        exit(1);
    }
}

/* From low to high, both included. */
int check_random(Check *check, int low, int high);

/* Adds to the text that a failure is reported with. */
void check_describe(Check *check, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Noise, runs or extreme values. On the CPU one end of the memory touches a guard page. */
DeviceRef check_buffer(Check *check, size_t bytes, size_t alignment);

/* The same, holding a copy of `content`. */
DeviceRef check_buffer_of(Check *check, const void *content, size_t bytes, size_t alignment);

/* A check_buffer for each plane, with tight, padded or aligned strides, of either sign, and samples
 * in range. */
WeftImage check_image(Check *check, WeftFormat format, int width, int height);

/* Returns a random format from WEFT_FORMAT_GRAY to `last`, or BGR of 16 bits. */
WeftFormat check_format(Check *check, WeftFormat last);

#endif
