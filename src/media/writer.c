/* The writer puts a queue and a thread in front of a sink. */
#include "base/h273.h"
#include "base/host_device.h"
#include "base/util.h"
#include "media/backends.h"
#include "media/clock.h"
#include "media/frame.h"
#include "media/output_kind.h"
#include "media/pixels.h"
#include "media/report.h"
#include "media/row_stream.h"
#include "media/source.h"

#include <pthread.h>
#include <weft/convert.h>

enum { MAX_LENT = 4, QUEUE_LENGTH = 2 };

typedef struct QueuedFrame {
    Frame *frame;
    int64_t step;
    double sound_rotation[9];
} QueuedFrame;

struct WeftWriter {
    Sink sink;
    char *name;
    WeftView view;
    WeftImage picture;
    /* The writer holds references to the device and the readers of its parameters. */
    WeftDevice *device;
    WeftReader *sound, *metadata;
    /* This is NULL unless the sink stores another format or colour. */
    WeftDevice *converter;
    FramePool *pool, *converted_pool;
    Frame *lent[MAX_LENT];
    QueuedFrame next; /* This is the time and the rotation of the next frame to be queued. */
    int64_t accepted;
    bool still, has_thread, completed;
    /* A still's rows go to one of these two. */
    RowStream *stream;
    Frame *gathered;
    int rows_added;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    QueuedFrame queue[QUEUE_LENGTH];
    int first, count;
    bool closing;
    int64_t written;
    WeftError failure;
};

static WeftStatus write_to_sink(Sink *sink, Frame *frame, int64_t step, WeftError *error) {
    RowQueue rows = row_queue_of(&frame->image);
    return sink->write_rows ? sink->write_rows(sink, &rows, error)
                            : sink->write(sink, frame, step, error);
}

static WeftStatus store(WeftWriter *writer, Frame *frame, int64_t step, WeftError *error) {
    Frame *recolored = NULL, *converted = NULL;
    WeftStatus status = output_profile_apply(&writer->sink, &frame->image, &recolored, error);
    frame = recolored ? recolored : frame;
    if (!status && writer->converter &&
        !(status = frame_pool_take(writer->converted_pool, &converted, error)))
        status = weft_convert(writer->converter, &frame->image, &converted->image, error);
    if (!status)
        status = write_to_sink(&writer->sink, converted ? converted : frame, step, error);
    frame_unref(&recolored);
    frame_unref(&converted);
    writer->written += !status;
    return status;
}

static void *writer_thread(void *context) {
    WeftWriter *writer = context;
    pthread_mutex_lock(&writer->lock);
    while (!writer->failure.status && (writer->count || !writer->closing)) {
        if (!writer->count) {
            pthread_cond_wait(&writer->changed, &writer->lock);
            continue;
        }
        QueuedFrame queued = writer->queue[writer->first];
        pthread_mutex_unlock(&writer->lock);

        WeftError failure = {0};
        memcpy(writer->sink.sound_rotation, queued.sound_rotation, sizeof queued.sound_rotation);
        report_time(store(writer, queued.frame, queued.step, &failure), writer->name,
                    rate_seconds(writer->sink.params.rate, queued.step), &failure);
        frame_unref(&queued.frame);

        pthread_mutex_lock(&writer->lock);
        writer->first = (writer->first + 1) % QUEUE_LENGTH;
        writer->count--;
        writer->failure = failure;
        pthread_cond_broadcast(&writer->changed);
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

/* Tone mapping looks at the whole picture, and chroma that rows share is taken from their
 * neighbours too. Every other conversion treats each row by itself. */
static bool can_stream(const WeftWriter *writer) {
    const WeftImage *given = &writer->picture;
    return writer->sink.write_rows && !weft_format_info(given->format)->chroma_shift_y &&
           (!color_is_radiance(given->color) || color_is_radiance(writer->sink.picture.color));
}

static WeftStatus set_up(WeftWriter *writer, const WeftImage *picture,
                         const WeftWriterParams *params, WeftError *error) {
    Sink *sink = &writer->sink;
    TRY(sink_open(sink, writer->name, picture, params, &writer->view, error));
    writer->device = weft_device_retain(sink->params.device);
    writer->sound = reader_ref(sink->params.sound);
    writer->metadata = reader_ref(sink->params.metadata);
    memcpy(writer->next.sound_rotation, sink->sound_rotation, sizeof sink->sound_rotation);
    writer->picture = picture_of(picture);
    writer->still = weft_writer_is_still(writer->name);
    if ((int64_t)picture->width * picture->height > WEFT_MAX_PIXELS && !can_stream(writer))
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "the picture is %dx%d, and is converted whole, which allows %lld pixels; give "
                    "it in the format and colour that the file stores",
                    picture->width, picture->height, (long long)WEFT_MAX_PIXELS);
    TRY(frame_pool_create(&writer->picture, sink->params.device, &writer->pool, error));
    if (picture_needs_conversion(&sink->given, &sink->picture)) {
        TRY(host_device_open(sink->params.threads, &writer->converter, error));
        TRY(frame_pool_create(&sink->picture, NULL, &writer->converted_pool, error));
    }
    if (!writer->still && pthread_create(&writer->thread, NULL, writer_thread, writer))
        return FAIL(error, WEFT_ERROR_MEMORY, "cannot start a thread to write it");
    writer->has_thread = !writer->still;
    return WEFT_OK;
}

WeftStatus weft_writer_open(const char *name, const WeftImage *picture,
                            const WeftWriterParams *params, WeftWriter **result, WeftError *error) {
    if (!name || !result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the name or the place for the writer is NULL");
    *result = NULL;
    WeftWriter *writer = malloc(sizeof *writer);
    if (!writer)
        return FAIL_MEMORY(error);
    *writer = (WeftWriter){.name = strdup(name),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    const WeftStatus status =
        writer->name ? set_up(writer, picture, params, error) : FAIL_MEMORY(error);
    if (status)
        weft_writer_close(writer);
    else
        *result = writer;
    return report_named(status, name, error);
}

static WeftStatus alloc_frame(WeftWriter *writer, Frame **frame, WeftError *error) {
    Sink *sink = &writer->sink;
    return sink->alloc_device_frame ? sink->alloc_device_frame(sink, frame, error)
                                    : frame_pool_take(writer->pool, frame, error);
}

WeftStatus weft_writer_lend(WeftWriter *writer, WeftImage *frame, WeftError *error) {
    if (!writer || !frame)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the writer or the frame is NULL");
    for (int slot = 0; slot < MAX_LENT; slot++)
        if (!writer->lent[slot]) {
            TRY(report_named(alloc_frame(writer, &writer->lent[slot], error), writer->name, error));
            *frame = writer->lent[slot]->image;
            return WEFT_OK;
        }
    return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: %d frames are lent already", writer->name,
                MAX_LENT);
}

/* Takes back the lent frame that has these pixels. If none has, it copies them into a new frame. */
static WeftStatus take_frame(WeftWriter *writer, const WeftImage *image, Frame **frame,
                             WeftError *error) {
    for (int slot = 0; slot < MAX_LENT; slot++)
        if (writer->lent[slot] &&
            !memcmp(writer->lent[slot]->image.planes, image->planes, sizeof image->planes)) {
            *frame = writer->lent[slot];
            writer->lent[slot] = NULL;
            return WEFT_OK;
        }
    TRY(alloc_frame(writer, frame, error));
    if (!writer->sink.alloc_device_frame) {
        pixels_copy(image, &(*frame)->image);
        return WEFT_OK;
    }
    const WeftStatus status =
        weft_device_copy_image(writer->device, image, &(*frame)->image, error);
    if (status)
        frame_unref(frame);
    return status;
}

static WeftStatus write_still(WeftWriter *writer, const WeftImage *image, WeftError *error) {
    if (writer->rows_added || writer->accepted++)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "holds one picture; write a video, or number them as in shot%%04d.png");
    /* A still may be vast, so it is copied only for a sink that needs its rows tightly packed. */
    Frame *frame = NULL;
    if (!writer->converter && !writer->sink.write_rows &&
        image->planes[0].stride != weft_image_row_bytes(image, 0))
        TRY(take_frame(writer, image, &frame, error));
    Frame borrowed = {.image = *image, .references = 1};
    writer->failure.status = store(writer, frame ? frame : &borrowed, 0, &writer->failure);
    frame_unref(&frame);
    return report_stored(&writer->failure, error);
}

static WeftStatus enqueue(WeftWriter *writer, const WeftImage *image, WeftError *error) {
    QueuedFrame queued = writer->next;
    TRY(take_frame(writer, image, &queued.frame, error));
    writer->next.step++;
    pthread_mutex_lock(&writer->lock);
    while (writer->count == QUEUE_LENGTH && !writer->failure.status)
        pthread_cond_wait(&writer->changed, &writer->lock);
    const WeftStatus status = report_stored(&writer->failure, error);
    if (status)
        frame_unref(&queued.frame);
    else
        writer->queue[(writer->first + writer->count++) % QUEUE_LENGTH] = queued;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

WeftStatus weft_writer_write(WeftWriter *writer, const WeftImage *frame, WeftError *error) {
    if (!writer || writer->closing)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the writer is NULL or finished");
    TRY(image_check(frame, "the frame", error));
    const WeftImage *picture = &writer->picture;
    const bool is_on_device = writer->sink.alloc_device_frame;
    if (!pictures_match(frame, picture) || (frame->memory != WEFT_MEMORY_HOST && !is_on_device))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: a frame is not %s:%dx%d%s", writer->name,
                    weft_format_info(picture->format)->name, picture->width, picture->height,
                    is_on_device ? "" : " in host memory");
    WeftImage image = *frame;
    image.color = picture->color;
    return report_named(writer->still ? write_still(writer, &image, error)
                                      : enqueue(writer, &image, error),
                        writer->name, error);
}

static WeftStatus check_rows(const WeftWriter *writer, const WeftImage *rows, WeftError *error) {
    if (!writer->still)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "only a single still is written in rows");
    TRY(image_check(rows, "the strip", error));
    const WeftImage *picture = &writer->picture;
    const WeftFormatInfo *format = weft_format_info(picture->format);
    const int left = writer->accepted ? 0 : picture->height - writer->rows_added;
    if (rows->format != picture->format || rows->width != picture->width ||
        rows->memory != WEFT_MEMORY_HOST)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "its rows are %s, %d pixels wide, in host memory",
                    format->name, picture->width);
    if (rows->height > left)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "it has room for %d more rows, not for %d", left,
                    rows->height);
    if (format->chroma_shift_y && rows->height % 2 && rows->height < left)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "rows of %s come in pairs", format->name);
    return WEFT_OK;
}

static WeftStatus stream_rows(WeftWriter *writer, const WeftImage *rows, WeftError *error) {
    if (!writer->stream)
        TRY(row_stream_open(&writer->sink, &writer->stream, error));
    return row_stream_add(writer->stream, rows, writer->converter, error);
}

static WeftStatus gather_rows(WeftWriter *writer, const WeftImage *rows, WeftError *error) {
    if (!writer->gathered)
        TRY(frame_alloc(&writer->picture, &writer->gathered, error));
    const WeftImage room = pixels_rows(&writer->gathered->image, writer->rows_added, rows->height);
    pixels_copy(rows, &room);
    return WEFT_OK;
}

WeftStatus weft_writer_write_rows(WeftWriter *writer, const WeftImage *given, WeftError *error) {
    if (!writer || writer->closing)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the writer is NULL or finished");
    TRY(report_named(check_rows(writer, given, error), writer->name, error));
    TRY(report_stored(&writer->failure, error));
    WeftImage rows = *given;
    rows.color = writer->picture.color;
    WeftError *failure = &writer->failure;
    const WeftStatus status = can_stream(writer) ? stream_rows(writer, &rows, failure)
                                                 : gather_rows(writer, &rows, failure);
    writer->rows_added += status ? 0 : rows.height;
    report_named(status, writer->name, failure);
    return report_stored(failure, error);
}

static WeftStatus finish_rows(WeftWriter *writer, WeftError *error) {
    if (writer->rows_added < writer->picture.height)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "it has only %d of its %d rows", writer->rows_added,
                    writer->picture.height);
    return writer->stream ? row_stream_finish(writer->stream, error)
                          : store(writer, writer->gathered, 0, error);
}

void weft_writer_settle(WeftWriter *writer) {
    if (!writer)
        return;
    pthread_mutex_lock(&writer->lock);
    while (writer->count && !writer->failure.status)
        pthread_cond_wait(&writer->changed, &writer->lock);
    pthread_mutex_unlock(&writer->lock);
}

void weft_writer_skip(WeftWriter *writer, int64_t count) {
    if (writer && count > 0 && rate_seconds(writer->sink.params.rate, count) < MAX_SECONDS)
        writer->next.step += count;
}

void weft_writer_turn_sound(WeftWriter *writer, const double rotation[9]) {
    if (writer && rotation && writer->sink.params.sound_flags & WEFT_SOUND_MOVES)
        memcpy(writer->next.sound_rotation, rotation, sizeof writer->next.sound_rotation);
}

static void drain(WeftWriter *writer) {
    pthread_mutex_lock(&writer->lock);
    writer->closing = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    if (writer->has_thread)
        pthread_join(writer->thread, NULL);
    writer->has_thread = false;
}

static WeftStatus complete(WeftWriter *writer, WeftError *error) {
    if (writer->sink.finish && !writer->completed)
        TRY(report_named(writer->sink.finish(&writer->sink, error), writer->name, error));
    writer->completed = true;
    return WEFT_OK;
}

WeftStatus weft_writer_finish(WeftWriter *writer, WeftError *error) {
    if (!writer || writer->closing)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the writer is NULL or finished");
    drain(writer);
    TRY(report_stored(&writer->failure, error));
    if (writer->rows_added)
        TRY(report_named(finish_rows(writer, error), writer->name, error));
    else if (!writer->written)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: there is no frame to write", writer->name);
    TRY(complete(writer, error));
    Sink *sink = &writer->sink;
    TRY(sink->commit ? sink->commit(sink, error) : output_file_commit(&sink->file, error));
    sink->kept = NULL;
    return WEFT_OK;
}

const char *weft_writer_salvage(WeftWriter *writer) {
    if (!writer)
        return NULL;
    drain(writer);
    /* A recording plays even if it cannot be completed. */
    if (writer->written)
        complete(writer, NULL);
    if (writer->sink.kept)
        output_file_keep_partial(&writer->sink.file);
    return writer->sink.kept;
}

void weft_writer_close(WeftWriter *writer) {
    if (!writer)
        return;
    drain(writer);
    row_stream_close(writer->stream);
    frame_unref(&writer->gathered);
    for (int index = 0; index < writer->count; index++)
        frame_unref(&writer->queue[(writer->first + index) % QUEUE_LENGTH].frame);
    for (int slot = 0; slot < MAX_LENT; slot++)
        frame_unref(&writer->lent[slot]);
    if (writer->sink.close)
        writer->sink.close(&writer->sink);
    output_profile_detach(&writer->sink);
    output_file_close(&writer->sink.file);
    frame_pool_destroy(writer->pool);
    frame_pool_destroy(writer->converted_pool);
    weft_reader_close(writer->sound);
    weft_reader_close(writer->metadata);
    weft_device_close(writer->device);
    weft_device_close(writer->converter);
    free(writer->name);
    free(writer);
}
