#include "media/source.h"

#include "base/util.h"
#include "media/backends.h"
#include "media/camera_raw.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/report.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define STALL_SECONDS 2.0

static WeftStatus open_by_content(Source *source, WeftError *error) {
    const char *name = source->info.name;
    const FileType type = file_type_of(name);
    if (type == FILE_CAMERA_RAW)
        return camera_raw_open(source, error);
    if (type == FILE_PNM)
        return pnm_open(source, error);
    if (type == FILE_OTHER)
        return video_open(source, error);
    if (type >= FILE_RADIANCE && type <= FILE_FLOAT_TIFF)
        return float_open(source, type, error);
    if (type == FILE_NOT_A_PICTURE)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is not a JPEG, PNG, TIFF, WebP, HEIF or JPEG XL picture; if it is "
                    "something else, give it that extension",
                    name);
    return still_open(source, type, error);
}

static WeftStatus open_file(Source *source, const struct stat *file, WeftError *error) {
    const char *name = source->info.name;
    if (S_ISDIR(file->st_mode))
        return FAIL(error, WEFT_ERROR_IO, "%s: is a folder; name the files in it", name);
    if (S_ISREG(file->st_mode) && !file->st_size)
        return FAIL(error, WEFT_ERROR_DATA, "%s: the file is empty", name);
    if (source->params.headerless.format)
        return headerless_open(source, error);
    if (!S_ISREG(file->st_mode))
        return video_open(source, error);
    if (access(name, R_OK))
        return FAIL_SYSTEM(error, name, "open it");
    if (name_has_extension(name, "raw yuv"))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: headerless frames do not say what they are; give their format and size",
                    name);
    return open_by_content(source, error);
}

static WeftStatus open_kind(Source *source, WeftError *error) {
    const char *name = source->info.name;
    const bool headerless = source->params.headerless.format;
    struct stat file;
    if (!strcmp(name, "-"))
        return headerless ? headerless_open(source, error) : video_open(source, error);
    if (!stat(name, &file))
        return open_file(source, &file, error);
    const int cause = errno;
    if (name_is_numbered(name))
        return sequence_open(source, error);
    if (!headerless && (name_is_url(name) || strchr(name, '+') || name_stream_suffix(name)))
        return video_open(source, error);
    errno = cause;
    return FAIL_SYSTEM(error, name, "open it");
}

WeftStatus source_open(Source *source, const char *name, const WeftReaderParams *params,
                       WeftError *error) {
    *source = (Source){
        .params = *params,
        .info = {.name = name, .rate = params->rate, .orientation = 1, .exposure_value = NAN}};
    source->own_rate = params->rate;
    TRY(report_named(open_kind(source, error), name, error));
    if (params->options && *params->options && !source->options)
        SOURCE_WARN(source, "is not read by FFmpeg, so it has no use for input options");
    source->params.options = NULL;
    source->info.metadata = (const char *const *)source->metadata.tags;
    if (source->info.still) {
        source->info.frame_count = 1;
        source->info.seekable = true;
    }
    return WEFT_OK;
}

WeftStatus source_read_still(Source *source, Frame **frame, WeftError *error) {
    if (!source->still) {
        TRY(source->read(source, &source->still, error));
        TRY(frame_spool(source->params.spool, &source->still, error));
    }
    *frame = frame_ref(source->still);
    return WEFT_OK;
}

WeftDevice *source_pinning_device(const Source *source) {
    WeftDevice *device = source->params.device;
    /* Pinning costs more than it saves for memory that is filled only once. */
    return device && weft_device_info(device)->memory != WEFT_MEMORY_HOST && !source->info.still
               ? device
               : NULL;
}

void source_close(Source *source) {
    frame_unref(&source->still);
    recolor_detach(source);
    if (source->close)
        source->close(source);
    source->close = NULL;
    metadata_release(&source->metadata);
    still_tags_free(source->video_xmp);
    source->video_xmp = NULL;
    for (int index = 0; index < COUNT_OF(source->shared_levels); index++) {
        free(source->shared_levels[index]);
        source->shared_levels[index] = NULL;
    }
    while (source->mark_count)
        free(source->marks[--source->mark_count].title);
    free(source->marks);
    source->marks = NULL;
}

bool source_is_stopped(Source *source) {
    return source->interrupted || (source->params.stop && source->params.stop(source->params.user));
}

WeftStatus source_open_descriptor(const Source *source, int *descriptor, WeftError *error) {
    const char *name = source->info.name;
    *descriptor = strcmp(name, "-") != 0 ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                         : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (*descriptor < 0)
        return FAIL_SYSTEM(error, name, "open it");
    /* A larger pipe passes a frame in fewer reads. On any other file this call fails harmlessly. */
    fcntl(*descriptor, F_SETPIPE_SZ, 1 << 20);
    return WEFT_OK;
}

ssize_t source_read_bytes(Source *source, int descriptor, void *data, size_t bytes) {
    /* A pipe that is always slow is named less and less often. */
    const double patience =
        MAX(MAX(STALL_SECONDS, 2 * rate_seconds(source->info.rate, 1)), 2 * source->stall_seconds);
    double waited = 0;
    for (bool has_warned = false;;) {
        struct pollfd wait = {.fd = descriptor, .events = POLLIN};
        if (poll(&wait, 1, (int)(POLL_SECONDS * 1000)) > 0) {
            if (has_warned)
                SOURCE_WARN(source, "goes on after %.0f s", waited);
            has_warned = false;
            const ssize_t count = read(descriptor, data, bytes);
            if (count >= 0 || (errno != EINTR && errno != EAGAIN))
                return count;
        } else if (source_is_stopped(source)) {
            errno = ECANCELED;
            return -1;
        } else if (!source->is_read_ahead && (waited += POLL_SECONDS) > patience && !has_warned) {
            SOURCE_WARN(source, "stalled: it has sent nothing for %.0f s; waiting for it", waited);
            source->stall_seconds = waited;
            has_warned = true;
        }
    }
}
