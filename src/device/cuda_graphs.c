#include "device/cuda_graphs.h"

#include <stdlib.h>
#include <string.h>

/* A graph that differs in more launches than this is worth a copy of its own, while there is room.
 */
enum { CHEAP_UPDATES = 4 };

struct CudaGraph {
    void *graph, *executable, *nodes[BATCH_LAUNCHES];
    u64 last_use;
    int count;
    HeldLaunch launches[];
};

void cuda_describe_launch(void *function, const Kernel *kernel, const KernelShape *shape,
                          const DeviceRef *buffers, const void *args, CudaLaunch *described) {
    for (int index = 0; index < kernel->buffer_count; index++) {
        described->addresses[index] = ref_address(buffers[index]);
        described->parameters[index] = &described->addresses[index];
    }
    described->parameters[kernel->buffer_count] = (void *)args;
    described->node =
        (CudaKernelNode){function,
                         {(unsigned)shape->blocks[0], (unsigned)shape->blocks[1], 1},
                         {(unsigned)shape->threads[0], (unsigned)shape->threads[1], 1},
                         .parameters = described->parameters};
}

static void describe(void *function, const HeldLaunch *launch, CudaLaunch *described) {
    cuda_describe_launch(function, launch->kernel, &launch->shape, launch->buffers, launch->args,
                         described);
}

/* Both launches are of one entry point. */
static bool differ(const HeldLaunch *a, const HeldLaunch *b) {
    return memcmp(a->args, b->args, a->kernel->args_size) != 0 ||
           memcmp(a->buffers, b->buffers, a->kernel->buffer_count * sizeof *a->buffers) != 0 ||
           memcmp(a->shape.blocks, b->shape.blocks, sizeof a->shape.blocks) != 0 ||
           memcmp(a->shape.threads, b->shape.threads, sizeof a->shape.threads) != 0;
}

/* Returns how many of the graph's launches must be updated, or -1 if it has other kernels or
 * another order. */
static int count_updates(const CudaGraph *graph, const HeldLaunch *launches, int count) {
    if (!graph || graph->count != count)
        return -1;
    int updates = 0;
    for (int index = 0; index < count; index++) {
        const HeldLaunch *kept = &graph->launches[index], *launch = &launches[index];
        if (kept->kernel != launch->kernel || kept->shape.entry != launch->shape.entry ||
            kept->follows != launch->follows)
            return -1;
        updates += differ(kept, launch);
    }
    return updates;
}

/* The driver puts off destroying a graph until its launches have run. */
static void destroy(CudaGraph **place, const CudaApi *api) {
    CudaGraph *graph = *place;
    if (graph && graph->executable)
        api->cuGraphExecDestroy(graph->executable);
    if (graph && graph->graph)
        api->cuGraphDestroy(graph->graph);
    free(graph);
    *place = NULL;
}

static int build(CudaGraph **place, const CudaApi *api, const HeldLaunch *launches,
                 void *const *functions, int count) {
    destroy(place, api);
    CudaGraph *graph = *place = calloc(1, sizeof *graph + count * sizeof *launches);
    if (!graph)
        return CUDA_OUT_OF_MEMORY;
    graph->count = count;
    memcpy(graph->launches, launches, count * sizeof *launches);
    int result = api->cuGraphCreate(&graph->graph, 0);
    for (int index = 0; index < count && !result; index++) {
        void *earlier[BATCH_LAUNCHES];
        size_t earlier_count = 0;
        for (int other = 0; other < index; other++)
            if (launches[index].follows >> other & 1)
                earlier[earlier_count++] = graph->nodes[other];
        CudaLaunch described;
        describe(functions[index], &launches[index], &described);
        result = api->cuGraphAddKernelNode(&graph->nodes[index], graph->graph,
                                           earlier_count ? earlier : NULL, earlier_count,
                                           &described.node);
    }
    return result ? result
                  : api->cuGraphInstantiate_v2(&graph->executable, graph->graph, NULL, NULL, 0);
}

/* An update affects only later launches of the graph, so one may still be running. */
static int update(CudaGraph *graph, const CudaApi *api, const HeldLaunch *launches,
                  void *const *functions) {
    int result = 0;
    for (int index = 0; index < graph->count && !result; index++) {
        if (!differ(&graph->launches[index], &launches[index]))
            continue;
        CudaLaunch described;
        describe(functions[index], &launches[index], &described);
        graph->launches[index] = launches[index];
        result = api->cuGraphExecKernelNodeSetParams(graph->executable, graph->nodes[index],
                                                     &described.node);
    }
    return result;
}

static u64 last_use(const CudaGraph *graph) {
    return graph ? graph->last_use : 0;
}

int cuda_graphs_launch(CudaGraphs *graphs, const CudaApi *api, const HeldLaunch *launches,
                       void *const *functions, int count, void *stream) {
    CudaGraph **nearest = NULL, **oldest = graphs->kept;
    int fewest = count + 1;
    for (CudaGraph **place = graphs->kept; place < graphs->kept + KEPT_GRAPHS && fewest; place++) {
        const int updates = count_updates(*place, launches, count);
        if (updates >= 0 && updates < fewest) {
            nearest = place;
            fewest = updates;
        }
        oldest = last_use(*place) < last_use(*oldest) ? place : oldest;
    }
    const bool reuses = nearest && (fewest <= CHEAP_UPDATES || *oldest);
    CudaGraph **place = reuses ? nearest : oldest;
    const int result = reuses ? update(*place, api, launches, functions)
                              : build(place, api, launches, functions, count);
    if (result) {
        destroy(place, api);
        return result;
    }
    (*place)->last_use = ++graphs->launch_count;
    return api->cuGraphLaunch((*place)->executable, stream);
}

void cuda_graphs_release(CudaGraphs *graphs, const CudaApi *api) {
    for (int index = 0; index < KEPT_GRAPHS; index++)
        destroy(&graphs->kept[index], api);
}
