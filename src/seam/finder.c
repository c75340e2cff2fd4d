#include "seam/finder.h"

#include "base/error.h"
#include "ops/staging.h"
#include "seam/temporal.h"

#include <stdlib.h>
#include <string.h>

/* A rig counts as moving for this many frames after it was seen to, since a vehicle stops at times,
 * and a smooth road shows no motion. */
enum { MOVING_FRAMES = 1800 };

static bool is_live(const SeamFinder *finder) {
    return finder->params.mode == WEFT_SEAM_AUTO && !finder->params.still;
}

static Hysteresis first_hysteresis(const SeamFinder *finder) {
    return (Hysteresis){COST_SCALE_ONE, finder->params.move_penalty};
}

static WeftStatus plan_optimizer(SeamFinder *finder, WeftError *error) {
    Arena *arena = &finder->arena;
    if (finder->has_optimizer || arena->failure.status)
        return arena_status(arena, error);
    const WeftSeamParams *costs = &finder->params.costs;
    u16 *off_centre_costs = NULL;
    if (finder->params.has_off_centre_cost && finder->layout.grid.sphere_height) {
        if (!(off_centre_costs = calloc(finder->layout.cells + 1, sizeof *off_centre_costs)))
            return FAIL_MEMORY(error);
        weighting_off_centre_costs(&finder->weighting, off_centre_costs);
    }
    optimizer_plan(&finder->optimizer, arena, &finder->layout, finder->labels,
                   (CostArgs){.reach = costs->reach,
                              .outside = costs->outside,
                              .constant_cost = costs->constant,
                              .has_motion_cost = finder->params.has_motion_cost},
                   off_centre_costs);
    free(off_centre_costs);
    snapshot_plan(&finder->unpinned.snapshot, arena, &finder->optimizer);
    finder->pins = arena_host(arena, WEFT_MAX_PINS * sizeof *finder->pins);
    snapshot_plan(&finder->initial, arena, &finder->optimizer);
    TRY(arena_status(arena, error));
    snapshot_take(&finder->initial, &finder->optimizer);
    finder->has_optimizer = true;
    return WEFT_OK;
}

WeftStatus seam_finder_plan(SeamFinder *finder, WeftDevice *device, const SeamGrid *grid,
                            const SeamLayer *layers, int count, const u8 *coverage,
                            const SeamFinderParams *params, WeftError *error) {
    Arena *arena = &finder->arena;
    const Layout *layout = &finder->layout;
    arena->device = device;
    arena->spool = params->spool;
    finder->params = *params;
    TRY(layout_init(&finder->layout, grid, layers, count, coverage, error));
    TRY(weighting_init(&finder->weighting, layout, device_pool(device), params->feather, error));
    const size_t label_bytes = grid_cell_count(grid) * sizeof *finder->labels;
    finder->owners = finder->labels = arena_host(arena, label_bytes);
    finder->relabelled = arena_host(arena, params->allows_absence ? label_bytes : 0);
    finder->heirs = arena_host(arena, params->allows_absence ? label_bytes : 0);
    finder->target_weights = arena_host(arena, layout->cells + 1);
    finder->current_weights = arena_pinned(arena, layout->cells + 1);
    finder->weights = arena_device(arena, layout->cells + 1);
    TRY(arena_status(arena, error));
    weighting_initial_labels(&finder->weighting, finder->labels);
    weighting_compute(&finder->weighting, finder->labels, 0, grid->height, finder->target_weights);
    finder->skips_fade = true;
    return params->mode == WEFT_SEAM_CENTRE ? WEFT_OK : plan_optimizer(finder, error);
}

void seam_finder_release(SeamFinder *finder) {
    if (!finder->arena.device)
        return;
    fence_destroy(finder->arena.device, &finder->uploaded);
    fence_destroy(finder->arena.device, &finder->optimizer.pairs.measured);
    arena_release(&finder->arena);
    weighting_release(&finder->weighting);
    layout_release(&finder->layout);
}

static bool lacks_layers(const SeamFinder *finder) {
    return finder->owners != finder->labels;
}

/* Brings the owners up to date with the labels, in the rows from `top` up to `bottom`. */
static void find_owners(SeamFinder *finder, int top, int bottom) {
    const size_t width = (size_t)finder->layout.grid.width;
    if (!lacks_layers(finder))
        return;
    for (size_t cell = top * width; cell < bottom * width; cell++) {
        const u16 label = finder->labels[cell];
        finder->owners[cell] =
            label != SEAM_NO_LAYER && finder->layout.absent[label] ? finder->heirs[cell] : label;
    }
}

void seam_finder_set_absent(SeamFinder *finder, const bool *absent) {
    Layout *layout = &finder->layout;
    if (!memcmp(layout->absent, absent, layout->count * sizeof *absent))
        return;
    finder->has_other_layers = true;
    finder->owners = finder->labels;
    for (int layer = 0; layer < layout->count; layer++) {
        finder->catches_up |= finder->left_out[layer] && !absent[layer];
        layout->absent[layer] = absent[layer];
        finder->owners = absent[layer] ? finder->relabelled : finder->owners;
    }
    if (lacks_layers(finder))
        weighting_initial_labels(&finder->weighting, finder->heirs);
}

bool seam_finder_needs_cells(const SeamFinder *finder) {
    const WeftSeamMode mode = finder->params.mode;
    return finder->optimizer.network.arc_count &&
           (mode == WEFT_SEAM_AUTO || (mode == WEFT_SEAM_HOLD && !finder->frames) ||
            (finder->pin_count && !finder->is_measured) || finder->catches_up);
}

static void queue_costs(SeamFinder *finder, DeviceRef cells) {
    const i64 frame = is_live(finder) ? finder->frames : 0;
    pairs_measure(&finder->optimizer.pairs, finder->arena.device, cells, !frame,
                  frame < finder->moves_until);
}

static WeftStatus wait_for_costs(SeamFinder *finder, WeftError *error) {
    fence_wait(finder->arena.device, &finder->optimizer.pairs.measured);
    finder->optimizer.version++;
    TRY(device_status(finder->arena.device, error));
    finder->is_measured = true;
    finder->has_old_costs = false;
    return WEFT_OK;
}

void seam_finder_measure(SeamFinder *finder, DeviceRef cells) {
    if (seam_finder_needs_cells(finder))
        queue_costs(finder, cells);
    else
        finder->has_old_costs = finder->params.mode == WEFT_SEAM_CENTRE;
}

static void apply_pins(SeamFinder *finder) {
    pins_apply(&finder->optimizer, &finder->unpinned, finder->pins, finder->pin_count,
               first_hysteresis(finder));
    temporal_reset(&finder->optimizer);
    finder->skips_fade = true;
    memset(finder->left_out, 0, sizeof finder->left_out);
    const Pairs *pairs = &finder->optimizer.pairs;
    for (const Pair *pair = pairs->list; pair < pairs->list + pairs->count; pair++)
        for (int side = 0; side < 2 && pair->age == UNMEASURED; side++)
            finder->left_out[pair->layers[side]] = finder->layout.absent[pair->layers[side]];
}

static void search_from_scratch(SeamFinder *finder) {
    SeamOptimizer *optimizer = &finder->optimizer;
    if (finder->params.still && finder->frames)
        snapshot_restore(&finder->initial, optimizer);
    optimizer->placed_pin_count = 0;
    if (finder->params.mode != WEFT_SEAM_CENTRE)
        optimizer_refine(optimizer, first_hysteresis(finder));
    apply_pins(finder);
}

static void catch_up(SeamFinder *finder) {
    SeamOptimizer *optimizer = &finder->optimizer;
    const Network *network = &optimizer->network;
    for (Arc *arc = network->arcs; arc < network->arcs + network->arc_count; arc++) {
        const int *layers = arc->layers;
        if (finder->params.mode != WEFT_SEAM_CENTRE &&
            (finder->left_out[layers[0]] || finder->left_out[layers[1]]))
            optimizer_reroute_arc(optimizer, arc, first_hysteresis(finder), 0);
    }
    apply_pins(finder);
}

/* In the frame in which a rig starts to move, the costs still take the scenery for a subject, so
 * the seams wait for the next. */
static void follow_frame(SeamFinder *finder) {
    const bool moves = temporal_rig_moves(&finder->optimizer);
    if (!moves || finder->optimizer.pairs.args.rig_moves)
        temporal_update(&finder->optimizer, finder->frames);
    if (moves)
        finder->moves_until = finder->frames + MOVING_FRAMES;
}

WeftStatus seam_finder_update(SeamFinder *finder, bool *changed, WeftError *error) {
    WeftDevice *device = finder->arena.device;
    LabelMap *label_map = &finder->optimizer.label_map;
    if (seam_finder_needs_cells(finder)) {
        TRY(wait_for_costs(finder, error));
        if (finder->catches_up && finder->frames && !finder->params.still)
            catch_up(finder);
        else if (is_live(finder) && finder->frames)
            follow_frame(finder);
        else
            search_from_scratch(finder);
    }
    finder->frames++;
    if (finder->has_other_layers) {
        label_map->top = 0;
        label_map->bottom = finder->layout.grid.height;
        finder->skips_fade = true;
    }
    finder->has_other_layers = finder->catches_up = false;
    if (label_map->top < label_map->bottom) {
        find_owners(finder, label_map->top, label_map->bottom);
        weighting_compute(&finder->weighting, finder->owners, label_map->top, label_map->bottom,
                          finder->target_weights);
        label_map->top = INT_MAX;
        label_map->bottom = 0;
        finder->is_fading = true;
    }
    if (!(*changed = finder->skips_fade || finder->is_fading || finder->is_overwritten))
        return WEFT_OK;
    fence_wait(device, &finder->uploaded);
    if (finder->skips_fade)
        memcpy(finder->current_weights, finder->target_weights, finder->layout.cells);
    finder->is_fading =
        finder->is_fading && !finder->skips_fade &&
        !temporal_fade(&finder->optimizer, finder->target_weights, finder->current_weights);
    finder->skips_fade = finder->is_overwritten = false;
    copy_table_queue(device, COPY_UPLOAD, finder->current_weights, finder->weights,
                     finder->layout.cells + 1);
    fence_set(device, &finder->uploaded, QUEUE_WORK);
    return device_status(device, error);
}

WeftStatus seam_finder_prepare(SeamFinder *finder, DeviceRef cells, WeftError *error) {
    TRY(plan_optimizer(finder, error));
    if (finder->is_measured && !finder->has_old_costs)
        return WEFT_OK;
    queue_costs(finder, cells);
    return wait_for_costs(finder, error);
}

void seam_finder_reset(SeamFinder *finder) {
    if (finder->has_optimizer)
        snapshot_restore(&finder->initial, &finder->optimizer);
    find_owners(finder, 0, finder->layout.grid.height);
    memset(finder->left_out, 0, sizeof finder->left_out);
    finder->frames = finder->moves_until = 0;
    finder->is_measured = false;
    finder->skips_fade = true;
}

WeftStatus seam_finder_feather(const SeamFinder *finder, int reach, u8 *weights, WeftError *error) {
    Weighting weighting;
    const WeftStatus status = weighting_init(&weighting, &finder->layout,
                                             device_pool(finder->arena.device), reach, error);
    if (!status)
        weighting_compute(&weighting, finder->owners, 0, finder->layout.grid.height, weights);
    weighting_release(&weighting);
    return status;
}

WeftStatus seam_finder_set_pins(SeamFinder *finder, const WeftSeamPin *pins, int count,
                                WeftError *error) {
    if (count > WEFT_MAX_PINS)
        return FAIL(error, WEFT_ERROR_LIMIT, "there are %d pins; the limit is %d", count,
                    WEFT_MAX_PINS);
    if (!count && !finder->pin_count)
        return WEFT_OK;
    TRY(plan_optimizer(finder, error));
    for (finder->pin_count = 0; finder->pin_count < count; finder->pin_count++)
        finder->pins[finder->pin_count] = pins[finder->pin_count];
    if (finder->is_measured)
        apply_pins(finder);
    find_owners(finder, 0, finder->layout.grid.height);
    return WEFT_OK;
}
