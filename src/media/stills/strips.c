#include "media/stills/strips.h"

#include "base/pool.h"

/* There are only as many threads as have room for their strips in WORKING_BYTES. */
enum { STRIP_BYTES = 256 << 10, WORKING_BYTES = 8 << 20 };

typedef struct Work {
    const StripCodec *codec;
    RowQueue *queue;
    Strip *strips; /* Each thread has one. */
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    int turn; /* This is the next strip to be stored. */
    WeftError failure;
} Work;

int strip_rows(size_t row_bytes) {
    return (int)MAX(STRIP_BYTES / row_bytes, 1);
}

/* Returns false, at once, if any strip has failed. */
static bool await_turn(Work *work, int index) {
    pthread_mutex_lock(&work->lock);
    while (work->turn < index && !work->failure.status)
        pthread_cond_wait(&work->turn_changed, &work->lock);
    const bool is_sound = !work->failure.status;
    pthread_mutex_unlock(&work->lock);
    return is_sound;
}

static void end_turn(Work *work, const WeftError *failure) {
    pthread_mutex_lock(&work->lock);
    work->turn++;
    if (!work->failure.status)
        work->failure = *failure;
    pthread_cond_broadcast(&work->turn_changed);
    pthread_mutex_unlock(&work->lock);
    /* Other threads may be waiting for rows. */
    if (failure->status)
        row_queue_cancel(work->queue);
}

/* The pool hands out its jobs in order, so every earlier strip has a thread by now. */
static void encode_strip(void *context, int index, int worker) {
    Work *work = context;
    const StripCodec *codec = work->codec;
    if (!await_turn(work, 0))
        return;
    Strip *strip = &work->strips[worker];
    strip->index = index;
    g_byte_array_set_size(strip->packed, 0);
    WeftError failure = {0};
    if (!codec->pack(codec->context, strip, &failure) && await_turn(work, index))
        codec->store(codec->context, strip, &failure);
    end_turn(work, &failure);
}

WeftStatus strips_encode(const Sink *sink, RowQueue *queue, const StripCodec *codec,
                         WeftError *error) {
    const size_t bytes = codec->bytes;
    const int count = codec->count;
    const int threads = CLAMP((int)(WORKING_BYTES / bytes), 1, MIN(sink_threads(sink), count));
    g_autoptr(GPtrArray) arena = arena_new();
    Strip *strips = arena_alloc(arena, sizeof *strips * (size_t)threads);
    for (int index = 0; index < threads; index++)
        strips[index] = (Strip){.pixels = arena_alloc(arena, bytes), .packed = arena_bytes(arena)};
    Work work = {.codec = codec,
                 .queue = queue,
                 .strips = strips,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .turn_changed = PTHREAD_COND_INITIALIZER};
    TRY(pool_run_once(threads, count, encode_strip, &work, error));
    return report_stored(&work.failure, error);
}
