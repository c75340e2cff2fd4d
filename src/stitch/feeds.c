#include "stitch/feeds.h"

#include "base/error.h"
#include "base/image.h"
#include "base/util.h"
#include "ops/convert.h"
#include "ops/scale.h"
#include "ops/staging.h"
#include "stitch/relight.h"

#include <string.h>

enum { IMAGE_ALIGNMENT = 256 };

static WeftStatus plan_feed(Plan *plan, int camera, Feed *feed, WeftError *error) {
    const int reduction = plan->scene.eyes[camera].reduction;
    WeftImage image = feed->results[FEED_LAND] = plan->inputs[camera];
    if (developed_format(image.format) != image.format) {
        const WeftDemosaicParams *const *given = plan->params.demosaic;
        TRY(demosaic_settings_read(&image, given ? given[camera] : NULL, &feed->demosaic, error));
        feed->demosaic.sensor.orientation = 1;
        feed->demosaic.params.keep_values = false;
        image.format = developed_format(image.format);
        image.bits = 0;
        feed->results[FEED_DEMOSAIC] = image;
    }
    if (image.format != plan->formats.source) {
        if (weft_format_info(image.format)->model != WEFT_MODEL_YUV)
            image.color = plan->formats.target.color;
        image.format = plan->formats.source;
        image.color = image_color(&image);
        feed->results[FEED_CONVERT] = image;
    }
    feed->curves = relight_plan(plan, camera);
    if (feed->curves.handle)
        feed->results[FEED_RELIGHT] = image;
    if (reduction > 1) {
        image.width = DIVIDE_UP(image.width, reduction);
        image.height = DIVIDE_UP(image.height, reduction);
        feed->results[FEED_REDUCE] = image;
    }
    plan->sources[camera] = image;
    return WEFT_OK;
}

WeftStatus feeds_plan(Plan *plan, Feed **feeds, WeftError *error) {
    plan->sources = arena_host(&plan->arena, plan->scene.count * sizeof *plan->sources);
    *feeds = arena_host(&plan->arena, plan->scene.count * sizeof **feeds);
    TRY(arena_status(&plan->arena, error));
    for (int camera = 0; camera < plan->scene.count; camera++)
        TRY(plan_feed(plan, camera, *feeds + camera, error));
    return WEFT_OK;
}

static bool are_alike(const WeftImage *a, const WeftImage *b) {
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->bits == b->bits && !memcmp(&a->color, &b->color, sizeof a->color);
}

/* An earlier camera that is given the very same picture, as a dual fisheye's lenses are, or -1. */
static int find_twin(const Plan *plan, const WeftImage *inputs, int camera) {
    const WeftImage *mine = &inputs[camera];
    const size_t bytes = weft_format_info(mine->format)->plane_count * sizeof(WeftPlane);
    for (int other = 0; other < camera; other++)
        if (!memcmp(inputs[other].planes, mine->planes, bytes) &&
            inputs[other].memory == mine->memory &&
            are_alike(&plan->inputs[other], &plan->inputs[camera]))
            return other;
    return -1;
}

static bool needs_landing(const Plan *plan, const Feed *feed, const WeftImage *input) {
    if (input->memory != device_memory(plan->device))
        return true;
    for (int stage = FEED_LAND + 1; stage < FEED_STAGES; stage++)
        if (feed->results[stage].format)
            return false;
    return !device_has_addresses(plan->device);
}

/* Lays the frame's pictures out in the set, and returns how large that must be. */
static size_t lay_out(const Feed *feeds, const Plan *plan, const WeftImage *inputs, FrameSet *set) {
    size_t bytes = 0;
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const Feed *feed = &feeds[camera];
        int twin = find_twin(plan, inputs, camera);
        WeftImage image = plan->inputs[camera];
        image.memory = inputs[camera].memory;
        memcpy(image.planes, inputs[camera].planes, sizeof image.planes);
        for (int stage = 0; stage < FEED_STAGES; stage++) {
            const bool works = stage == FEED_LAND ? needs_landing(plan, feed, &image)
                                                  : feed->results[stage].format;
            if (twin >= 0 &&
                ((works && stage == FEED_RELIGHT) || works != set->is_fresh[twin][stage] ||
                 !are_alike(&feed->results[stage], &feeds[twin].results[stage])))
                twin = -1;
            set->is_fresh[camera][stage] = works && twin < 0;
            if (twin >= 0) {
                image = set->results[twin][stage];
            } else if (works) {
                image = feed->results[stage];
                image.memory = device_memory(plan->device);
                const size_t size = image_lay_out(&image, set->memory.handle, DEVICE_ROW_ALIGNMENT);
                for (int plane = 0; plane < WEFT_MAX_PLANES; plane++)
                    image.planes[plane].offset += bytes;
                bytes += ROUND_UP(size, IMAGE_ALIGNMENT);
            }
            set->results[camera][stage] = image;
        }
    }
    return bytes;
}

WeftStatus feeds_land(const Feed *feeds, Plan *plan, const WeftImage *inputs, FrameSet *set,
                      WeftError *error) {
    const size_t bytes = lay_out(feeds, plan, inputs, set);
    if (bytes > set->bytes) {
        device_free(plan->device, set->memory);
        set->bytes = 0;
        TRY(device_alloc(plan->device, bytes, &set->memory, error));
        set->bytes = lay_out(feeds, plan, inputs, set);
    }
    for (int camera = 0; camera < plan->scene.count; camera++)
        if (set->is_fresh[camera][FEED_LAND])
            copy_image_queue(plan->device,
                             inputs[camera].memory == WEFT_MEMORY_HOST ? QUEUE_UPLOAD : QUEUE_WORK,
                             &inputs[camera], &set->results[camera][FEED_LAND]);
    return WEFT_OK;
}

static void queue_stages(const Feed *feed, const Plan *plan, const FrameSet *set, int camera) {
    const WeftImage *results = set->results[camera];
    const bool *is_fresh = set->is_fresh[camera];
    if (is_fresh[FEED_DEMOSAIC])
        demosaic_queue(plan->device, &results[FEED_LAND], &results[FEED_DEMOSAIC],
                       &feed->demosaic.params);
    if (is_fresh[FEED_CONVERT])
        convert_queue(plan->device, &results[FEED_DEMOSAIC], &results[FEED_CONVERT]);
    if (is_fresh[FEED_RELIGHT])
        relight_queue(plan, camera, feed->curves, &results[FEED_CONVERT], &results[FEED_RELIGHT]);
    if (is_fresh[FEED_REDUCE])
        scale_down_queue(plan->device, &results[FEED_RELIGHT], &results[FEED_REDUCE],
                         plan->scene.eyes[camera].reduction, WEFT_ROUND_NEAREST, WEFT_ALPHA_PLAIN);
}

static void *base_of(const FrameSet *set) {
    return set->results[0][FEED_STAGES - 1].planes[0].data;
}

DeviceRef feeds_prepare(const Feed *feeds, const Plan *plan, const FrameSet *set) {
    for (int camera = 0; camera < plan->scene.count; camera++)
        queue_stages(&feeds[camera], plan, set, camera);
    return (DeviceRef){base_of(set), 0};
}

void feeds_locate(const Plan *plan, const FrameSet *set, WarpCamera *cameras) {
    const WeftFormatInfo *info = weft_format_info(plan->formats.source);
    const void *base = base_of(set);
    for (int camera = 0; camera < plan->scene.count; camera++) {
        for (int index = 0; index < plan->formats.layout.components; index++) {
            const WeftComponent *component = &info->components[index];
            const WeftPlane *plane =
                &set->results[camera][FEED_STAGES - 1].planes[component->plane];
            cameras[camera].components[index] =
                (i64)((uintptr_t)plane->data - (uintptr_t)base + plane->offset) + component->offset;
            cameras[camera].strides[index] = (i32)plane->stride;
        }
    }
}
