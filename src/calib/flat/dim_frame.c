#include "calib/flat/dim_frame.h"

#include "base/error.h"

enum { BRIGHTEST_DIM = 4095 };

static uint16_t *row_of(const WeftImage *image, int y) {
    return (uint16_t *)((uint8_t *)image->planes[0].data + y * image->planes[0].stride);
}

static int brightest(const WeftImage *frame) {
    int most = 1;
    for (int y = 0; y < frame->height; y++)
        for (int x = 0; x < frame->width; x++)
            most = MAX(most, row_of(frame, y)[x]);
    return most;
}

WeftStatus dim_frame_add(Input *input, const WeftImage *frame, WeftDevice *device,
                         WeftError *error) {
    const bool may_be_dim =
        frame->format == WEFT_FORMAT_GRAY16 && frame->color.transfer != WEFT_TRANSFER_RADIANCE;
    const int most = may_be_dim ? brightest(frame) : UINT16_MAX;
    if (most > BRIGHTEST_DIM)
        return input_add_frame(input, frame, device, error);
    WeftImage bright = {.format = frame->format,
                        .width = frame->width,
                        .height = frame->height,
                        .color = frame->color};
    TRY(weft_image_alloc(&bright, error));
    for (int y = 0; y < frame->height; y++)
        for (int x = 0; x < frame->width; x++)
            row_of(&bright, y)[x] = (uint16_t)(row_of(frame, y)[x] * (UINT16_MAX / most));
    const WeftStatus status = input_add_frame(input, &bright, device, error);
    weft_image_free(&bright);
    return status;
}
