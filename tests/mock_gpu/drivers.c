/* Stands in for GPU drivers, in programs that are linked with --wrap=driver_load. Variables of the
 * environment steer it:
 *
 *     MOCK_CUDA_CARDS      For each card, its generation and the result of loading a module, such
 *                          as "87:209 90:0". The cards open, but cannot work on pictures.
 *     MOCK_CUDA_INIT       The result of cuInit.
 *     MOCK_OPENCL_GPU      If it is 1, the real OpenCL devices claim to be GPUs.
 *     MOCK_GROUP_SIZE      Their largest work-group,
 *     MOCK_KERNEL_GROUP_SIZE  that of each kernel,
 *     MOCK_LOCAL_BYTES     and their local memory. A launch past any of these fails.
 *     MOCK_NO_COMPILER     If it is 1, they build no program.
 *
 * Without MOCK_OPENCL_GPU there is no OpenCL. */
#include "device/cuda_api.h"
#include "device/opencl_api.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 4, CL_OUT_OF_RESOURCES = -5, CL_INVALID_WORK_GROUP_SIZE = -54 };

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* A card's address serves as its context, and as every other handle. */
typedef struct Card {
    int generation, load_result;
} Card;

static Card cards[MOST_CARDS], *current;
static int card_count;

static int init(unsigned flags) {
    (void)flags;
    char *text = getenv("MOCK_CUDA_CARDS");
    for (card_count = 0; text && *text && card_count < MOST_CARDS; card_count++) {
        cards[card_count].generation = (int)strtol(text, &text, 10);
        cards[card_count].load_result = (int)strtol(text + 1, &text, 10);
    }
    return card_count ? (int)setting("MOCK_CUDA_INIT") : CUDA_NO_DEVICE;
}

static int error_string(int result, const char **text) {
    static char words[32];
    snprintf(words, sizeof words, "mock error %d", result);
    *text = words;
    return 0;
}

static int count_cards(int *count) {
    *count = card_count;
    return 0;
}

static int get_card(int *card, int index) {
    *card = index;
    return 0;
}

static int name_card(char *name, int size, int card) {
    snprintf(name, (size_t)size, "Mock %d", card);
    return 0;
}

static int get_attribute(int *value, int attribute, int card) {
    const int generation = cards[card].generation;
    *value = attribute == CUDA_ATTRIBUTE_MAJOR ? generation / 10 : generation % 10;
    return 0;
}

static int retain_context(void **context, int card) {
    *context = &cards[card];
    return 0;
}

static int push_context(void *context) {
    current = context;
    return 0;
}

static int current_card(int *card) {
    *card = (int)(current - cards);
    return 0;
}

static int load_module(void **module, const void *image) {
    (void)image;
    *module = current;
    return current->load_result;
}

static int get_function(void **function, void *module, const char *name) {
    (void)name;
    *function = module;
    return 0;
}

static int do_nothing(void) {
    return 0;
}

static void mock_cuda(CudaApi *api) {
#define AS_NOTHING(name, parameters) api->name = (int(*) parameters)(void (*)(void))do_nothing;
    CUDA_FUNCTIONS(AS_NOTHING)
    api->cuInit = init;
    api->cuGetErrorString = error_string;
    api->cuDeviceGetCount = count_cards;
    api->cuDeviceGet = get_card;
    api->cuDeviceGetName = name_card;
    api->cuDeviceGetAttribute = get_attribute;
    api->cuDevicePrimaryCtxRetain = retain_context;
    api->cuCtxPushCurrent_v2 = push_context;
    api->cuCtxGetDevice = current_card;
    api->cuModuleLoadData = load_module;
    api->cuModuleGetFunction = get_function;
}

static OpenClApi opencl;

static void override(void *value, const char *name) {
    const uint64_t number = (uint64_t)setting(name);
    if (number)
        memcpy(value, &number, sizeof number);
}

static int device_info(void *id, uint32_t name, size_t size, void *value, size_t *used) {
    const int result = opencl.clGetDeviceInfo(id, name, size, value, used);
    if (name == CL_DEVICE_TYPE)
        memcpy(value, &(uint64_t){CL_DEVICE_TYPE_GPU}, sizeof(uint64_t));
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        override(value, "MOCK_GROUP_SIZE");
    if (name == CL_DEVICE_LOCAL_MEM_SIZE)
        override(value, "MOCK_LOCAL_BYTES");
    return result;
}

static int kernel_info(void *kernel, void *id, uint32_t name, size_t size, void *value,
                       size_t *used) {
    const int result = opencl.clGetKernelWorkGroupInfo(kernel, id, name, size, value, used);
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        override(value, "MOCK_KERNEL_GROUP_SIZE");
    return result;
}

static bool exceeds(uint64_t value, const char *name) {
    return setting(name) && value > (uint64_t)setting(name);
}

static int launch(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
                  const size_t *all, const size_t *group, uint32_t wait_count, void *const *waits,
                  void **event) {
    void *id = NULL;
    uint64_t bytes = 0;
    opencl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL);
    opencl.clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                    NULL);
    if (exceeds(bytes, "MOCK_LOCAL_BYTES"))
        return CL_OUT_OF_RESOURCES;
    if (exceeds(group[0] * group[1], "MOCK_GROUP_SIZE") ||
        exceeds(group[0] * group[1], "MOCK_KERNEL_GROUP_SIZE"))
        return CL_INVALID_WORK_GROUP_SIZE;
    return opencl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, all, group, wait_count,
                                         waits, event);
}

static void *create_broken_program(void *context, uint32_t count, const char *const *sources,
                                   const size_t *lengths, int *result) {
    (void)count, (void)sources, (void)lengths;
    const char *source = "#error mock compiler\n#error second line\n";
    return opencl.clCreateProgramWithSource(context, 1, &source, NULL, result);
}

static void mock_opencl(OpenClApi *api) {
    opencl = *api;
    api->clGetDeviceInfo = device_info;
    api->clGetKernelWorkGroupInfo = kernel_info;
    api->clEnqueueNDRangeKernel = launch;
    if (setting("MOCK_NO_COMPILER"))
        api->clCreateProgramWithSource = create_broken_program;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker sets the names.
bool __real_driver_load(const char *library, const char *const *names, void *functions);
bool __wrap_driver_load(const char *library, const char *const *names, void *functions);

bool __wrap_driver_load(const char *library, const char *const *names, void *functions) {
    if (strstr(library, "cuda")) {
        mock_cuda(functions);
        return true;
    }
    if (!setting("MOCK_OPENCL_GPU") || !__real_driver_load(library, names, functions))
        return false;
    mock_opencl(functions);
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
