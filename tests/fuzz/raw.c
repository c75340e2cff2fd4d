/* The value of --raw: what is accepted must describe frames that can exist. */
#include <stdlib.h>
#include <string.h>
#include <weft/media.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    WeftReaderParams params;
    WeftError error = {0};
    weft_reader_defaults(&params, sizeof params);
    const bool accepted = !weft_reader_parse_headerless(text, &params, &error);
    free(text);
    const WeftImage *frame = &params.headerless;
    const bool sound = weft_format_info(frame->format) && frame->width > 0 && frame->height > 0 &&
                       frame->width <= WEFT_MAX_SIDE && frame->height <= WEFT_MAX_SIDE &&
                       (int64_t)frame->width * frame->height <= WEFT_MAX_PIXELS &&
                       params.rate.frames > 0 && params.rate.seconds > 0;
    if (accepted ? !sound : !error.message[0])
        abort();
    return 0;
}
