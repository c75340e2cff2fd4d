/* Stitches frames in the program's own CUDA memory, in its own stream. Build it with nvcc. */
#include "common.h"

#include <cuda_runtime_api.h>

static void check_cuda(cudaError_t result) {
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}

static WeftImage on_the_card(WeftImage image, int fill, cudaStream_t stream) {
    void *data;
    check_cuda(cudaMalloc(&data, weft_image_packed_bytes(&image)));
    check_cuda(cudaMemsetAsync(data, fill, weft_image_packed_bytes(&image), stream));
    weft_image_wrap(&image, data);
    image.memory = WEFT_MEMORY_CUDA;
    return image;
}

int main(void) {
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));
    WeftDeviceParams params;
    weft_device_defaults(&params, sizeof params);
    params.name = "cuda";
    params.queue = stream;
    params.asynchronous = true;

    const WeftImage shape = {.format = WEFT_FORMAT_NV12, .width = SIDE, .height = SIDE};
    const WeftImage frames[2] = {on_the_card(shape, 128, stream), on_the_card(shape, 128, stream)};
    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftRig *rig = dual_fisheye();
    check(weft_device_open(&params, &device, &error));
    check(weft_stitcher_create(device, rig, frames, 2, NULL, &stitcher, &error));
    const WeftImage panorama = on_the_card(*weft_stitcher_output(stitcher, 0), 0, stream);
    check(weft_stitcher_run(stitcher, frames, &panorama, &error));

    /* Whatever is queued in the stream from here on sees the panorama. */
    unsigned char first;
    check_cuda(cudaMemcpyAsync(&first, panorama.planes[0].data, 1, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));
    printf("the first sample is %d\n", first);

    weft_stitcher_destroy(stitcher);
    weft_rig_destroy(rig);
    weft_device_close(device);
    check_cuda(cudaFree(panorama.planes[0].data));
    for (int index = 0; index < 2; index++)
        check_cuda(cudaFree(frames[index].planes[0].data));
    check_cuda(cudaStreamDestroy(stream));
    return 0;
}
