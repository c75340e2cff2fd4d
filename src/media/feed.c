#include "media/feed.h"

#include "media/clock.h"
#include "media/report.h"

#include <pthread.h>
#include <stdlib.h>

#define REJOIN_SECONDS 0.25

/* Enough for any decoder, and hundreds of them fit under a cap on address space. */
enum { STACK_BYTES = 2 << 20 };

struct Feed {
    Source *source;
    double start;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ended, gone;
    WeftError failure;
    int capacity, first, count;
    Frame *queue[];
};

static Frame *pop(Feed *feed) {
    Frame *frame = feed->queue[feed->first];
    feed->first = (feed->first + 1) % feed->capacity;
    feed->count--;
    pthread_cond_broadcast(&feed->changed);
    return frame;
}

static void push(Feed *feed, Frame *frame) {
    pthread_mutex_lock(&feed->lock);
    Frame *lost = feed->count == feed->capacity ? pop(feed) : NULL;
    feed->queue[(feed->first + feed->count++) % feed->capacity] = frame;
    feed->gone = false;
    pthread_cond_broadcast(&feed->changed);
    while (!feed->source->info.live && feed->count == feed->capacity && !feed->source->interrupted)
        pthread_cond_wait(&feed->changed, &feed->lock);
    pthread_mutex_unlock(&feed->lock);
    frame_drop(&lost);
}

static WeftStatus follow_file(Feed *feed, WeftError *error) {
    Source *source = feed->source;
    if (feed->start > 0 && source->info.seekable)
        TRY(source->seek(source, feed->start, error));
    while (!source->interrupted) {
        Frame *frame = NULL;
        TRY(source->read(source, &frame, error));
        if (!frame)
            break;
        push(feed, frame);
    }
    return WEFT_OK;
}

static void follow_live(Feed *feed) {
    Source *source = feed->source;
    WeftError last = {0};
    for (bool connected = true; !source_is_stopped(source);) {
        Frame *frame = NULL;
        WeftError error;
        const WeftStatus status =
            connected ? source->read(source, &frame, &error) : source->rejoin(source, &error);
        if (frame) {
            push(feed, frame);
        } else if (!(connected = !connected && !status)) {
            /* A wait that ran out is a stall. Anything else means that the sender has left. */
            pthread_mutex_lock(&feed->lock);
            feed->gone |= status != WEFT_ERROR_CANCELLED;
            pthread_mutex_unlock(&feed->lock);
            if (status == WEFT_ERROR_DATA && strcmp(error.message, last.message) != 0) {
                last = error;
                if (source->params.warn)
                    source->params.warn(source->params.user, error.message);
            }
            if (!source_is_stopped(source))
                clock_sleep(REJOIN_SECONDS);
        }
    }
}

static void *work(void *context) {
    Feed *feed = context;
    WeftError failure = {0};
    if (feed->source->info.live)
        follow_live(feed);
    else
        failure.status =
            report_named(follow_file(feed, &failure), feed->source->info.name, &failure);
    pthread_mutex_lock(&feed->lock);
    feed->failure = failure;
    feed->ended = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    return NULL;
}

WeftStatus feed_start(Source *source, double time, int capacity, Feed **result, WeftError *error) {
    Feed *feed = calloc(1, sizeof *feed + (size_t)capacity * sizeof(Frame *));
    if (!feed)
        return FAIL_MEMORY(error);
    *feed = (Feed){.source = source,
                   .start = time,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .capacity = capacity};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int failed = pthread_create(&feed->thread, &attributes, work, feed);
    pthread_attr_destroy(&attributes);
    if (failed) {
        free(feed);
        return FAIL(error, WEFT_ERROR_MEMORY, "%s: cannot start a thread to read it: %s",
                    source->info.name, strerror(failed));
    }
    *result = feed;
    return WEFT_OK;
}

void feed_stop(Feed *feed) {
    if (!feed)
        return;
    pthread_mutex_lock(&feed->lock);
    feed->source->interrupted = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    pthread_join(feed->thread, NULL);
    feed->source->interrupted = false;
    while (feed->count) {
        Frame *frame = pop(feed);
        frame_drop(&frame);
    }
    free(feed);
}

WeftStatus feed_peek(Feed *feed, const Frame **frame, WeftError *error) {
    pthread_mutex_lock(&feed->lock);
    while (!feed->count && !feed->ended)
        pthread_cond_wait(&feed->changed, &feed->lock);
    *frame = feed->count ? feed->queue[feed->first] : NULL;
    const WeftStatus status = feed->count ? WEFT_OK : report_kept(&feed->failure, error);
    pthread_mutex_unlock(&feed->lock);
    return status;
}

void feed_settle(Feed *feed) {
    pthread_mutex_lock(&feed->lock);
    while (feed->count < feed->capacity && !feed->ended)
        pthread_cond_wait(&feed->changed, &feed->lock);
    pthread_mutex_unlock(&feed->lock);
}

Frame *feed_take(Feed *feed, double latest) {
    pthread_mutex_lock(&feed->lock);
    Frame *frame = feed->count && feed->queue[feed->first]->time <= latest ? pop(feed) : NULL;
    pthread_mutex_unlock(&feed->lock);
    return frame;
}

bool feed_is_gone(Feed *feed) {
    pthread_mutex_lock(&feed->lock);
    const bool gone = feed->gone && !feed->count;
    pthread_mutex_unlock(&feed->lock);
    return gone;
}
