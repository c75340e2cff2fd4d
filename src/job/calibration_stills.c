#include "job/calibration_stills.h"

#include "base/calibration_limits.h"
#include "base/cpu_level.h"
#include "base/pool.h"
#include "base/util.h"
#include "job/job.h"

#include <string.h>

enum { MOST_SHRINK = 8, MOST_AT_ONCE = 8 };

#define MOST_HELD_BYTES ((uint64_t)64 << 20)

typedef struct Decoding {
    WeftReader *reader;
    const WeftImage *frame;
    WeftStatus status;
    WeftError error;
} Decoding;

/* The inputs that are open, from `first` on. */
typedef struct Stills {
    WeftJob *job;
    WeftCalibrator *calibrator;
    Pool *pool;
    Decoding open[MOST_AT_ONCE + 1];
    int first, count;
} Stills;

/* One or two inputs may be a 360 camera's, whose lenses share only their rims. */
int calibration_stills_shrink(const WeftJob *job, int input) {
    const Inputs *inputs = &job->inputs;
    const WeftMediaInfo *info = inputs->infos[input];
    if (!inputs->still || !inputs->seekable || inputs->count <= 2 || !info->file_type ||
        strcmp(info->file_type, "jpeg") != 0 ||
        weft_format_info(info->picture.format)->model == WEFT_MODEL_BAYER)
        return 1;
    int shrink = 1;
    while (shrink < MOST_SHRINK && (double)info->picture.width * info->picture.height >
                                       CALIBRATION_FRAME_PIXELS * shrink * shrink)
        shrink *= 2;
    return shrink;
}

bool calibration_stills_are_small(const WeftJob *job) {
    uint64_t bytes = 0;
    for (int input = 0; input < job->inputs.count; input++) {
        if (calibration_stills_shrink(job, input) > 1)
            return false;
        bytes += weft_image_packed_bytes(&job->inputs.infos[input]->picture);
    }
    return bytes <= MOST_HELD_BYTES && !job->settings.params.memory_limit;
}

static void decode(void *context, int index, int worker) {
    (void)worker;
    Decoding *decoding = &((Stills *)context)->open[index];
    decoding->status = moment_read(decoding->reader, 0, &decoding->frame, NULL, &decoding->error);
}

/* Decodes the first `count` of the open inputs, hands them on in order, and closes them. */
static WeftStatus hand_on(Stills *stills, int count, WeftError *error) {
    WeftJob *job = stills->job;
    pool_run(stills->pool, count, decode, stills);
    for (Decoding *done = stills->open; done < stills->open + count; done++, stills->first++) {
        TRY(return_failure(done->status, &done->error, error));
        if (!log_stage(&job->log, WEFT_JOB_STAGE_READING,
                       (double)stills->first / job->inputs.count))
            return FAIL(error, WEFT_ERROR_CANCELLED, "calibration was cancelled");
        lens_shading_add_frame(job, stills->first, done->frame);
        TRY(weft_calibrator_add_frame(stills->calibrator, stills->first, done->frame, error));
        weft_reader_close(done->reader);
        done->reader = NULL;
    }
    stills->count -= count;
    memmove(stills->open, stills->open + count, stills->count * sizeof *stills->open);
    return memory_check(job, error);
}

/* Progressive JPEGs are rare, so their decoders are allowed for only under a limit. */
static bool fit_together(const Stills *stills) {
    const WeftJob *job = stills->job;
    uint64_t frames = 0, decoders = 0;
    for (int index = 0; index < stills->count; index++) {
        frames += weft_image_packed_bytes(&weft_reader_info(stills->open[index].reader)->picture);
        decoders += memory_for_decoder(job->inputs.infos[stills->first + index]);
    }
    return stills->count <= pool_threads(stills->pool) && frames <= MOST_HELD_BYTES &&
           (!job->settings.params.memory_limit || frames + decoders <= memory_left(job));
}

static WeftStatus add_all(Stills *stills, WeftReaderParams params, WeftError *error) {
    const Inputs *inputs = &stills->job->inputs;
    for (int input = 0; input < inputs->count; input++) {
        params.shrink = calibration_stills_shrink(stills->job, input);
        TRY(weft_reader_open(inputs->infos[input]->name, &params,
                             &stills->open[stills->count].reader, error));
        if (++stills->count > 1 && !fit_together(stills))
            TRY(hand_on(stills, stills->count - 1, error));
    }
    return hand_on(stills, stills->count, error);
}

WeftStatus calibration_stills_add(WeftJob *job, WeftReaderParams params, WeftCalibrator *calibrator,
                                  WeftError *error) {
    const int threads = job->settings.params.threads;
    Stills stills = {.job = job, .calibrator = calibrator};
    TRY(pool_create(MIN(cpu_thread_count(threads), MOST_AT_ONCE), &stills.pool, error));
    const WeftStatus status = add_all(&stills, params, error);
    for (int index = 0; index < stills.count; index++)
        weft_reader_close(stills.open[index].reader);
    pool_destroy(stills.pool);
    return status;
}
