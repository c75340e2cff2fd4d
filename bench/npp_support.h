/* Calling NPP, NVIDIA's own library, as a peer. */
#ifndef WEFT_BENCH_NPP_SUPPORT_H
#define WEFT_BENCH_NPP_SUPPORT_H

#include <npp.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/device.h>

static inline void npp_insist(int status, const char *call) {
    if (status) {
        fprintf(stderr, "bench: %s failed with status %d\n", call, status);
        exit(1);
    }
}
#define CALL(name, ...) npp_insist(name(__VA_ARGS__), #name)
#define PLANE(image) (image).planes[0].data, (int)(image).planes[0].stride

static inline NppStreamContext describe_stream(WeftDevice *device) {
    struct cudaDeviceProp card;
    CALL(cudaGetDeviceProperties, &card, 0);
    return (NppStreamContext){.hStream = weft_device_queue(device),
                              .nMultiProcessorCount = card.multiProcessorCount,
                              .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                              .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                              .nSharedMemPerBlock = card.sharedMemPerBlock,
                              .nCudaDevAttrComputeCapabilityMajor = card.major,
                              .nCudaDevAttrComputeCapabilityMinor = card.minor};
}

#endif
