/* Reads headerless frames from a file or a pipe. */
#include "base/cpu_level.h"
#include "base/pool.h"
#include "base/util.h"
#include "media/clock.h"
#include "media/pixels.h"
#include "media/report.h"
#include "media/source.h"

#include <sys/stat.h>
#include <unistd.h>

/* One thread cannot copy a large frame out of the page cache as fast as a GPU stitches it, so up to
 * MAX_SLICES threads each read a slice of at least MIN_SLICE_BYTES. */
enum { MIN_SLICE_BYTES = 2 << 20, MAX_SLICES = 4 };

typedef struct Headerless {
    int descriptor;
    off_t start;
    size_t frame_bytes;
    int64_t next;
    FramePool *pool;
    Pool *threads; /* This is NULL if frames are not read in slices. */
} Headerless;

static WeftStatus fail_partial_frame(const Source *source, int64_t frames, size_t rest,
                                     WeftError *error) {
    const WeftImage *picture = &source->info.picture;
    return FAIL(error, WEFT_ERROR_DATA,
                "%s: ends %zu bytes into frame %lld, at %.3f s, and a frame of %s:%dx%d has %zu; "
                "check the format and size",
                source->info.name, rest, (long long)frames, rate_seconds(source->info.rate, frames),
                weft_format_info(picture->format)->name, picture->width, picture->height,
                weft_image_packed_bytes(picture));
}

typedef struct SlicedRead {
    const Headerless *input;
    uint8_t *data;
    off_t position;
    atomic_bool is_short;
} SlicedRead;

static void read_slice(void *context, int slice, int worker) {
    (void)worker;
    SlicedRead *sliced = context;
    const Headerless *input = sliced->input;
    const size_t count = (size_t)pool_threads(input->threads);
    const size_t start = input->frame_bytes * (size_t)slice / count;
    const size_t bytes = input->frame_bytes * (size_t)(slice + 1) / count - start;
    if (pread(input->descriptor, sliced->data + start, bytes, sliced->position + (off_t)start) !=
        (ssize_t)bytes)
        sliced->is_short = true;
}

/* Reads the next frame and returns its size. At the end of the file, or on any error, it returns 0
 * and leaves the file's position alone, so that a plain read can tell what is wrong. */
static size_t read_slices(const Headerless *input, uint8_t *data) {
    SlicedRead sliced = {
        .input = input, .data = data, .position = lseek(input->descriptor, 0, SEEK_CUR)};
    pool_run(input->threads, pool_threads(input->threads), read_slice, &sliced);
    if (sliced.is_short || lseek(input->descriptor, (off_t)input->frame_bytes, SEEK_CUR) < 0)
        return 0;
    return input->frame_bytes;
}

static WeftStatus read_frame(Source *source, Frame **frame, WeftError *error) {
    Headerless *input = source->state;
    TRY(frame_pool_take(input->pool, frame, error));
    uint8_t *data = image_row(&(*frame)->image, 0, 0);
    for (size_t done = input->threads ? read_slices(input, data) : 0; done < input->frame_bytes;) {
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
    pool_destroy(input->threads);
    frame_pool_destroy(input->pool);
    free(input);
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
    input->frame_bytes = weft_image_packed_bytes(&info->picture);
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
    const int threads = source->params.threads ? source->params.threads : cpu_core_count();
    const int slices = (int)MIN(input->frame_bytes / MIN_SLICE_BYTES,
                                (size_t)MIN(threads / source->params.peers, MAX_SLICES));
    if (info->seekable && source_pinning_device(source) && slices > 1)
        TRY(pool_create(slices, &input->threads, error));
    return frame_pool_create(&info->picture, source_pinning_device(source), &input->pool, error);
}
