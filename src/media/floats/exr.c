#include "media/floats/exr.h"

#include <string.h>

static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code, (void)message;
}

exr_context_initializer_t exr_quiet_settings(void) {
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.error_handler_fn = ignore_message;
    return settings;
}

void exr_point_channel(exr_coding_channel_info_t *channel, float *first, int step, int width) {
    channel->decode_to_ptr = (uint8_t *)first;
    channel->user_data_type = EXR_PIXEL_FLOAT;
    channel->user_bytes_per_element = sizeof *first;
    channel->user_pixel_stride = step * (int)sizeof *first;
    channel->user_line_stride = width * channel->user_pixel_stride;
}

int exr_channel_place(const char *name) {
    static const char names[] = "RGBAY";
    const char *found = *name && !name[1] ? strchr(names, *name) : NULL;
    return found ? (int)(found - names) % 4 : -1;
}
