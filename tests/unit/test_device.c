#include "unit.h"

#include <string.h>

static void images_survive_a_trip_to_every_device(void **state) {
    (void)state;
    WeftDeviceInfo infos[MAX_TEST_DEVICES];
    WeftError error;
    const int count = weft_device_list(infos, MAX_TEST_DEVICES);
    assert_in_range(count, 1, MAX_TEST_DEVICES);
    for (int index = 0; index < count; index++) {
        WeftDevice *device = open_device(infos[index].name, 3);
        WeftImage host = {.format = WEFT_FORMAT_YUV420P10, .width = 37, .height = 21};
        WeftImage pinned = host, first = host, second = host;
        first.memory = second.memory = infos[index].memory;
        assert_ok(weft_image_alloc(&host, &error));
        assert_ok(weft_device_alloc_image(device, &pinned, &error));
        assert_ok(weft_device_alloc_image(device, &first, &error));
        assert_ok(weft_device_alloc_image(device, &second, &error));
        const size_t bytes = weft_image_packed_bytes(&host);
        assert_int_equal(bytes, 2 * (37 * 21 + 2 * 19 * 11));
        for (size_t at = 0; at < bytes; at++)
            ((uint8_t *)host.planes[0].data)[at] = (uint8_t)(at * 7 + at / 251);
        assert_ok(weft_device_copy_image(device, &host, &first, &error));
        assert_ok(weft_device_copy_image(device, &first, &second, &error));
        assert_ok(weft_device_copy_image(device, &second, &pinned, &error));
        assert_memory_equal(host.planes[0].data, pinned.planes[0].data, bytes);
        weft_device_free_image(device, &second);
        weft_device_free_image(device, &first);
        weft_device_free_image(device, &pinned);
        weft_image_free(&host);
        weft_device_close(device);
    }
}

static void a_missing_device_is_named(void **state) {
    (void)state;
    WeftDeviceParams params;
    WeftDevice *device;
    WeftError error;
    weft_device_defaults(&params, sizeof params);
    params.name = "cuda:99";
    assert_int_equal(weft_device_open(&params, &device, &error), WEFT_ERROR_DEVICE);
    assert_non_null(strstr(error.message, "cuda:99"));
    assert_null(device);
}

static void auto_never_takes_opencl_on_a_cpu(void **state) {
    (void)state;
    WeftDevice *device = open_device("auto", 0);
    const WeftDeviceInfo *info = weft_device_info(device);
    assert_true(info->is_gpu || info->memory == WEFT_MEMORY_HOST);
    weft_device_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_survive_a_trip_to_every_device),
        cmocka_unit_test(a_missing_device_is_named),
        cmocka_unit_test(auto_never_takes_opencl_on_a_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
