/* Stills that are written in rows: their bytes, their limits, and what a failure leaves. */
#include "unit.h"

#include "base/util.h"
#include "media/pixels.h"
#include "media/scratch_file.h"
#include "media/stills/exif.h"
#include "media/stills/tiff_file.h"
#include "media/stills/tile_folder.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Case {
    const char *name;
    WeftFormat format;
    int transfer;
    WeftWriterParams params; /* Only `compression`, `profile` and `pyramid` are used. */
} Case;

static const Case cases[] = {
    {.name = "a.tif", WEFT_FORMAT_RGB24},
    {.name = "a.tif", WEFT_FORMAT_BGRA, .params.compression = "jpeg"},
    {.name = "a.tif", WEFT_FORMAT_RGBA64, WEFT_TRANSFER_RADIANCE},
    {.name = "a.tif", WEFT_FORMAT_RGB24, .params.pyramid = true},
    {.name = "a.png", WEFT_FORMAT_GRAY16},
    {.name = "a.jpg", WEFT_FORMAT_BGRA, .params.profile = "p3"},
    {.name = "a.pam", WEFT_FORMAT_RGBA64},
    {.name = "a.exr", WEFT_FORMAT_RGB48, WEFT_TRANSFER_RADIANCE},
    {.name = "a.hdr", WEFT_FORMAT_RGB24},
    {.name = "a.dzi", WEFT_FORMAT_RGB24},
    /* These are gathered. */
    {.name = "a.ppm", WEFT_FORMAT_YUV420P},
    {.name = "a.ppm", WEFT_FORMAT_RGB48, WEFT_TRANSFER_RADIANCE},
    {.name = "a.webp", WEFT_FORMAT_GRAY},
};

static char folder[] = "/tmp/weft-rows-XXXXXX";
static WeftError error;

static WeftImage make_picture(const Case *test, int width, int height) {
    WeftImage image = {
        .format = test->format, .width = width, .height = height, .color.transfer = test->transfer};
    assert_ok(weft_image_alloc(&image, &error));
    uint8_t *bytes = image.planes[0].data;
    for (size_t at = 0, count = weft_image_packed_bytes(&image); at < count; at++)
        bytes[at] = (uint8_t)(at * at / 50021 + at / 4099);
    return image;
}

static WeftStatus try_open(const Case *test, const WeftImage *picture, int threads,
                           WeftWriter **writer) {
    WeftWriterParams params;
    weft_writer_defaults(&params, sizeof params);
    params.compression = test->params.compression;
    params.profile = test->params.profile;
    params.pyramid = test->params.pyramid;
    params.keeps_radiance = true;
    params.threads = threads;
    return weft_writer_open(test->name, picture, &params, writer, &error);
}

static WeftWriter *open_writer(const Case *test, const WeftImage *picture, int threads) {
    WeftWriter *writer;
    assert_ok(try_open(test, picture, threads, &writer));
    return writer;
}

/* Writes the first `count` rows in strips of ever more rows, each from a copy that is bottom-up and
 * padded. */
static WeftStatus write_rows(WeftWriter *writer, const WeftImage *image, int count) {
    WeftStatus status = WEFT_OK;
    for (int top = 0, step = 2; top < count && !status; top += step, step *= 3) {
        const WeftImage rows = pixels_rows(image, top, MIN(step, count - top));
        WeftImage padded = picture_of(&rows);
        padded.width += 6;
        assert_ok(weft_image_alloc(&padded, &error));
        WeftImage flipped = padded;
        flipped.width = rows.width;
        flipped.planes[0].data = image_row(&padded, 0, rows.height - 1);
        flipped.planes[0].stride = -padded.planes[0].stride;
        pixels_copy(&rows, &flipped);
        status = weft_writer_write_rows(writer, &flipped, &error);
        weft_image_free(&padded);
    }
    return status;
}

/* Finishes the writer, and returns its file, or else one of its tiles. */
static GBytes *take_file(WeftWriter *writer, const char *name) {
    assert_ok(weft_writer_finish(writer, &error));
    weft_writer_close(writer);
    char *data;
    size_t bytes;
    assert_true(g_file_get_contents(strstr(name, ".dzi") ? "a_files/7/0_0.jpg" : name, &data,
                                    &bytes, NULL));
    unlink(name);
    folder_remove("a_files");
    return g_bytes_new_take(data, bytes);
}

static void assert_nothing_is_left(void) {
    g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
    const char *name = g_dir_read_name(listing);
    if (name)
        fail_msg("%s is left", name);
}

static void compare_with_whole(const Case *test, int width, int height) {
    WeftImage image = make_picture(test, width, height);
    WeftWriter *writer = open_writer(test, &image, 1);
    assert_ok(weft_writer_write(writer, &image, &error));
    g_autoptr(GBytes) whole = take_file(writer, test->name);
    writer = open_writer(test, &image, 5);
    assert_ok(write_rows(writer, &image, height));
    g_autoptr(GBytes) divided = take_file(writer, test->name);
    if (!g_bytes_equal(whole, divided))
        fail_msg("%s differs for %s", test->name, weft_format_info(test->format)->name);
    weft_image_free(&image);
    assert_nothing_is_left();
}

static void the_bytes_depend_on_neither_strips_nor_threads(void **state) {
    (void)state;
    for (int index = 0; index < COUNT_OF(cases); index++)
        compare_with_whole(&cases[index], 421, 333);
}

static void a_picture_may_be_longer_than_the_queue(void **state) {
    (void)state;
    Case test = {.name = "a.tif", WEFT_FORMAT_RGBA64, .params.compression = "none"};
    compare_with_whole(&test, 2048, 1100);
    test.params.pyramid = true;
    compare_with_whole(&test, 2048, 1100);
}

static void a_still_that_lacks_rows_fails_and_leaves_nothing(void **state) {
    (void)state;
    for (int index = 0; index < 2 * COUNT_OF(cases); index++) {
        WeftImage image = make_picture(&cases[index / 2], 40, 700);
        WeftWriter *writer = open_writer(&cases[index / 2], &image, 3);
        assert_ok(write_rows(writer, &image, 600));
        if (index % 2) {
            assert_int_equal(weft_writer_finish(writer, &error), WEFT_ERROR_ARGUMENT);
            assert_non_null(strstr(error.message, "600 of its 700 rows"));
            assert_null(weft_writer_salvage(writer));
        }
        weft_writer_close(writer);
        weft_image_free(&image);
        assert_nothing_is_left();
    }
}

static void wrong_rows_are_refused(void **state) {
    (void)state;
    WeftImage image = make_picture(cases, 8, 8), narrow = image;
    narrow.width--;
    WeftWriter *writer = open_writer(cases, &image, 1);
    assert_int_equal(weft_writer_write_rows(NULL, &image, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_writer_write_rows(writer, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_writer_write_rows(writer, &narrow, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(write_rows(writer, &image, 1));
    assert_int_equal(weft_writer_write_rows(writer, &image, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_writer_write(writer, &image, NULL), WEFT_ERROR_ARGUMENT);
    weft_writer_close(writer);
    writer = open_writer(&(Case){.name = "a%d.png"}, &image, 1);
    assert_int_equal(weft_writer_write_rows(writer, &image, NULL), WEFT_ERROR_ARGUMENT);
    weft_writer_close(writer);
    weft_image_free(&image);
}

static WeftStatus write_within(rlim_t bytes, const Case *test, const WeftImage *image) {
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    WeftWriter *writer = open_writer(test, image, 3);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
    WeftStatus status = write_rows(writer, image, image->height);
    if (!status)
        status = weft_writer_finish(writer, &error);
    weft_writer_close(writer);
    setrlimit(RLIMIT_FSIZE, &usual);
    return status;
}

static void a_full_disk_is_reported(void **state) {
    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    for (const Case *test = cases; test < cases + COUNT_OF(cases); test++) {
        WeftImage image = make_picture(test, 300, 200);
        const WeftStatus status = write_within(2000, test, &image);
        const bool has_cause =
            strstr(error.message, strerror(EFBIG)) || strstr(error.message, "disk may be full");
        if (status != WEFT_ERROR_IO || !g_str_has_prefix(error.message, test->name) || !has_cause)
            fail_msg("%s gives %d: %s", test->name, status, error.message);
        weft_image_free(&image);
        assert_nothing_is_left();
    }
    /* Here the failure ends a wait for room in the queue. */
    WeftImage image = make_picture(cases, 4096, 1600);
    assert_int_equal(write_within(2000, cases, &image), WEFT_ERROR_IO);
    weft_image_free(&image);
}

static void closing_does_not_wait_for_a_pipe_that_takes_nothing(void **state) {
    (void)state;
    const Case test = {.name = "pipe.ppm", WEFT_FORMAT_RGB24};
    assert_int_equal(mkfifo(test.name, 0600), 0);
    const int reader = open(test.name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    WeftImage image = make_picture(&test, 1000, 1000);
    WeftWriter *writer = open_writer(&test, &image, 1);
    assert_ok(write_rows(writer, &image, 900));
    /* The pipe holds 1 MiB, so after this much the encoder has more to write than there is room. */
    for (int waiting = 0; waiting < 1 << 19; usleep(1000))
        ioctl(reader, FIONREAD, &waiting);
    weft_writer_close(writer);
    weft_image_free(&image);
    close(reader);
    assert_int_equal(unlink(test.name), 0);
}

static void only_a_still_that_is_never_held_whole_may_be_vast(void **state) {
    (void)state;
    static const struct {
        const char *name, *advice;
    } outputs[] = {{"a.tif", NULL},     {"a.png", NULL},        {"a.dzi", NULL},
                   {"a.exr", NULL},     {"a.JPG", NULL},        {"a.jxl", ".tif"},
                   {"a.raw", "in all"}, {"a%d.tif", "one .tif"}};
    WeftImage vast = {.format = WEFT_FORMAT_RGB24, .width = 60000, .height = 30000};
    WeftWriter *writer;
    for (int index = 0; index < COUNT_OF(outputs); index++) {
        const char *name = outputs[index].name, *advice = outputs[index].advice;
        WeftImage stored = vast;
        const WeftStatus wanted = advice ? WEFT_ERROR_LIMIT : WEFT_OK;
        assert_int_equal(weft_writer_takes_rows(name, NULL), !advice);
        assert_int_equal(weft_writer_choose_format(name, NULL, &stored, NULL), wanted);
        assert_int_equal(try_open(&(Case){.name = name}, &vast, 1, &writer), wanted);
        assert_true(!advice || strstr(error.message, advice));
        weft_writer_close(writer);
    }
    assert_false(weft_writer_takes_rows(NULL, NULL));
    vast.format = WEFT_FORMAT_YUV420P;
    assert_int_equal(try_open(cases, &vast, 1, &writer), WEFT_ERROR_LIMIT);
    vast = (WeftImage){.format = WEFT_FORMAT_RGB24, .width = WEFT_MAX_SIDE + 1, .height = 1};
    assert_int_equal(try_open(cases, &vast, 1, &writer), WEFT_ERROR_LIMIT);
    assert_nothing_is_left();
}

/* The file's one strip lies behind a hole. */
static void write_sparse_tiff(uint64_t start) {
    g_autoptr(GPtrArray) arena = arena_new();
    Metadata list = {0};
    assert_ok(metadata_add(&list, "make", "Maker", &error));
    assert_ok(metadata_add(&list, "location", "+48.5+002.25/", &error));
    const TagSet tags = {.exif = exif_from_list(&list, NULL, arena)};
    metadata_release(&list);
    OutputFile file = {0};
    const TiffFile tiff = {.output = &file,
                           .end = start + 4,
                           .channels = 1,
                           .bits = 8,
                           .sample_format = SAMPLEFORMAT_UINT,
                           .photometric = PHOTOMETRIC_MINISBLACK,
                           .compression = COMPRESSION_NONE,
                           .block_width = 2,
                           .block_height = 2,
                           .pages = {{2, 2, &start, &(uint64_t){4}}},
                           .page_count = 1};
    assert_ok(output_file_open(&file, "a.tif", &error));
    assert_ok(file_write_at(&file, start, "abcd", 4, &error));
    assert_ok(tiff_write_tags(&tiff, &tags, &(WeftPlacement){.x = 7}, &error));
    assert_ok(output_file_commit(&file, &error));
    output_file_close(&file);
}

static void a_tiff_is_big_only_past_4_gib_and_keeps_its_tags(void **state) {
    (void)state;
    for (int is_big = 0; is_big < 2; is_big++) {
        write_sparse_tiff((uint64_t)(is_big ? 4096 : 4000) << 20);
        const Blob file = blob_map("a.tif");
        assert_int_equal(tiff_first_directory(file).word, is_big ? 8 : 4);
        blob_unmap(file);
        WeftReader *reader;
        const WeftImage *frame;
        assert_ok(weft_reader_open("a.tif", NULL, &reader, &error));
        assert_ok(weft_reader_read(reader, &frame, NULL, &error));
        assert_memory_equal(image_row(frame, 0, 1), "cd", 2);
        const WeftMediaInfo *info = weft_reader_info(reader);
        g_autofree char *metadata = g_strjoinv(" ", (char **)info->metadata);
        assert_true(strstr(metadata, "make=Maker") && strstr(metadata, "location=+48.5"));
        assert_int_equal(info->placement.x, 7);
        weft_reader_close(reader);
        unlink("a.tif");
    }
}

/* libvips's own temporary files go there too, and so are seen if they are left. */
static int enter_folder(void **state) {
    (void)state;
    return !mkdtemp(folder) || chdir(folder) || setenv("TMPDIR", folder, 1);
}

static int remove_folder(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_depend_on_neither_strips_nor_threads),
        cmocka_unit_test(a_picture_may_be_longer_than_the_queue),
        cmocka_unit_test(a_still_that_lacks_rows_fails_and_leaves_nothing),
        cmocka_unit_test(wrong_rows_are_refused),
        cmocka_unit_test(a_full_disk_is_reported),
        cmocka_unit_test(closing_does_not_wait_for_a_pipe_that_takes_nothing),
        cmocka_unit_test(only_a_still_that_is_never_held_whole_may_be_vast),
        cmocka_unit_test(a_tiff_is_big_only_past_4_gib_and_keeps_its_tags),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
