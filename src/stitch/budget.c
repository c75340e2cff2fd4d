#include "stitch/budget.h"

#include "base/error.h"
#include "base/util.h"

enum {
    /* The rig model takes this for each cell of the grid: at least, and with usual overlaps. */
    LEAST_CELL_BYTES = 16,
    USUAL_CELL_BYTES = 200,
    /* This many bytes lie outside its arenas, for each cell of the grid and of each camera. */
    LOOSE_CELL_BYTES = 6,
    /* Fusing takes this for each pixel, beside the shots: radiance, and the search for ghosts. */
    FUSED_PIXEL_BYTES = 8,
    RADIANCE_PIXEL_BYTES = 6,
    /* The kernel may map this much of the spool around a page that is read. */
    MAPPED_BYTES = 2 << 20,
    /* A GPU's driver rounds each large block up, and keeps scratch memory from call to call. */
    DRIVER_BYTES = 48 << 20,
    LEAST_WINDOW_SIDE = 4 * TILE,
};

/* The advice has a margin, since a caller that is allowed more may itself take some of it. */
static WeftStatus refuse(const Plan *plan, size_t needed, const char *where, WeftError *error) {
    return FAIL(error, WEFT_ERROR_LIMIT,
                "this panorama needs about %zu MB of %s, and the limit is %zu MB; allow more, or "
                "ask for a smaller one",
                ROUND_UP((needed >> 20) * 21 / 20 + 4, 10), where,
                (size_t)plan->params.memory_limit >> 20);
}

WeftStatus budget_check_grid(const Plan *plan, WeftError *error) {
    const size_t limit = plan->params.memory_limit, taken = plan->params.memory_taken;
    const size_t cells = grid_cell_count(&plan->grid.cells);
    if (limit && cells * LEAST_CELL_BYTES > limit)
        return refuse(plan, taken + cells * USUAL_CELL_BYTES, "memory", error);
    return WEFT_OK;
}

/* What the parts of the work take. Those of the sources are for the largest camera or stack. */
typedef struct Needs {
    size_t host, device; /* the plan and the rig model */
    size_t stage;        /* what one stage of the model reads of the spool */
    size_t planning;     /* the lists of probes, while the overlaps are planned */
    size_t fusing, fused;
    size_t given, prepared; /* one camera's frame, and all that is made of it */
    size_t all, probed;     /* what is made of every camera, and the levels that the model reads */
} Needs;

static void count_model(const WeftStitcher *stitcher, Needs *needs) {
    const Plan *plan = &stitcher->plan;
    const SeamFinder *finder = &stitcher->model.seam_finder;
    const Arena *arenas[] = {&plan->arena, &plan->model_arena, &finder->arena};
    for (int index = 0; index < COUNT_OF(arenas); index++) {
        needs->host += arenas[index]->host_bytes;
        needs->device += arenas[index]->device_bytes;
    }
    /* The blank frame is never written, and so takes no memory. */
    if (!plan->model_arena.spool)
        needs->host -= roll_call_blank_bytes(plan);
    needs->stage = stitcher->model.stage_bytes;
    needs->planning = finder->layout.cells * sizeof(Probe) * 2;
    needs->host += (grid_cell_count(&plan->grid.cells) + finder->layout.cells) * LOOSE_CELL_BYTES;
}

/* A shot is developed if it is a mosaic, and resampled unless it is the reference. */
static void count_fusion(const Fusion *fusion, Needs *needs) {
    for (const Stack *stack = fusion->stacks; stack < fusion->stacks + fusion->stack_count;
         stack++) {
        const size_t pixels = (size_t)stack->picture.width * stack->picture.height;
        size_t bytes = weft_image_packed_bytes(&stack->picture), largest = 0;
        needs->fused += bytes + pixels * RADIANCE_PIXEL_BYTES;
        for (const StackShot *shot = stack->shots; shot < stack->shots + stack->count; shot++) {
            const WeftImage *given = &shot->input->description;
            const size_t own = weft_image_packed_bytes(given);
            const bool is_mosaic = weft_format_info(given->format)->model == WEFT_MODEL_BAYER;
            largest = MAX(largest, is_mosaic ? pixels * RADIANCE_PIXEL_BYTES : own);
            bytes += own + (is_mosaic || shot != &stack->shots[stack->reference] ? largest : 0);
        }
        needs->fusing =
            MAX(needs->fusing, bytes + pixels * (stack->count > 1 ? FUSED_PIXEL_BYTES : 1));
    }
}

static void count_sources(const WeftStitcher *stitcher, Needs *needs) {
    const Plan *plan = &stitcher->plan;
    for (int camera = 0; camera < plan->scene.count; camera++) {
        /* A stack's cameras share one picture, which the CPU reads where it is. */
        if (stitcher->fusion.inputs[camera].reference != camera &&
            device_memory(plan->device) == WEFT_MEMORY_HOST)
            continue;
        const SourceBytes bytes = source_bytes(stitcher->sources, plan, &stitcher->view, camera);
        needs->given = MAX(needs->given, weft_image_packed_bytes(&plan->inputs[camera]));
        needs->prepared = MAX(needs->prepared, bytes.made);
        needs->all += bytes.made;
        needs->probed += bytes.probed;
    }
}

/* A window may lie any way round in a frame, so it can reach as many rows as its diagonal spans. */
static size_t bytes_read_by_window(const WeftStitcher *stitcher) {
    const Plan *plan = &stitcher->plan;
    const Windows *windows = &stitcher->windows;
    const double diagonal =
        sqrt((double)windows->width * windows->width + (double)windows->height * windows->height);
    size_t most = 0;
    for (int camera = 0; camera < plan->scene.count; camera++) {
        const WeftImage *source = &plan->sources[camera];
        const double pitch =
            stitcher->view.most_step * plan->scene.lenses[camera].most_pixels_per_radian;
        /* A mip level has a quarter of the bytes of the one before, and keeps the pitch under 3. */
        const double shrunk = fmax(pitch / 3, 1);
        const double share = fmin(diagonal * pitch / source->height, 1) / (shrunk * shrunk);
        most = MAX(most, (size_t)(share * (double)weft_image_packed_bytes(source)));
    }
    return MIN(plan->scene.count, TILE_SLOTS) * (most + 2 * (size_t)MAPPED_BYTES);
}

/* The work goes through phases, and takes the most that any one of them does. */
static size_t host_bytes(const WeftStitcher *stitcher, const Needs *needs) {
    const Plan *plan = &stitcher->plan;
    const bool is_cpu = device_memory(plan->device) == WEFT_MEMORY_HOST;
    size_t kept = plan->params.memory_taken + needs->host + (is_cpu ? needs->device : 0);
    size_t preparing = 0, measuring = needs->planning + needs->stage / 2;
    size_t drawing = plan->params.memory_for_rows + fill_bytes(plan, &stitcher->view);
    drawing += is_cpu ? window_bytes(&stitcher->windows, plan) : 0;
    if (!plan->params.spool) {
        kept += needs->fused + (is_cpu ? needs->all : 0);
    } else if (!is_cpu) {
        drawing += needs->given;
    } else {
        preparing = needs->prepared ? needs->given + needs->prepared : 0;
        measuring = MAX(measuring, needs->stage + needs->probed);
        /* A fill prepares the frames again, for its sketch. */
        drawing += MAX(needs->stage / 8 + MIN(bytes_read_by_window(stitcher),
                                              plan->scene.count * needs->given + needs->all),
                       plan->params.fills ? needs->given + needs->given / 2 + needs->prepared : 0);
    }
    return kept + MAX(MAX(needs->fusing, preparing), MAX(measuring, drawing));
}

/* The rig model needs its levels of all cameras, and a tile all of the cameras that meet in it. */
static size_t least_room(const Plan *plan, const Needs *needs) {
    const size_t tile = MIN(plan->scene.count, TILE_SLOTS) * needs->prepared;
    return MIN(MAX(needs->probed + needs->prepared, tile), needs->all);
}

static bool shrink(Windows *windows) {
    int *side = windows->width >= windows->height ? &windows->width : &windows->height;
    if (*side <= LEAST_WINDOW_SIDE)
        return false;
    *side /= 2;
    return true;
}

WeftStatus budget_plan(WeftStitcher *stitcher, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    Windows *windows = &stitcher->windows;
    const size_t limit = plan->params.memory_limit ? plan->params.memory_limit : SIZE_MAX;
    Needs needs = {0};
    count_model(stitcher, &needs);
    count_fusion(&stitcher->fusion, &needs);
    count_sources(stitcher, &needs);
    while (host_bytes(stitcher, &needs) > limit)
        if (!shrink(windows))
            return refuse(plan, host_bytes(stitcher, &needs), "memory", error);
    if (device_memory(plan->device) == WEFT_MEMORY_HOST)
        return WEFT_OK;
    needs.device += DRIVER_BYTES;
    const size_t least = needs.device + least_room(plan, &needs);
    while (least + window_bytes(windows, plan) > limit)
        if (!shrink(windows))
            return refuse(plan, least + window_bytes(windows, plan), "the GPU's memory", error);
    /* Whatever the limit, the sources take no more than half of what is free. */
    windows->room = MIN(limit - needs.device - window_bytes(windows, plan),
                        MAX(device_free_bytes(plan->device) / 2, least_room(plan, &needs)));
    return WEFT_OK;
}
