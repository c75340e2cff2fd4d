#include "flow/field.h"

#include "base/error.h"
#include "base/util.h"
#include "flow/shares.h"
#include "kernels/bands/pyramid.h"
#include "kernels/flow/strip.h"

#include <string.h>

/* A member of a cell. The camera is NO_INDEX if it is not bent there. */
typedef struct Entry {
    int camera, x;
    Bend position;
} Entry;

/* The indices in a row's cells count from the row's start, until the rows are joined. */
typedef struct Row {
    ByteVector cells, links, entries;
} Row;

typedef struct Nearby {
    int camera;
    Points positions;
} Nearby;

typedef struct Builder {
    const FlowRig *rig;
    const FlowPairs *pairs;
    const Strip *strips;
    Row *rows;
    Nearby *nearby; /* For each thread, both of these have room for every camera. */
    Member *candidates;
    Roi *rois;
    int field_size; /* in bends, with the ROIs at its start */
} Builder;

#define EACH_ENTRY(row)                                                                            \
    for (const Entry *entry = (const Entry *)(row)->entries.data,                                  \
                     *end = entry + (row)->entries.bytes / sizeof(Entry);                          \
         entry != end; entry++)

/* Lists the cameras that may take part in any of a run of cells, and returns how many there are. */
static int find_nearby(const FlowRig *rig, const Points *rays, int count, Nearby *nearby) {
    const int middle = count / 2;
    const float reach = (float)rig->scale.wide_reach +
                        (float)((middle + 1) << rig->scale.field_level) / rig->grid.scale[0];
    int found = 0;
    for (int camera = 0; camera < rig->count; camera++)
        if (may_see(&rig->lenses[camera], rays->x[middle], rays->y[middle], rays->z[middle], reach))
            nearby[found++] = (Nearby){camera, *rays};
    for (int index = 0; index < found && found > 1; index++)
        rays_to_positions(&rig->lenses[nearby[index].camera], count, &nearby[index].positions);
    return found;
}

/* Completes a link with what follows from its strip and its cell's ray. */
static void orient_link(BendLink *link, const Strip *strip, const float ray[3]) {
    const float *pole = strip->baseline;
    const float height = pole[0] * ray[0] + pole[1] * ray[1] + pole[2] * ray[2];
    const float scale = strip->pitch[1] * real_inverse_sqrt(real_max(1 - height * height, 0.01f));
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        link->axes[0][axis] = (pole[next] * ray[last] - pole[last] * ray[next]) * strip->pitch[0];
        link->axes[1][axis] = (pole[axis] - height * ray[axis]) * scale;
    }
    for (int along = 0; along < 2; along++) {
        const float *step = link->axes[along];
        link->inverse_lengths[along] =
            real_inverse((step[0] * step[0] + step[1] * step[1] + step[2] * step[2]) * NODE);
    }
    link->share = share_at(strip, (link->at[1] + 0.5f) * NODE);
}

static void add_cell(Row *row, int x, const float ray[3], const CellShares *shares) {
    const BendCell cell = {{ray[0], ray[1], ray[2]},
                           (i32)(row->links.bytes / sizeof(BendLink)),
                           (i32)(row->entries.bytes / sizeof(Entry)),
                           (i16)shares->link_count,
                           (i16)shares->member_count};
    byte_vector_append(&row->cells, &cell, sizeof cell);
    byte_vector_append(&row->links, shares->links, shares->link_count * sizeof(BendLink));
    for (const Member *member = shares->members; member < shares->members + shares->member_count;
         member++) {
        const Entry entry = {member->is_bent ? member->camera : NO_INDEX, x, member->position};
        byte_vector_append(&row->entries, &entry, sizeof entry);
    }
}

static void build_row(void *context, int y, int worker) {
    const Builder *builder = context;
    const FlowRig *rig = builder->rig;
    const int width = rig->scale.field.level.width;
    Nearby *nearby = builder->nearby + (size_t)worker * rig->count;
    Member *candidates = builder->candidates + (size_t)worker * rig->count;
    for (int left = 0; left < width; left += POINT_BATCH) {
        const int length = MIN(POINT_BATCH, width - left);
        Points rays;
        flow_field_rays(rig, left, y, length, &rays);
        const int near = find_nearby(rig, &rays, length, nearby);
        for (int at = 0; at < length && near > 1; at++) {
            const float ray[3] = {rays.x[at], rays.y[at], rays.z[at]};
            int count = 0;
            for (const Nearby *one = nearby; one < nearby + near; one++) {
                const Bend position = {one->positions.x[at], one->positions.y[at]};
                candidates[count] = shares_candidate(rig, one->camera, ray,
                                                     one->positions.valid[at] ? &position : NULL);
                count += candidates[count].share > 0;
            }
            if (count < 2)
                continue;
            CellShares shares;
            shares_solve(rig, builder->pairs, ray, candidates, count, &shares);
            for (BendLink *link = shares.links; link < shares.links + shares.link_count; link++)
                orient_link(link, &builder->strips[link->strip], ray);
            if (shares.link_count)
                add_cell(&builder->rows[y], left + at, ray, &shares);
        }
    }
}

/* Each ROI has a border of cells that are never bent, except at the field's own edges. */
static bool lay_out_rois(Builder *builder) {
    const Level level = builder->rig->scale.field.level;
    const SeamGrid grid = {.width = level.width, .height = level.height, .wrap = level.wraps};
    const int count = builder->rig->count;
    bool *used = calloc(count, level.width);
    for (int y = 0; used && y < level.height; y++)
        EACH_ENTRY(&builder->rows[y]) {
            if (entry->camera == NO_INDEX)
                continue;
            Box *box = &builder->rois[entry->camera].box;
            box->y = box->height ? box->y : MAX(y - 1, 0);
            box->height = MIN(y + 2, level.height) - box->y;
            for (int x = entry->x - 1; x <= entry->x + 1; x++)
                used[entry->camera * level.width +
                     CLAMP(grid_column(&grid, x), 0, level.width - 1)] = true;
        }
    builder->field_size = (int)DIVIDE_UP(count * sizeof(Roi), sizeof(Bend));
    for (int camera = 0; used && camera < count; camera++) {
        Roi *roi = &builder->rois[camera];
        if (roi->box.height)
            grid_column_span(&grid, used + (size_t)camera * level.width, &roi->box.x,
                             &roi->box.width);
        roi->first = builder->field_size;
        builder->field_size += roi->box.width * roi->box.height;
    }
    free(used);
    return used;
}

static int field_index(const Builder *builder, const Entry *entry, int y) {
    const Roi *roi = &builder->rois[entry->camera];
    return roi->first + (y - roi->box.y) * roi->box.width +
           roi_column(builder->rig->scale.field.level, roi->box, entry->x);
}

/* Makes the tables of members and of positions. `is_bent` gets a flag for each of the bends. */
static void list_members(FieldTables *tables, Arena *arena, const Builder *builder, bool *is_bent) {
    Bend *positions = calloc(builder->field_size, sizeof *positions);
    ByteVector members = {0};
    int link_count = 0;
    for (int y = 0; positions && y < builder->rig->scale.field.level.height; y++) {
        const Row *row = &builder->rows[y];
        BendCell *cells = (BendCell *)row->cells.data;
        for (size_t at = 0; at < row->cells.bytes / sizeof *cells; at++, tables->cell_count++) {
            cells[at].first_link += link_count;
            cells[at].first_member += (i32)(members.bytes / sizeof(i32));
        }
        link_count += (int)(row->links.bytes / sizeof(BendLink));
        members.failed |= row->entries.failed;
        EACH_ENTRY(row) {
            const i32 index = entry->camera == NO_INDEX ? NO_INDEX : field_index(builder, entry, y);
            byte_vector_append(&members, &index, sizeof index);
            if (index != NO_INDEX) {
                positions[index] = entry->position;
                is_bent[index] = true;
            }
        }
    }
    tables->members = arena_join(arena, &members, 0, 1);
    tables->positions = arena_table(arena, positions, builder->field_size * sizeof *positions);
}

static void list_runs(FieldTables *tables, Arena *arena, const Builder *builder,
                      const bool *is_bent) {
    ByteVector runs = {0};
    for (int camera = 0; camera < builder->rig->count; camera++) {
        const Roi *roi = &builder->rois[camera];
        const int end = roi->first + roi->box.width * roi->box.height;
        for (int at = roi->first; at < end;) {
            BendRun run = {camera, at, 0};
            while (run.count < POINT_BATCH && at + run.count < end && is_bent[at + run.count])
                run.count++;
            if (run.count)
                byte_vector_append(&runs, &run, sizeof run);
            at += MAX(run.count, 1);
        }
    }
    tables->run_count = (int)(runs.bytes / sizeof(BendRun));
    tables->runs = arena_join(arena, &runs, 0, 1);
}

static bool build(FieldTables *tables, Arena *arena, Builder *builder) {
    const int height = builder->rig->scale.field.level.height;
    pool_run(device_pool(arena->device), height, build_row, builder);
    bool *is_bent = lay_out_rois(builder) ? calloc(builder->field_size, 1) : NULL;
    if (!is_bent)
        return false;
    list_members(tables, arena, builder, is_bent);
    list_runs(tables, arena, builder, is_bent);
    free(is_bent);
    tables->cells = arena_join(arena, &builder->rows->cells, sizeof(Row), height);
    tables->links = arena_join(arena, &builder->rows->links, sizeof(Row), height);
    tables->rays = arena_device(arena, builder->field_size * sizeof(BentRay));
    tables->field_bytes = builder->field_size * sizeof(Bend);
    for (int turn = 0; turn < 2; turn++) {
        Bend *field = calloc(builder->field_size, sizeof *field);
        if (field)
            memcpy(field, builder->rois, builder->rig->count * sizeof(Roi));
        tables->fields[turn] = arena_table(arena, field, tables->field_bytes);
    }
    return true;
}

void field_plan(FieldTables *tables, Arena *arena, const FlowRig *rig, const FlowPairs *pairs,
                const Strip *strips) {
    const size_t room = (size_t)pool_threads(device_pool(arena->device)) * rig->count;
    const int height = rig->scale.field.level.height;
    Builder builder = {rig,
                       pairs,
                       strips,
                       calloc(height, sizeof(Row)),
                       malloc(room * sizeof(Nearby)),
                       malloc(room * sizeof(Member)),
                       calloc(rig->count, sizeof(Roi)),
                       0};
    if (!builder.rows || !builder.nearby || !builder.candidates || !builder.rois ||
        !build(tables, arena, &builder))
        (void)FAIL_MEMORY(&arena->failure);
    for (int y = 0; builder.rows && y < height; y++) {
        free(builder.rows[y].cells.data);
        free(builder.rows[y].links.data);
        free(builder.rows[y].entries.data);
    }
    free(builder.rows);
    free(builder.nearby);
    free(builder.candidates);
    free(builder.rois);
}
