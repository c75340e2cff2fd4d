/* What a kind of input implements for the reader. */
#ifndef WEFT_MEDIA_SOURCE_H
#define WEFT_MEDIA_SOURCE_H

#include "media/frame.h"

#include <sys/types.h>
#include <weft/media.h>

typedef struct Blob {
    const void *data;
    size_t bytes;
} Blob;

/* The reader sets `params`, `info.name`, `info.rate` and `info.orientation`. A kind's open call
 * fills in the rest, and sets `close` as soon as there is something to free, even if it fails. */
typedef struct Source Source;
struct Source {
    WeftReaderParams params;
    WeftMediaInfo info;
    Blob exif, icc;
    double epoch;              /* of a live input: the clock's reading at its time 0 */
    struct AudioSource *audio; /* if `info.has_sound` */
    struct Mosaic *mosaic;
    atomic_bool interrupted; /* ends a wait, as `params.stop` does */
    atomic_bool is_caught_up; /* A live input has run out of buffered data and waited for more. */
    void *state;
    /* Gives a new reference, or leaves NULL at the end. A still is read once. */
    WeftStatus (*read)(Source *source, Frame **frame, WeftError *error);
    /* Goes to a frame at or before `time`. Only if `info.seekable`, and not for stills. */
    WeftStatus (*seek)(Source *source, double time, WeftError *error);
    /* Connects a live input again, after it ended or failed. */
    WeftStatus (*reconnect)(Source *source, WeftError *error);
    /* Whether an output would replace one of its files. NULL if `info.name` is the only one. */
    bool (*is_replaced)(const Source *source, const char *output);
    void (*close)(Source *source);
};

/* Picks the kind. `name` must outlive the source, which is to be closed even if this fails. */
WeftStatus source_open(Source *source, const char *name, const WeftReaderParams *params,
                       WeftError *error);
void source_close(Source *source);

/* Whether a wait is to end. */
bool source_is_stopped(Source *source);

/* Opens a file or a pipe, or standard input for "-", without waiting for a pipe's writer. */
WeftStatus source_open_descriptor(const Source *source, int *descriptor, WeftError *error);

/* As read(), but fails with ECANCELED if the source is stopped while nothing comes. */
ssize_t source_read_bytes(Source *source, int descriptor, void *data, size_t bytes);

#define SOURCE_WARN(source, ...)                                                                   \
    report_warning((source)->params.warn, (source)->params.user, (source)->info.name, __VA_ARGS__)
#define FAIL_STOPPED(error, source)                                                                \
    FAIL(error, WEFT_ERROR_CANCELLED, "%s: stopped", (source)->info.name)

WeftStatus headerless_open(Source *source, WeftError *error);
WeftStatus sequence_open(Source *source, WeftError *error);

/* The source of a reader. */
Source *reader_source(const WeftReader *reader);

#endif
