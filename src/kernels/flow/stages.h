/* The stages of the flow kernel. Each works on a table of items in every strip, and no item depends
 * on another. */
#ifndef WEFT_KERNELS_FLOW_STAGES_H
#define WEFT_KERNELS_FLOW_STAGES_H

#include "kernels/flow/follow.h"
#include "kernels/flow/islands.h"
#include "kernels/flow/match.h"
#include "kernels/flow/search.h"
#include "kernels/flow/smooth.h"

typedef struct Items {
    i32 columns, rows;
} Items;

/* How far beyond the strip a stage writes pixels. On warped strips, patches hardly move. */
INLINE i32 stage_pad(i32 stage) {
    return stage == FLOW_REDUCE ? STRIP_PAD : stage == FLOW_DETAIL ? DETAIL_PAD : PATCH_SIDE / 2;
}

INLINE Items stage_items(i32 stage, const Strip *strip) {
    const i32 columns = strip->width / NODE, rows = strip->height / NODE;
    Items items = {columns, rows};
    if (stage == FLOW_SAMPLE) {
        items.columns = corner_columns(strip);
        items.rows = 2 * corner_rows(strip);
    } else if (stage <= FLOW_WARP) {
        items.columns = strip->width + 2 * stage_pad(stage);
        items.rows = (stage == FLOW_WARP ? 1 : 2) * (strip->height + 2 * stage_pad(stage));
    } else if (stage == FLOW_ROW || stage == FLOW_ISLANDS) {
        items.rows = 1;
    } else if (stage == FLOW_PATHS) {
        items.columns = (columns + rows) / 2;
        items.rows = 2;
    } else if (stage == FLOW_COSTS || stage == FLOW_CHOOSE) {
        items.columns = columns / 2;
        items.rows = rows / 2;
    }
    return items;
}

INLINE void make_strip_row(i32 stage, const FlowArgs *args, const FlowData data, i32 index,
                           const Strip *strip, i32 row, i32 first, i32 end) {
    const i32 pad = stage_pad(stage), rows = strip->height + 2 * pad;
    const i32 side = row >= rows, y = row - side * rows - pad;
    if (stage == FLOW_REDUCE) {
        const Strip finer = data.strips[(args->level - 1) * args->strip_count + index];
        for (i32 column = first; column < end; column++)
            reduce_pixel(data, strip, &finer, side, column - pad, y);
        return;
    }
    if (stage == FLOW_WARP) {
        for (i32 column = first; column < end; column++)
            warp_pixel(args, data, strip, column - pad, y);
        return;
    }
    const i64 start = strip_pixel(strip, side, -pad, y), stride = strip->stride;
    GLOBAL const u16 *luma = data.luma + start;
    GLOBAL i16 *details = data.details + args->details + start;
    INDEPENDENT
    for (i64 column = first; column < end; column++)
        details[column] = detail_at(luma + column, stride);
}

INLINE void search_item(i32 stage, const FlowArgs *args, const FlowData data, i32 index,
                        const Strip *strip, const Strip *lattice, i32 column, i32 row, i32 part) {
    if (stage == FLOW_PATHS) {
        follow_path(args, data, lattice, column, row);
        return;
    }
    const Node expected = expected_flow(args, data, index, column, row);
    const Epipolar line = epipolar_at(strip, 2 * NODE, column, row);
    if (stage == FLOW_CHOOSE)
        choose_disparity(args, data, lattice, line, expected, column, row);
    else
        find_costs(args, data, strip, line, expected, node_site(strip, 2 * NODE, column, row), part,
                   costs_of(args, data, lattice, column, row));
}

/* Does the items of a row from column `first` up to `end`, in strip number `index`. */
INLINE void flow_stage(i32 stage, const FlowArgs *args, const SourceLayout layout,
                       const FlowData data, i32 index, const Strip *strip, i32 row, i32 first,
                       i32 end, i32 part) {
    if (stage > FLOW_SAMPLE && stage <= FLOW_WARP) {
        make_strip_row(stage, args, data, index, strip, row, first, end);
        return;
    }
    const Strip coarser = data.strips[(args->level + 1) * args->strip_count + index];
    for (i32 column = first; column < end; column++)
        if (stage == FLOW_SAMPLE)
            sample_square(args, layout, data, strip, column, row);
        else if (stage <= FLOW_CHOOSE)
            search_item(stage, args, data, index, strip, &coarser, column, row, part);
        else if (stage == FLOW_MATCH)
            match_node(args, data, strip, &coarser, column, row);
        else if (stage == FLOW_SMOOTH || stage == FLOW_RELAX)
            filter_node(stage, args, data, strip, column, row);
        else if (stage == FLOW_ROW)
            choose_row(args, data, strip, column);
        else if (stage == FLOW_ISLANDS)
            drop_islands(args, data, strip, column);
        else if (stage == FLOW_ACTIVITY)
            measure_activity(args, data, strip, column, row);
        else
            follow_node(args, data, strip, column, row);
}

#endif
