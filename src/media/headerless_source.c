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

typedef struct Headerless {
    int descriptor;
    off_t start;
    size_t frame_bytes;
    int64_t next;
    FramePool *pool;
    SlicedReader *sliced; /* This is NULL if frames are not read in slices. */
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
    if (info->seekable && source_pinning_device(source))
        TRY(sliced_reader_create(input->descriptor, input->frame_bytes,
                                 threads / source->params.peers, &input->sliced, error));
    return frame_pool_create(&info->picture, source_pinning_device(source), &input->pool, error);
}
