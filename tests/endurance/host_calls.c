/* The C library's allocators, as the linker hands them to the ledger. */
#include "ledger.h"

#include <errno.h>
#include <stddef.h>

#define WRAP(name, parameters, arguments)                                                          \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *own_##name parameters __asm__("__wrap_" #name);                                          \
    void *own_##name parameters {                                                                  \
        if (ledger_grants(SIDE_HOST, #name))                                                       \
            return ledger_add(real_##name arguments, #name);                                       \
        errno = ENOMEM;                                                                            \
        return NULL;                                                                               \
    }

WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(strdup, (const char *text), (text))
WRAP(strndup, (const char *text, size_t bytes), (text, bytes))

void real_free(void *memory) __asm__("__real_free");
void own_free(void *memory) __asm__("__wrap_free");
void own_free(void *memory) {
    ledger_remove(memory);
    real_free(memory);
}

void *real_realloc(void *memory, size_t bytes) __asm__("__real_realloc");
void *own_realloc(void *memory, size_t bytes) __asm__("__wrap_realloc");
void *own_realloc(void *memory, size_t bytes) {
    if (!ledger_grants(SIDE_HOST, "realloc"))
        return NULL;
    ledger_remove(memory);
    return ledger_add(real_realloc(memory, bytes), "realloc");
}
