#include "job/memory.h"

#include "base/cpu_level.h"
#include "base/util.h"
#include "job/job.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#define MB ((uint64_t)1 << 20)

/* Without a limit, stills are spooled if they and what is made of them would take more than this.
 */
#define MOST_HELD_BYTES (384 * MB)
/* Likewise, decoders that hold whole pictures take no more than this between them. */
#define MOST_DECODING_BYTES (512 * MB)
/* This is for code that has yet to be loaded, stacks, and the heap's own waste. */
#define SLACK_BYTES (16 * MB)

/* Returns a size from the kernel's account of the process, or 0 if there is none. */
static uint64_t process_bytes(const char *field) {
    FILE *file = fopen("/proc/self/status", "re");
    uint64_t kilobytes = 0;
    for (char line[256]; file && !kilobytes && fgets(line, sizeof line, file);)
        if (!strncmp(line, field, strlen(field)))
            kilobytes = strtoull(line + strlen(field), NULL, 10);
    if (file)
        fclose(file);
    return kilobytes << 10;
}

void memory_begin(WeftJob *job) {
    if (job->settings.params.memory_limit)
        job->memory.peak = process_bytes("VmHWM:");
}

uint64_t memory_taken(const WeftJob *job) {
    if (!job->settings.params.memory_limit)
        return 0;
    weft_spool_trim(job->memory.spool);
    malloc_trim(0);
    return process_bytes("VmRSS:") + SLACK_BYTES;
}

uint64_t memory_left_after(const WeftJob *job, uint64_t bytes) {
    const uint64_t limit = job->settings.params.memory_limit, taken = memory_taken(job) + bytes;
    return limit > taken ? limit - taken : limit > 0;
}

uint64_t memory_left(const WeftJob *job) {
    return memory_left_after(job, 0);
}

/* A progressive JPEG's decoder holds two bytes for each sample of the whole picture, however small
 * it is decoded, and most others hold as much. */
uint64_t memory_for_decoder(const WeftMediaInfo *info) {
    return 2 * weft_image_packed_bytes(&info->picture);
}

/* Light that is not coded yet becomes radiance and then a picture, and a mosaic triples first. */
static uint64_t bytes_made_of(const WeftMediaInfo *info) {
    const bool is_radiance = info->picture.color.transfer == WEFT_TRANSFER_RADIANCE;
    return weft_image_packed_bytes(&info->picture) * (info->sensor ? 6 : is_radiance ? 3 : 2);
}

static int decoding_threads(const WeftJob *job, const WeftMediaInfo *info) {
    const int threads = job->settings.params.threads;
    const bool is_by_rows =
        info->file_type && (!strcmp(info->file_type, "jpeg") || !strcmp(info->file_type, "png") ||
                            !strcmp(info->file_type, "tiff"));
    const uint64_t left = memory_left(job);
    if (!left && is_by_rows)
        return threads;
    const uint64_t each = weft_image_packed_bytes(&info->picture) + memory_for_decoder(info);
    const uint64_t fitting = (left ? left : MOST_DECODING_BYTES) / (each + SLACK_BYTES);
    return (int)CLAMP(fitting, 1, (uint64_t)cpu_thread_count(threads));
}

static WeftStatus make_spool(WeftJob *job, uint64_t bytes, WeftError *error) {
    const WeftStatus status = weft_spool_create(bytes, &job->memory.spool, error);
    if (status != WEFT_ERROR_IO || job->settings.params.memory_limit)
        return status;
    log_line(&job->log, WEFT_LOG_VERBOSE, "%s", error->message);
    job->memory.has_no_spool = true;
    return WEFT_OK;
}

WeftStatus memory_admit_input(WeftJob *job, int input, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    const WeftJobParams *params = &job->settings.params;
    const WeftMediaInfo *info = inputs->infos[input];
    if (!info->still || params->kind != WEFT_JOB_STITCH || !job->settings.output_count ||
        job->memory.spool || job->memory.has_no_spool)
        return WEFT_OK;
    uint64_t bytes = 0, least = 0;
    for (int index = 0; index < inputs->count; index++) {
        const WeftMediaInfo *like = inputs->infos[MIN(index, input)];
        bytes += like->still ? bytes_made_of(like) : 0;
        least += like->still ? weft_image_packed_bytes(&like->picture) : 0;
    }
    /* The rest of a limit is for the rig model, for fusing brackets and for the writers. */
    if (bytes <= (params->memory_limit ? params->memory_limit / 4 : MOST_HELD_BYTES))
        return WEFT_OK;
    job->memory.threads = decoding_threads(job, info);
    return make_spool(job, MAX(least, bytes / 2), error);
}

void memory_guide_reader(const WeftJob *job, WeftReaderParams *params) {
    params->spool = job->memory.spool;
    params->threads = job->memory.spool ? job->memory.threads : params->threads;
}

void memory_forget_inputs(WeftJob *job) {
    weft_spool_close(job->memory.spool);
    job->memory = (Memory){.peak = job->memory.peak};
}

WeftStatus memory_check(const WeftJob *job, WeftError *error) {
    const uint64_t limit = job->settings.params.memory_limit;
    const uint64_t peak = limit ? process_bytes("VmHWM:") : 0;
    if (peak <= limit || peak <= job->memory.peak)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_LIMIT,
                "%s: it has taken %llu MB of memory, and the limit is %llu MB; allow more, or ask "
                "for a smaller output",
                job->info.name, (unsigned long long)DIVIDE_UP(peak, MB),
                (unsigned long long)(limit / MB));
}
