#include "calib/input.h"

#include <string.h>

#include "base/error.h"
#include "base/mask_corners.h"
#include "calib/clearance.h"
#include "calib/known_lens.h"

static WeftStatus copy_lens(const WeftCamera *lens, Input *input, WeftError *error) {
    WeftCamera *copy = malloc(sizeof *copy);
    input->info.lens = copy;
    return copy ? known_lens_read(lens, copy, error) : FAIL_MEMORY(error);
}

static WeftStatus copy_mask(const WeftImage *mask, WeftDevice *device, Input *input,
                            WeftError *error) {
    WeftImage *copy = malloc(sizeof *copy);
    input->info.mask = copy;
    if (!copy)
        return FAIL_MEMORY(error);
    *copy = (WeftImage){
        .format = mask->format, .width = mask->width, .height = mask->height, .color = mask->color};
    TRY(weft_image_alloc(copy, error));
    return weft_device_copy_image(device, mask, copy, error);
}

/* A mask is stretched over the picture, so any lens serves to find what it leaves out. */
static WeftCamera plain_camera(int width, int height) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = width;
    camera.height = height;
    return camera;
}

static WeftStatus copy_lens_and_mask(Input *input, const WeftCalibrateInput *info,
                                     WeftDevice *device, WeftError *error) {
    if (!info->lens && !info->mask)
        return WEFT_OK;
    if (info->lens)
        TRY(copy_lens(info->lens, input, error));
    const WeftCamera camera = info->lens ? *input->info.lens : plain_camera(1, 1);
    WeftRig *rig;
    TRY(known_lens_rig(&camera, info->mask, &rig, error));
    weft_rig_destroy(rig);
    return info->mask ? copy_mask(info->mask, device, input, error) : WEFT_OK;
}

WeftStatus input_create(Input *input, const WeftCalibrateInput *info, WeftDevice *device,
                        WeftError *error) {
    *input = (Input){.info = *info};
    input->info.lens = NULL;
    input->info.mask = NULL;
    input->info.name = strdup(info->name);
    input->info.camera = strdup(info->camera ? info->camera : "");
    WeftError cause;
    const WeftStatus status = input->info.name && input->info.camera
                                  ? copy_lens_and_mask(input, info, device, &cause)
                                  : FAIL_MEMORY(&cause);
    if (status == WEFT_OK)
        return WEFT_OK;
    input_free(input);
    return FAIL(error, status, "%s: %s", info->name, cause.message);
}

static void free_mask(const Input *input) {
    if (input->borrows_mask)
        return;
    weft_image_free((WeftImage *)input->info.mask);
    free((void *)input->info.mask);
}

void input_share_mask(Input *input, const Input *earlier) {
    const WeftImage *own = input->info.mask, *other = earlier->info.mask;
    if (!own || !other || own->format != other->format || own->width != other->width ||
        own->height != other->height ||
        memcmp(&own->color, &other->color, sizeof own->color) != 0 ||
        memcmp(own->planes[0].data, other->planes[0].data, weft_image_packed_bytes(own)) != 0)
        return;
    free_mask(input);
    input->info.mask = other;
    input->borrows_mask = true;
}

void input_free(Input *input) {
    free((void *)input->info.name);
    free((void *)input->info.camera);
    free((void *)input->info.lens);
    free_mask(input);
    free(input->clearance.pixels);
    for (int moment = 0; moment < input->frame_count; moment++)
        pyramid_free(&input->frames[moment]);
}

static WeftStatus set_camera(Input *input, const WeftCamera *camera, WeftError *error) {
    Gray clearance;
    TRY(clearance_create(camera, input->info.mask, &clearance, error));
    free(input->clearance.pixels);
    input->clearance = clearance;
    if (input->info.lens)
        *(WeftCamera *)input->info.lens = *camera;
    return WEFT_OK;
}

static WeftStatus check_circle(const WeftCamera *lens, const WeftImage *mask, bool *lacks,
                               WeftError *error) {
    *lacks = known_lens_lacks_circle(lens);
    if (!*lacks || !mask)
        return WEFT_OK;
    WeftRig *rig;
    bool is_given;
    TRY(known_lens_rig(lens, mask, &rig, error));
    const WeftStatus status = mask_gives_circle(rig, 0, &is_given, error);
    weft_rig_destroy(rig);
    *lacks = !is_given;
    return status;
}

/* Returns an image without planes that has the picture's size. */
static WeftImage whole_picture(const Input *input, const WeftImage *frame) {
    const WeftCalibrateInput *info = &input->info;
    return (WeftImage){.width = info->width ? info->width : frame->width,
                       .height = info->width ? info->height : frame->height};
}

/* A video may begin in the dark, so every frame is searched until one shows a circle. */
static WeftStatus fit_to_frame(Input *input, const WeftImage *frame, WeftError *error) {
    const WeftCalibrateInput *info = &input->info;
    const bool is_first = !input->frame_count;
    const WeftImage whole = whole_picture(input, frame);
    if (!info->lens) {
        const WeftCamera plain = plain_camera(whole.width, whole.height);
        return info->mask && is_first ? set_camera(input, &plain, error) : WEFT_OK;
    }
    WeftCamera lens = *info->lens;
    if (is_first)
        TRY(known_lens_scale(&lens, info, &whole, error));
    bool lacks_circle;
    TRY(check_circle(&lens, info->mask, &lacks_circle, error));
    if (lacks_circle)
        TRY(weft_camera_find_circle(&lens, frame, error));
    const bool has_new_circle = lacks_circle && !known_lens_lacks_circle(&lens);
    return is_first || has_new_circle ? set_camera(input, &lens, error) : WEFT_OK;
}

WeftStatus input_add_frame(Input *input, const WeftImage *frame, WeftDevice *device,
                           WeftError *error) {
    Pyramid *pyramid = &input->frames[input->frame_count];
    TRY(pyramid_create(pyramid, device, frame, input->max_pixels, error));
    const WeftStatus status = fit_to_frame(input, frame, error);
    if (status != WEFT_OK) {
        pyramid_free(pyramid);
        return status;
    }
    input->frame_count++;
    input->is_judged = false;
    const WeftImage whole = whole_picture(input, frame);
    input->width = whole.width;
    input->height = whole.height;
    input->frame_width = frame->width;
    input->frame_height = frame->height;
    pyramid->factor *= (double)whole.width / frame->width;
    pyramid->factor_down *= (double)whole.height / frame->height;
    input->format = frame->format;
    return WEFT_OK;
}
