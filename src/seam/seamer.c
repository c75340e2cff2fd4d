#include "seam/seamer.h"

#include "base/error.h"
#include "ops/staging.h"
#include "seam/steady.h"

#include <string.h>

static bool is_live(const Seamer *seamer) {
    return seamer->params.mode == WEFT_SEAM_AUTO && !seamer->params.still;
}

static Loyalty first_loyalty(const Seamer *seamer) {
    return (Loyalty){WHOLE_COST, seamer->params.toll};
}

static WeftStatus plan_weave(Seamer *seamer, WeftError *error) {
    Arena *arena = &seamer->arena;
    if (seamer->has_weave || arena->failure.status)
        return arena_status(arena, error);
    const WeftSeamParams *costs = &seamer->params.costs;
    weave_plan(&seamer->weave, arena, &seamer->layout, seamer->labels,
               (CostArgs){.reach = costs->reach,
                          .outside = costs->outside,
                          .constant_cost = costs->constant,
                          .shuns_subjects = seamer->params.shuns_subjects});
    snapshot_plan(&seamer->unpinned.snapshot, arena, &seamer->weave);
    seamer->pins = arena_host(arena, WEFT_MAX_PINS * sizeof *seamer->pins);
    if (seamer->params.still)
        snapshot_plan(&seamer->centred, arena, &seamer->weave);
    TRY(arena_status(arena, error));
    if (seamer->params.still)
        snapshot_take(&seamer->centred, &seamer->weave);
    seamer->has_weave = true;
    return WEFT_OK;
}

WeftStatus seamer_plan(Seamer *seamer, WeftDevice *device, const SeamCanvas *canvas,
                       const SeamLayer *layers, int count, const u8 *coverage,
                       const SeamerParams *params, WeftError *error) {
    Arena *arena = &seamer->arena;
    const Layout *layout = &seamer->layout;
    arena->device = device;
    seamer->params = *params;
    TRY(layout_init(&seamer->layout, canvas, layers, count, coverage, error));
    TRY(shares_init(&seamer->shares, layout, device_pool(device), params->feather, error));
    seamer->labels = arena_host(arena, canvas_cells(canvas) * sizeof *seamer->labels);
    seamer->wanted = arena_host(arena, layout->cells + 1);
    seamer->shown = arena_pinned(arena, layout->cells + 1);
    seamer->weights = arena_device(arena, layout->cells + 1);
    TRY(arena_status(arena, error));
    shares_label_deepest(&seamer->shares, seamer->labels);
    shares_weigh(&seamer->shares, seamer->labels, 0, canvas->height, seamer->wanted);
    seamer->has_news = true;
    return params->mode == WEFT_SEAM_CENTRE ? WEFT_OK : plan_weave(seamer, error);
}

void seamer_release(Seamer *seamer) {
    if (!seamer->arena.device)
        return;
    fence_destroy(seamer->arena.device, &seamer->uploaded);
    fence_destroy(seamer->arena.device, &seamer->weave.pairs.measured);
    arena_release(&seamer->arena);
    shares_release(&seamer->shares);
    layout_release(&seamer->layout);
}

bool seamer_wants_cells(const Seamer *seamer) {
    const WeftSeamMode mode = seamer->params.mode;
    return seamer->weave.network.arc_count &&
           (mode == WEFT_SEAM_AUTO || (mode == WEFT_SEAM_HOLD && !seamer->frames) ||
            (seamer->pin_count && !seamer->is_measured));
}

static WeftStatus measure(Seamer *seamer, DeviceRef cells, WeftError *error) {
    pairs_measure(&seamer->weave.pairs, seamer->arena.device, cells,
                  is_live(seamer) ? seamer->frames : 0);
    seamer->weave.version++;
    TRY(device_status(seamer->arena.device, error));
    seamer->is_measured = true;
    return WEFT_OK;
}

static void apply_pins(Seamer *seamer) {
    pins_apply(&seamer->weave, &seamer->unpinned, seamer->pins, seamer->pin_count,
               first_loyalty(seamer));
    steady_begin(&seamer->weave);
    seamer->has_news = true;
}

static void find_afresh(Seamer *seamer) {
    Weave *weave = &seamer->weave;
    if (seamer->params.still && seamer->frames)
        snapshot_restore(&seamer->centred, weave);
    weave->anchor_count = 0;
    if (seamer->params.mode != WEFT_SEAM_CENTRE)
        weave_refine(weave, first_loyalty(seamer));
    apply_pins(seamer);
}

WeftStatus seamer_update(Seamer *seamer, DeviceRef cells, bool *changed, WeftError *error) {
    WeftDevice *device = seamer->arena.device;
    Territory *territory = &seamer->weave.territory;
    if (seamer_wants_cells(seamer)) {
        TRY(measure(seamer, cells, error));
        if (is_live(seamer) && seamer->frames)
            steady_follow(&seamer->weave, seamer->frames);
        else
            find_afresh(seamer);
    }
    seamer->frames++;
    if (territory->top < territory->bottom) {
        shares_weigh(&seamer->shares, seamer->labels, territory->top, territory->bottom,
                     seamer->wanted);
        territory->top = INT_MAX;
        territory->bottom = 0;
        seamer->is_fading = true;
    }
    if (!(*changed = seamer->has_news || seamer->is_fading))
        return WEFT_OK;
    fence_wait(device, &seamer->uploaded);
    if (seamer->has_news)
        memcpy(seamer->shown, seamer->wanted, seamer->layout.cells);
    seamer->is_fading =
        !seamer->has_news && !steady_fade(&seamer->weave, seamer->wanted, seamer->shown);
    seamer->has_news = false;
    copy_table_queue(device, COPY_UPLOAD, seamer->shown, seamer->weights, seamer->layout.cells + 1);
    fence_set(device, &seamer->uploaded, QUEUE_WORK);
    return device_status(device, error);
}

WeftStatus seamer_prepare(Seamer *seamer, DeviceRef cells, WeftError *error) {
    TRY(plan_weave(seamer, error));
    return seamer->is_measured ? WEFT_OK : measure(seamer, cells, error);
}

WeftStatus seamer_feather(const Seamer *seamer, int reach, u8 *weights, WeftError *error) {
    Sharing shares;
    const WeftStatus status =
        shares_init(&shares, &seamer->layout, device_pool(seamer->arena.device), reach, error);
    if (!status)
        shares_weigh(&shares, seamer->labels, 0, seamer->layout.canvas.height, weights);
    shares_release(&shares);
    return status;
}

WeftStatus seamer_set_pins(Seamer *seamer, const WeftSeamPin *pins, int count, WeftError *error) {
    if (count > WEFT_MAX_PINS)
        return FAIL(error, WEFT_ERROR_LIMIT, "there are %d pins; the limit is %d", count,
                    WEFT_MAX_PINS);
    if (!count && !seamer->pin_count)
        return WEFT_OK;
    TRY(plan_weave(seamer, error));
    for (seamer->pin_count = 0; seamer->pin_count < count; seamer->pin_count++)
        seamer->pins[seamer->pin_count] = pins[seamer->pin_count];
    if (seamer->is_measured)
        apply_pins(seamer);
    return WEFT_OK;
}
