/* MIPI-packed mosaics in the C API, on every device. */
#include "unit.h"

#include <string.h>

enum { WIDTH = 131, HEIGHT = 40 };

static WeftError error;
static WeftDevice *device;

static WeftImage wrapped(WeftFormat format, int width, int height, int bits, void *pixels) {
    WeftImage image = {.format = format, .width = width, .height = height, .bits = bits};
    weft_image_wrap(&image, pixels);
    return image;
}

static void test_the_first_sample_has_the_lowest_bits(void **state) {
    (void)state;
    uint8_t bytes[] = {0x12, 0x34, 0x56, 0x78, 0xe4, 0x9a};
    uint16_t words[4];
    WeftImage source = wrapped(WEFT_FORMAT_BAYER_GBRG10P, 4, 1, 0, bytes);
    WeftImage target = wrapped(WEFT_FORMAT_BAYER_GBRG16, 4, 1, 10, words);
    assert_ok(weft_convert(device, &source, &target, &error));
    assert_memory_equal(words, ((uint16_t[]){0x48, 0xd1, 0x15a, 0x1e3}), sizeof words);
    source = wrapped(WEFT_FORMAT_BAYER_GBRG12P, 4, 1, 0, bytes);
    target.bits = 12;
    assert_ok(weft_convert(device, &source, &target, &error));
    assert_memory_equal(words, ((uint16_t[]){0x126, 0x345, 0x78a, 0xe49}), sizeof words);
}

static void test_nothing_else_is_converted(void **state) {
    (void)state;
    uint16_t pixels[2][24] = {{0}};
    const WeftImage packed = wrapped(WEFT_FORMAT_BAYER_RGGB10P, 4, 2, 0, pixels[0]);
    const WeftImage others[] = {wrapped(WEFT_FORMAT_BAYER_RGGB16, 4, 2, 0, pixels[1]),
                                wrapped(WEFT_FORMAT_BAYER_BGGR16, 4, 2, 10, pixels[1]),
                                wrapped(WEFT_FORMAT_RGB48, 4, 2, 0, pixels[1])};
    for (int index = 0; index < 3; index++) {
        assert_int_equal(weft_convert(device, &others[index], &packed, &error),
                         WEFT_ERROR_UNSUPPORTED);
        assert_int_equal(weft_convert(device, &packed, &others[index], &error),
                         WEFT_ERROR_UNSUPPORTED);
        assert_non_null(strstr(error.message, "bayer_rggb16le whose `bits` are 10"));
    }
}

/* On a GPU the memory limit cuts the mosaic into tiles, which start inside groups of samples. */
static void test_tiles_give_what_words_give(void **state) {
    (void)state;
    static uint16_t words[HEIGHT][WIDTH], colours[2][HEIGHT][WIDTH][3];
    static uint8_t bytes[2 * HEIGHT * WIDTH];
    for (uint32_t at = 0; at < sizeof bytes; at++)
        bytes[at] = (uint8_t)(at * at * 0x9e3779b1U >> 24);
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.memory_limit = 12000;
    for (int bits = 10; bits <= 12; bits += 2) {
        const WeftFormat format =
            bits == 10 ? WEFT_FORMAT_BAYER_GRBG10P : WEFT_FORMAT_BAYER_GRBG12P;
        const WeftImage packed = wrapped(format, WIDTH, HEIGHT, 0, bytes);
        const WeftImage plain = wrapped(WEFT_FORMAT_BAYER_GRBG16, WIDTH, HEIGHT, bits, words);
        const WeftImage expected = wrapped(WEFT_FORMAT_RGB48, WIDTH, HEIGHT, 0, colours[0]);
        const WeftImage found = wrapped(WEFT_FORMAT_RGB48, WIDTH, HEIGHT, 0, colours[1]);
        assert_ok(weft_convert(device, &packed, &plain, &error));
        assert_ok(weft_demosaic(device, &plain, &expected, NULL, &error));
        assert_ok(weft_demosaic(device, &packed, &found, &params, &error));
        assert_memory_equal(colours[0], colours[1], sizeof colours[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_first_sample_has_the_lowest_bits),
        cmocka_unit_test(test_nothing_else_is_converted),
        cmocka_unit_test(test_tiles_give_what_words_give),
    };
    int failed = 0;
    RUN_ON_EACH_DEVICE(tests, device, failed);
    return failed != 0;
}
