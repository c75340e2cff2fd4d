#include "media/prefetcher.h"

#include "media/clock.h"
#include "media/report.h"

#include <pthread.h>
#include <stdlib.h>

#define RECONNECT_SECONDS 0.25

/* This stack is enough for any decoder, and hundreds of them fit under a limit on address space. */
enum { STACK_BYTES = 2 << 20 };

struct Prefetcher {
    Source *source;
    double start, end;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ended, is_disconnected;
    bool is_paused; /* It has reached `end`, and reads another frame only when one is waited for. */
    WeftError failure;
    int capacity, first, count;
    Frame *queue[];
};

static Frame *pop(Prefetcher *prefetcher) {
    Frame *frame = prefetcher->queue[prefetcher->first];
    prefetcher->first = (prefetcher->first + 1) % prefetcher->capacity;
    prefetcher->count--;
    pthread_cond_broadcast(&prefetcher->changed);
    return frame;
}

static bool has_enough(const Prefetcher *prefetcher) {
    return prefetcher->count == prefetcher->capacity || prefetcher->is_paused;
}

static void push(Prefetcher *prefetcher, Frame *frame) {
    pthread_mutex_lock(&prefetcher->lock);
    Frame *dropped = prefetcher->count == prefetcher->capacity ? pop(prefetcher) : NULL;
    prefetcher->queue[(prefetcher->first + prefetcher->count++) % prefetcher->capacity] = frame;
    prefetcher->is_disconnected = false;
    prefetcher->is_paused = frame->time >= prefetcher->end - TIME_EPSILON;
    pthread_cond_broadcast(&prefetcher->changed);
    while (!prefetcher->source->info.live && has_enough(prefetcher) &&
           !prefetcher->source->interrupted)
        pthread_cond_wait(&prefetcher->changed, &prefetcher->lock);
    pthread_mutex_unlock(&prefetcher->lock);
    frame_unref(&dropped);
}

static WeftStatus read_file(Prefetcher *prefetcher, WeftError *error) {
    Source *source = prefetcher->source;
    const bool seeks = source->info.seekable && (prefetcher->start > 0 || source->has_moved);
    source->has_moved = true;
    if (seeks)
        TRY(source->seek(source, prefetcher->start, error));
    while (!source->interrupted) {
        Frame *frame = NULL;
        TRY(source->read(source, &frame, error));
        if (!frame)
            break;
        push(prefetcher, frame);
    }
    return WEFT_OK;
}

static void read_live(Prefetcher *prefetcher) {
    Source *source = prefetcher->source;
    WeftError last = {0};
    for (bool connected = true; !source_is_stopped(source);) {
        Frame *frame = NULL;
        WeftError error;
        const WeftStatus status =
            connected ? source->read(source, &frame, &error) : source->reconnect(source, &error);
        if (frame) {
            push(prefetcher, frame);
        } else if (!(connected = !connected && !status)) {
            /* A timeout is only a stall. Any other failure means that the sender has hung up. */
            pthread_mutex_lock(&prefetcher->lock);
            prefetcher->is_disconnected |= status != WEFT_ERROR_CANCELLED;
            pthread_mutex_unlock(&prefetcher->lock);
            if (status == WEFT_ERROR_DATA && strcmp(error.message, last.message) != 0) {
                last = error;
                if (source->params.warn)
                    source->params.warn(source->params.user, error.message);
            }
            if (!source_is_stopped(source))
                clock_sleep(RECONNECT_SECONDS);
        }
    }
}

static void *prefetch_thread(void *context) {
    Prefetcher *prefetcher = context;
    WeftError failure = {0};
    if (prefetcher->source->info.live)
        read_live(prefetcher);
    else
        failure.status =
            report_named(read_file(prefetcher, &failure), prefetcher->source->info.name, &failure);
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->failure = failure;
    prefetcher->ended = true;
    pthread_cond_broadcast(&prefetcher->changed);
    pthread_mutex_unlock(&prefetcher->lock);
    return NULL;
}

WeftStatus prefetcher_start(Source *source, double time, double end, int capacity,
                            Prefetcher **result, WeftError *error) {
    Prefetcher *prefetcher = calloc(1, sizeof *prefetcher + (size_t)capacity * sizeof(Frame *));
    if (!prefetcher)
        return FAIL_MEMORY(error);
    *prefetcher = (Prefetcher){.source = source,
                               .start = time,
                               .end = end,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .capacity = capacity};
    source->is_caught_up = false;
    source->is_read_ahead = true;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int failed =
        pthread_create(&prefetcher->thread, &attributes, prefetch_thread, prefetcher);
    pthread_attr_destroy(&attributes);
    if (failed) {
        free(prefetcher);
        return FAIL(error, WEFT_ERROR_MEMORY, "%s: cannot start a thread to read it: %s",
                    source->info.name, strerror(failed));
    }
    *result = prefetcher;
    return WEFT_OK;
}

void prefetcher_stop(Prefetcher *prefetcher) {
    if (!prefetcher)
        return;
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->source->interrupted = true;
    pthread_cond_broadcast(&prefetcher->changed);
    pthread_mutex_unlock(&prefetcher->lock);
    pthread_join(prefetcher->thread, NULL);
    prefetcher->source->interrupted = prefetcher->source->is_read_ahead = false;
    while (prefetcher->count) {
        Frame *frame = pop(prefetcher);
        frame_unref(&frame);
    }
    free(prefetcher);
}

WeftStatus prefetcher_peek(Prefetcher *prefetcher, const Frame **frame, WeftError *error) {
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->source->is_read_ahead = false;
    if (!prefetcher->count && prefetcher->is_paused) {
        prefetcher->is_paused = false;
        pthread_cond_broadcast(&prefetcher->changed);
    }
    while (!prefetcher->count && !prefetcher->ended)
        pthread_cond_wait(&prefetcher->changed, &prefetcher->lock);
    prefetcher->source->is_read_ahead = true;
    *frame = prefetcher->count ? prefetcher->queue[prefetcher->first] : NULL;
    const WeftStatus status =
        prefetcher->count ? WEFT_OK : report_stored(&prefetcher->failure, error);
    pthread_mutex_unlock(&prefetcher->lock);
    return status;
}

void prefetcher_settle(Prefetcher *prefetcher) {
    pthread_mutex_lock(&prefetcher->lock);
    while (!has_enough(prefetcher) && !prefetcher->ended)
        pthread_cond_wait(&prefetcher->changed, &prefetcher->lock);
    pthread_mutex_unlock(&prefetcher->lock);
}

bool prefetcher_has_reached(Prefetcher *prefetcher, double time) {
    pthread_mutex_lock(&prefetcher->lock);
    const int newest = (prefetcher->first + prefetcher->count - 1) % prefetcher->capacity;
    const bool reached =
        prefetcher->ended || (prefetcher->count && prefetcher->queue[newest]->time >= time);
    pthread_mutex_unlock(&prefetcher->lock);
    return reached;
}

Frame *prefetcher_take(Prefetcher *prefetcher, double latest) {
    pthread_mutex_lock(&prefetcher->lock);
    Frame *frame = prefetcher->count && prefetcher->queue[prefetcher->first]->time <= latest
                       ? pop(prefetcher)
                       : NULL;
    pthread_mutex_unlock(&prefetcher->lock);
    return frame;
}

bool prefetcher_is_disconnected(Prefetcher *prefetcher) {
    pthread_mutex_lock(&prefetcher->lock);
    const bool is_disconnected = prefetcher->is_disconnected && !prefetcher->count;
    pthread_mutex_unlock(&prefetcher->lock);
    return is_disconnected;
}
