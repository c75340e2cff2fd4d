#include "media/video/muxer.h"

#include "media/clock.h"
#include "media/names.h"
#include "media/video/spherical.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <unistd.h>

#define NETWORK_SECONDS 15.0

/* These bound what any container adds to a file, and to each packet: a fixed amount and a fraction
 * of its size. */
enum { FILE_OVERHEAD = 16 << 10, PACKET_OVERHEAD = 256, PACKET_OVERHEAD_DIVISOR = 24 };

static int should_interrupt(void *state) {
    const Muxer *muxer = state;
    const WeftWriterParams *params = &muxer->sink->params;
    const bool is_url = name_is_url(muxer->sink->name), has_deadline = muxer->deadline > 0;
    const bool is_late = has_deadline && clock_now() > muxer->deadline;
    /* A late network has failed, but a late pipe is waited for until the caller stops. */
    if (is_url && has_deadline)
        return is_late;
    return (is_url || is_late) && params->stop && params->stop(params->user);
}

static void renew_deadline(Muxer *muxer) {
    const OutputFile *file = &muxer->sink->file;
    if (name_is_url(muxer->sink->name))
        muxer->deadline = clock_now() + NETWORK_SECONDS;
    else if (file->is_open && !file->temporary)
        muxer->deadline = clock_now() + PIPE_STALL_SECONDS;
}

WeftStatus muxer_create(Muxer *muxer, Sink *sink, const AVOutputFormat *container,
                        WeftError *error) {
    const OutputFile *file = &sink->file;
    const bool is_own_file = !name_is_url(sink->name) && !(container->flags & AVFMT_NOFILE);
    muxer->sink = sink;
    if (is_own_file)
        TRY(output_file_open(&sink->file, sink->name, error));
    /* The prefix keeps FFmpeg from taking part of a playlist's name for a protocol. */
    const bool is_bare = !name_is_url(sink->name) && *sink->name != '/';
    char *url = !is_own_file      ? av_asprintf("%s%s", is_bare ? "./" : "", sink->name)
                : file->temporary ? av_asprintf("file:%s", file->temporary)
                                  : av_asprintf("pipe:%d", file->descriptor);
    const bool made =
        url && avformat_alloc_output_context2(&muxer->format, container, NULL, url) >= 0;
    av_free(url);
    if (!made)
        return FAIL_MEMORY(error);
    muxer->format->interrupt_callback = (AVIOInterruptCB){should_interrupt, muxer};
    /* FFmpeg counts an MP4's spherical tags as unofficial. */
    muxer->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return WEFT_OK;
}

/* Reserves disk space ahead of the writes. An MP4 without its index does not play, so a full disk
 * has to be noticed while there is still room for the index. */
static WeftStatus reserve(Muxer *muxer, off_t bytes, WeftError *error) {
    const OutputFile *file = &muxer->sink->file;
    muxer->needed += bytes;
    if (!file->temporary)
        return WEFT_OK;
    errno = muxer->is_full ? ENOSPC
                           : posix_fallocate(file->descriptor, muxer->reserved,
                                             muxer->needed - muxer->reserved);
    if ((muxer->is_full = errno))
        return FAIL_SYSTEM(error, file->name, "write to it");
    muxer->reserved = muxer->needed;
    return WEFT_OK;
}

WeftStatus muxer_start(Muxer *muxer, WeftError *error) {
    AVFormatContext *format = muxer->format;
    const char *name = muxer->sink->name;
    if (!strstr(name, "listen"))
        renew_deadline(muxer);
    AVDictionary *options = NULL;
    parse_listen_query(format->url, &options);
    const int opened = format->oformat->flags & AVFMT_NOFILE
                           ? 0
                           : avio_open2(&format->pb, format->url, AVIO_FLAG_WRITE,
                                        &format->interrupt_callback, &options);
    av_dict_free(&options);
    TRY_AV(opened, name, name_is_url(name) ? "cannot connect" : "cannot write to it");
    TRY(reserve(muxer, FILE_OVERHEAD, error));
    const bool is_mov = !strcmp(format->oformat->name, "mov");
    av_dict_set(&options, "movflags",
                !muxer->sink->file.temporary ? "frag_keyframe+delay_moov+write_colr"
                : is_mov                     ? "write_colr"
                                             : "faststart+write_colr",
                0);
    av_dict_set(&options, "rtsp_transport", "tcp", 0);
    if (name_is_url(name))
        format->max_interleave_delta = AV_TIME_BASE / 2;
    const int code = avformat_write_header(format, &options);
    av_dict_free(&options);
    if (code == AVERROR(EINVAL))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: this file type cannot hold %s; try a .mkv",
                    name, avcodec_get_name(format->streams[0]->codecpar->codec_id));
    TRY_AV(code, name, name_is_url(name) ? "cannot connect" : "cannot write to it");
    return WEFT_OK;
}

WeftStatus muxer_write(Muxer *muxer, AVStream *stream, AVPacket *packet, AVRational ticks,
                       WeftError *error) {
    const WeftStatus status = reserve(
        muxer, packet->size + packet->size / PACKET_OVERHEAD_DIVISOR + PACKET_OVERHEAD, error);
    if (status) {
        av_packet_unref(packet);
        return status;
    }
    av_packet_rescale_ts(packet, ticks, stream->time_base);
    packet->stream_index = stream->index;
    packet->pos = -1;
    renew_deadline(muxer);
    TRY_AV(av_interleaved_write_frame(muxer->format, packet), muxer->sink->name,
           "cannot write to it");
    return WEFT_OK;
}

WeftStatus muxer_finish(Muxer *muxer, WeftError *error) {
    AVFormatContext *format = muxer->format;
    OutputFile *file = &muxer->sink->file;
    const char *name = muxer->sink->name;
    renew_deadline(muxer);
    if (file->temporary) {
        avio_flush(format->pb);
        if (ftruncate(file->descriptor, avio_tell(format->pb)))
            return FAIL_SYSTEM(error, name, "complete it");
    }
    TRY_AV(av_write_trailer(format), name, "cannot complete it");
    if (!(format->oformat->flags & AVFMT_NOFILE))
        TRY_AV(avio_closep(&format->pb), name, "cannot complete it");
    if (!strcmp(format->oformat->name, "mov"))
        return spherical_patch_mov(format->streams[0], file, error);
    return WEFT_OK;
}

void muxer_close(Muxer *muxer) {
    if (muxer->format && !(muxer->format->oformat->flags & AVFMT_NOFILE))
        avio_closep(&muxer->format->pb);
    avformat_free_context(muxer->format);
    muxer->format = NULL;
}
