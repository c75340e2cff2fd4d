#include "stitch/nadir_texture.h"

#include "base/coding.h"
#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "kernels/overlay/args.h"

#include <math.h>
#include <string.h>
#include <weft/convert.h>

/* Returns how many levels there are, and how many words the texture has. */
static int plan_levels(const WeftImage *picture, int components, int longest, OverlayLevel *levels,
                       size_t *words) {
    double scale = fmin((double)longest / MAX(picture->width, picture->height), 1);
    *words = MOST_OVERLAY_LEVELS * sizeof *levels / sizeof(u32);
    for (int count = 1;; count++, levels++) {
        *levels = (OverlayLevel){MAX((int)(picture->width * scale + 0.5), 1),
                                 MAX((int)(picture->height * scale + 0.5), 1), (i32)*words};
        *words += (size_t)components * (levels->width + 2) * (levels->height + 2);
        if (MAX(levels->width, levels->height) == 1)
            return count;
        scale *= M_SQRT1_2;
    }
}

static u16 *pixel_at(const WeftImage *image, int x, int y) {
    return (u16 *)image_row(image, 0, y) + 4 * (size_t)x;
}

/* A transparent pixel's colour would otherwise tint its neighbours. */
static void premultiply(const WeftImage *image) {
    for (int y = 0; y < image->height; y++)
        for (u16 *pixel = pixel_at(image, 0, y); pixel < pixel_at(image, image->width, y);
             pixel += 4)
            for (int color = 0; color < 3; color++)
                pixel[color] = (u16)(((u32)pixel[color] * pixel[3] + 32767) / 65535);
}

/* How much of pixel `from` of a side of `from_size` lies under pixel `to` of one of `to_size`. The
 * shares under one pixel add up to `from_size`. */
static i64 share(i64 from, i64 from_size, i64 to, i64 to_size) {
    return MIN((from + 1) * to_size, (to + 1) * from_size) - MAX(from * to_size, to * from_size);
}

/* Each pixel is the mean of the area that it covers. */
static void shrink_pixel(const WeftImage *from, const WeftImage *to, int x, int y) {
    const i64 width = from->width, height = from->height;
    i64 sums[4] = {0};
    for (i64 row = y * height / to->height; row * to->height < (y + 1) * height; row++)
        for (i64 column = x * width / to->width; column * to->width < (x + 1) * width; column++) {
            const i64 weight =
                share(row, height, y, to->height) * share(column, width, x, to->width);
            for (int component = 0; component < 4; component++)
                sums[component] += weight * pixel_at(from, (int)column, (int)row)[component];
        }
    for (int component = 0; component < 4; component++)
        pixel_at(to, x, y)[component] =
            (u16)((double)sums[component] / (double)(width * height) + 0.5);
}

typedef struct LevelMaker {
    const WeftImage *finer, *own;
    const WeftFormatInfo *format;
    Coding coding;
    u32 *planes;
} LevelMaker;

static void make_row(void *context, int y, int worker) {
    (void)worker;
    const LevelMaker *maker = context;
    const WeftImage *own = maker->own;
    const int depth = maker->format->depth;
    const size_t stride = own->width + 2, plane = stride * (own->height + 2);
    for (int x = 0; x < own->width; x++) {
        shrink_pixel(maker->finer, own, x, y);
        const u16 *pixel = pixel_at(own, x, y);
        const u32 alpha = ((u32)pixel[3] * OPAQUE + 32767) / 65535;
        const double whole = MAX(pixel[3], 1);
        double codes[4] = {[3] = (1 << depth) - 1};
        coding_encode(&maker->coding,
                      (const double[]){pixel[0] / whole, pixel[1] / whole, pixel[2] / whole},
                      codes);
        for (int component = 0; component < maker->format->component_count; component++) {
            const double value = codes[component] * (1 << (16 - depth)) * alpha / OPAQUE;
            maker->planes[component * plane + (y + 1) * stride + x + 1] =
                (u32)CLAMP(value + 0.5, 0, 65535) | alpha << 16;
        }
    }
}

/* Each level is made from the one of twice its size, so that it is blurred less often. `pictures`
 * has the whole picture, and then gets each level. */
static WeftStatus fill_levels(Pool *pool, const WeftImage *output, int count, WeftImage *pictures,
                              u32 *texture, WeftError *error) {
    const OverlayLevel *levels = (const OverlayLevel *)texture;
    for (int level = 0; level < count; level++) {
        WeftImage *own = &pictures[1 + level];
        *own = (WeftImage){WEFT_FORMAT_RGBA64, levels[level].width, .height = levels[level].height};
        TRY(weft_image_alloc(own, error));
        LevelMaker maker = {&pictures[MAX(level - 1, 0)], own, weft_format_info(output->format),
                            coding_of(output, image_color(output).matrix),
                            texture + levels[level].first};
        pool_run(pool, own->height, make_row, &maker);
    }
    return WEFT_OK;
}

static WeftStatus read_picture(WeftDevice *device, const WeftImage *picture, WeftImage *copy,
                               WeftError *error) {
    *copy =
        (WeftImage){WEFT_FORMAT_RGBA64, picture->width, picture->height, .color = picture->color};
    TRY(weft_image_alloc(copy, error));
    TRY(weft_convert(device, picture, copy, error));
    premultiply(copy);
    return WEFT_OK;
}

WeftStatus nadir_texture_make(Arena *arena, const WeftImage *picture, const WeftImage *output,
                              int longest, DeviceRef *texture, int *level_count, WeftError *error) {
    OverlayLevel levels[MOST_OVERLAY_LEVELS] = {0};
    WeftImage pictures[1 + MOST_OVERLAY_LEVELS] = {0};
    size_t words;
    *level_count = plan_levels(picture, weft_format_info(output->format)->component_count, longest,
                               levels, &words);
    u32 *texels = calloc(words, sizeof *texels);
    if (!texels)
        return FAIL_MEMORY(error);
    memcpy(texels, levels, sizeof levels);
    WeftStatus status = read_picture(arena->device, picture, pictures, error);
    if (!status)
        status =
            fill_levels(device_pool(arena->device), output, *level_count, pictures, texels, error);
    for (int index = 0; index <= *level_count; index++)
        weft_image_free(&pictures[index]);
    *texture = arena_table(arena, texels, words * sizeof *texels);
    return status ? status : arena_status(arena, error);
}
