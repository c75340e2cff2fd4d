/* A negative stride changes no pixel of any call's result, in host memory or the device's. */
#include "unit.h"

#include <weft/media.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIDE = 71, MOST_BYTES = 4 * SIDE * SIDE * 6 };

static WeftError error;
static WeftDevice *device;
static WeftRig *rig;

typedef void Call(const WeftImage *source, const WeftImage *target);

static WeftImage picture(WeftFormat format, int width, int height) {
    return (WeftImage){.format = format, .width = width, .height = height};
}

/* Returns a view that shows the same memory upside down. */
static WeftImage flipped(WeftImage image) {
    for (int index = 0; weft_image_rows(&image, index); index++) {
        WeftPlane *plane = &image.planes[index];
        plane->offset += (size_t)(weft_image_rows(&image, index) - 1) * plane->stride;
        plane->stride = -plane->stride;
    }
    return image;
}

/* Reverses the rows of packed planes, without the library's help. */
static void reverse_rows(const WeftImage *packed) {
    for (int index = 0; weft_image_rows(packed, index); index++) {
        const WeftPlane *plane = &packed->planes[index];
        uint8_t *top = (uint8_t *)plane->data + plane->offset, kept[2 * SIDE * 6];
        uint8_t *bottom = top + (size_t)(weft_image_rows(packed, index) - 1) * plane->stride;
        for (; top < bottom; top += plane->stride, bottom -= plane->stride) {
            memcpy(kept, top, plane->stride);
            memcpy(top, bottom, plane->stride);
            memcpy(bottom, kept, plane->stride);
        }
    }
}

static void fill_with_noise(uint8_t *bytes) {
    uint32_t state = 1;
    for (int at = 0; at < MOST_BYTES; at++)
        bytes[at] = (uint8_t)((state = state * 1664525U + 1013904223U) >> 24);
}

enum {
    SOURCE_IS_BOTTOM_UP = 1,
    TARGET_IS_BOTTOM_UP = 2,
    SOURCE_ON_DEVICE = 4,
    TARGET_ON_DEVICE = 8
};

/* Leaves the result in `pixels`, from the top down. */
static void run_laid_out(Call *call, WeftImage source, WeftImage target, int layout, void *pixels) {
    static _Alignas(8) uint8_t noise[MOST_BYTES];
    fill_with_noise(noise);
    weft_image_wrap(&source, noise);
    weft_image_wrap(&target, pixels);
    if (layout & SOURCE_IS_BOTTOM_UP)
        reverse_rows(&source);
    WeftImage from = source, to = target;
    from.memory = layout & SOURCE_ON_DEVICE ? weft_device_info(device)->memory : WEFT_MEMORY_HOST;
    to.memory = layout & TARGET_ON_DEVICE ? weft_device_info(device)->memory : WEFT_MEMORY_HOST;
    assert_ok(weft_device_alloc_image(device, &from, &error));
    assert_ok(weft_device_alloc_image(device, &to, &error));
    assert_ok(weft_device_copy_image(device, &source, &from, &error));
    WeftImage given = layout & SOURCE_IS_BOTTOM_UP ? flipped(from) : from;
    const WeftImage taken = layout & TARGET_IS_BOTTOM_UP ? flipped(to) : to;
    /* A caller may just as well point `data` at the top row. */
    if (given.memory == WEFT_MEMORY_HOST)
        given.planes[0] = (WeftPlane){(uint8_t *)given.planes[0].data + given.planes[0].offset, 0,
                                      given.planes[0].stride};
    call(&given, &taken);
    assert_ok(weft_device_copy_image(device, &to, &target, &error));
    if (layout & TARGET_IS_BOTTOM_UP)
        reverse_rows(&target);
    weft_device_free_image(device, &from);
    weft_device_free_image(device, &to);
}

static void compare_layouts(Call *call, WeftImage source, WeftImage target) {
    static _Alignas(8) uint8_t expected[MOST_BYTES], found[MOST_BYTES];
    static const int layouts[] = {1, 2, 3, 12 + 1, 12 + 2, 12 + 3, 4 + 2, 8 + 1};
    const size_t count = weft_device_info(device)->memory == WEFT_MEMORY_HOST ? 3 : 8;
    run_laid_out(call, source, target, 0, expected);
    for (size_t index = 0; index < count; index++) {
        run_laid_out(call, source, target, layouts[index], found);
        if (memcmp(expected, found, weft_image_packed_bytes(&target)) != 0)
            fail_msg("layout %d gives other pixels", layouts[index]);
    }
}

static void copy(const WeftImage *source, const WeftImage *target) {
    assert_ok(weft_device_copy_image(device, source, target, &error));
}

static void convert(const WeftImage *source, const WeftImage *target) {
    assert_ok(weft_convert(device, source, target, &error));
}

static void scale(const WeftImage *source, const WeftImage *target) {
    assert_ok(target->width > source->width
                  ? weft_scale_up(device, source, target, NULL, &error)
                  : weft_scale_down(device, source, target, 2, NULL, &error));
}

static void find_edges(const WeftImage *source, const WeftImage *target) {
    assert_ok(weft_edges(device, source, target, NULL, &error));
}

static void demosaic_in_tiles(const WeftImage *source, const WeftImage *target) {
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.memory_limit = 20000;
    assert_ok(weft_demosaic(device, source, target, &params, &error));
}

static void test_filters(void **state) {
    (void)state;
    const WeftImage planar = picture(WEFT_FORMAT_YUV420P, SIDE, SIDE);
    WeftImage radiance = picture(WEFT_FORMAT_RGB48, SIDE, SIDE), half = radiance;
    radiance.color.transfer = WEFT_TRANSFER_RADIANCE;
    half.width = half.height = SIDE / 2 + 1;
    compare_layouts(copy, planar, planar);
    compare_layouts(convert, planar, picture(WEFT_FORMAT_BGR24, SIDE, SIDE));
    compare_layouts(scale, planar, picture(planar.format, half.width, half.height));
    compare_layouts(scale, planar, picture(planar.format, 2 * SIDE, 2 * SIDE));
    compare_layouts(scale, radiance, half);
    compare_layouts(find_edges, planar, picture(WEFT_FORMAT_GRAY, SIDE, SIDE));
    compare_layouts(demosaic_in_tiles, picture(WEFT_FORMAT_BAYER_GRBG10P, SIDE, SIDE),
                    picture(WEFT_FORMAT_RGB48, SIDE, SIDE));
}

static void stitch(const WeftImage *source, const WeftImage *target) {
    const WeftImage inputs[] = {*source, *source};
    const WeftImage described = picture(source->format, SIDE, SIDE);
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.format = target->format;
    WeftStitcher *stitcher;
    assert_ok(weft_stitcher_create(device, rig, (const WeftImage[]){described, described}, 2,
                                   &params, &stitcher, &error));
    assert_ok(weft_stitcher_run(stitcher, inputs, target, &error));
    weft_stitcher_destroy(stitcher);
}

static void test_the_stitcher(void **state) {
    (void)state;
    compare_layouts(stitch, picture(WEFT_FORMAT_NV12, SIDE, SIDE),
                    picture(WEFT_FORMAT_NV12, 128, 64));
}

static void composite(const WeftImage *source, const WeftImage *target) {
    const WeftImage layers[] = {*source, *source};
    const WeftCanvas canvas = {sizeof canvas, target->width, target->height,
                               .positions = (const int[]){0, 0, 20, 5}};
    WeftSeams *seams;
    assert_ok(weft_seams_create(device, &canvas, layers, 2, NULL, &seams, &error));
    assert_ok(weft_seams_refine(seams, &error));
    assert_ok(weft_seams_composite(seams, layers, target, &error));
    weft_seams_destroy(seams);
}

static void test_the_seam_finder(void **state) {
    (void)state;
    compare_layouts(composite, picture(WEFT_FORMAT_RGB24, 30, 20),
                    picture(WEFT_FORMAT_RGB24, 50, 25));
}

static void test_a_flipped_view_is_not_apart(void **state) {
    (void)state;
    uint8_t pixels[8][4] = {{0}};
    WeftImage upper = picture(WEFT_FORMAT_GRAY, 4, 4), lower = upper;
    weft_image_wrap(&upper, pixels[0]);
    weft_image_wrap(&lower, pixels[4]);
    WeftImage view = upper;
    view.planes[0] = (WeftPlane){pixels[3], 0, (size_t)-4};
    assert_int_equal(weft_convert(device, &upper, &view, &error), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_device_copy_image(device, &view, &upper, &error), WEFT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "in place"));
    assert_ok(weft_convert(device, &lower, &view, &error));
}

static void test_a_wrong_stride_or_offset_is_refused(void **state) {
    (void)state;
    uint8_t pixels[2][16] = {{0}};
    WeftImage source = picture(WEFT_FORMAT_GRAY, 4, 4), target = source;
    weft_image_wrap(&target, pixels[1]);
    source.planes[0] = (WeftPlane){pixels[0], 12, (size_t)-3};
    assert_int_equal(weft_convert(device, &source, &target, &error), WEFT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "a stride of -3 bytes"));
    source.memory = WEFT_MEMORY_OPENCL;
    source.planes[0] = (WeftPlane){pixels[0], 0, (size_t)-4};
    assert_int_equal(weft_convert(device, &source, &target, &error), WEFT_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "before its buffer"));
}

static void write_and_read(const WeftImage *source, const WeftImage *target, const char *type) {
    char folder[] = "/tmp/weft-XXXXXX", name[64];
    snprintf(name, sizeof name, "%s/a.%s", mkdtemp(folder), type);
    WeftWriter *writer;
    assert_ok(weft_writer_open(name, source, NULL, &writer, &error));
    assert_ok(weft_writer_write(writer, source, &error));
    assert_ok(weft_writer_finish(writer, &error));
    weft_writer_close(writer);
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    if (!strcmp(type, "raw"))
        params.headerless = picture(source->format, source->width, source->height);
    WeftReader *reader;
    const WeftImage *frame;
    assert_ok(weft_reader_open(name, &params, &reader, &error));
    assert_ok(weft_reader_read(reader, &frame, NULL, &error));
    copy(frame, target);
    weft_reader_close(reader);
    assert_false(unlink(name) || rmdir(folder));
}

static void through_a_file(const WeftImage *source, const WeftImage *target) {
    write_and_read(source, target, source->format == WEFT_FORMAT_RGB24 ? "ppm" : "raw");
}

static void test_the_writer(void **state) {
    (void)state;
    device = open_device("cpu", 1);
    const WeftImage rgb = picture(WEFT_FORMAT_RGB24, 9, 7), yuv = picture(WEFT_FORMAT_NV12, 9, 7);
    compare_layouts(through_a_file, rgb, rgb);
    compare_layouts(through_a_file, yuv, yuv);
    weft_device_close(device);
}

int main(void) {
    static const char project[] = "p f2 w128 h64 v360\n"
                                  "i w71 h71 f3 v220 y0\n"
                                  "i w71 h71 f3 v220 y180\n";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_filters),
        cmocka_unit_test(test_the_stitcher),
        cmocka_unit_test(test_the_seam_finder),
        cmocka_unit_test(test_a_flipped_view_is_not_apart),
        cmocka_unit_test(test_a_wrong_stride_or_offset_is_refused),
    };
    const struct CMUnitTest host_tests[] = {cmocka_unit_test(test_the_writer)};
    assert_ok(weft_rig_parse(project, sizeof project - 1, NULL, &rig, &error));
    int failed = cmocka_run_group_tests(host_tests, NULL, NULL);
    RUN_ON_EACH_DEVICE(tests, device, failed);
    weft_rig_destroy(rig);
    return failed != 0;
}
