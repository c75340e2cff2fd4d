/* The flow kernels' jobs on the CPU, which are compiled for each instruction set. */
#ifndef WEFT_KERNELS_FLOW_CPU_H
#define WEFT_KERNELS_FLOW_CPU_H

#include "kernels/flow/bend.h"
#include "kernels/flow/stages.h"
#include "kernels/kernel.h"
#ifdef VECTOR_BYTES
#include "kernels/flow/runs_simd.h"
#endif

enum { LEAST_FLOW_JOBS = 16, BENDS_A_JOB = 1024 };

DECLARE_CPU_KERNEL(flow);
DECLARE_CPU_KERNEL(bend);

static inline int jobs_a_strip(const FlowArgs *args) {
    return (LEAST_FLOW_JOBS + args->strip_count - 1) / args->strip_count;
}

static inline int bend_items_a_job(const BendArgs *args) {
    return args->stage == BEND_POSITIONS ? BENDS_A_JOB / 8 : BENDS_A_JOB;
}

INLINE void run_flow_stage(i32 stage, const KernelCall *call, int job) {
    const FlowArgs args = *(const FlowArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const FlowData data = {(const Strip *)buffers[FLOW_STRIPS],
                           (const StripCorner *)buffers[FLOW_CORNERS],
                           buffers[FLOW_FRAMES],
                           (const WarpCamera *)buffers[FLOW_CAMERAS],
                           (u16 *)buffers[FLOW_LUMA],
                           (i16 *)buffers[FLOW_DETAILS],
                           (DisparityCosts *)buffers[FLOW_VOLUME],
                           (Match *)buffers[FLOW_MATCHES],
                           (Node *)buffers[FLOW_NODES],
                           (Activity *)buffers[FLOW_ACTIVITIES]};
    const i32 parts = jobs_a_strip(&args), index = job / parts;
    const Strip strip = data.strips[args.level * args.strip_count + index];
    const Items items = stage_items(stage, &strip);
    const i64 count = (i64)items.columns * items.rows;
    const i32 end = (i32)(count * (job % parts + 1) / parts);
    for (i32 at = (i32)(count * (job % parts) / parts); at < end;) {
        const i32 row = at / items.columns, first = at % items.columns;
        const i32 length = imin(items.columns - first, end - at);
#ifdef VECTOR_BYTES
        const i32 done = flow_run(stage, &args, data, &strip, row, first, length);
        at += done;
        if (done)
            continue;
#endif
        flow_stage(stage, &args, args.source, data, index, &strip, row, first, first + length, 0);
        at += length;
    }
}

/* Each stage is compiled on its own. */
#define STAGE_FUNCTION(stage, name)                                                                \
    NOINLINE void name(const KernelCall *call, int job) {                                          \
        run_flow_stage(stage, call, job);                                                          \
    }
EACH_FLOW_STAGE(STAGE_FUNCTION)

INLINE void flow_job(const KernelCall *call, int job) {
#define STAGE_POINTER(stage, name) name,
    static CpuKernel *const stages[FLOW_STAGES] = {EACH_FLOW_STAGE(STAGE_POINTER)};
    stages[((const FlowArgs *)call->args)->stage](call, job);
}

/* Takes probes while they are one camera's, and returns how many. The few smaller ones, which lie
 * at the frame's edge, are then bent again one by one. */
INLINE i32 bend_probe_batch(const BendArgs *args, const BendData data, i32 first, i32 end) {
    const Probe *probes = (const Probe *)data.items + first;
    i32 count = 0, largest = 0;
    for (; count < imin(end - first, POINT_BATCH) && probes[count].camera == probes->camera;
         count++)
        largest = imax(largest, probes[count].size_log2);
    bend_probes(args, data, first, count, largest);
    EACH_POINT {
        if (probes[at].size_log2 != largest)
            bend_probe(args, data, first + at);
    }
    return count;
}

INLINE void bend_job(const KernelCall *call, int job) {
    const BendArgs args = *(const BendArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const BendData data = {buffers[BEND_ITEMS],
                           buffers[BEND_DETAILS],
                           (const i32 *)buffers[BEND_MEMBERS],
                           (const Strip *)buffers[BEND_STRIPS],
                           (const Node *)buffers[BEND_NODES],
                           (const Lens *)buffers[BEND_LENSES],
                           (Bend *)buffers[BEND_FIELD],
                           buffers[BEND_RESULTS]};
    const i32 size = bend_items_a_job(&args), end = imin((job + 1) * size, args.count);
    for (i32 index = job * size; index < end; index++)
        if (args.stage == BEND_RAYS) {
            bend_rays(&args, data, index);
        } else if (args.stage == BEND_POSITIONS) {
            const BendRun run = ((const BendRun *)data.items)[index];
            bend_positions(data, run, 0, run.count);
        } else {
            index += bend_probe_batch(&args, data, index, end) - 1;
        }
}

#endif
