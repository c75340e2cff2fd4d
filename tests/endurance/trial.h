/* Small jobs that between them use the whole public API, for the tests that run them under stress.
 */
#ifndef WEFT_TESTS_TRIAL_H
#define WEFT_TESTS_TRIAL_H

#include "base/error.h"

#include <weft/weft.h>

enum { TRIAL_MAX_IMAGES = 32 };

/* One run of a job. It owns what the job makes, so that a job can return at its first failure. */
typedef struct Trial {
    WeftDevice *device;
    const char *folder; /* for the job's files */
    uint64_t digest;    /* of all its results */
    int image_count;
    WeftImage images[TRIAL_MAX_IMAGES];
    bool is_devices[TRIAL_MAX_IMAGES];
    WeftRig *rig;
    WeftStitcher *stitcher;
} Trial;

typedef struct Job {
    const char *name;
    WeftStatus (*run)(Trial *trial, WeftError *error);
    bool host_only; /* the device makes no difference to it */
} Job;

/* Ends in {0}. */
extern const Job jobs[];

/* Whether a job's name starts with one of `prefixes`, or there are none. */
bool job_is_chosen(const Job *job, char *const *prefixes, int count);

/* Runs the job, and releases all that it made. */
WeftStatus job_run(const Job *job, WeftDevice *device, const char *folder, uint64_t *digest,
                   WeftError *error);

typedef enum MemoryKind { MEMORY_HOST, MEMORY_PINNED, MEMORY_DEVICE } MemoryKind;

/* Gives planes to an image whose format and size are set, and paints a scene that differs a little
 * with each image of the trial. */
WeftStatus trial_image(Trial *trial, MemoryKind kind, WeftImage *image, WeftError *error);

void trial_note_bytes(Trial *trial, const void *bytes, size_t count);

/* Adds an image to the digest, wherever it lies. */
WeftStatus trial_note_image(Trial *trial, const WeftImage *image, WeftError *error);

/* A WeftDump whose `user` is the trial. */
void trial_note_dump(void *user, const char *name, const WeftImage *picture);

#endif
