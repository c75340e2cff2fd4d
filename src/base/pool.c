#include "base/pool.h"

#include "base/cpu_level.h"
#include "base/error.h"
#include "base/util.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

/* Workers spin before they sleep, since the stages of a frame follow each other within
 * microseconds, which is far less than a sleeping thread needs to wake. The spinning is timed,
 * since a pause takes from 3 to 140 cycles, depending on the processor. */
enum { SPIN_NANOSECONDS = 250000, SPINS_A_CLOCK_READING = 64, STACK_BYTES = 1 << 20 };

typedef struct Worker {
    Pool *pool;
    pthread_t thread;
    int index;
} Worker;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    PoolJob *run;
    void *context;
    int count;
    /* It counts down, so that a late worker can tell from it alone that a batch is over. */
    atomic_int unclaimed;
    atomic_int unfinished;
    atomic_bool closing;
    int threads, sleepers; /* The second counts the workers that wait for `work_posted`. */
    Worker workers[];
};

static void cpu_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void wake_all(Pool *pool, pthread_cond_t *condition) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(condition);
    pthread_mutex_unlock(&pool->lock);
}

static void await(Pool *pool, bool (*ready)(Pool *), pthread_cond_t *condition) {
    const long end = nanoseconds() + SPIN_NANOSECONDS;
    for (int spin = 1; spin % SPINS_A_CLOCK_READING || nanoseconds() < end; spin++) {
        if (ready(pool))
            return;
        cpu_pause();
    }
    pthread_mutex_lock(&pool->lock);
    const int is_worker = condition == &pool->work_posted;
    pool->sleepers += is_worker;
    while (!ready(pool))
        pthread_cond_wait(condition, &pool->lock);
    pool->sleepers -= is_worker;
    pthread_mutex_unlock(&pool->lock);
}

/* A few jobs wake only the workers that they need, so that the others neither wake nor spin. */
static void wake_workers(Pool *pool, int count) {
    pthread_mutex_lock(&pool->lock);
    const int awake = pool->threads - pool->sleepers;
    if (count >= pool->threads)
        pthread_cond_broadcast(&pool->work_posted);
    for (int woken = awake; count < pool->threads && woken < count; woken++)
        pthread_cond_signal(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
}

static bool has_work(Pool *pool) {
    return pool->unclaimed > 0 || pool->closing;
}

static bool is_finished(Pool *pool) {
    return pool->unfinished == 0;
}

static void take_jobs(Pool *pool, int worker) {
    int finished = 0;
    for (int left; (left = atomic_fetch_sub(&pool->unclaimed, 1)) > 0; finished++)
        pool->run(pool->context, pool->count - left, worker);
    if (finished && atomic_fetch_sub(&pool->unfinished, finished) == finished && worker)
        wake_all(pool, &pool->work_done);
}

static void *work(void *argument) {
    const Worker *worker = argument;
    while (!worker->pool->closing) {
        await(worker->pool, has_work, &worker->pool->work_posted);
        take_jobs(worker->pool, worker->index);
    }
    return NULL;
}

void pool_run(Pool *pool, int count, PoolJob *run, void *context) {
    if (pool->threads == 1 || count <= 1) {
        for (int job = 0; job < count; job++)
            run(context, job, 0);
        return;
    }
    pool->run = run;
    pool->context = context;
    pool->count = count;
    pool->unfinished = count;
    pool->unclaimed = count;
    wake_workers(pool, count);
    take_jobs(pool, 0);
    await(pool, is_finished, &pool->work_done);
}

WeftStatus pool_create(int threads, Pool **created, WeftError *error) {
    Pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(Worker));
    if (!pool)
        return FAIL_MEMORY(error);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = 0;
    for (pool->threads = 1; pool->threads < threads && !failure; pool->threads += !failure) {
        Worker *worker = &pool->workers[pool->threads];
        *worker = (Worker){.pool = pool, .index = pool->threads};
        failure = pthread_create(&worker->thread, &attributes, work, worker);
    }
    pthread_attr_destroy(&attributes);
    if (failure) {
        pool_destroy(pool);
        return FAIL(error, WEFT_ERROR_MEMORY, "cannot start %d threads: %s; ask for fewer", threads,
                    strerror(failure));
    }
    *created = pool;
    return WEFT_OK;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pool->closing = true;
    wake_all(pool, &pool->work_posted);
    for (int index = 1; index < pool->threads; index++)
        pthread_join(pool->workers[index].thread, NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

WeftStatus pool_run_once(int threads, int count, PoolJob *run, void *context, WeftError *error) {
    Pool *pool;
    TRY(pool_create(MIN(cpu_thread_count(threads), count), &pool, error));
    pool_run(pool, count, run, context);
    pool_destroy(pool);
    return WEFT_OK;
}

int pool_threads(const Pool *pool) {
    return pool->threads;
}
