/* What the GPU back ends share: a driver opened at run time, and the programs loaded on it. */
#ifndef WEFT_DEVICE_DRIVER_H
#define WEFT_DEVICE_DRIVER_H

#include <stdbool.h>

/* Fills `functions`, a struct of function pointers in the order of `names`, which ends in NULL.
 * The library stays loaded: drivers start threads that outlive their last context. */
bool driver_load(const char *library, const char *const *names, void *functions);

/* Handles by the address of what they were made from: a GpuProgram, or an entry's name. */
enum { HANDLE_CACHE_SIZE = 512 };
typedef struct HandleCache {
    int count;
    const void *keys[HANDLE_CACHE_SIZE];
    void *handles[HANDLE_CACHE_SIZE];
} HandleCache;

void *handle_find(const HandleCache *cache, const void *key);
void handle_keep(HandleCache *cache, const void *key, void *handle);

#endif
