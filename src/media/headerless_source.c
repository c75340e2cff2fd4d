/* Reads headerless frames from a file or a pipe. */
#include "base/cpu_level.h"
#include "base/util.h"
#include "media/clock.h"
#include "media/pixels.h"
#include "media/report.h"
#include "media/sliced_reader.h"
#include "media/source.h"

#include <sys/stat.h>
#include <unistd.h>

/* A frame this large has left the cache before it is used. */
enum { UNCACHED_BYTES = 8 << 20 };

typedef struct Headerless {
    int descriptor;
    off_t start;
    WeftImage layout; /* The planes have their offsets and strides within a frame's bytes. */
    size_t frame_bytes;
    int64_t next;
    FramePool *pool;
    SlicedReader *sliced; /* This is NULL if frames are not read in slices. */
} Headerless;

static WeftStatus fail_partial_frame(const Source *source, int64_t frames, size_t rest,
                                     WeftError *error) {
    const Headerless *input = source->state;
    const WeftImage *picture = &source->info.picture;
    return FAIL(error, WEFT_ERROR_DATA,
                "%s: ends %zu bytes into frame %lld, at %.3f s, and a frame of %s:%dx%d has %zu; "
                "check the format and size, and the stride if its rows are padded",
                source->info.name, rest, (long long)frames, rate_seconds(source->info.rate, frames),
                weft_format_info(picture->format)->name, picture->width, picture->height,
                input->frame_bytes);
}

static WeftStatus read_frame(Source *source, Frame **frame, WeftError *error) {
    Headerless *input = source->state;
    TRY(frame_pool_take(input->pool, frame, error));
    uint8_t *data = image_row(&(*frame)->image, 0, 0);
    const bool is_read = input->sliced && sliced_reader_read(input->sliced, data);
    for (size_t done = is_read ? input->frame_bytes : 0; done < input->frame_bytes;) {
        const ssize_t count =
            source_read_bytes(source, input->descriptor, data + done, input->frame_bytes - done);
        if (count <= 0) {
            const WeftStatus status =
                !count ? (done ? fail_partial_frame(source, input->next, done, error) : WEFT_OK)
                : errno == ECANCELED ? FAIL_STOPPED(error, source)
                                     : FAIL_SYSTEM(error, source->info.name, "read it");
            frame_unref(frame);
            return status;
        }
        done += (size_t)count;
    }
    (*frame)->image = input->layout;
    for (int plane = 0; weft_image_rows(&input->layout, plane); plane++)
        (*frame)->image.planes[plane].data = data;
    (*frame)->time = rate_seconds(source->info.rate, input->next++);
    (*frame)->duration = rate_seconds(source->info.rate, 1);
    return WEFT_OK;
}

static WeftStatus seek(Source *source, double time, WeftError *error) {
    Headerless *input = source->state;
    const int64_t index = (int64_t)(time / rate_seconds(source->info.rate, 1));
    input->next = CLAMP(index, 0, source->info.frame_count - 1);
    if (lseek(input->descriptor, input->start + input->next * (off_t)input->frame_bytes, SEEK_SET) <
        0)
        return FAIL_SYSTEM(error, source->info.name, "seek in it");
    return WEFT_OK;
}

static void close_input(Source *source) {
    Headerless *input = source->state;
    if (input->descriptor >= 0)
        close(input->descriptor);
    sliced_reader_destroy(input->sliced);
    frame_pool_destroy(input->pool);
    free(input);
}

static WeftStatus check_stride(const WeftImage *picture, size_t stride, WeftError *error) {
    const WeftFormatInfo *format = weft_format_info(picture->format);
    const size_t row_bytes = weft_image_row_bytes(picture, 0);
    if (stride < row_bytes || stride > INT32_MAX)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "the stride is %td bytes, and a row of %s:%dx%d has %zu; expected that or more",
                    (ptrdiff_t)stride, format->name, picture->width, picture->height, row_bytes);
    if (stride % (size_t)format->sample_bytes)
        return FAIL(error, WEFT_ERROR_USAGE, "the stride is %zu bytes; %s needs a multiple of %d",
                    stride, format->name, format->sample_bytes);
    return WEFT_OK;
}

/* As in V4L2, the stride is the first plane's, and the chroma planes are padded in proportion. The
 * last row of each plane is padded too. Returns the bytes of a frame. */
static size_t lay_out_padded(WeftImage *image, size_t stride) {
    const WeftFormatInfo *format = weft_format_info(image->format);
    const WeftImage padded = {.format = image->format,
                              .width = (int)(stride / (size_t)format->sample_bytes)};
    size_t bytes = 0;
    for (int plane = 0; plane < format->plane_count; plane++) {
        const size_t own = plane ? weft_image_row_bytes(&padded, plane) : stride;
        image->planes[plane] = (WeftPlane){NULL, bytes, own};
        bytes += own * (size_t)weft_image_rows(image, plane);
    }
    return bytes;
}

/* Lays out the frames, and describes a picture without padding that has room for one. */
static WeftStatus plan_frames(const Source *source, Headerless *input, WeftImage *room,
                              WeftError *error) {
    enum { ROOM_WIDTH = WEFT_MAX_PIXELS / WEFT_MAX_SIDE };
    const size_t stride = source->params.stride;
    *room = input->layout = source->info.picture;
    if (!stride) {
        input->frame_bytes = weft_image_packed_bytes(room);
        weft_image_wrap(&input->layout, NULL);
        return WEFT_OK;
    }
    TRY(check_stride(room, stride, error));
    input->frame_bytes = lay_out_padded(&input->layout, stride);
    if (input->frame_bytes > WEFT_MAX_PIXELS)
        return FAIL(error, WEFT_ERROR_LIMIT,
                    "with a stride of %zu a frame has %zu bytes; the limit is 1 GiB", stride,
                    input->frame_bytes);
    *room = (WeftImage){.format = WEFT_FORMAT_GRAY,
                        .width = ROOM_WIDTH,
                        .height = (int)DIVIDE_UP(input->frame_bytes, ROOM_WIDTH)};
    return WEFT_OK;
}

WeftStatus headerless_open(Source *source, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    TRY(image_check_description(&source->params.headerless, "a headerless frame", error));
    info->picture = picture_of(&source->params.headerless);
    Headerless *input = source->state = calloc(1, sizeof *input);
    if (!input)
        return FAIL_MEMORY(error);
    source->read = read_frame;
    source->seek = seek;
    source->close = close_input;
    input->descriptor = -1;
    WeftImage room;
    TRY(plan_frames(source, input, &room, error));
    TRY(source_open_descriptor(source, &input->descriptor, error));

    struct stat file;
    if (!fstat(input->descriptor, &file) && S_ISREG(file.st_mode)) {
        input->start = lseek(input->descriptor, 0, SEEK_CUR);
        const size_t bytes = (size_t)MAX(file.st_size - input->start, 0);
        info->frame_count = (int64_t)(bytes / input->frame_bytes);
        /* A partial frame far more often means a wrong frame size than a truncated file, and then
         * every frame would be garbage. */
        if (!bytes || bytes % input->frame_bytes)
            return fail_partial_frame(source, info->frame_count, bytes % input->frame_bytes, error);
        info->duration = rate_seconds(info->rate, info->frame_count);
        info->seekable = true;
        info->still = info->frame_count == 1;
    }
    const int threads = cpu_thread_count(source->params.threads);
    /* A lone input has no others to be read beside it, and its copying would leave cores idle. */
    const bool is_lone_and_large =
        source->params.peers == 1 && input->frame_bytes >= UNCACHED_BYTES;
    if (info->seekable && (source_pinning_device(source) || is_lone_and_large))
        TRY(sliced_reader_create(input->descriptor, input->frame_bytes,
                                 threads / source->params.peers, &input->sliced, error));
    return frame_pool_create(&room, source_pinning_device(source), &input->pool, error);
}
