#include "stitch/scene.h"

#include "base/error.h"
#include "base/util.h"
#include "rig/masks.h"
#include "stitch/lens.h"
#include "stitch/transparency.h"

/* The colour under transparent pixels means nothing, so samples stay this many sample widths away
 * from them. */
#define TRANSPARENCY_MARGIN 1.5f

static size_t mask_words(const WeftImage *input) {
    return DIVIDE_UP((size_t)input->width, 32) * input->height;
}

static void use_mask(Lens *lens, const u32 *mask, bool is_rig, bool is_transparent) {
    lens->mask_offset = mask ? (const u8 *)mask - (u8 *)lens : 0;
    /* A layer's pixels are copied as they are, so they need no margin. */
    lens->mask_margin = is_rig && is_transparent ? TRANSPARENCY_MARGIN : 0;
}

/* Draws the rig's own mask. `rig` is NULL for layers. */
static WeftStatus exclude(const WeftRig *rig, int index, const WeftImage *input, u32 *mask,
                          WeftError *error) {
    if (!rig || !masks_affect(rig, index))
        return WEFT_OK;
    return masks_draw(rig, index, input->width, input->height, (u8 *)mask,
                      DIVIDE_UP((size_t)input->width, 32) * sizeof *mask, error);
}

static WeftStatus plan_changing_mask(ChangingMask *changing, Arena *arena, const WeftRig *rig,
                                     int index, const WeftImage *input, WeftError *error) {
    changing->words = mask_words(input);
    changing->transparent = arena_host(arena, changing->words * sizeof(u32));
    if (rig && masks_affect(rig, index))
        changing->excluded = arena_host(arena, changing->words * sizeof(u32));
    TRY(arena_status(arena, error));
    return exclude(rig, index, input, changing->excluded, error);
}

/* Allocates the lenses together with their masks, and draws those. `rig` is NULL for layers. */
static WeftStatus make_masks(Scene *scene, Arena *arena, const WeftRig *rig,
                             const WeftImage *inputs, const WeftStitchParams *params,
                             WeftError *error) {
    bool is_transparent[WEFT_MAX_CAMERAS], changes[WEFT_MAX_CAMERAS];
    size_t starts[WEFT_MAX_CAMERAS];
    scene->lens_bytes = scene->count * sizeof(Lens);
    for (int index = 0; index < scene->count; index++) {
        const WeftImage *input = &inputs[index];
        changes[index] =
            params->follows_alpha && weft_format_info(input->format)->component_count == 4;
        is_transparent[index] = !changes[index] && transparency_exists(input);
        if (transparency_is_readable(input))
            weft_spool_trim(params->spool);
        const bool has_mask =
            changes[index] || is_transparent[index] || (rig && masks_affect(rig, index));
        starts[index] = has_mask ? scene->lens_bytes : 0;
        scene->lens_bytes += has_mask ? mask_words(input) * sizeof(u32) : 0;
    }
    scene->lenses = arena_host(arena, scene->lens_bytes);
    scene->changing = arena_host(arena, scene->count * sizeof *scene->changing);
    TRY(arena_status(arena, error));
    for (int index = 0; index < scene->count; index++) {
        const WeftImage *input = &inputs[index];
        Lens *lens = &scene->lenses[index];
        u32 *mask = (u32 *)((u8 *)scene->lenses + starts[index]);
        if (!starts[index])
            continue;
        lens->mask_words = DIVIDE_UP(input->width, 32);
        if (changes[index]) {
            scene->changing[index].mask = mask;
            TRY(plan_changing_mask(&scene->changing[index], arena, rig, index, input, error));
            continue;
        }
        use_mask(lens, mask, rig, is_transparent[index]);
        if (is_transparent[index])
            transparency_read(input, device_pool(arena->device), mask);
        weft_spool_trim(params->spool);
        TRY(exclude(rig, index, input, mask, error));
    }
    scene_apply_alpha(scene);
    return WEFT_OK;
}

bool scene_read_alpha(Scene *scene, Pool *pool, const WeftImage *inputs) {
    bool has_changed = false;
    for (int index = 0; index < scene->count; index++)
        if (scene->changing[index].mask && transparency_is_readable(&inputs[index]))
            has_changed |=
                transparency_read(&inputs[index], pool, scene->changing[index].transparent);
    return has_changed;
}

void scene_apply_alpha(Scene *scene) {
    for (int index = 0; index < scene->count; index++) {
        const ChangingMask *changing = &scene->changing[index];
        if (!changing->mask)
            continue;
        u32 any = 0;
        for (size_t at = 0; at < changing->words; at++) {
            any |= changing->transparent[at];
            changing->mask[at] =
                changing->transparent[at] | (changing->excluded ? changing->excluded[at] : 0);
        }
        if (!scene_is_disabled(scene, index))
            use_mask(&scene->lenses[index], any || changing->excluded ? changing->mask : NULL,
                     scene->is_rig, any);
    }
}

void scene_disable(Scene *scene, int camera, int like) {
    Lens *lens = &scene->lenses[camera];
    *lens = scene->lenses[like];
    lens->cone = -1e9f;
    lens->mask_offset = 0;
    if (!scene->is_rig)
        return;
    CameraMap *map = &scene->maps[camera];
    *map = scene->maps[like];
    map->disabled = true;
}

WeftStatus scene_of_rig(Scene *scene, Arena *arena, const WeftRig *rig, const WeftImage *inputs,
                        float altitude, const WeftStitchParams *params, WeftError *error) {
    const int count = weft_rig_camera_count(rig);
    *scene = (Scene){.is_rig = true, .count = count, .altitude = altitude};
    scene->maps = arena_host(arena, count * sizeof *scene->maps);
    TRY(arena_status(arena, error));
    for (int index = 0; index < count; index++)
        TRY(camera_map_init(&scene->maps[index], rig, index, inputs[index].width,
                            inputs[index].height, error));
    for (int index = 0; altitude && index < count; index++)
        TRY(camera_map_lay_on_ground(&scene->maps[index], weft_rig_get_ground(rig), altitude, index,
                                     error));
    TRY(make_masks(scene, arena, rig, inputs, params, error));
    for (int index = 0; index < count; index++) {
        lens_of_camera(&scene->lenses[index], &scene->maps[index]);
        scene->has_faces |= scene->lenses[index].is_face;
    }
    return WEFT_OK;
}

WeftStatus scene_of_layers(Scene *scene, Arena *arena, const WeftCanvas *canvas,
                           const WeftImage *inputs, int count, const WeftStitchParams *params,
                           WeftError *error) {
    *scene = (Scene){.count = count, .canvas = *canvas};
    scene->canvas.positions = NULL;
    TRY(make_masks(scene, arena, NULL, inputs, params, error));
    for (int index = 0; index < count; index++)
        lens_of_layer(&scene->lenses[index], &inputs[index],
                      canvas->positions ? canvas->positions + 2 * (size_t)index : (const int[2]){0},
                      canvas->wrap ? canvas->width : 0);
    return WEFT_OK;
}
