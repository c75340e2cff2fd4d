#include "media/video/demuxer.h"

#include "base/util.h"
#include "media/clock.h"
#include "media/names.h"

#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONNECT_SECONDS 15.0
#define SILENCE_SECONDS 5.0
/* A read that sleeps for less than this has more likely waited for a lock than for a sender. */
#define MIN_WAIT_SECONDS 0.001

static int should_interrupt(void *state) {
    Demuxer *demuxer = state;
    const bool interrupts = (!demuxer->ignores_stop && source_is_stopped(demuxer->source)) ||
                            (demuxer->deadline > 0 && clock_now() > demuxer->deadline);
    demuxer->was_interrupted |= interrupts;
    return interrupts;
}

static int read_pipe(void *state, uint8_t *data, int bytes) {
    Demuxer *demuxer = state;
    const ssize_t count =
        source_read_bytes(demuxer->source, demuxer->descriptor, data, (size_t)bytes);
    return count > 0            ? (int)count
           : !count             ? AVERROR_EOF
           : errno == ECANCELED ? AVERROR_EXIT
                                : AVERROR(errno);
}

/* A pipe is read through our own callback, since FFmpeg's reading of it cannot be interrupted. */
static WeftStatus attach_pipe(Demuxer *demuxer, WeftError *error) {
    enum { BUFFER_BYTES = 1 << 16 };
    TRY(source_open_descriptor(demuxer->source, &demuxer->descriptor, error));
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        demuxer->pipe = avio_alloc_context(buffer, BUFFER_BYTES, 0, demuxer, read_pipe, NULL, NULL);
    if (!demuxer->pipe) {
        av_free(buffer);
        close(demuxer->descriptor);
        return FAIL_MEMORY(error);
    }
    demuxer->format->pb = demuxer->pipe;
    return WEFT_OK;
}

static bool is_pipe(const char *name) {
    struct stat file;
    return !strcmp(name, "-") ||
           (!stat(name, &file) && !S_ISREG(file.st_mode) && !name_is_camera_device(name));
}

static int open_input(Demuxer *demuxer, const char *name) {
    const bool is_camera = name_is_camera_device(name);
    if (is_camera && !av_load_devices())
        return AVERROR_DEMUXER_NOT_FOUND;
    /* The prefix keeps FFmpeg from taking part of a file's name for a protocol. */
    char *url = av_asprintf("%s%s", is_camera || name_is_url(name) ? "" : "file:", name);
    AVDictionary *options = NULL;
    av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);
    parse_listen_query(url, &options);
    av_dict_set(&options, "pattern_type", "none", 0);
    if (demuxer->source->info.live) {
        av_dict_set(&options, "analyzeduration", "1000000", 0);
        av_dict_set(&options, "fpsprobesize", "8", 0);
    }
    const int code =
        url ? avformat_open_input(&demuxer->format, url,
                                  is_camera ? av_find_input_format("v4l2") : NULL, &options)
            : AVERROR(ENOMEM);
    av_dict_free(&options);
    av_free(url);
    return code;
}

static bool is_moving_picture(const AVStream *stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

static WeftStatus choose_streams(Demuxer *demuxer, const char *name, WeftError *error) {
    AVFormatContext *format = demuxer->format;
    int seen = 0;
    for (unsigned index = 0; index < format->nb_streams; index++)
        if (is_moving_picture(format->streams[index]) && seen++ == demuxer->chapters->stream)
            demuxer->video = format->streams[index];
    if (!demuxer->video)
        return seen ? FAIL(error, WEFT_ERROR_DATA, "%s: has only video streams #0 to #%d", name,
                           seen - 1)
                    : FAIL(error, WEFT_ERROR_DATA, "%s: has no picture in it", name);
    const int audio = av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
    if (audio >= 0 && format->streams[audio]->codecpar->sample_rate > 0)
        demuxer->audio = format->streams[audio];
    const AVCodecParameters *chosen = demuxer->video->codecpar;
    demuxer->video_streams = 0;
    for (unsigned index = 0; index < format->nb_streams; index++) {
        AVStream *stream = format->streams[index];
        demuxer->video_streams += is_moving_picture(stream) &&
                                  stream->codecpar->width == chosen->width &&
                                  stream->codecpar->height == chosen->height;
        if (stream != demuxer->video && stream != demuxer->audio)
            stream->discard = AVDISCARD_ALL;
    }
    return WEFT_OK;
}

WeftStatus demuxer_open(Demuxer *demuxer, int chapter, WeftError *error) {
    const char *name = demuxer->chapters->list[chapter].name;
    demuxer_close(demuxer);
    demuxer->chapter = chapter;
    demuxer->was_interrupted = false;
    if (!(demuxer->format = avformat_alloc_context()))
        return FAIL_MEMORY(error);
    demuxer->format->interrupt_callback = (AVIOInterruptCB){should_interrupt, demuxer};
    const bool is_remote = name_is_url(name);
    demuxer->deadline = is_remote && !demuxer->is_listening ? clock_now() + CONNECT_SECONDS : 0;
    if (is_pipe(name))
        TRY(attach_pipe(demuxer, error));
    TRY_AV(open_input(demuxer, name), name,
           is_remote ? "cannot connect" : "is damaged, cut off, or no picture or video");
    /* FFmpeg would otherwise render a text file as video of a terminal. */
    if (!strcmp(demuxer->format->iformat->name, "tty"))
        return FAIL(error, WEFT_ERROR_DATA, "%s: is text, and no picture or video", name);
    TRY_AV(avformat_find_stream_info(demuxer->format, NULL), name, "is damaged or cut off");
    return choose_streams(demuxer, name, error);
}

void demuxer_close(Demuxer *demuxer) {
    avformat_close_input(&demuxer->format);
    demuxer->video = demuxer->audio = NULL;
    if (!demuxer->pipe)
        return;
    av_free(demuxer->pipe->buffer);
    avio_context_free(&demuxer->pipe);
    close(demuxer->descriptor);
}

static long count_thread_sleeps(void) {
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nvcsw;
}

/* FFmpeg does not say whether a packet came from a buffer. A read that put the thread to sleep has
 * waited for the sender; its duration alone cannot tell that from a busy machine. */
static int read_live(Demuxer *demuxer, AVPacket *packet) {
    const long sleeps = count_thread_sleeps();
    const double start = clock_now();
    const int code = av_read_frame(demuxer->format, packet);
    if (code < 0 || (count_thread_sleeps() > sleeps && clock_now() > start + MIN_WAIT_SECONDS))
        demuxer->source->is_caught_up = true;
    return code;
}

int demuxer_read(Demuxer *demuxer, AVPacket *packet) {
    if (name_is_url(demuxer->source->info.name))
        demuxer->deadline =
            clock_now() + (demuxer->source->info.live ? SILENCE_SECONDS : CONNECT_SECONDS);
    const bool catches_up = demuxer->source->info.live && !demuxer->source->is_caught_up;
    const int code =
        catches_up ? read_live(demuxer, packet) : av_read_frame(demuxer->format, packet);
    /* Some demuxers report an interrupted read as the end of the file. */
    return code < 0 && should_interrupt(demuxer) ? AVERROR_EXIT : code;
}

double demuxer_time(const Demuxer *demuxer, const AVStream *stream, int64_t timestamp) {
    const Chapter *chapter = &demuxer->chapters->list[demuxer->chapter];
    return (double)timestamp * av_q2d(stream->time_base) - chapter->first_timestamp +
           chapter->start;
}

WeftStatus demuxer_seek(Demuxer *demuxer, double time, WeftError *error) {
    const Chapters *chapters = demuxer->chapters;
    int index = 0;
    while (index + 1 < chapters->count && chapters->list[index + 1].start <= time)
        index++;
    const Chapter *chapter = &chapters->list[index];
    /* Only reopening the file is sure to give its very first packets. */
    if (index != demuxer->chapter || !demuxer->video || time <= chapter->start)
        TRY(demuxer_open(demuxer, index, error));
    if (time <= chapter->start)
        return WEFT_OK;
    const double ticks =
        (time - chapter->start + chapter->first_timestamp) / av_q2d(demuxer->video->time_base);
    demuxer->deadline = 0;
    if (av_seek_frame(demuxer->format, demuxer->video->index, (int64_t)ticks,
                      AVSEEK_FLAG_BACKWARD) < 0)
        return demuxer_open(demuxer, index, error);
    return WEFT_OK;
}

bool demuxer_is_seekable(const Demuxer *demuxer) {
    const AVIOContext *bytes = demuxer->format->pb;
    return !demuxer->source->info.live && bytes && bytes->seekable & AVIO_SEEKABLE_NORMAL;
}

double demuxer_stated_duration(const Demuxer *demuxer) {
    const AVStream *video = demuxer->video;
    if (demuxer->format->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;
    if (video->duration > 0)
        return (double)video->duration * av_q2d(video->time_base);
    /* Matroska has a DURATION tag instead, which holds the time at which the stream ends. */
    const AVDictionaryEntry *tag = av_dict_get(video->metadata, "DURATION", NULL, 0);
    int64_t end;
    if (!tag || av_parse_time(&end, tag->value, 1) < 0)
        return 0;
    return MAX(
        (double)end / AV_TIME_BASE - demuxer->chapters->list[demuxer->chapter].first_timestamp, 0);
}

static int scan_to_end(Demuxer *demuxer, AVPacket *packet, double period, double *end) {
    const double tick = av_q2d(demuxer->video->time_base);
    int code;
    for (; (code = demuxer_read(demuxer, packet)) >= 0; av_packet_unref(packet)) {
        const int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        if (packet->stream_index == demuxer->video->index && !(packet->flags & AV_PKT_FLAG_DISCARD))
            *end =
                stamp == AV_NOPTS_VALUE ? *end + period : MAX(*end, (double)stamp * tick + period);
    }
    return code == AVERROR_EOF ? 0 : code;
}

WeftStatus demuxer_find_end(Demuxer *demuxer, double period, double *end, WeftError *error) {
    const Chapter *chapter = &demuxer->chapters->list[demuxer->chapter];
    const double near_end = demuxer_stated_duration(demuxer) - 5;
    if (near_end > 0)
        av_seek_frame(
            demuxer->format, demuxer->video->index,
            (int64_t)((chapter->first_timestamp + near_end) / av_q2d(demuxer->video->time_base)),
            AVSEEK_FLAG_BACKWARD);
    AVPacket *packet = av_packet_alloc();
    *end = chapter->first_timestamp;
    const int code = packet ? scan_to_end(demuxer, packet, period, end) : AVERROR(ENOMEM);
    av_packet_free(&packet);
    TRY_AV(code, chapter->name, "cannot find its end");
    return WEFT_OK;
}
