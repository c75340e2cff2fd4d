/* Laying out one moment's frames on the device, and preparing them there. */
#include "stitch/sources.h"

#include "base/error.h"
#include "base/image.h"
#include "base/spool.h"
#include "base/util.h"
#include "ops/convert.h"
#include "ops/scale.h"
#include "ops/staging.h"
#include "stitch/faces.h"
#include "stitch/lens.h"
#include "stitch/relight.h"

#include <string.h>

enum { IMAGE_ALIGNMENT = 256 };

void frame_set_plan(FrameSet *set, Plan *plan) {
    const size_t table_bytes = (size_t)(1 + MIP_LEVELS) * plan->scene.count * sizeof(WarpCamera);
    set->frames = arena_host(&plan->arena, plan->scene.count * sizeof *set->frames);
    set->host_cameras = arena_pinned(&plan->arena, table_bytes);
    set->cameras = arena_device(&plan->arena, table_bytes);
}

void frame_set_release(FrameSet *set, WeftDevice *device) {
    if (set->spool)
        spool_free(set->spool, set->memory.handle);
    else
        device_free(device, set->memory);
    set->memory = (DeviceRef){0};
    set->bytes = 0;
}

static bool are_alike(const WeftImage *a, const WeftImage *b) {
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->bits == b->bits && !memcmp(&a->color, &b->color, sizeof a->color);
}

bool frames_are_one(const WeftImage *a, const WeftImage *a_described, const WeftImage *b,
                    const WeftImage *b_described) {
    const size_t bytes = weft_format_info(a->format)->plane_count * sizeof(WeftPlane);
    return !memcmp(a->planes, b->planes, bytes) && a->memory == b->memory &&
           are_alike(a_described, b_described);
}

static bool is_chosen(FrameChoice choice, int camera) {
    return !choice.cameras || choice.cameras[camera];
}

/* Returns an earlier camera that is given the very same picture, as the two lenses of a dual
 * fisheye are, or NO_INDEX. */
static int find_twin(const Plan *plan, const WeftImage *inputs, FrameChoice choice, int camera) {
    for (int other = 0; other < camera && !choice.is_for_model; other++)
        if (is_chosen(choice, other) && frames_are_one(&inputs[camera], &plan->inputs[camera],
                                                       &inputs[other], &plan->inputs[other]))
            return other;
    return NO_INDEX;
}

/* On a device without plain addresses, kernels reach only the set's block. So a frame is copied
 * there even from the device's own memory, unless a later stage writes it there anyway. So is a
 * bottom-up frame on the CPU, whose vector code samples at unsigned offsets. */
static bool needs_upload(const Plan *plan, const Source *source, const WeftImage *input) {
    if (input->memory != device_memory(plan->device))
        return true;
    for (int stage = SOURCE_UPLOAD + 1; stage <= SOURCE_LEVEL_0; stage++)
        if (source->results[stage].format)
            return false;
    return !device_has_addresses(plan->device) ||
           (input->memory == WEFT_MEMORY_HOST &&
            image_directions_differ(input, &source->results[SOURCE_UPLOAD]));
}

static bool is_needed(const Plan *plan, const Source *source, const SourceFrame *frame,
                      const WeftImage *input, int stage) {
    if (stage == SOURCE_UPLOAD)
        return needs_upload(plan, source, input);
    return stage > SOURCE_LEVEL_0 ? frame->levels >> (stage - SOURCE_LEVEL_0) & 1
                                  : source->results[stage].format;
}

/* Whether the camera can use its twin's result of this stage, given that it uses the twin's result
 * of the stage before. */
static bool is_shared(const FrameSet *set, const Source *sources, const Plan *plan, int camera,
                      int twin, int stage, bool needed) {
    if (stage > SOURCE_LEVEL_0 &&
        (plan->probe_levels[camera] != plan->probe_levels[twin] ||
         plan->flow_levels[camera] != plan->flow_levels[twin] ||
         set->frames[camera].flow_has_own_level != set->frames[twin].flow_has_own_level))
        return false;
    if (needed && stage == SOURCE_DEMOSAIC &&
        !demosaic_settings_match(&sources[camera].demosaic, &sources[twin].demosaic))
        return false;
    if (stage == SOURCE_RELIGHT &&
        (plan->scene.lenses[camera].is_face || plan->scene.lenses[twin].is_face))
        return false;
    return !(needed && stage == SOURCE_RELIGHT) && needed == set->frames[twin].has_work[stage] &&
           are_alike(&sources[camera].results[stage], &sources[twin].results[stage]);
}

static unsigned model_levels(const Plan *plan, int camera) {
    return 1U << plan->probe_levels[camera] | (unsigned)plan_has_flow(plan)
                                                  << plan->flow_levels[camera];
}

static unsigned all_levels(const Plan *plan, const RenderView *view, int camera) {
    return render_view_levels(view, &plan->scene.lenses[camera]) | model_levels(plan, camera);
}

static bool flow_has_own_level(const Plan *plan, const RenderView *view, int camera) {
    const unsigned others =
        render_view_levels(view, &plan->scene.lenses[camera]) | 1U << plan->probe_levels[camera];
    return plan_has_flow(plan) && !(others >> plan->flow_levels[camera]) &&
           weft_format_info(plan->formats.source)->model == WEFT_MODEL_YUV;
}

/* Level 0 is the result of the last stage before the mip levels that is not skipped. */
static bool is_read_by_model(const Plan *plan, const Source *source, int camera, int stage) {
    for (int later = stage + 1; later <= SOURCE_LEVEL_0; later++)
        if (source->results[later].format)
            return false;
    return model_levels(plan, camera) >> MAX(stage - SOURCE_LEVEL_0, 0) & 1;
}

/* Places a stage's result at `*end` in the block, and moves that on. */
static WeftImage place(WeftImage image, const Plan *plan, void *block, size_t *end) {
    image.memory = device_memory(plan->device);
    const size_t size = image_lay_out(&image, block, DEVICE_ROW_ALIGNMENT);
    for (int plane = 0; plane < WEFT_MAX_PLANES; plane++)
        image.planes[plane].offset += *end;
    *end += ROUND_UP(size, IMAGE_ALIGNMENT);
    return image;
}

SourceBytes source_bytes(const Source *sources, const Plan *plan, const RenderView *view,
                         int camera) {
    const Source *source = &sources[camera];
    const SourceFrame frame = {.levels = all_levels(plan, view, camera)};
    SourceBytes bytes = {0};
    for (int stage = 0; stage < SOURCE_STAGES; stage++) {
        if (is_needed(plan, source, &frame, &plan->inputs[camera], stage))
            place(source->results[stage], plan, NULL, &bytes.made);
        if (source->results[stage].format && is_read_by_model(plan, source, camera, stage))
            place(source->results[stage], plan, NULL, &bytes.probed);
    }
    return bytes;
}

/* The block starts with the pictures that one camera after another overwrites. */
typedef struct Placing {
    FrameChoice choice;
    size_t end, passing_end, passing_bytes;
} Placing;

static void lay_out_camera(FrameSet *set, const Source *sources, const Plan *plan,
                           const WeftImage *inputs, int camera, Placing *placing) {
    SourceFrame *frame = &set->frames[camera];
    const Source *source = &sources[camera];
    int twin = find_twin(plan, inputs, placing->choice, camera);
    WeftImage image = plan->inputs[camera];
    image.memory = inputs[camera].memory;
    memcpy(image.planes, inputs[camera].planes, sizeof image.planes);
    placing->passing_end = 0;
    for (int stage = 0; stage < SOURCE_STAGES; stage++) {
        const bool needed = is_needed(plan, source, frame, &inputs[camera], stage);
        if (stage == SOURCE_RELIGHT)
            image = face_of_frame(&plan->scene.lenses[camera], &image);
        if (twin != NO_INDEX && !is_shared(set, sources, plan, camera, twin, stage, needed))
            twin = NO_INDEX;
        frame->has_work[stage] = needed && twin == NO_INDEX;
        if (twin != NO_INDEX) {
            image = set->frames[twin].results[stage];
        } else if (needed) {
            const bool passes =
                placing->choice.is_for_model && !is_read_by_model(plan, source, camera, stage);
            image = place(source->results[stage], plan, set->memory.handle,
                          passes ? &placing->passing_end : &placing->end);
            /* A GPU copies a frame in one piece only if its rows keep their order. */
            if (stage == SOURCE_UPLOAD && image.memory != WEFT_MEMORY_HOST)
                image_match_direction(&image, &inputs[camera]);
        }
        frame->results[stage] = image;
    }
    placing->passing_bytes = MAX(placing->passing_bytes, placing->passing_end);
}

/* A camera that is left out takes no room, and its entries point at the start of the block. */
static void leave_out(FrameSet *set, const Plan *plan, int camera) {
    SourceFrame *frame = &set->frames[camera];
    for (int stage = 0; stage < SOURCE_STAGES; stage++) {
        frame->has_work[stage] = false;
        frame->results[stage] =
            place(plan->sources[camera], plan, set->memory.handle, &(size_t){0});
    }
}

static void lay_out(FrameSet *set, const Source *sources, const Plan *plan, const WeftImage *inputs,
                    Placing *placing) {
    for (int camera = 0; camera < plan->scene.count; camera++)
        if (is_chosen(placing->choice, camera))
            lay_out_camera(set, sources, plan, inputs, camera, placing);
        else
            leave_out(set, plan, camera);
}

size_t frame_set_bytes(FrameSet *set, const Source *sources, const Plan *plan,
                       const RenderView *view, const WeftImage *inputs, FrameChoice choice) {
    for (int camera = 0; camera < plan->scene.count; camera++) {
        SourceFrame *frame = &set->frames[camera];
        frame->levels =
            choice.is_for_model ? model_levels(plan, camera) : all_levels(plan, view, camera);
        frame->flow_has_own_level = !choice.is_for_model && flow_has_own_level(plan, view, camera);
    }
    Placing placing = {.choice = choice};
    lay_out(set, sources, plan, inputs, &placing);
    if (choice.is_for_model) {
        placing.end = placing.passing_bytes;
        lay_out(set, sources, plan, inputs, &placing);
    }
    return placing.end;
}

static WeftStatus find_room(FrameSet *set, const Source *sources, const Plan *plan,
                            const RenderView *view, const WeftImage *inputs, FrameChoice choice,
                            WeftError *error) {
    const size_t bytes = frame_set_bytes(set, sources, plan, view, inputs, choice);
    /* Kernels are given the block even if no camera is chosen. */
    if (bytes <= set->bytes && (set->memory.handle || !choice.cameras))
        return WEFT_OK;
    frame_set_release(set, plan->device);
    TRY(set->spool ? spool_alloc(set->spool, bytes, &set->memory.handle, error)
                   : device_alloc(plan->device, MAX(bytes, 1), &set->memory, error));
    set->bytes = frame_set_bytes(set, sources, plan, view, inputs, choice);
    return WEFT_OK;
}

WeftStatus frame_set_upload(FrameSet *set, const Source *sources, const Plan *plan,
                            const RenderView *view, const WeftImage *inputs, WeftError *error) {
    TRY(find_room(set, sources, plan, view, inputs, (FrameChoice){0}, error));
    for (int camera = 0; camera < plan->scene.count; camera++)
        if (set->frames[camera].has_work[SOURCE_UPLOAD])
            copy_image_queue(plan->device,
                             inputs[camera].memory == WEFT_MEMORY_HOST ? QUEUE_UPLOAD : QUEUE_WORK,
                             &inputs[camera], &set->frames[camera].results[SOURCE_UPLOAD]);
    return WEFT_OK;
}

/* Each level comes from the nearest finer one. Only the probed level always comes from level 0, and
 * the flow's from the probed one, so that the rig model does not depend on which other levels a
 * view needs. */
static void queue_levels(const SourceFrame *frame, const Plan *plan, int camera) {
    const WeftImage *levels = frame->results + SOURCE_LEVEL_0;
    for (int level = 1, finer = 0; level < MIP_LEVELS; level++) {
        const int probed = plan->probe_levels[camera];
        const int from = level == probed                                             ? 0
                         : level == plan->flow_levels[camera] && plan_has_flow(plan) ? probed
                                                                                     : finer;
        const bool has_work = frame->has_work[SOURCE_LEVEL_0 + level];
        if (has_work && frame->flow_has_own_level && level == plan->flow_levels[camera])
            scale_down_first_plane_queue(plan->device, &levels[from], &levels[level],
                                         1 << (level - from));
        else if (has_work)
            scale_down_queue(plan->device, &levels[from], &levels[level], 1 << (level - from),
                             WEFT_ROUND_NEAREST, WEFT_ALPHA_PLAIN);
        finer = frame->levels >> level & 1 ? level : finer;
    }
}

static void prepare(const FrameSet *set, const Source *sources, const Plan *plan, int camera) {
    const SourceFrame *frame = &set->frames[camera];
    const WeftImage *results = frame->results;
    if (frame->has_work[SOURCE_DEMOSAIC])
        demosaic_queue(plan->device, &results[SOURCE_UPLOAD], &results[SOURCE_DEMOSAIC],
                       &sources[camera].demosaic.params);
    if (frame->has_work[SOURCE_CONVERT])
        convert_queue(plan->device, &results[SOURCE_DEMOSAIC], &results[SOURCE_CONVERT]);
    if (frame->has_work[SOURCE_RELIGHT]) {
        const WeftImage seen = face_of_frame(&plan->scene.lenses[camera], &results[SOURCE_CONVERT]);
        relight_queue(plan, camera, sources[camera].curves, &seen, &results[SOURCE_RELIGHT]);
    }
    queue_levels(frame, plan, camera);
}

void frame_set_prepare(const FrameSet *set, const Source *sources, const Plan *plan) {
    for (int camera = 0; camera < plan->scene.count; camera++)
        prepare(set, sources, plan, camera);
}

WeftStatus frame_set_load(FrameSet *set, const Source *sources, const Plan *plan,
                          const RenderView *view, const WeftImage *inputs, FrameChoice choice,
                          WeftError *error) {
    TRY(device_finish(plan->device, error));
    TRY(find_room(set, sources, plan, view, inputs, choice, error));
    for (int camera = 0; camera < plan->scene.count; camera++) {
        if (!is_chosen(choice, camera))
            continue;
        if (set->frames[camera].has_work[SOURCE_UPLOAD])
            copy_image_queue(plan->device, QUEUE_WORK, &inputs[camera],
                             &set->frames[camera].results[SOURCE_UPLOAD]);
        prepare(set, sources, plan, camera);
        TRY(device_finish(plan->device, error));
        weft_spool_trim(plan->params.spool);
    }
    return WEFT_OK;
}

static void locate_level(const FrameSet *set, const Plan *plan, int camera, int level,
                         WarpCamera *entry) {
    const SourceLayout *layout = &plan->formats.layout;
    const WeftImage *image = &set->frames[camera].results[SOURCE_LEVEL_0 + level];
    const WeftFormatInfo *info = weft_format_info(plan->formats.source);
    const uintptr_t base = (uintptr_t)frame_set_base(set).handle;
    for (int index = 0; index < layout->components; index++) {
        const WeftComponent *component = &info->components[index];
        const WeftPlane *plane = &image->planes[component->plane];
        entry->components[index] =
            (i64)((uintptr_t)plane->data - base + plane->offset) + component->offset;
        entry->strides[index] = (i32)plane->stride;
    }
    for (int chroma = 0; chroma < 2; chroma++) {
        entry->widths[chroma] = DIVIDE_UP(image->width, 1 << chroma * layout->shift_x);
        entry->heights[chroma] = DIVIDE_UP(image->height, 1 << chroma * layout->shift_y);
    }
    entry->wraps = lens_wraps(&plan->scene.lenses[camera]);
}

void frame_set_upload_cameras(FrameSet *set, const Plan *plan, const WarpCamera *gains) {
    const int count = plan->scene.count;
    unsigned levels = 0;
    for (int camera = 0; camera < count; camera++)
        levels |= set->frames[camera].levels;
    WarpCamera *entry = set->host_cameras;
    for (int level = -1; level < 0 || levels >> level; level++)
        for (int camera = 0; camera < count; camera++, entry++) {
            *entry = gains[camera];
            locate_level(set, plan, camera, level < 0 ? plan->probe_levels[camera] : level, entry);
        }
    copy_table_queue(plan->device, COPY_UPLOAD, set->host_cameras, set->cameras,
                     (size_t)(entry - set->host_cameras) * sizeof *entry);
}
