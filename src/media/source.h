/* Each kind of input implements this interface for the reader. */
#ifndef WEFT_MEDIA_SOURCE_H
#define WEFT_MEDIA_SOURCE_H

#include "media/frame.h"
#include "media/metadata.h"
#include "media/sphere.h"

#include <sys/types.h>
#include <weft/media.h>

/* A last frame is held until its file's stated end only if that is this much later than usual. */
#define MIN_HELD_SECONDS 0.25

typedef struct Blob {
    const void *data;
    size_t bytes;
} Blob;

/* Its times are the source's. */
typedef struct ChapterMark {
    double start, end;
    char *title;
} ChapterMark;

/* A source is one input of any kind. source_open sets `params`, `info.name`, `info.rate` and
 * `info.orientation`, and the kind's own open function fills in the rest. That function sets
 * `close` as soon as there is something to free, even if it fails later. */
typedef struct Source Source;
struct Source {
    WeftReaderParams params;
    WeftMediaInfo info;
    Blob exif, icc, xmp, iptc;
    bool has_other_xmp, has_other_iptc; /* These say more than `metadata` does. */
    struct StillTags *video_xmp;        /* This owns a video's `xmp`. */
    Metadata metadata;
    SphereBearings bearings;
    /* This is what the camera's clock read at a video's start, with a zone only if that is known.
     * The creation_time of a video is UTC in name, but many cameras put their local time there. */
    char local_date[DATE_TEXT_BYTES];
    Blob mastering_display, light_level, stereo_layout; /* These are structs of FFmpeg's. */
    void *shared_levels[2]; /* These own the HDR levels that are copied from another source. */
    ChapterMark *marks;
    int mark_count;
    struct AVDictionary *options; /* This is a video's copy of the options. */
    WeftRate own_rate;            /* This is the frames' rate, even if the caller forces another. */
    /* No frame before this time is shown, so damage that ends by then is passed over. */
    double needed_from;
    double intact_from; /* After a read that failed at damage, this is when that ends, or 0. */
    double end;         /* After the last read, this is when the last frame ends, or 0. */
    double epoch;       /* A live input's times count from this reading of clock_now. */
    struct AudioSource *audio; /* This is NULL unless `info.has_sound` is set. */
    struct Mosaic *mosaic;
    struct Recoloring *recoloring;
    const char *left_out;    /* A part of a still's file that is not read, in words, or NULL. */
    Frame *still;            /* A still's picture is kept here once it has been decoded. */
    bool has_moved;          /* The next frame may no longer be the first. */
    atomic_bool interrupted; /* Setting this ends a wait, as `params.stop` does. */
    /* A live input has run out of buffered data and waited for more. */
    atomic_bool is_caught_up;
    /* The source is being read ahead, and nobody is waiting for its next frame. */
    atomic_bool is_read_ahead;
    double stall_seconds; /* This is the longest stall of a pipe that has been reported. */
    void *state;
    /* Gives a new reference to the next frame, or leaves NULL at the end. */
    WeftStatus (*read)(Source *source, Frame **frame, WeftError *error);
    /* Goes to a frame at or before `time`. It is called only for seekable inputs that move. */
    WeftStatus (*seek)(Source *source, double time, WeftError *error);
    /* Connects a live input again, after it ended or failed. */
    WeftStatus (*reconnect)(Source *source, WeftError *error);
    /* Tells whether an output would replace one of the input's files. It is NULL if `info.name` is
     * the only such file. */
    bool (*is_replaced)(const Source *source, const char *output);
    /* Returns the name, for free, of the numbered picture that is shown at a time. Any thread may
     * call it. It is NULL for other sources. */
    char *(*name_at)(const Source *source, double time);
    void (*close)(Source *source);
};

/* Opens the kind of source that the name calls for. `name` must outlive the source. Close the
 * source even if this fails. */
WeftStatus source_open(Source *source, const char *name, const WeftReaderParams *params,
                       WeftError *error);
void source_close(Source *source);

/* Gives a new reference to a still's picture, which only the first call decodes. */
WeftStatus source_read_still(Source *source, Frame **frame, WeftError *error);

/* Returns the device for which the source's frames should be pinned, or NULL if that gains
 * nothing. */
WeftDevice *source_pinning_device(const Source *source);

/* Returns when the last frame ends. The source has been read to its end. */
static inline double source_frame_end(const Source *source, const Frame *last) {
    const double usual = last->time + last->duration;
    return source->end > usual + MIN_HELD_SECONDS ? source->end : usual;
}

/* Tells whether a wait should end because the caller or the timeline is stopping. */
bool source_is_stopped(Source *source);

/* Opens a file or a pipe, or standard input for "-", without waiting for a pipe's writer. */
WeftStatus source_open_descriptor(const Source *source, int *descriptor, WeftError *error);

/* Works as read() does, but fails with ECANCELED if the source is stopped while no data comes.
 * It warns if a pipe keeps the caller waiting. */
ssize_t source_read_bytes(Source *source, int descriptor, void *data, size_t bytes);

#define SOURCE_WARN(source, ...)                                                                   \
    report_warning((source)->params.warn, (source)->params.user, (source)->info.name, __VA_ARGS__)
#define FAIL_STOPPED(error, source)                                                                \
    FAIL(error, WEFT_ERROR_CANCELLED, "%s: stopped", (source)->info.name)

WeftStatus headerless_open(Source *source, WeftError *error);
WeftStatus sequence_open(Source *source, WeftError *error);

/* Drops the frames that a reader holds, before a timeline reads from its source. */
void reader_reset(WeftReader *reader);

/* Keeps a reader, which may be NULL, open until one more weft_reader_close. */
WeftReader *reader_ref(const WeftReader *reader);

Source *reader_source(const WeftReader *reader);

#endif
