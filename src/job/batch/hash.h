/* The 64-bit FNV-1a hash, by which files and cameras are recognised. */
#ifndef WEFT_JOB_BATCH_HASH_H
#define WEFT_JOB_BATCH_HASH_H

#include <stdint.h>
#include <string.h>

#define HASH_START 0xcbf29ce484222325U

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at++)
        hash = (hash ^ ((const uint8_t *)data)[at]) * 0x100000001b3U;
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

#endif
