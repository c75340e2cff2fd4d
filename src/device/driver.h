/* Helpers that the GPU back ends share: loading a driver at run time, and caching its programs and
 * kernels. */
#ifndef WEFT_DEVICE_DRIVER_H
#define WEFT_DEVICE_DRIVER_H

#include <stdbool.h>

/* Fills `functions`, a struct of function pointers in the order of `names`, which ends in NULL.
 * The library stays loaded: drivers start threads that outlive their last context. */
bool driver_load(const char *library, const char *const *names, void *functions);

/* Maps the address of a GpuProgram, or of an entry point's name, to the driver's handle for it. */
enum { HANDLE_CACHE_SIZE = 512 };
typedef struct HandleCache {
    int count;
    const void *keys[HANDLE_CACHE_SIZE];
    void *handles[HANDLE_CACHE_SIZE];
} HandleCache;

void *handle_cache_find(const HandleCache *cache, const void *key);
void handle_cache_add(HandleCache *cache, const void *key, void *handle);

#endif
