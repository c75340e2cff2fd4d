#include "job/video_files.h"

#include "base/cpu_level.h"
#include "base/pool.h"
#include "base/util.h"
#include "job/batch/card.h"
#include "job/log.h"

#include <sys/stat.h>

typedef struct Opening {
    const char *const *names;
    const WeftReaderParams *params;
    WeftReader **readers;
    WeftError *failures;
} Opening;

static bool are_video_files(const char *const *names, int count) {
    struct stat file;
    for (int index = 0; index < count; index++)
        if (!card_is_video_name(names[index]) || stat(names[index], &file) ||
            !S_ISREG(file.st_mode))
            return false;
    return true;
}

static void open_one(void *context, int index, int worker) {
    (void)worker;
    const Opening *opening = context;
    WeftError *failure = &opening->failures[index];
    failure->status =
        weft_reader_open(opening->names[index], opening->params, &opening->readers[index], failure);
}

static WeftStatus open_all(Opening *opening, int count, int threads, WeftError *error) {
    TRY(pool_run_once(threads, count, open_one, opening, error));
    for (const WeftError *failure = opening->failures; failure < opening->failures + count;
         failure++)
        TRY(return_failure(failure->status, failure, error));
    return WEFT_OK;
}

WeftStatus video_files_open(const char *const *names, int count, const WeftReaderParams *params,
                            WeftReader **readers, WeftError *error) {
    const int threads = MIN(cpu_thread_count(params->threads), count);
    /* NVDEC takes little time over a picture. */
    const bool is_on_gpu = params->device && weft_device_info(params->device)->is_gpu;
    if (threads < 2 || is_on_gpu || !are_video_files(names, count))
        return WEFT_OK;
    Opening opening = {names, params, readers, calloc((size_t)count, sizeof(WeftError))};
    const WeftStatus status =
        opening.failures ? open_all(&opening, count, threads, error) : FAIL_MEMORY(error);
    free(opening.failures);
    return status;
}
