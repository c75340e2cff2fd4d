#include "media/row_stream.h"

#include "media/backends.h"
#include "media/pixels.h"
#include "media/report.h"

#include <stdlib.h>
#include <weft/convert.h>

struct RowStream {
    Sink *sink;
    RowQueue queue;
    pthread_t thread;
    bool is_running;
    WeftError failure; /* The thread owns this until it is joined. */
};

static void *encode(void *context) {
    RowStream *stream = context;
    WeftError failure = {0};
    if (stream->sink->write_rows(stream->sink, &stream->queue, &failure)) {
        stream->failure = failure;
        row_queue_cancel(&stream->queue);
    }
    return NULL;
}

WeftStatus row_stream_open(Sink *sink, RowStream **result, WeftError *error) {
    RowStream *stream = *result = calloc(1, sizeof *stream);
    if (!stream)
        return FAIL_MEMORY(error);
    stream->sink = sink;
    TRY(row_queue_open(&stream->queue, &sink->picture, error));
    if (pthread_create(&stream->thread, NULL, encode, stream))
        return FAIL(error, WEFT_ERROR_MEMORY, "cannot start a thread to write it");
    stream->is_running = true;
    return WEFT_OK;
}

static WeftStatus convert(const Sink *sink, const WeftImage *rows, WeftDevice *converter,
                          const WeftImage *room, WeftError *error) {
    Frame *recolored = NULL;
    WeftStatus status = output_profile_apply(sink, rows, &recolored, error);
    rows = recolored ? &recolored->image : rows;
    if (!status && converter)
        status = weft_convert(converter, rows, room, error);
    else if (!status)
        pixels_copy(rows, room);
    frame_unref(&recolored);
    return status;
}

WeftStatus row_stream_add(RowStream *stream, const WeftImage *rows, WeftDevice *converter,
                          WeftError *error) {
    WeftImage room;
    for (int done = 0; done < rows->height; done += room.height) {
        /* Only an encoder that has failed cancels the queue while rows are added. */
        if (!row_queue_reserve(&stream->queue, rows->height - done, &room))
            return row_stream_finish(stream, error);
        const WeftImage part = pixels_rows(rows, done, room.height);
        TRY(convert(stream->sink, &part, converter, &room, error));
        row_queue_add(&stream->queue, room.height);
    }
    return WEFT_OK;
}

WeftStatus row_stream_finish(RowStream *stream, WeftError *error) {
    if (stream->is_running)
        pthread_join(stream->thread, NULL);
    stream->is_running = false;
    return report_stored(&stream->failure, error);
}

void row_stream_close(RowStream *stream) {
    if (!stream)
        return;
    if (stream->is_running) {
        stream->sink->file.is_abandoned = true;
        row_queue_cancel(&stream->queue);
        row_stream_finish(stream, NULL);
    }
    row_queue_close(&stream->queue);
    free(stream);
}
