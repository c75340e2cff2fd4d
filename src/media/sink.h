/* Each kind of output implements this interface for the writer. */
#ifndef WEFT_MEDIA_SINK_H
#define WEFT_MEDIA_SINK_H

#include "base/cpu_level.h"
#include "base/output_file.h"
#include "media/row_queue.h"
#include "media/source.h"

#include <weft/media.h>
#include <weft/view.h>

enum { DEFAULT_QUALITY = 92 };

/* The writer sets the first three fields, and later commits, keeps or removes `file`. The kind's
 * own open function sets `close` as soon as there is something to free, even if it fails later. */
typedef struct Sink Sink;
struct Sink {
    const char *name;
    WeftWriterParams params;
    WeftImage picture; /* This is the format, size and colour that the file stores. */
    WeftImage given;   /* This is that of the frames, once they are in the profile. */
    OutputFile file;
    struct OutputProfile *profile; /* This is set if the parameters name a profile. */
    Blob icc;                      /* This is that profile, if it comes from a file. */
    double sound_rotation[9];      /* This is that of the frame that is being written. */
    void *state;
    /* Allocates a frame in the device's memory. It is NULL if the sink takes host memory. */
    WeftStatus (*alloc_device_frame)(Sink *sink, Frame **frame, WeftError *error);
    /* Writes a frame from alloc_device_frame if there is that function, and otherwise a tightly
     * packed one. `step` is its time in frame periods, and may skip some. A video may keep a
     * reference. */
    WeftStatus (*write)(Sink *sink, Frame *frame, int64_t step, WeftError *error);
    /* A still that is encoded as its rows come has this in place of `write`. It reads them all. */
    WeftStatus (*write_rows)(Sink *sink, RowQueue *rows, WeftError *error);
    /* Completes the file, even after a failed write. It may be NULL. */
    WeftStatus (*finish)(Sink *sink, WeftError *error);
    /* A sink that has other files than `file` gives them their names here. It may be NULL. */
    WeftStatus (*commit)(Sink *sink, WeftError *error);
    /* If the output is not committed, this is where its frames so far can be found, or NULL if they
     * are of no use. */
    const char *kept;
    void (*close)(Sink *sink);
};

#define SINK_WARN(sink, ...)                                                                       \
    report_warning((sink)->params.warn, (sink)->params.user, (sink)->name, __VA_ARGS__)

static inline int sink_threads(const Sink *sink) {
    return cpu_thread_count(sink->params.threads);
}

WeftStatus headerless_sink_open(Sink *sink, WeftError *error);

/* Tells whether the name is that of a still, or of numbered stills. */
bool still_is_named(const char *name);
WeftStatus still_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error);

/* Tells whether the name is that of one still, whose type is encoded as its rows come. */
bool still_takes_rows(const char *name);

/* Tells whether the name is that of a still, or of numbered stills, that libvips encodes. */
bool still_needs_vips(const char *name);
WeftStatus still_sink_open(Sink *sink, WeftError *error);

/* Writes one picture of the sink's type to a file. */
WeftStatus still_write(const Sink *sink, const WeftImage *image, OutputFile *file,
                       WeftError *error);
WeftStatus numbered_sink_open(Sink *sink, WeftError *error);

#endif
