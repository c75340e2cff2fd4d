/* Batches and their graphs, on a back end and a driver that only take notes. */
#include "unit.h"

#include "device/backend.h"
#include "device/cuda_graphs.h"

#include <stdio.h>
#include <string.h>

static char notes[1024];

#define NOTE(...) snprintf(notes + strlen(notes), sizeof notes - strlen(notes), __VA_ARGS__)

static void one_block(const void *args, KernelShape *shape) {
    (void)args;
    shape->blocks[0] = 1;
}

/* The argument is the letter that stands for the launch in the notes. */
static const Kernel kernel = {"letter", 0, 1, one_block, {NULL}, NULL};

static void note_batch(WeftDevice *device, const HeldLaunch *launches, int count) {
    (void)device;
    NOTE("(");
    for (int index = 0; index < count; index++) {
        NOTE(" %c", launches[index].args[0]);
        for (int other = 0; other < index; other++)
            if (launches[index].follows >> other & 1)
                NOTE("<%c", launches[other].args[0]);
    }
    NOTE(" )");
}

static void note_fence(WeftDevice *device, Fence *fence, Queue queue) {
    (void)queue;
    fence->handle = device;
    NOTE(" set");
}

static void note_wait(WeftDevice *device, const Fence *fence) {
    (void)device, (void)fence;
    NOTE(" wait ");
}

static const Backend backend = {
    .launch_batch = note_batch, .fence_set = note_fence, .fence_wait = note_wait};

static WeftDevice open_batch(void) {
    WeftDevice device = {.backend = &backend, .limits = {USUAL_BLOCK_THREADS, USUAL_SHARED_BYTES}};
    notes[0] = 0;
    device_begin_batch(&device);
    return device;
}

static void launch(WeftDevice *device, Branch branch, char letter) {
    device_branch(device, branch);
    device_launch(device, &kernel, &(DeviceRef){0}, &letter);
}

static void close_batch(WeftDevice *device) {
    device_end_batch(device);
    free(device->batch);
}

static void branches_fork_from_the_main_one_and_join_it(void **state) {
    (void)state;
    WeftDevice device = open_batch();
    launch(&device, BRANCH_MAIN, 'a');
    launch(&device, BRANCH_SIDE, 'b');
    launch(&device, BRANCH_MAIN, 'c');
    launch(&device, BRANCH_SIDE, 'd');
    launch(&device, BRANCH_OTHER_SIDE, 'e');
    device_join(&device);
    launch(&device, BRANCH_SIDE, 'f');
    assert_string_equal(notes, "");
    close_batch(&device);
    assert_string_equal(notes, "( a b<a c<a d<b e<c f<c<d<e )");
}

static void a_wait_sends_the_launches_and_their_fence_first(void **state) {
    (void)state;
    WeftDevice device = open_batch();
    Fence fence = {0};
    launch(&device, BRANCH_MAIN, 'a');
    fence_set(&device, &fence, QUEUE_WORK);
    launch(&device, BRANCH_MAIN, 'b');
    fence_wait(&device, &fence);
    launch(&device, BRANCH_MAIN, 'c');
    close_batch(&device);
    assert_string_equal(notes, "( a b<a ) set wait ( c )");
}

static void a_long_batch_is_sent_in_parts(void **state) {
    (void)state;
    WeftDevice device = open_batch();
    for (int index = 0; index < BATCH_LAUNCHES; index++)
        launch(&device, BRANCH_MAIN, 'a');
    launch(&device, BRANCH_MAIN, 'b');
    close_batch(&device);
    assert_non_null(strstr(notes, "a<a )( b )"));
}

static struct { int built, updated, destroyed, failure; } driver;

static int do_nothing(void) {
    return 0;
}

static int instantiate(void **executable, void *graph, void **node, char *log, size_t size) {
    (void)graph, (void)node, (void)log, (void)size;
    *executable = &driver;
    driver.built++;
    return 0;
}

static int update(void *executable, void *node, const CudaKernelNode *parameters) {
    (void)executable, (void)node, (void)parameters;
    driver.updated++;
    return driver.failure;
}

static int destroy(void *executable) {
    (void)executable;
    driver.destroyed++;
    return 0;
}

static int replay(CudaGraphs *graphs, const CudaApi *api, const char *letters) {
    static HeldLaunch launches[BATCH_LAUNCHES];
    void *functions[BATCH_LAUNCHES] = {0};
    int count = 0;
    for (; letters[count]; count++)
        launches[count] = (HeldLaunch){&kernel, .args = {(u8)letters[count]}};
    return cuda_graphs_launch(graphs, api, launches, functions, count, NULL);
}

static void graphs_are_kept_updated_and_replaced(void **state) {
    (void)state;
    CudaApi api;
#define AS_NOTHING(name, parameters) api.name = (int(*) parameters)(void (*)(void))do_nothing;
    CUDA_FUNCTIONS(AS_NOTHING)
    api.cuGraphInstantiate_v2 = instantiate;
    api.cuGraphExecKernelNodeSetParams = update;
    api.cuGraphExecDestroy = destroy;
    CudaGraphs graphs = {0};
    const char *const frames[] = {"aaaaaa", "bbbbbb", "aaaaaa", "bbbbbc", "bbbbbc", "aaaaaa"};
    for (int frame = 0; frame < 6; frame++)
        assert_int_equal(replay(&graphs, &api, frames[frame]), 0);
    assert_int_equal(driver.built, 2);
    assert_int_equal(driver.updated, 1);

    /* A graph that is half updated must not be launched again. */
    driver.failure = CUDA_OUT_OF_MEMORY;
    assert_int_equal(replay(&graphs, &api, "aaaaad"), CUDA_OUT_OF_MEMORY);
    assert_int_equal(driver.destroyed, 1);

    char letters[BATCH_LAUNCHES + 1] = "aaaaaa";
    for (int count = 6; count < 6 + KEPT_GRAPHS; count++) {
        letters[count] = 'a';
        assert_int_equal(replay(&graphs, &api, letters), 0);
    }
    assert_int_equal(driver.destroyed, 2);
    cuda_graphs_release(&graphs, &api);
    assert_int_equal(driver.destroyed, driver.built);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_fork_from_the_main_one_and_join_it),
        cmocka_unit_test(a_wait_sends_the_launches_and_their_fence_first),
        cmocka_unit_test(a_long_batch_is_sent_in_parts),
        cmocka_unit_test(graphs_are_kept_updated_and_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
