#include "stitch/parallax.h"

#include "base/util.h"

void parallax_plan(Flow *flow, Plan *plan, const SeamFinder *finder) {
    if (!plan_has_flow(plan))
        return;
    const FlowRig rig = {.lenses = plan->scene.lenses,
                         .count = plan->scene.count,
                         .mip_levels = plan->flow_levels,
                         .source = plan->formats.layout,
                         .has_headroom = plan_has_radiance(plan),
                         .still = plan->params.still,
                         .grid = plan->grid.geometry,
                         .layout = &finder->layout,
                         .depths = finder->weighting.depths,
                         .scale = plan->flow_scale};
    flow_plan(flow, &plan->model_arena, &rig, plan->lenses);
}

BentProbes parallax_upload_probes(Plan *plan, const Overlaps *overlaps, Probe *list, int count,
                                  int bent_count, const u32 *cells) {
    Arena *arena = &plan->model_arena;
    const size_t bytes = count * sizeof *list;
    BentProbes probes = {.count = bent_count};
    if (list && plan_has_flow(plan)) {
        ProbePlace *places = alloc_aligned(bent_count * sizeof *places);
        for (int index = 0; places && index < bent_count; index++) {
            const Probe *probe = &list[index];
            const SeamLayer *layer = &overlaps->layers[probe->camera];
            const int cell = (int)((cells ? cells[probe->cell] : probe->cell) - layer->offset);
            places[index] = (ProbePlace){
                (u16)grid_column(&plan->grid.cells, layer->x + cell % layer->width),
                (u16)(layer->y + cell / layer->width), plan->probe_levels[probe->camera]};
        }
        probes.places = arena_table(arena, places, bent_count * sizeof *places);
        probes.moved = arena_table_copy(arena, list, bytes);
    }
    probes.given = arena_table(arena, list, bytes);
    return probes;
}
