#include "base/params.h"

#include "base/error.h"
#include "base/util.h"

#include <string.h>

void params_write(void *theirs, size_t size, const void *ours, size_t our_size) {
    if (!theirs || size < sizeof size)
        return;
    memset(theirs, 0, size);
    memcpy(theirs, ours, MIN(size, our_size));
    memcpy(theirs, &size, sizeof size);
}

WeftStatus params_read(void *ours, size_t our_size, const void *theirs, WeftError *error) {
    if (!theirs)
        return WEFT_OK;
    size_t size;
    memcpy(&size, theirs, sizeof size);
    /* Passing the size of a pointer to the struct is an easy mistake, and would drop every
     * field. */
    if (size <= sizeof size)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a parameter struct gives its size as %zu bytes; fill it with its defaults "
                    "call, and pass that the size of the struct",
                    size);
    if (size > our_size)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "a parameter struct gives its size as %zu bytes, and this library's has %zu; "
                    "fill it with its defaults call, or use a newer library",
                    size, our_size);
    memcpy(ours, theirs, size);
    return WEFT_OK;
}
