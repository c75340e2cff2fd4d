/* What a kind of output implements for the writer. */
#ifndef WEFT_MEDIA_SINK_H
#define WEFT_MEDIA_SINK_H

#include "media/frame.h"
#include "media/output_file.h"

#include <weft/media.h>
#include <weft/view.h>

enum { DEFAULT_QUALITY = 92 };

/* The writer sets the first three fields, and later commits, keeps or removes `file`. A kind's open
 * call sets `close` as soon as there is something to free, even if it fails. */
typedef struct Sink Sink;
struct Sink {
    const char *name;
    WeftWriterParams params;
    WeftImage picture; /* as it is stored */
    OutputFile file;
    void *state;
    /* Allocates a frame in the device's memory. It is NULL if the sink takes host memory. */
    WeftStatus (*alloc_device_frame)(Sink *sink, Frame **frame, WeftError *error);
    /* Writes a frame from alloc_device_frame if there is that function, and otherwise a tightly
     * packed one. `step` is its time in frame periods, and may skip some. A video may keep a
     * reference. */
    WeftStatus (*write)(Sink *sink, Frame *frame, int64_t step, WeftError *error);
    /* Makes the file whole, after a failed write too. NULL if a part of the output is no use. */
    WeftStatus (*finish)(Sink *sink, WeftError *error);
    void (*close)(Sink *sink);
};

#define SINK_WARN(sink, ...)                                                                       \
    report_warning((sink)->params.warn, (sink)->params.user, (sink)->name, __VA_ARGS__)

WeftStatus headerless_sink_open(Sink *sink, WeftError *error);

/* One picture or numbered ones. */
bool still_is_named(const char *name);
WeftStatus still_choose_format(const char *name, WeftFormat wanted, WeftImage *picture,
                               WeftError *error);
WeftStatus still_sink_open(Sink *sink, WeftError *error);

#endif
