#include "rig/mask_picture.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "rig/rig.h"

bool mask_picture_add(MaskPicture *mask, uint32_t end) {
    if (!array_grow(&mask->ends, mask->count, sizeof end))
        return false;
    mask->ends[mask->count++] = end;
    return true;
}

/* The sum of a pixel's colours, or 0 if it is more than half transparent. */
static int brightness(const WeftImage *image, const WeftFormatInfo *info, int x, int y) {
    if (info->component_count == 4 && !(image_sample(image, 3, x, y) >> (info->depth - 1)))
        return 0;
    int value = image_sample(image, 0, x, y);
    for (int index = 1; index < 3 && info->model == WEFT_MODEL_RGB; index++)
        value += image_sample(image, index, x, y);
    return value;
}

WeftStatus mask_picture_read(MaskPicture *mask, const WeftImage *image, WeftError *error) {
    TRY(image_check(image, "the mask", error));
    const WeftFormatInfo *info = weft_format_info(image->format);
    if (image->memory != WEFT_MEMORY_HOST || info->model > WEFT_MODEL_YUV)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a mask is grey, RGB or YUV, in host memory");
    int brightest = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            brightest = MAX(brightest, brightness(image, info, x, y));
    if (!brightest)
        return FAIL(error, WEFT_ERROR_DATA,
                    "the mask is all black or transparent, so it would leave nothing; paint what "
                    "is to be used white");
    mask->width = image->width;
    mask->height = image->height;
    uint32_t at = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++, at++)
            if ((2 * brightness(image, info, x, y) < brightest) != mask->count % 2 &&
                !mask_picture_add(mask, at))
                return FAIL_MEMORY(error);
    return mask_picture_add(mask, at) ? WEFT_OK : FAIL_MEMORY(error);
}

static int run_at(const MaskPicture *mask, uint32_t pixel) {
    int low = 0, high = mask->count - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (mask->ends[middle] > pixel)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The mask's column or row that holds a position in a frame of `size` pixels. */
static uint32_t nearest(double position, int size, int mask_size) {
    return (uint32_t)CLAMP((position + 0.5) * mask_size / size, 0, mask_size - 1);
}

bool mask_picture_excludes(const MaskPicture *mask, int width, int height, double x, double y) {
    if (!mask->count)
        return false;
    const uint32_t row = nearest(y, height, mask->height) * mask->width;
    return run_at(mask, row + nearest(x, width, mask->width)) % 2;
}

void mask_picture_draw(const MaskPicture *mask, int width, int height, uint8_t *bits,
                       size_t stride) {
    for (int y = 0; mask->count && y < height; y++, bits += stride) {
        const uint32_t row = nearest(y, height, mask->height) * mask->width;
        for (int x = 0, run = run_at(mask, row); x < width; x++) {
            while (mask->ends[run] <= row + nearest(x, width, mask->width))
                run++;
            bits[x / 8] |= run % 2 << x % 8;
        }
    }
}
