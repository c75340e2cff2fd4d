/* Runs each job twice at once, on devices of their own, and compares the results with a lone run on
 * one thread. Built with ThreadSanitizer, it shows that handles share nothing. Then it runs the
 * tests of lifetimes.h, for which the name of the job is "lifetimes".
 *
 *     weft-threads DEVICE [JOB...]
 *
 * Exits with 77 if there is no such device. */
#include "lifetimes.h"
#include "trial.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNNERS = 2, THREADS_EACH = 3, SKIPPED = 77 };

typedef struct Runner {
    const Job *job;
    const char *device_name;
    int threads;
    pthread_barrier_t *start; /* NULL for the lone run */
    uint64_t digest;
    WeftError error;
} Runner;

static void *run(void *argument) {
    Runner *runner = argument;
    const WeftDeviceParams params = {
        .size = sizeof params, .name = runner->device_name, .threads = runner->threads};
    char folder[] = "/tmp/weft-threads-XXXXXX";
    WeftDevice *device = NULL;
    if (runner->start)
        pthread_barrier_wait(runner->start);
    if (!mkdtemp(folder))
        error_set(&runner->error, WEFT_ERROR_IO, "%s: cannot make it", folder);
    else if (!weft_device_open(&params, &device, &runner->error))
        job_run(runner->job, device, folder, &runner->digest, &runner->error);
    weft_device_close(device);
    rmdir(folder);
    return NULL;
}

/* The pair runs first, so that it also meets whatever a process sets up only once. */
static bool check_job(const Job *job, const char *device_name) {
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, RUNNERS);
    pthread_t threads[RUNNERS];
    Runner runners[RUNNERS], lone = {.job = job, .device_name = "cpu", .threads = 1};
    for (int index = 0; index < RUNNERS; index++) {
        runners[index] = (Runner){
            .job = job, .device_name = device_name, .threads = THREADS_EACH, .start = &start};
        if (pthread_create(&threads[index], NULL, run, &runners[index]))
            abort();
    }
    for (int index = 0; index < RUNNERS; index++)
        pthread_join(threads[index], NULL);
    pthread_barrier_destroy(&start);
    run(&lone);
    for (const Runner *runner = runners; runner < runners + RUNNERS; runner++)
        if (runner->error.status || lone.error.status || runner->digest != lone.digest) {
            printf("FAILED: %s differs from a lone run: %s%s\n", job->name, runner->error.message,
                   lone.error.message);
            return false;
        }
    printf("ok %s\n", job->name);
    return true;
}

int main(int count, char **words) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    const WeftDeviceParams params = {.size = sizeof params, .name = count > 1 ? words[1] : "cpu"};
    WeftDevice *device = NULL;
    WeftError error;
    if (weft_device_open(&params, &device, &error)) {
        puts(error.message);
        return SKIPPED;
    }
    weft_device_close(device);
    bool passes = true;
    for (const Job *job = jobs; job->name; job++)
        if (job_is_chosen(job, words + 2, count > 2 ? count - 2 : 0))
            passes &= check_job(job, params.name);
    if (job_is_chosen(&(Job){.name = "lifetimes"}, words + 2, count > 2 ? count - 2 : 0))
        check_lifetimes(params.name);
    return !passes;
}
