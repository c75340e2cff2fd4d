/* The reader and the writer of OpenEXR files share these helpers. */
#ifndef WEFT_MEDIA_FLOATS_EXR_H
#define WEFT_MEDIA_FLOATS_EXR_H

#include <openexr.h>

#define TRY_EXR(call)                                                                              \
    do {                                                                                           \
        const exr_result_t code = (call);                                                          \
        if (code)                                                                                  \
            return code;                                                                           \
    } while (0)

/* Returns settings with which OpenEXR prints nothing. */
exr_context_initializer_t exr_quiet_settings(void);

/* Points a channel at floats that lie `step` floats apart, in rows of `width` pixels. */
void exr_point_channel(exr_coding_channel_info_t *channel, float *first, int step, int width);

/* Returns a channel's place in an RGBA pixel, or -1 if it has none. Luminance takes red's. */
int exr_channel_place(const char *name);

#endif
