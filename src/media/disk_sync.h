/* Pushes a growing file to the disk twice a second, so that a power cut loses little of it. That is
 * done on a thread of its own, since a slow card would otherwise make a live run drop frames. */
#ifndef WEFT_MEDIA_DISK_SYNC_H
#define WEFT_MEDIA_DISK_SYNC_H

#include <pthread.h>
#include <stdatomic.h>
#include <weft/core.h>

/* Zero this struct before its first use. */
typedef struct DiskSync {
    int descriptor;
    atomic_int failure; /* This is the errno of the first attempt that failed, or 0. */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_running;
} DiskSync;

/* The descriptor must stay open until the stop. */
WeftStatus disk_sync_start(DiskSync *sync, int descriptor, WeftError *error);
void disk_sync_stop(DiskSync *sync);

#endif
