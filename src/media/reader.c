#include "base/params.h"
#include "base/util.h"
#include "media/clock.h"
#include "media/mosaic.h"
#include "media/report.h"

#include <math.h>

struct WeftReader {
    Source source;
    /* The caller has one, and so has each timeline or writer that uses the reader. */
    atomic_int references;
    char *name;
    WeftDevice *device;
    Frame *current;  /* This is the frame that the last read gave. */
    Frame *ahead[2]; /* A seek leaves the frames that it has read ahead here, in order. */
    bool ended;      /* The input is a still, and its picture has been given out. */
};

void weft_reader_defaults(WeftReaderParams *params, size_t size) {
    const WeftReaderParams defaults = {.rate = {30, 1}, .peers = 1};
    params_write(params, size, &defaults, sizeof defaults);
}

static void unref_frames(WeftReader *reader) {
    frame_unref(&reader->current);
    frame_unref(&reader->ahead[0]);
    frame_unref(&reader->ahead[1]);
}

static void destroy(WeftReader *reader) {
    unref_frames(reader);
    mosaic_detach(&reader->source);
    source_close(&reader->source);
    weft_device_close(reader->device);
    free(reader->name);
    free(reader);
}

WeftStatus weft_reader_open(const char *name, const WeftReaderParams *given, WeftReader **result,
                            WeftError *error) {
    if (!name || !result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the name or the place for the reader is NULL");
    *result = NULL;
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    TRY(params_read(&params, sizeof params, given, error));
    if (!rate_is_valid(params.rate) || params.threads < 0 || params.threads > WEFT_MAX_THREADS ||
        params.peers < 1 || (unsigned)params.pattern > WEFT_PATTERN_FIND ||
        (params.bits && (params.bits < 8 || params.bits > 16)))
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "%s: the rate, threads, peers, pattern or bits are out of range", name);
    if ((unsigned)params.shrink > 8 || params.shrink & (params.shrink - 1))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: the shrink is %d; expected 1, 2, 4 or 8", name,
                    params.shrink);
    if (params.stride && !params.headerless.format)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: a stride is only for headerless frames; give their format and size", name);

    WeftReader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return FAIL_MEMORY(error);
    reader->references = 1;
    reader->device = weft_device_retain(params.device);
    WeftStatus status = (reader->name = strdup(name))
                            ? source_open(&reader->source, reader->name, &params, error)
                            : FAIL_MEMORY(error);
    if (!status)
        status = report_named(mosaic_attach(&reader->source, error), name, error);
    if (status)
        destroy(reader);
    else
        *result = reader;
    return status;
}

void reader_reset(WeftReader *reader) {
    unref_frames(reader);
    reader->ended = false;
}

WeftReader *reader_ref(const WeftReader *reader) {
    WeftReader *shared = (WeftReader *)reader;
    if (shared)
        shared->references++;
    return shared;
}

void weft_reader_close(WeftReader *reader) {
    if (reader && !--reader->references)
        destroy(reader);
}

const WeftMediaInfo *weft_reader_info(const WeftReader *reader) {
    return reader ? &reader->source.info : NULL;
}

Source *reader_source(const WeftReader *reader) {
    return (Source *)&reader->source;
}

static WeftStatus read_source(WeftReader *reader, Frame **frame, WeftError *error) {
    Source *source = &reader->source;
    source->has_moved = true;
    return report_named(source->info.still ? source_read_still(source, frame, error)
                                           : source->read(source, frame, error),
                        reader->name, error);
}

static void advance(WeftReader *reader) {
    frame_unref(&reader->current);
    reader->current = reader->ahead[0];
    reader->ahead[0] = reader->ahead[1];
    reader->ahead[1] = NULL;
}

WeftStatus weft_reader_read(WeftReader *reader, const WeftImage **frame, double *time,
                            WeftError *error) {
    if (!reader || !frame)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the reader or the place for the frame is NULL");
    *frame = NULL;
    if (reader->ended)
        return WEFT_OK;
    if (!reader->source.info.still)
        advance(reader);
    if (!reader->current)
        TRY(read_source(reader, &reader->current, error));
    reader->ended = reader->source.info.still;
    if (reader->current) {
        *frame = &reader->current->image;
        if (time)
            *time = reader->current->time;
    }
    return WEFT_OK;
}

WeftFrame *weft_reader_retain(WeftReader *reader) {
    return reader ? frame_ref(reader->current) : NULL;
}

WeftStatus weft_reader_seek(WeftReader *reader, double time, WeftError *error) {
    if (!reader || !(fabs(time) <= MAX_SECONDS))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the reader is NULL, or the time out of range");
    Source *source = &reader->source;
    reader->ended = false;
    if (source->info.still)
        return WEFT_OK;
    source->needed_from = time = MAX(time, 0) + TIME_EPSILON;

    Frame **ahead = reader->ahead;
    if (reader->current && !ahead[1]) {
        ahead[1] = ahead[0];
        ahead[0] = frame_ref(reader->current);
    }
    const double position = ahead[0] ? ahead[0]->time : INFINITY;
    /* Decoding up to a second of video costs no more than starting again from a key frame. */
    if (source->info.seekable && (time < position || time > position + 1)) {
        unref_frames(reader);
        source->has_moved = true;
        TRY(report_named(source->seek(source, time, error), reader->name, error));
    } else if (ahead[0] && time < position) {
        advance(reader);
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: a stream cannot go back; save it to a file",
                    reader->name);
    }

    for (;; advance(reader)) {
        if (!ahead[0])
            TRY(read_source(reader, &ahead[0], error));
        if (ahead[0] && !ahead[1])
            TRY(read_source(reader, &ahead[1], error));
        if (!ahead[0] || time < (ahead[1] ? ahead[1]->time : source_frame_end(source, ahead[0])))
            break;
    }
    frame_unref(&reader->current);
    return WEFT_OK;
}
