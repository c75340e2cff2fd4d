/* Makes and destroys stitchers again and again: the heap must not grow. */
#include "trial.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 500, SETTLED = 10, SLACK_BYTES = 256 << 10 };

int main(void) {
    const Job *job = jobs;
    while (strcmp(job->name, "stitch_video") != 0)
        job++;
    size_t settled = 0, used = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const WeftDeviceParams params = {sizeof params, "cpu", .threads = 2};
        WeftDevice *device = NULL;
        WeftError error;
        uint64_t digest;
        if (weft_device_open(&params, &device, &error) ||
            job_run(job, device, ".", &digest, &error)) {
            printf("FAILED: %s\n", error.message);
            return 1;
        }
        weft_device_close(device);
        used = mallinfo2().uordblks + mallinfo2().hblkhd;
        settled = round == SETTLED ? used : settled;
    }
    printf("%zu bytes in use after %d rounds, and %zu after %d\n", settled, SETTLED, used, ROUNDS);
    return used > settled + SLACK_BYTES;
}
