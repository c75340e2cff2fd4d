#include "media/disk_sync.h"

#include "base/error.h"

#include <unistd.h>

enum { NANOSECONDS = 1000000000, PERIOD_NANOSECONDS = NANOSECONDS / 2 };

static bool wait_for_period(DiskSync *sync) {
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    due.tv_sec += (due.tv_nsec + PERIOD_NANOSECONDS) / NANOSECONDS;
    due.tv_nsec = (due.tv_nsec + PERIOD_NANOSECONDS) % NANOSECONDS;
    pthread_mutex_lock(&sync->lock);
    if (sync->is_running)
        pthread_cond_timedwait(&sync->stopped, &sync->lock, &due);
    const bool goes_on = sync->is_running;
    pthread_mutex_unlock(&sync->lock);
    return goes_on;
}

static void *sync_thread(void *context) {
    DiskSync *sync = context;
    /* EINVAL only means that the file system has nothing to synchronise. */
    while (!sync->failure && wait_for_period(sync))
        if (fdatasync(sync->descriptor) && errno != EINVAL)
            sync->failure = errno;
    return NULL;
}

WeftStatus disk_sync_start(DiskSync *sync, int descriptor, WeftError *error) {
    *sync = (DiskSync){.descriptor = descriptor,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .stopped = PTHREAD_COND_INITIALIZER,
                       .is_running = true};
    if (!pthread_create(&sync->thread, NULL, sync_thread, sync))
        return WEFT_OK;
    sync->is_running = false;
    return FAIL(error, WEFT_ERROR_MEMORY, "cannot start a thread to write it");
}

void disk_sync_stop(DiskSync *sync) {
    if (!sync->is_running)
        return;
    pthread_mutex_lock(&sync->lock);
    sync->is_running = false;
    pthread_cond_signal(&sync->stopped);
    pthread_mutex_unlock(&sync->lock);
    pthread_join(sync->thread, NULL);
}
