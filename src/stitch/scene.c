#include "stitch/scene.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "rig/masks.h"
#include "stitch/lens.h"

/* The colour under transparent pixels means nothing, so samples stay this many sample widths away
 * from them. */
#define TRANSPARENCY_MARGIN 1.5f

/* Returns the most significant byte of the row's first alpha, or NULL if there is none to read. */
static const u8 *alpha_row(const WeftImage *input, int y) {
    const WeftFormatInfo *info = weft_format_info(input->format);
    if (info->component_count < 4 || input->memory != WEFT_MEMORY_HOST || !input->planes[0].data)
        return NULL;
    return image_row(input, 0, y) + info->components[3].offset + info->sample_bytes - 1;
}

static bool has_transparency(const WeftImage *input) {
    const size_t step = (size_t)weft_format_info(input->format)->components[3].step;
    u8 opaque = 255;
    for (int y = 0; y < input->height && opaque >= 128; y++) {
        const u8 *alpha = alpha_row(input, y);
        for (int x = 0; alpha && x < input->width; x++)
            opaque &= alpha[x * step];
    }
    return opaque < 128;
}

static void mask_transparency(const WeftImage *input, const Lens *lens, u32 *mask) {
    const size_t step = (size_t)weft_format_info(input->format)->components[3].step;
    for (int y = 0; y < input->height; y++) {
        const u8 *alpha = alpha_row(input, y);
        for (int left = 0; left < input->width; left += 32) {
            u32 bits = 0;
            for (int x = left; x < MIN(left + 32, input->width); x++)
                bits |= (u32)(alpha[x * step] < 128) << (x - left);
            mask[(size_t)y * lens->mask_words + left / 32] = bits;
        }
    }
}

/* Allocates the lenses together with their masks, and draws those. `rig` is NULL for layers. */
static WeftStatus make_masks(Scene *scene, Arena *arena, const WeftRig *rig,
                             const WeftImage *inputs, WeftError *error) {
    bool is_transparent[WEFT_MAX_CAMERAS];
    size_t starts[WEFT_MAX_CAMERAS];
    scene->lens_bytes = scene->count * sizeof(Lens);
    for (int index = 0; index < scene->count; index++) {
        is_transparent[index] = has_transparency(&inputs[index]);
        starts[index] =
            is_transparent[index] || (rig && masks_affect(rig, index)) ? scene->lens_bytes : 0;
        if (starts[index])
            scene->lens_bytes +=
                DIVIDE_UP((size_t)inputs[index].width, 32) * inputs[index].height * sizeof(u32);
    }
    scene->lenses = arena_host(arena, scene->lens_bytes);
    for (int index = 0; scene->lenses && index < scene->count; index++) {
        const WeftImage *input = &inputs[index];
        Lens *lens = &scene->lenses[index];
        u8 *mask = (u8 *)scene->lenses + starts[index];
        if (!starts[index])
            continue;
        lens->mask_offset = mask - (u8 *)lens;
        lens->mask_words = DIVIDE_UP(input->width, 32);
        /* A layer's pixels are copied as they are, so they need no margin. */
        lens->mask_margin = rig && is_transparent[index] ? TRANSPARENCY_MARGIN : 0;
        if (is_transparent[index])
            mask_transparency(input, lens, (u32 *)mask);
        if (rig && masks_affect(rig, index))
            TRY(masks_draw(rig, index, input->width, input->height, mask,
                           lens->mask_words * sizeof(u32), error));
    }
    return arena_status(arena, error);
}

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftImage *inputs,
                        int count, WeftError *error) {
    *scene = (Scene){.is_rig = true, .count = count};
    scene->maps = arena_host(arena, count * sizeof *scene->maps);
    TRY(arena_status(arena, error));
    for (int index = 0; index < count; index++)
        TRY(camera_map_init(&scene->maps[index], rig, index, inputs[index].width,
                            inputs[index].height, error));
    TRY(make_masks(scene, arena, rig, inputs, error));
    for (int index = 0; index < count; index++)
        lens_of_camera(&scene->lenses[index], &scene->maps[index]);
    return WEFT_OK;
}

WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, WeftError *error) {
    *scene = (Scene){.count = count, .canvas = *canvas};
    scene->canvas.positions = NULL;
    TRY(make_masks(scene, arena, NULL, inputs, error));
    for (int index = 0; index < count; index++)
        lens_of_layer(&scene->lenses[index], &inputs[index],
                      canvas->positions ? canvas->positions + 2 * (size_t)index : (const int[2]){0},
                      canvas->wrap ? canvas->width : 0);
    return WEFT_OK;
}
