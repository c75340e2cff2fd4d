/* The lifetimes of the media library's frames and handles, on every device. */
#include "unit.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/media.h>

/* A clip has more frames than NVDEC has surfaces. */
enum { FRAMES = 48, RATE = 30, LUMA_STEP = 4 };

static const WeftImage picture = {.format = WEFT_FORMAT_YUV420P, .width = 200, .height = 120};
static const char *const clips[] = {"clip.yuv", "clip.mp4"};
static char folder[] = "/tmp/weft-media-XXXXXX";
static int clip_count, device_count;
static WeftDeviceInfo devices[MAX_TEST_DEVICES];
static WeftError error;

static int luma_of(int index) {
    return 32 + LUMA_STEP * index;
}

/* Each frame is flat, and its luma gives its number. */
static void write_frames(WeftWriter *writer) {
    for (int index = 0; index < FRAMES; index++) {
        WeftImage frame;
        assert_ok(weft_writer_lend(writer, &frame, &error));
        assert_int_equal(frame.memory, WEFT_MEMORY_HOST);
        memset(frame.planes[0].data, luma_of(index), weft_image_packed_bytes(&frame));
        assert_ok(weft_writer_write(writer, &frame, &error));
    }
    assert_ok(weft_writer_finish(writer, &error));
}

static void assert_is_frame(WeftDevice *device, const WeftImage *frame, int index) {
    assert_non_null(frame);
    WeftImage copy = {.format = frame->format, .width = frame->width, .height = frame->height};
    assert_ok(weft_image_alloc(&copy, &error));
    assert_ok(weft_device_copy_image(device, frame, &copy, &error));
    const uint8_t *samples = copy.planes[0].data;
    for (size_t at = 0; at < weft_image_packed_bytes(&copy); at += 97)
        assert_in_range(samples[at], luma_of(index) - 1, luma_of(index) + 1);
    weft_image_free(&copy);
}

static WeftReader *open_clip(const char *name, WeftDevice *device) {
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    params.device = device;
    if (!strstr(name, ".mp4"))
        params.headerless = picture;
    WeftReader *reader;
    assert_ok(weft_reader_open(name, &params, &reader, &error));
    return reader;
}

static WeftTimeline *start_timeline(WeftReader *reader, int first) {
    WeftTimelineParams params;
    weft_timeline_defaults(&params, sizeof params);
    params.start = (double)first / RATE;
    WeftTimeline *timeline;
    assert_ok(weft_timeline_create(&reader, 1, &params, &timeline, &error));
    return timeline;
}

static const WeftImage *read_step(WeftTimeline *timeline) {
    const WeftImage *frames;
    assert_ok(weft_timeline_read(timeline, &frames, &error));
    return frames;
}

typedef struct Handles {
    WeftTimeline *timeline;
    WeftReader *reader;
    WeftWriter *writer;
    WeftFrame *frames[FRAMES];
} Handles;

static void *destroy_handles(void *context) {
    Handles *handles = context;
    weft_writer_close(handles->writer);
    weft_timeline_destroy(handles->timeline);
    weft_reader_close(handles->reader);
    for (int index = 0; index < FRAMES; index++)
        weft_frame_release(handles->frames[index]);
    return NULL;
}

static void destroy_on_another_thread(Handles *handles) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, destroy_handles, handles), 0);
    pthread_join(thread, NULL);
}

static void retain_every_frame(const char *device_name, const char *clip, bool by_timeline) {
    WeftDevice *device = open_device(device_name, 1);
    Handles handles = {.reader = open_clip(clip, device)}, kept = {0};
    assert_null(weft_reader_retain(handles.reader));
    handles.timeline = by_timeline ? start_timeline(handles.reader, 0) : NULL;
    for (int index = 0; index <= FRAMES; index++) {
        const WeftImage *image;
        assert_ok(by_timeline ? weft_timeline_read(handles.timeline, &image, &error)
                              : weft_reader_read(handles.reader, &image, NULL, &error));
        WeftFrame *frame = by_timeline ? weft_timeline_retain(handles.timeline, 0)
                                       : weft_reader_retain(handles.reader);
        assert_null(weft_timeline_retain(handles.timeline, 1));
        if (index == FRAMES) {
            assert_null(frame);
            break;
        }
        assert_memory_equal(weft_frame_image(frame), image, sizeof *image);
        kept.frames[index] = frame;
    }
    weft_device_close(device);
    destroy_on_another_thread(&handles);
    device = open_device(device_name, 1);
    for (int index = 0; index < FRAMES; index++)
        assert_is_frame(device, weft_frame_image(kept.frames[index]), index);
    weft_device_close(device);
    destroy_on_another_thread(&kept);
}

static void retained_frames_outlive_their_reader_and_its_device(void **state) {
    (void)state;
    for (int index = 0; index < device_count * clip_count; index++) {
        const char *device = devices[index / clip_count].name, *clip = clips[index % clip_count];
        retain_every_frame(device, clip, false);
        retain_every_frame(device, clip, true);
    }
}

static void handles_are_destroyed_while_another_thread_uses_their_device(void **state) {
    (void)state;
    for (int index = 0; index < device_count * clip_count; index++) {
        WeftDevice *device = open_device(devices[index / clip_count].name, 1);
        Handles handles = {.reader = open_clip(clips[index % clip_count], device)};
        handles.timeline = start_timeline(handles.reader, 0);
        read_step(handles.timeline);
        WeftFrame *frame = weft_timeline_retain(handles.timeline, 0);
        WeftWriterParams params;
        weft_writer_defaults(&params, sizeof params);
        params.device = device;
        /* No encoder here takes the device's memory, so this changes nothing. */
        params.lends_on_device = true;
        const char *output = index % clip_count ? "out.mp4" : "/dev/null";
        assert_ok(weft_writer_open(output, &picture, &params, &handles.writer, &error));
        write_frames(handles.writer);

        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, destroy_handles, &handles), 0);
        do
            assert_is_frame(device, weft_frame_image(frame), 0);
        while (pthread_tryjoin_np(thread, NULL));
        weft_frame_release(frame);
        weft_device_close(device);
    }
}

static void a_closed_reader_lives_on_for_its_timeline_and_writer(void **state) {
    (void)state;
    WeftDevice *device = open_device("cpu", 1);
    for (int clip = 0; clip < clip_count; clip++) {
        Handles handles = {0};
        WeftReader *reader = open_clip(clips[clip], NULL);
        handles.timeline = start_timeline(reader, 0);
        WeftWriterParams params;
        weft_writer_defaults(&params, sizeof params);
        params.metadata = params.sound = reader;
        assert_ok(weft_writer_open(clip ? "out.mp4" : "/dev/null", &picture, &params,
                                   &handles.writer, &error));
        weft_reader_close(reader);
        for (int index = 0; index < FRAMES; index++)
            assert_is_frame(device, read_step(handles.timeline), index);
        write_frames(handles.writer);
        destroy_on_another_thread(&handles);
    }
    weft_device_close(device);
}

static void a_new_timeline_on_the_same_reader_seeks(void **state) {
    (void)state;
    static const int starts[] = {0, 0, 40, 7, 0};
    for (int index = 0; index < device_count * clip_count; index++) {
        WeftDevice *device = open_device(devices[index / clip_count].name, 1);
        WeftReader *reader = open_clip(clips[index % clip_count], device);
        const WeftImage *image;
        for (size_t round = 0; round < sizeof starts / sizeof *starts; round++) {
            assert_ok(weft_reader_seek(reader, 20.5 / RATE, &error));
            assert_ok(weft_reader_read(reader, &image, NULL, &error));
            assert_is_frame(device, image, 20);
            /* This one is stopped wherever its thread has got to, such as in a seek. */
            weft_timeline_destroy(start_timeline(reader, 30));
            WeftTimeline *timeline = start_timeline(reader, starts[round]);
            for (int step = starts[round]; step < FRAMES; step++)
                assert_is_frame(device, read_step(timeline), step);
            assert_null(read_step(timeline));
            weft_timeline_destroy(timeline);
        }
        weft_reader_close(reader);
        weft_device_close(device);
    }
}

static void write_file(const char *name, const void *data, size_t bytes) {
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    fclose(file);
}

static void a_still_serves_every_timeline(void **state) {
    (void)state;
    WeftImage still = picture;
    assert_ok(weft_image_alloc(&still, &error));
    memset(still.planes[0].data, luma_of(3), weft_image_packed_bytes(&still));
    write_file("still.yuv", still.planes[0].data, weft_image_packed_bytes(&still));
    weft_image_free(&still);
    WeftDevice *device = open_device("cpu", 1);
    WeftReader *reader = open_clip("still.yuv", device);
    for (int round = 0; round < 2; round++) {
        WeftTimeline *timeline = start_timeline(reader, 0);
        assert_is_frame(device, read_step(timeline), 3);
        weft_timeline_destroy(timeline);
    }
    weft_reader_close(reader);
    weft_device_close(device);
}

static void large_frames_are_read_whole_into_recycled_memory(void **state) {
    (void)state;
    enum { COUNT = 3 };
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    params.headerless = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = 2999, .height = 2111};
    params.threads = 3;
    const size_t bytes = weft_image_packed_bytes(&params.headerless);
    uint8_t *data = test_malloc(COUNT * bytes);
    for (size_t at = 0; at < COUNT * bytes; at++)
        data[at] = (uint8_t)(at * 7 + at / 251);
    write_file("large.yuv", data, COUNT * bytes);
    for (int device = 0; device < device_count; device++) {
        params.device = open_device(devices[device].name, 1);
        WeftReader *reader;
        const WeftImage *image;
        const void *memory = NULL;
        assert_ok(weft_reader_open("large.yuv", &params, &reader, &error));
        for (size_t index = 0; index < COUNT; index++) {
            assert_ok(weft_reader_read(reader, &image, NULL, &error));
            memory = index ? memory : image->planes[0].data;
            assert_ptr_equal(image->planes[0].data, memory);
            assert_int_equal(memcmp(memory, data + index * bytes, bytes), 0);
        }
        assert_ok(weft_reader_read(reader, &image, NULL, &error));
        assert_null(image);
        weft_reader_close(reader);
        weft_device_close(params.device);
    }
    test_free(data);
}

static void a_pipe_is_ready_only_when_it_has_the_next_frame(void **state) {
    (void)state;
    static uint8_t frame[200 * 120 * 3 / 2];
    assert_int_equal(mkfifo("pipe", 0600), 0);
    WeftReader *reader = open_clip("pipe", NULL);
    FILE *pipe = fopen("pipe", "w");
    assert_non_null(pipe);
    WeftTimeline *timeline = start_timeline(reader, 0);
    for (int step = 0; step < 3; step++) {
        assert_false(weft_timeline_ready(timeline));
        if (step < 2) {
            fwrite(frame, 1, sizeof frame, pipe);
            fflush(pipe);
        } else {
            fclose(pipe);
        }
        while (!weft_timeline_ready(timeline))
            sched_yield();
        assert_int_equal(read_step(timeline) != NULL, step < 2);
    }
    weft_timeline_destroy(timeline);
    weft_reader_close(reader);
}

static int make_clips(void **state) {
    (void)state;
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    weft_media_set_verbose(false);
    /* One CPU device stands for all, since they hold frames alike. */
    const int listed = weft_device_list(devices, MAX_TEST_DEVICES);
    while (device_count < listed && devices[device_count++].memory != WEFT_MEMORY_HOST)
        continue;
    for (; clip_count < 2; clip_count++) {
        WeftWriter *writer;
        /* A build without FFmpeg has only the headerless clip. */
        if (weft_writer_open(clips[clip_count], &picture, NULL, &writer, &error))
            return clip_count && error.status == WEFT_ERROR_UNSUPPORTED ? 0 : -1;
        write_frames(writer);
        weft_writer_close(writer);
    }
    return 0;
}

static void null_is_refused_and_never_followed(void **state) {
    (void)state;
    const WeftImage *frame;
    WeftImage image = picture;
    WeftReader *reader, *none[] = {NULL, NULL};
    WeftTimeline *timeline;
    WeftWriter *writer;
    double numbers[2];
    const WeftStatus statuses[] = {weft_reader_parse_headerless(NULL, NULL, NULL),
                                   weft_reader_parse_headerless("gray:1x1", NULL, NULL),
                                   weft_reader_open(NULL, NULL, &reader, NULL),
                                   weft_reader_open(clips[0], NULL, NULL, NULL),
                                   weft_reader_match_profiles(NULL, 2, NULL),
                                   weft_reader_match_profiles(none, 2, NULL),
                                   weft_reader_read(NULL, &frame, NULL, NULL),
                                   weft_reader_seek(NULL, 0, NULL),
                                   weft_timeline_create(NULL, 1, NULL, &timeline, NULL),
                                   weft_timeline_create(none, 1, NULL, &timeline, NULL),
                                   weft_timeline_read(NULL, &frame, NULL),
                                   weft_writer_check(NULL, NULL, NULL),
                                   weft_writer_choose_format(NULL, NULL, &image, NULL),
                                   weft_writer_choose_format("a.raw", NULL, NULL, NULL),
                                   weft_writer_open(NULL, &image, NULL, &writer, NULL),
                                   weft_writer_open("a.raw", NULL, NULL, &writer, NULL),
                                   weft_writer_lend(NULL, &image, NULL),
                                   weft_writer_write(NULL, &image, NULL),
                                   weft_writer_finish(NULL, NULL)};
    for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++)
        assert_int_equal(statuses[index], WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_sync_by_sound(none, 2, numbers, numbers, NULL), WEFT_ERROR_ARGUMENT);
    assert_true(isnan(weft_timeline_timestamp(NULL, 0)));
    assert_false(weft_frame_image(NULL) || weft_reader_info(NULL) || weft_reader_retain(NULL) ||
                 weft_timeline_info(NULL) || weft_timeline_retain(NULL, 0) ||
                 weft_timeline_skipped(NULL) || weft_writer_is_still(NULL) ||
                 weft_writer_is_video(NULL) || weft_writer_would_replace(NULL, NULL) ||
                 weft_writer_salvage(NULL));
    weft_timeline_ready(NULL);
    weft_timeline_settle(NULL);
    weft_writer_settle(NULL);
    weft_writer_skip(NULL, 1);
}

static int remove_clips(void **state) {
    (void)state;
    static const char *const names[] = {"clip.yuv",  "clip.mp4",  "out.mp4",
                                        "still.yuv", "large.yuv", "pipe"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        unlink(names[index]);
    return rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retained_frames_outlive_their_reader_and_its_device),
        cmocka_unit_test(handles_are_destroyed_while_another_thread_uses_their_device),
        cmocka_unit_test(a_closed_reader_lives_on_for_its_timeline_and_writer),
        cmocka_unit_test(a_new_timeline_on_the_same_reader_seeks),
        cmocka_unit_test(null_is_refused_and_never_followed),
        cmocka_unit_test(a_still_serves_every_timeline),
        cmocka_unit_test(large_frames_are_read_whole_into_recycled_memory),
        cmocka_unit_test(a_pipe_is_ready_only_when_it_has_the_next_frame),
    };
    return cmocka_run_group_tests(tests, make_clips, remove_clips);
}
