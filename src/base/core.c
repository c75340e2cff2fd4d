/* The functions of weft/core.h. */
#include <weft/core.h>

#include <stdlib.h>

const char *weft_version(void) {
    return WEFT_VERSION;
}

void weft_free(void *memory) {
    free(memory);
}
