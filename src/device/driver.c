#include "device/driver.h"

#include <assert.h>
#include <dlfcn.h>
#include <string.h>

bool driver_load(const char *library, const char *const *names, void *functions) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return false;
    bool complete = true;
    for (size_t index = 0; names[index] && complete; index++) {
        void *function = dlsym(handle, names[index]);
        memcpy((char *)functions + index * sizeof function, &function, sizeof function);
        complete = function;
    }
    dlclose(handle);
    return complete;
}

void *handle_cache_find(const HandleCache *cache, const void *key) {
    for (int index = 0; index < cache->count; index++)
        if (cache->keys[index] == key)
            return cache->handles[index];
    return NULL;
}

void handle_cache_add(HandleCache *cache, const void *key, void *handle) {
    /* The cache is larger than the number of entry points. */
    assert(cache->count < HANDLE_CACHE_SIZE);
    cache->keys[cache->count] = key;
    cache->handles[cache->count++] = handle;
}
