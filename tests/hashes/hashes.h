/* The checker shows that the devices agree with each other. This program shows that they still give
 * the results that were stored, on every machine. It calls the public API only, so a change inside
 * the library cannot change what is hashed. */
#ifndef WEFT_TESTS_HASHES_H
#define WEFT_TESTS_HASHES_H

#include <weft/weft.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A case starts from a hash of 0, and adds each picture that it makes. */
typedef struct Run {
    WeftDevice *device;
    uint64_t hash;
    WeftError error;
} Run;

/* Ends the program with the run's message if a call has failed. */
void require(const Run *run, bool has_failed);

/* Adds the format, the size and every byte of an image in host memory. */
void hash_image(Run *run, const WeftImage *image);

/* Allocates a cleared image in host memory. Release it with weft_image_free. */
WeftImage new_image(Run *run, WeftFormat format, int width, int height);

/* Each family of kernels on its own, in stages.c. */
typedef struct Stage {
    const char *name;
    void (*run)(Run *run);
} Stage;

extern const Stage stages[];
extern const int stage_count;

/* How the frames of a whole stitch are passed. No choice may change the result. */
typedef struct Delivery {
    int in_flight;  /* 0 means blocking calls. */
    bool on_device; /* The frames are in the device's memory, and otherwise in the host's. */
} Delivery;

/* Whole stitches, in stitches.c. The name is NULL past the last. */
const char *stitch_name(int index);
bool stitch_is_video(int index);
void run_stitch(Run *run, int index, Delivery delivery);

#endif
