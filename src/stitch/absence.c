#include "stitch/absence.h"

#include "base/util.h"
#include "ops/staging.h"

#include <string.h>

static size_t flag_bytes(const Plan *plan) {
    return ROUND_UP((size_t)plan->scene.count, CACHE_LINE);
}

static size_t upload_bytes(const Plan *plan) {
    return flag_bytes(plan) + plan->scene.count * sizeof(Lens);
}

void absence_plan(Absence *absence, Plan *plan) {
    Arena *arena = &plan->model_arena;
    const Scene *scene = &plan->scene;
    const size_t bytes = flag_bytes(plan) + scene->lens_bytes;
    absence->is_absent = arena_host(arena, scene->count * sizeof *absence->is_absent);
    absence->is_back = arena_host(arena, scene->count * sizeof *absence->is_back);
    absence->upload = arena_pinned(arena, upload_bytes(plan));
    u8 *table = calloc(bytes, 1);
    if (table)
        memcpy(table + flag_bytes(plan), scene->lenses, scene->lens_bytes);
    absence->flags = arena_table(arena, table, bytes);
    absence->lenses = ref_plus(absence->flags, flag_bytes(plan));
}

void absence_measure(Absence *absence, const Plan *plan, const bool *absent) {
    absence->any_back = false;
    for (int camera = 0; camera < plan->scene.count; camera++) {
        absence->is_back[camera] = absence->is_absent[camera] && !absent[camera];
        absence->any_back |= absence->is_back[camera];
        absence->is_absent[camera] = absent[camera];
    }
}

void absence_blend(Absence *absence, const Plan *plan, bool *blended) {
    const int count = plan->scene.count;
    if (!memcmp(blended, absence->is_absent, count * sizeof *blended))
        return;
    fence_wait(plan->device, &absence->uploaded);
    Lens *lenses = (Lens *)(absence->upload + flag_bytes(plan));
    absence->count = 0;
    for (int camera = 0; camera < count; camera++) {
        absence->upload[camera] = blended[camera] = absence->is_absent[camera];
        absence->count += blended[camera];
        lenses[camera] = plan->scene.lenses[camera];
        /* As with a disabled camera, no ray lies within this cone. */
        if (blended[camera])
            lenses[camera].cone = -1e9f;
    }
    copy_table_queue(plan->device, COPY_UPLOAD, absence->upload, absence->flags,
                     upload_bytes(plan));
    fence_set(plan->device, &absence->uploaded, QUEUE_WORK);
}
