/* Conventions of the whole library: statuses, messages, threads and parameter structs.
 *
 * libweft never prints, exits or keeps global state. A call that fails to create a handle sets
 * it to NULL. A call keeps none of the pointers that it is passed, unless it says so. A wrong
 * argument, NULL included, gives WEFT_ERROR_ARGUMENT, or 0, false or NULL from a call that has no
 * status.
 *
 * A handle may be used by one thread at a time. Handles that share a device count as one in this;
 * all others are independent.
 *
 * Destroying or closing a handle is the exception, so that a garbage collector can do it. Once no
 * other call on that handle is running, any thread may destroy it, even while another thread uses
 * the same device through another handle. Handles may be destroyed in any order: a device or a
 * reader that is closed lives on until the last handle that uses it is gone.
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

/* The most pins that a rig, a stitcher or a seam finder can have. */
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
    WEFT_ERROR_USAGE = 9,       /* a job's inputs, outputs and parameters do not go together */
} WeftStatus;

/* A call that fails fills this in, and one that succeeds leaves it alone. Every call accepts NULL
 * in its place. */
typedef struct WeftError {
    WeftStatus status;
    char message[1020]; /* one line: "FILE: cause; what to do" */
} WeftError;

/* Reports that the fraction `done`, from 0 to 1, of a long task is finished. Return false to cancel
 * the task. It is called on the thread that made the library call, and must not use that call's
 * handles. */
typedef bool (*WeftProgress)(void *user, double done);

/* Receives a warning, which is one line. */
typedef void (*WeftWarn)(void *user, const char *message);

/* Receives a named intermediate picture in host memory, which is valid until the callback returns.
 * It is called under the same rules as WeftProgress. The pictures are meant for people to look at,
 * and later releases may add some. */
struct WeftImage;
typedef void (*WeftDump)(void *user, const char *name, const struct WeftImage *picture);

/* Returns the version of the library that is running, as "MAJOR.MINOR.PATCH". */
WEFT_API const char *weft_version(void);

/* Releases memory that a call has handed out, such as the text of weft_rig_format. It is the C
 * library's free(), for programs in other languages. NULL is allowed. */
WEFT_API void weft_free(void *memory);

#endif
