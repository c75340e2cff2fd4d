/* Conventions of the whole library: statuses, messages and parameter structs.
 *
 * The library never prints, exits or keeps global state. A handle may be used by one thread at a
 * time; different handles are independent unless they share a device. A call that is to make a
 * handle and fails sets it to NULL. A call keeps none of the pointers that it is passed, unless it
 * says so. A wrong argument, NULL included, gives WEFT_ERROR_ARGUMENT, or 0, false or NULL from a
 * call that has no status.
 *
 * A parameter struct starts with its own size and gets its defaults from a call:
 *
 *     WeftDeviceParams params;
 *     weft_device_defaults(&params, sizeof params);
 *
 * Later releases append fields and give older programs the defaults for them. A default is 0, false
 * or NULL unless the field names another. NULL in place of a Params struct means all defaults.
 *
 * An enum's numbers never change. Later releases may add to them, and to the statuses too. */
#ifndef WEFT_CORE_H
#define WEFT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WEFT_API extern "C" __attribute__((visibility("default")))
#else
#define WEFT_API extern __attribute__((visibility("default")))
#endif

/* Of a rig, a stitcher or a seam finder. */
#define WEFT_MAX_PINS 4096

typedef enum WeftStatus {
    WEFT_OK = 0,
    WEFT_ERROR_ARGUMENT = 1,    /* the call's arguments contradict its contract */
    WEFT_ERROR_MEMORY = 2,      /* on the host or on the device */
    WEFT_ERROR_DEVICE = 3,      /* missing, or its driver failed */
    WEFT_ERROR_IO = 4,          /* a file or stream cannot be opened, read or written */
    WEFT_ERROR_DATA = 5,        /* the content of a file or picture is unusable */
    WEFT_ERROR_UNSUPPORTED = 6, /* valid, but not something that weft does */
    WEFT_ERROR_LIMIT = 7,       /* past a documented size limit */
    WEFT_ERROR_CANCELLED = 8,   /* by a callback */
} WeftStatus;

/* Filled by a call that fails and left alone by one that succeeds. Every call accepts NULL. */
typedef struct WeftError {
    WeftStatus status;
    char message[1020]; /* one line: "FILE: cause; what to do" */
} WeftError;

/* Reports that the share `done`, 0 to 1, of long work is finished. Return false to cancel.
 * It is called on the thread that made the library call, and must not use that call's handles. */
typedef bool (*WeftProgress)(void *user, double done);

/* Receives a named intermediate picture in host memory, valid until the callback returns.
 * It is called as WeftProgress is. The pictures are for people; later releases may add some. */
struct WeftImage;
typedef void (*WeftDump)(void *user, const char *name, const struct WeftImage *picture);

/* "MAJOR.MINOR.PATCH" of the library that is running. */
WEFT_API const char *weft_version(void);

#endif
