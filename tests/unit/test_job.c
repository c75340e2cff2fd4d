/* The job's API. tests/test_job.py makes the files that these cases read, runs each one by its name
 * as `test_job NAME DEVICE`, and looks into the files that they write. */
#include "unit.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/batch.h>

/* a.raw and b.raw hold this many frames, at ten a second, for ring.pto. */
enum { FRAMES = 12 };

static const char *const videos[] = {"a.raw", "b.raw"};
static const char *device_name = "cpu";
static WeftError error;

/* What the callbacks of one job have been told. */
typedef struct Observer {
    char log[8192];
    int stages[WEFT_JOB_STAGE_DRAWING + 1];
    WeftJobProgress last; /* while writing */
    WeftJobStage cancel_stage;
    int cancel_after; /* this many reports of that stage; 0 means never */
} Observer;

static void record_line(void *user, WeftLogLevel level, const char *message) {
    Observer *observer = user;
    const size_t length = strlen(observer->log);
    snprintf(observer->log + length, sizeof observer->log - length, "%d %s\n", level, message);
}

static bool record_progress(void *user, const WeftJobProgress *progress) {
    Observer *observer = user;
    observer->stages[progress->stage]++;
    if (progress->stage == WEFT_JOB_STAGE_WRITING)
        observer->last = *progress;
    return !observer->cancel_after ||
           observer->stages[observer->cancel_stage] < observer->cancel_after;
}

static WeftJobParams observed(Observer *observer) {
    WeftJobParams params;
    weft_job_defaults(&params, sizeof params);
    params.log = record_line;
    params.progress = record_progress;
    params.user = observer;
    return params;
}

static WeftJobParams for_videos(Observer *observer) {
    static WeftReaderParams reading;
    weft_reader_defaults(&reading, sizeof reading);
    assert_ok(weft_reader_parse_headerless("bgr24:160x128@10", &reading, &error));
    WeftJobParams params = observed(observer);
    params.reading = &reading;
    params.project = "ring.pto";
    return params;
}

/* The device is closed at once, so only the job's reference keeps it open. */
static WeftJob *open_job(const char *const *names, int count, WeftJobParams params) {
    WeftJob *job = NULL;
    params.device = open_device(device_name, 0);
    const WeftStatus status = weft_job_open(names, count, &params, &job, &error);
    weft_device_close(params.device);
    assert_ok(status);
    return job;
}

static size_t frame_bytes(const WeftJob *job) {
    return weft_image_packed_bytes(weft_job_info(job)->pictures);
}

/* Steps to the end, and returns the pictures one after another. */
static uint8_t *render_rest(WeftJob *job, int first, int count) {
    uint8_t *pixels = malloc((size_t)count * frame_bytes(job));
    const WeftJobFrame *frame;
    for (int index = 0; index < count; index++) {
        assert_ok(weft_job_step(job, &frame, &error));
        assert_non_null(frame);
        assert_int_equal(frame->index, first + index);
        assert_true(fabs(frame->time - 0.1 * (first + index)) < 1e-9);
        for (int image = 0; image < frame->image_count; image++)
            assert_true(fabs(frame->timestamps[image] - frame->time) < 1e-9);
        WeftImage picture = weft_job_info(job)->pictures[0];
        weft_image_wrap(&picture, pixels + (size_t)index * frame_bytes(job));
        assert_ok(weft_job_render(job, &picture, &error));
    }
    assert_ok(weft_job_step(job, &frame, &error));
    assert_null(frame);
    return pixels;
}

static void assert_file_holds(const char *name, const uint8_t *pixels, size_t bytes) {
    uint8_t *stored = malloc(bytes + 1);
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    assert_int_equal(fread(stored, 1, bytes + 1, file), bytes);
    assert_true(!memcmp(stored, pixels, bytes));
    fclose(file);
    free(stored);
}

static void a_rig_in_memory_is_copied(void **state) {
    (void)state;
    Observer observer = {0};
    WeftRig *rig;
    assert_ok(weft_rig_load("ring.pto", &rig, &error));
    char name[] = "from_memory.png";
    WeftJobParams params = observed(&observer);
    params.rig = rig;
    params.outputs[0] = name;
    WeftJob *job = open_job(NULL, 0, params);
    weft_rig_destroy(rig);
    memset(name, 'x', sizeof name - 1);

    const WeftJobInfo *info = weft_job_info(job);
    assert_true(info->still && info->seekable && !info->live && !info->finished);
    assert_int_equal(info->input_count, 2);
    assert_int_equal(weft_rig_camera_count(info->rig), 2);
    assert_int_equal(info->inputs[1]->picture.width, 160);
    assert_int_equal(info->pictures[0].width, 256);
    assert_int_equal(info->view->height, 128);
    assert_ok(weft_job_run(job, &error));
    assert_true(info->finished);
    assert_non_null(strstr(observer.log, "3 from_memory.png: 256x128, 1 frames"));
    weft_job_close(job);
}

static void it_calibrates_without_a_rig(void **state) {
    (void)state;
    const char *const lenses[] = {"dual/cam0.png", "dual/cam1.png"};
    Observer observer = {0};
    WeftJobParams params = observed(&observer);
    params.kind = WEFT_JOB_CALIBRATE;
    params.lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    params.outputs[0] = "found.pto";
    WeftJob *job = open_job(lenses, 2, params);
    assert_true(observer.stages[WEFT_JOB_STAGE_READING] == 2 &&
                observer.stages[WEFT_JOB_STAGE_CALIBRATING] > 0);
    assert_non_null(strstr(observer.log, "2 calibrated 2 of 2 cameras"));
    double ahead[2][3];
    for (int camera = 0; camera < 2; camera++) {
        const WeftImage *picture = &weft_job_info(job)->inputs[camera]->picture;
        assert_true(weft_rig_to_direction(weft_job_info(job)->rig, camera, picture->width / 2.0,
                                          picture->height / 2.0, ahead[camera]));
    }
    assert_true(ahead[0][0] * ahead[1][0] + ahead[0][1] * ahead[1][1] + ahead[0][2] * ahead[1][2] <
                -0.99);
    const WeftJobFrame *frame;
    assert_int_equal(weft_job_step(job, &frame, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(weft_job_run(job, &error));
    weft_job_close(job);

    observer = (Observer){.cancel_stage = WEFT_JOB_STAGE_CALIBRATING, .cancel_after = 1};
    assert_int_equal(weft_job_open(lenses, 2, &params, &job, NULL), WEFT_ERROR_CANCELLED);
    assert_null(job);
}

/* On a device with memory of its own, the run has several frames in flight. */
static void a_run_writes_what_steps_render(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams params = for_videos(&observer);
    WeftJob *job = open_job(videos, 2, params);
    assert_int_equal(weft_job_info(job)->frame_count, FRAMES);
    uint8_t *stepped = render_rest(job, 0, FRAMES);
    weft_job_close(job);

    params.outputs[0] = "run.raw";
    job = open_job(videos, 2, params);
    assert_ok(weft_job_run(job, &error));
    assert_file_holds("run.raw", stepped, FRAMES * frame_bytes(job));
    assert_int_equal(observer.stages[WEFT_JOB_STAGE_WRITING], FRAMES);
    assert_true(observer.last.frames == FRAMES && observer.last.frame_count == FRAMES &&
                observer.last.done == 1);
    assert_true(observer.last.wall_seconds >= observer.last.work_seconds &&
                observer.last.work_seconds > 0);
    assert_int_equal(weft_job_run(job, NULL), WEFT_ERROR_ARGUMENT);
    weft_job_close(job);
    free(stepped);
}

static void a_seek_gives_what_a_start_gives(void **state) {
    (void)state;
    enum { FIRST = 8, COUNT = FRAMES - FIRST };
    Observer observer = {0};
    WeftJobParams params = for_videos(&observer);
    params.lead_in = 2;
    params.outputs[0] = "sought.raw";
    WeftJob *job = open_job(videos, 2, params);
    const size_t bytes = COUNT * frame_bytes(job);
    uint8_t *whole = render_rest(job, 0, FRAMES);
    assert_int_equal(weft_job_seek(job, 100, NULL), WEFT_ERROR_DATA);
    assert_ok(weft_job_seek(job, 0.1 * FIRST, &error));
    uint8_t *sought = render_rest(job, FIRST, COUNT);
    assert_ok(weft_job_seek(job, 0.1 * FIRST, &error));
    assert_ok(weft_job_run(job, &error));
    assert_file_holds("sought.raw", sought, bytes);
    /* The frames before the lead-in would have left their mark, if they were remembered. */
    assert_true(memcmp(sought, whole + FIRST * frame_bytes(job), bytes) != 0);
    weft_job_close(job);

    params.start = 0.1 * FIRST;
    for (params.lead_in = 0; params.lead_in <= 2; params.lead_in += 2) {
        job = open_job(videos, 2, params);
        uint8_t *started = render_rest(job, FIRST, COUNT);
        assert_int_equal(!memcmp(started, sought, bytes), params.lead_in == 2);
        weft_job_close(job);
        free(started);
    }
    free(whole);
    free(sought);
}

static void the_frame_outlasts_the_end_and_a_failed_seek(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams params = for_videos(&observer);
    params.kind = WEFT_JOB_COPY;
    WeftJob *job = open_job(videos, 1, params);
    uint8_t *frames = render_rest(job, 0, FRAMES);
    assert_file_holds("a.raw", frames, FRAMES * frame_bytes(job));
    assert_int_equal(weft_job_seek(job, 100, NULL), WEFT_ERROR_DATA);
    WeftImage again = weft_job_info(job)->pictures[0];
    weft_image_wrap(&again, frames);
    assert_ok(weft_job_render(job, &again, &error));
    assert_true(!memcmp(frames, frames + (FRAMES - 1) * frame_bytes(job), frame_bytes(job)));
    weft_job_close(job);
    free(frames);
}

static void sound_follows_a_seek_and_steps(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams params = observed(&observer);
    params.project = "rig.pto";
    params.outputs[0] = "sound.mp4";
    params.sync = WEFT_SYNC_OFFSETS;
    params.offsets = (const double[]){0.5, 0};
    params.offset_count = 2;
    WeftJob *job = open_job((const char *const[]){"early.mp4", "late.mp4"}, 2, params);
    assert_ok(weft_job_seek(job, 0.1, &error));
    const WeftJobFrame *frame;
    for (int step = 0; step < 6; step++)
        assert_ok(weft_job_step(job, &frame, &error));
    assert_ok(weft_job_run(job, &error));
    weft_job_close(job);
}

static void cancelling_keeps_the_frames_so_far(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams params = for_videos(&observer);
    params.outputs[0] = "cancelled.raw";
    WeftJob *job = open_job(videos, 2, params);
    uint8_t *whole = render_rest(job, 0, FRAMES);
    weft_job_close(job);

    observer = (Observer){.cancel_stage = WEFT_JOB_STAGE_PLANNING, .cancel_after = 1};
    assert_int_equal(weft_job_open(videos, 2, &params, &job, NULL), WEFT_ERROR_CANCELLED);
    assert_int_equal(access("cancelled.raw", F_OK), -1);

    observer = (Observer){.cancel_stage = WEFT_JOB_STAGE_WRITING, .cancel_after = 3};
    job = open_job(videos, 2, params);
    assert_int_equal(weft_job_run(job, &error), WEFT_ERROR_CANCELLED);
    assert_true(weft_job_info(job)->finished);
    /* The frames that were in flight are written too. */
    const bool overlaps = weft_device_info(weft_job_info(job)->device)->memory != WEFT_MEMORY_HOST;
    assert_int_equal(observer.last.frames, overlaps ? 2 + WEFT_MAX_IN_FLIGHT : 3);
    assert_file_holds("cancelled.raw", whole, (size_t)observer.last.frames * frame_bytes(job));
    assert_non_null(strstr(observer.log, "1 cancelled.raw: interrupted; it ends after"));
    assert_int_equal(weft_job_seek(job, 0, NULL), WEFT_ERROR_CANCELLED);
    weft_job_close(job);
    free(whole);
}

static void a_wait_for_a_pipe_can_be_cancelled(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    Observer observer = {.cancel_stage = WEFT_JOB_STAGE_WAITING, .cancel_after = 2};
    WeftJobParams params = for_videos(&observer);
    params.kind = WEFT_JOB_COPY;
    WeftJob *job;
    assert_int_equal(weft_job_open((const char *const[]){"-"}, 1, &params, &job, &error),
                     WEFT_ERROR_CANCELLED);
    assert_string_equal(error.message, "interrupted");
    close(ends[0]);
    close(ends[1]);
}

static void *run_job(void *job) {
    return weft_job_run(job, NULL) == WEFT_ERROR_CANCELLED ? job : NULL;
}

/* Each job has a thread, so that all of them wait at once. */
static void an_output_that_nobody_reads_can_be_cancelled(void **state) {
    (void)state;
    enum { PIPES = 3 };
    const char *const names[PIPES] = {"unopened.raw", "full.raw", "full.mkv"};
    Observer observers[PIPES];
    pthread_t threads[PIPES];
    int ends[PIPES];
    for (int index = 0; index < PIPES; index++) {
        assert_int_equal(mkfifo(names[index], 0600), 0);
        ends[index] = index ? open(names[index], O_RDWR | O_NONBLOCK) : -1;
        fcntl(ends[index], F_SETPIPE_SZ, 1 << 20);
        while (write(ends[index], (char[4096]){0}, 4096) > 0)
            continue;
        observers[index] = (Observer){0};
        WeftJobParams params = for_videos(&observers[index]);
        params.outputs[0] = names[index];
        params.frame_count = 1;
        WeftJob *job = open_job(videos, 2, params);
        /* The run gets past its own few checks, and is cancelled while it waits. */
        observers[index].cancel_after = observers[index].stages[WEFT_JOB_STAGE_WAITING] + 10;
        assert_int_equal(pthread_create(&threads[index], NULL, run_job, job), 0);
    }
    for (int index = 0; index < PIPES; index++) {
        void *job;
        pthread_join(threads[index], &job);
        assert_non_null(job);
        assert_false(weft_job_info(job)->finished);
        weft_job_close(job);
        close(ends[index]);
    }
}

static void a_seek_just_past_the_end_fails(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams params = for_videos(&observer);
    params.outputs[0] = "ended.raw";
    WeftJob *job = open_job(videos, 2, params);
    assert_ok(weft_job_seek(job, 0.1 * (FRAMES - 1), &error));
    assert_ok(weft_job_run(job, &error));
    assert_int_equal(weft_job_seek(job, 0.1 * FRAMES, NULL), WEFT_ERROR_DATA);
    assert_int_equal(weft_job_run(job, NULL), WEFT_ERROR_ARGUMENT);
    assert_true(weft_job_info(job)->finished);
    weft_job_close(job);
}

static void assert_refused(WeftJobParams params, WeftStatus status, const char *cause) {
    WeftJob *job = (WeftJob *)&params;
    assert_int_equal(weft_job_open(videos, 2, &params, &job, NULL), status);
    assert_null(job);
    assert_int_equal(weft_job_open(videos, 2, &params, &job, &error), status);
    assert_int_equal(error.status, status);
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" lacks \"%s\"", error.message, cause);
}

#define REFUSED(change, status, cause)                                                             \
    do {                                                                                           \
        WeftJobParams params = good;                                                               \
        change;                                                                                    \
        assert_refused(params, status, cause);                                                     \
    } while (0)

static void null_is_refused(void **state) {
    (void)state;
    WeftJob *job;
    const WeftJobFrame *frame;
    assert_int_equal(weft_job_open(NULL, 0, NULL, &job, NULL), WEFT_ERROR_USAGE);
    assert_int_equal(weft_job_open(NULL, 2, NULL, &job, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_open(videos, -1, NULL, &job, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_open(videos, 2, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_run(NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_step(NULL, &frame, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_render(NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_seek(NULL, 0, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_dump(NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_null(weft_job_info(NULL));
    weft_job_close(NULL);
    WeftBatch *batch;
    assert_int_equal(weft_batch_open(videos, 1, NULL, &batch, NULL), WEFT_ERROR_USAGE);
    assert_int_equal(weft_batch_open(NULL, 1, NULL, &batch, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_batch_open(videos, 1, NULL, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_batch_run(NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_null(weft_batch_entry(NULL, 0));
    weft_batch_close(NULL);
}

static void wrong_arguments_are_refused(void **state) {
    (void)state;
    Observer observer = {0};
    WeftJobParams good = for_videos(&observer);
    good.device = open_device("cpu", 1);
    WeftRig *empty;
    assert_ok(weft_rig_create(&empty, &error));
    REFUSED(params.size = sizeof(void *), WEFT_ERROR_ARGUMENT, "size");
    REFUSED(params.kind = (WeftJobKind)99, WEFT_ERROR_ARGUMENT, "kind");
    REFUSED(params.start = NAN, WEFT_ERROR_ARGUMENT, "start");
    REFUSED(params.lead_in = -1, WEFT_ERROR_ARGUMENT, "lead_in");
    REFUSED(params.factor = 0, WEFT_ERROR_ARGUMENT, "factor");
    REFUSED(params.width = -5, WEFT_ERROR_ARGUMENT, "width");
    REFUSED(params.offsets = (const double[2]){0}, WEFT_ERROR_USAGE, "sync");
    REFUSED(params.projection = 99, WEFT_ERROR_ARGUMENT, "projection");
    REFUSED(params.rig = empty, WEFT_ERROR_USAGE, "a project and a rig");
    REFUSED((params.rig = empty, params.project = NULL), WEFT_ERROR_DATA, "no cameras");
    REFUSED(params.fov = 90, WEFT_ERROR_USAGE, "it has its lenses");
    REFUSED(params.sound = 3, WEFT_ERROR_USAGE, "only 2 inputs");
    REFUSED(params.sound = 1, WEFT_ERROR_DATA, "a.raw: it has no sound");
    REFUSED(params.kind = WEFT_JOB_EDGES, WEFT_ERROR_USAGE, "too many inputs");
    REFUSED(params.outputs[1] = "copy.raw", WEFT_ERROR_USAGE, "1 output");
    REFUSED(params.outputs[0] = "b.raw", WEFT_ERROR_USAGE, "both an input and an output");
    REFUSED(params.report = "ring.pto", WEFT_ERROR_USAGE, "both an input and an output");
    REFUSED(params.outputs[0] = "gone/out.raw", WEFT_ERROR_IO, "its folder");
    weft_rig_destroy(empty);

    WeftJob *job;
    const WeftJobFrame *frame;
    assert_ok(weft_job_open(videos, 2, &good, &job, &error));
    WeftImage picture = weft_job_info(job)->pictures[0];
    assert_ok(weft_image_alloc(&picture, &error));
    assert_int_equal(weft_job_render(job, &picture, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_run(job, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_dump(job, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_step(job, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_int_equal(weft_job_seek(job, -1, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(weft_job_step(job, &frame, &error));
    assert_int_equal(frame->index, 0);
    assert_int_equal(weft_job_render(job, NULL, NULL), WEFT_ERROR_ARGUMENT);
    assert_ok(weft_job_render(job, &picture, &error));
    weft_image_free(&picture);
    weft_job_close(job);
    weft_device_close(good.device);
}

static void *close_job(void *job) {
    weft_job_close(job);
    return NULL;
}

/* The other job goes on using the same device meanwhile. */
static void another_thread_may_close_it(void **state) {
    (void)state;
    Observer observers[2] = {0};
    WeftJob *doomed = open_job(videos, 2, for_videos(&observers[0])), *other;
    uint8_t *before = render_rest(doomed, 0, FRAMES);
    assert_ok(weft_job_seek(doomed, 0, &error));
    WeftJobParams params = for_videos(&observers[1]);
    params.device = weft_job_info(doomed)->device;
    assert_ok(weft_job_open(videos, 2, &params, &other, &error));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, close_job, doomed), 0);
    uint8_t *after = render_rest(other, 0, FRAMES);
    pthread_join(thread, NULL);
    assert_true(!memcmp(before, after, FRAMES * frame_bytes(other)));
    assert_int_equal(pthread_create(&thread, NULL, close_job, other), 0);
    pthread_join(thread, NULL);
    free(before);
    free(after);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rig_in_memory_is_copied),
        cmocka_unit_test(it_calibrates_without_a_rig),
        cmocka_unit_test(a_run_writes_what_steps_render),
        cmocka_unit_test(a_seek_gives_what_a_start_gives),
        cmocka_unit_test(the_frame_outlasts_the_end_and_a_failed_seek),
        cmocka_unit_test(sound_follows_a_seek_and_steps),
        cmocka_unit_test(cancelling_keeps_the_frames_so_far),
        cmocka_unit_test(a_wait_for_a_pipe_can_be_cancelled),
        cmocka_unit_test(an_output_that_nobody_reads_can_be_cancelled),
        cmocka_unit_test(a_seek_just_past_the_end_fails),
        cmocka_unit_test(null_is_refused),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(another_thread_may_close_it),
    };
    if (count != 3)
        return 2;
    cmocka_set_test_filter(words[1]);
    device_name = words[2];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
