/* A pool of threads that runs numbered jobs. The caller's thread is worker 0. */
#ifndef WEFT_BASE_POOL_H
#define WEFT_BASE_POOL_H

#include <weft/core.h>

typedef struct Pool Pool;
typedef void PoolJob(void *context, int job, int worker);

WeftStatus pool_create(int threads, Pool **pool, WeftError *error);
void pool_destroy(Pool *pool);
int pool_threads(const Pool *pool);

/* Returns when jobs 0 to count - 1 are done. A job must not call pool_run on the same pool. */
void pool_run(Pool *pool, int count, PoolJob *run, void *context);

/* The same on a pool that lasts only for this call. With 0 threads, it has one for each core. */
WeftStatus pool_run_once(int threads, int count, PoolJob *run, void *context, WeftError *error);

#endif
