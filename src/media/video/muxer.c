#include "media/video/muxer.h"

#include "media/clock.h"
#include "media/names.h"
#include "media/video/chapter_marks.h"
#include "media/video/mp4_rewrite.h"
#include "media/video/options.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <sys/resource.h>
#include <unistd.h>

#define NETWORK_SECONDS 15.0

/* These bound what any container adds to a file, and to each packet: a fixed amount and a fraction
 * of its size. */
enum { FILE_OVERHEAD = 16 << 10, PACKET_OVERHEAD = 256, PACKET_OVERHEAD_DIVISOR = 24 };

/* A muxer holds packets back for at most this long, for each of interleaving and grouping. */
enum { HELD_MICROSECONDS = 400000 };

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
    else if (file->is_open && !file->path)
        muxer->deadline = clock_now() + PIPE_STALL_SECONDS;
}

WeftStatus muxer_check_options(const char *name, const AVOutputFormat *container,
                               const char *const *options, WeftError *error) {
    if (!options || !*options)
        return WEFT_OK;
    AVFormatContext *trial = NULL;
    AVDictionary *left = NULL;
    av_forget_errors();
    int code = avformat_alloc_output_context2(&trial, container, NULL, NULL);
    if (code >= 0 && (code = options_add(&left, options)) >= 0)
        code = av_opt_set_dict2(trial, &left, AV_OPT_SEARCH_CHILDREN);
    WeftStatus status =
        code < 0 ? av_fail(error, code, name, "cannot take a format option") : WEFT_OK;
    /* A protocol's options can be tried only by connecting. */
    for (const AVDictionaryEntry *entry = NULL; !status && (entry = entry_after(left, entry));)
        if (!name_is_url(name) || !option_is_known(avformat_get_class(), entry->key, 0))
            status = FAIL(error, WEFT_ERROR_ARGUMENT,
                          "%s: %s has no option %s; ffmpeg -h muxer=%s lists them", name,
                          container->name, entry->key, container->name);
    av_dict_free(&left);
    avformat_free_context(trial);
    return status;
}

static bool asks_for_fragments(const char *const *options) {
    for (; options && *options; options++)
        if (strstr(*options, "frag") || strstr(*options, "_moov") || strstr(*options, "dash") ||
            strstr(*options, "cmaf"))
            return true;
    return false;
}

WeftStatus muxer_create(Muxer *muxer, Sink *sink, const AVOutputFormat *container,
                        WeftError *error) {
    OutputFile *file = &sink->file;
    muxer->sink = sink;
    TRY(muxer_check_options(sink->name, container, sink->params.format_options, error));
    if (options_add(&muxer->given, sink->params.format_options) < 0)
        return FAIL_MEMORY(error);
    file->is_recording = true;
    if (!name_is_url(sink->name) && !name_is_camera_device(sink->name))
        TRY(output_file_open(file, sink->name, error));
    if (file->temporary && container->flags & AVFMT_NOFILE)
        TRY(playlist_choose_name(&muxer->playlist, sink, error));
    muxer->is_rewritten = file->temporary && container_is_mp4(container) &&
                          !asks_for_fragments(sink->params.format_options);
    /* The prefix keeps FFmpeg from taking part of a file's name for a protocol. */
    const char *path = file->temporary ? file->temporary : file->path;
    char *url = path            ? av_asprintf("%s%s", *path == '/' ? "" : "./", path)
                : file->is_open ? av_asprintf("pipe:%d", file->descriptor)
                                : av_strdup(sink->name);
    const bool made =
        url && avformat_alloc_output_context2(&muxer->format, container, NULL, url) >= 0;
    av_free(url);
    if (!made)
        return FAIL_MEMORY(error);
    muxer->format->interrupt_callback = (AVIOInterruptCB){should_interrupt, muxer};
    /* FFmpeg counts an MP4's spherical tags as unofficial. */
    muxer->format->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    muxer->format->max_interleave_delta = HELD_MICROSECONDS;
    muxer->format->flush_packets = 1;
    if (file->path && container->flags & AVFMT_NOFILE)
        playlist_guard(&muxer->playlist, muxer->format);
    return WEFT_OK;
}

static bool has_own_file(const Muxer *muxer) {
    return muxer->sink->file.temporary && !(muxer->format->oformat->flags & AVFMT_NOFILE);
}

/* Reserves disk space ahead of the writes, so that a full disk is noticed while there is still room
 * to complete the file. The file's length does not change, since zeros at the end of a file that is
 * left by a crash would be taken for damage. */
static WeftStatus reserve(Muxer *muxer, off_t bytes, WeftError *error) {
    const OutputFile *file = &muxer->sink->file;
    muxer->needed += bytes;
    if (!has_own_file(muxer))
        return WEFT_OK;
    struct rlimit limit;
    if (muxer->is_full)
        errno = ENOSPC;
    else if (!getrlimit(RLIMIT_FSIZE, &limit) && (rlim_t)muxer->needed > limit.rlim_cur)
        errno = EFBIG;
    else if (!fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, muxer->reserved,
                        muxer->needed - muxer->reserved) ||
             errno == EOPNOTSUPP)
        errno = muxer->sync.failure;
    if ((muxer->is_full = errno))
        return FAIL_SYSTEM(error, file->name, "write to it");
    muxer->reserved = muxer->needed;
    return WEFT_OK;
}

static int gather_options(Muxer *muxer, AVDictionary **options) {
    AVFormatContext *format = muxer->format;
    int code = av_dict_set(options, "rtsp_transport", "tcp", 0);
    code |= av_dict_set_int(options, "cluster_time_limit", HELD_MICROSECONDS / 1000, 0);
    if (container_is_mp4(format->oformat)) {
        code |= av_dict_set_int(options, "frag_duration", HELD_MICROSECONDS, 0);
        code |= av_dict_set(options, "write_tmcd", "0", 0);
        code |= av_dict_set(options, "movflags",
                            "delay_moov+default_base_moof+write_colr+use_metadata_tags", 0);
    }
    if (format->oformat->flags & AVFMT_NOFILE && muxer->sink->file.path)
        code |= playlist_options(muxer->sink, format->oformat, muxer->given, options);
    if (muxer->is_rewritten)
        return code;
    /* The caller's flags add to ours, since a pipe cannot do without those. */
    const AVDictionaryEntry *flags = av_dict_get(muxer->given, "movflags", NULL, 0);
    for (const AVDictionaryEntry *entry = NULL; (entry = entry_after(muxer->given, entry));) {
        if (entry == flags && !strchr("+-", *entry->value))
            code |= av_dict_set(options, entry->key, "+", AV_DICT_APPEND);
        code |= av_dict_set(options, entry->key, entry->value, entry == flags ? AV_DICT_APPEND : 0);
    }
    return code;
}

static WeftStatus write_header(Muxer *muxer, AVDictionary **options, WeftError *error) {
    AVFormatContext *format = muxer->format;
    const char *name = muxer->sink->name;
    const char *failure = name_is_url(name) ? "cannot connect" : "cannot write to it";
    if (gather_options(muxer, options) < 0)
        return FAIL_MEMORY(error);
    if (!url_listens(name, muxer->given))
        renew_deadline(muxer);
    parse_listen_query(format->url, options);
    if (!(format->oformat->flags & AVFMT_NOFILE))
        TRY_AV(avio_open2(&format->pb, format->url, AVIO_FLAG_WRITE, &format->interrupt_callback,
                          options),
               name, failure);
    TRY(reserve(muxer, FILE_OVERHEAD, error));
    av_forget_errors();
    const int code = avformat_write_header(format, options);
    TRY(report_stored(&muxer->playlist.refusal, error));
    if (code == AVERROR(EINVAL))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: this file type cannot hold %s as it is asked to: %s; try a .mkv", name,
                    avcodec_get_name(format->streams[0]->codecpar->codec_id), av_cause(code));
    if (code < 0)
        return av_fail(error, code, name, failure);
    /* Fragments turn off FFmpeg's own repacking of AAC, which works as long as the moov is delayed.
     */
    format->flags |= AVFMT_FLAG_AUTO_BSF;
    const char *unused = name_is_url(name) ? option_left_over(muxer->given, *options) : NULL;
    if (unused)
        SINK_WARN(muxer->sink, "has no use for the format option %s", unused);
    return WEFT_OK;
}

WeftStatus muxer_start(Muxer *muxer, WeftError *error) {
    AVDictionary *options = NULL;
    const WeftStatus status = write_header(muxer, &options, error);
    av_dict_free(&options);
    TRY(status);
    return has_own_file(muxer) ? disk_sync_start(&muxer->sync, muxer->sink->file.descriptor, error)
                               : WEFT_OK;
}

static WeftStatus check(const Muxer *muxer, int code, const char *what, WeftError *error) {
    TRY(report_stored(&muxer->playlist.refusal, error));
    return code < 0 ? av_fail(error, code, muxer->sink->name, what) : WEFT_OK;
}

WeftStatus muxer_write(Muxer *muxer, AVStream *stream, AVPacket *packet, AVRational ticks,
                       WeftError *error) {
    AVFormatContext *format = muxer->format;
    Sink *sink = muxer->sink;
    const WeftStatus status = reserve(
        muxer, packet->size + packet->size / PACKET_OVERHEAD_DIVISOR + PACKET_OVERHEAD, error);
    if (status) {
        av_packet_unref(packet);
        return status;
    }
    av_packet_rescale_ts(packet, ticks, stream->time_base);
    packet->stream_index = stream->index;
    packet->pos = -1;
    MuxedTrack *track = &muxer->tracks[stream->index];
    if (!track->packets++)
        track->first_dts = packet->dts;
    track->last_duration = packet->duration;
    track->end = FFMAX(track->end, packet->pts + packet->duration);
    const bool is_overdue =
        !stream->index && (double)(packet->dts - track->first_dts) * av_q2d(stream->time_base) >= 1;
    renew_deadline(muxer);
    av_forget_errors();
    TRY(check(muxer, av_interleaved_write_frame(format, packet), "cannot write to it", error));
    if (!stream->index)
        sink->kept = sink->file.temporary ? sink->file.temporary : sink->file.path;
    /* FFmpeg writes no fragment until every track has a packet, which a silent one never has. */
    if (is_overdue && !muxer->has_fragment_index && container_is_mp4(format->oformat)) {
        muxer->has_fragment_index = true;
        if (avio_tell(format->pb) == 0)
            TRY_AV(av_write_frame(format, NULL), sink->name, "cannot write to it");
    }
    return WEFT_OK;
}

WeftStatus muxer_finish(Muxer *muxer, WeftError *error) {
    AVFormatContext *format = muxer->format;
    const OutputFile *file = &muxer->sink->file;
    const char *name = muxer->sink->name;
    renew_deadline(muxer);
    if (!muxer->is_rewritten && chapter_marks_write(muxer, format) < 0)
        return FAIL_MEMORY(error);
    av_forget_errors();
    TRY(check(muxer, av_write_trailer(format), "cannot complete it", error));
    if (!(format->oformat->flags & AVFMT_NOFILE))
        TRY_AV(avio_closep(&format->pb), name, "cannot complete it");
    if (!has_own_file(muxer))
        return WEFT_OK;
    disk_sync_stop(&muxer->sync);
    /* Setting the length again gives back the space that was reserved and not used. */
    if ((errno = muxer->sync.failure) ||
        ftruncate(file->descriptor, lseek(file->descriptor, 0, SEEK_END)))
        return FAIL_SYSTEM(error, name, "complete it");
    if (muxer->is_rewritten)
        return mp4_rewrite(muxer, error);
    if (fdatasync(file->descriptor) && errno != EINVAL)
        return FAIL_SYSTEM(error, name, "complete it");
    return WEFT_OK;
}

void muxer_close(Muxer *muxer) {
    disk_sync_stop(&muxer->sync);
    av_dict_free(&muxer->given);
    if (muxer->format && !(muxer->format->oformat->flags & AVFMT_NOFILE))
        avio_closep(&muxer->format->pb);
    avformat_free_context(muxer->format);
    muxer->format = NULL;
}
