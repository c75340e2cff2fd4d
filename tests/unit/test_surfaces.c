/* Scaling between a caller's CUDA arrays or OpenCL images. It needs no cmocka, so that it runs on
 * any machine with a GPU. The status is 77 if no device has surfaces. */
#include "device/cuda_api.h"
#include "device/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

enum { WIDTH = 333, HEIGHT = 71, MOST_DEVICES = 16, SKIPPED = 77 };

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "FAILED: %s\n", what);
        exit(1);
    }
}

static void *new_cuda_array(const WeftDevice *device, const WeftImage *shape) {
    static const char *const names[] = {"cuCtxSetCurrent", "cuArray3DCreate_v2", NULL};
    struct {
        int (*set_context)(void *);
        int (*create)(void **, const CudaArrayShape *);
    } cuda;
    const CudaArrayShape bytes = {(size_t)shape->width, (size_t)shape->height, 0, 1, 4, 0};
    void *array = NULL;
    require(driver_load("libcuda.so.1", names, &cuda) &&
                !cuda.set_context(weft_device_context(device)) && !cuda.create(&array, &bytes),
            "creating an array");
    return array;
}

static void *new_opencl_image(const WeftDevice *device, const WeftImage *shape) {
    static const char *const names[] = {"clCreateImage2D", NULL};
    static const uint32_t rgba_unorm_int8[] = {0x10B5, 0x10D2};
    void *(*create)(void *, uint64_t, const uint32_t *, size_t, size_t, size_t, void *, int *);
    require(driver_load("libOpenCL.so.1", names, &create), "loading OpenCL");
    return create(weft_device_context(device), 0, rgba_unorm_int8, (size_t)shape->width,
                  (size_t)shape->height, 0, NULL, NULL);
}

static WeftImage surface_like(const WeftDevice *device, const WeftImage *shape) {
    const bool is_cuda = weft_device_info(device)->memory == WEFT_MEMORY_CUDA;
    return (WeftImage){
        shape->format, shape->width, shape->height,
        .memory = is_cuda ? WEFT_MEMORY_CUDA_ARRAY : WEFT_MEMORY_OPENCL_IMAGE,
        .planes = {{(is_cuda ? new_cuda_array : new_opencl_image)(device, shape), 0, 0}}};
}

static void check(WeftDevice *device) {
    WeftError error = {0};
    WeftImage large = {.format = WEFT_FORMAT_RGBA, .width = WIDTH, .height = HEIGHT};
    WeftImage wanted = {.format = large.format, .width = WIDTH / 2 + 1, .height = HEIGHT / 2 + 1};
    WeftImage got = wanted;
    require(!weft_image_alloc(&large, &error) && !weft_image_alloc(&wanted, &error) &&
                !weft_image_alloc(&got, &error),
            error.message);
    for (size_t at = 0; at < weft_image_packed_bytes(&large); at++)
        ((uint8_t *)large.planes[0].data)[at] = (uint8_t)(at * at / 7);
    WeftImage source = surface_like(device, &large), target = surface_like(device, &wanted);
    const WeftScaleParams copy = {sizeof copy, .alpha = WEFT_ALPHA_PLAIN};
    require(!weft_scale_down(device, &large, &wanted, 2, NULL, &error) &&
                !weft_scale_down(device, &large, &source, 1, &copy, &error) &&
                !weft_scale_down(device, &source, &target, 2, NULL, &error) &&
                !weft_scale_down(device, &target, &got, 1, &copy, &error),
            error.message);
    require(!memcmp(got.planes[0].data, wanted.planes[0].data, weft_image_packed_bytes(&got)),
            "surfaces give the bytes of buffers");
    source.width++;
    require(weft_scale_down(device, &source, &target, 2, NULL, &error) == WEFT_ERROR_ARGUMENT &&
                strstr(error.message, "is 333x71") && strstr(error.message, "expected 334x71"),
            "a surface of another size is refused");
    weft_image_free(&large);
    weft_image_free(&wanted);
    weft_image_free(&got);
}

int main(void) {
    WeftDeviceInfo infos[MOST_DEVICES];
    int status = SKIPPED;
    for (int index = 0; index < weft_device_list(infos, MOST_DEVICES); index++) {
        const WeftDeviceParams params = {sizeof params, .name = infos[index].name};
        WeftDevice *device;
        if (infos[index].memory == WEFT_MEMORY_HOST)
            continue;
        require(!weft_device_open(&params, &device, NULL), "opening the device");
        check(device);
        weft_device_close(device);
        printf("ok surfaces on %s\n", infos[index].name);
        status = 0;
    }
    return status;
}
