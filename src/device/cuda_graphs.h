/* Replays batches of launches as CUDA graphs, which costs the host one call in place of many, and
 * lets branches overlap. */
#ifndef WEFT_DEVICE_CUDA_GRAPHS_H
#define WEFT_DEVICE_CUDA_GRAPHS_H

#include "device/batch.h"
#include "device/cuda_api.h"

/* Frames take turns with their buffers, so one stitcher cycles through several graphs. */
enum { KEPT_GRAPHS = 48 };

typedef struct CudaGraph CudaGraph;

/* Initialise it to zeros. The calls need the device's context to be current. */
typedef struct CudaGraphs {
    CudaGraph *kept[KEPT_GRAPHS];
    u64 launch_count;
} CudaGraphs;

/* A launch as the driver takes it. It points into itself and into `args`. */
typedef struct CudaLaunch {
    CudaKernelNode node;
    void *addresses[KERNEL_MAX_BUFFERS], *parameters[KERNEL_MAX_BUFFERS + 1];
} CudaLaunch;

void cuda_describe_launch(void *function, const Kernel *kernel, const KernelShape *shape,
                          const DeviceRef *buffers, const void *args, CudaLaunch *described);

/* `functions` has the driver's handle for each launch. Returns the driver's result. */
int cuda_graphs_launch(CudaGraphs *graphs, const CudaApi *api, const HeldLaunch *launches,
                       void *const *functions, int count, void *stream);
void cuda_graphs_release(CudaGraphs *graphs, const CudaApi *api);

#endif
