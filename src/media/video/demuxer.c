#include "media/video/demuxer.h"

#include "base/util.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/video/ambisonics.h"
#include "media/video/options.h"

#include <libavutil/avstring.h>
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

/* The caller's options come last, so that they replace ours. */
static int gather_options(const Demuxer *demuxer, char *url, AVDictionary **options) {
    const WeftReaderParams *params = &demuxer->source->params;
    int code = av_dict_parse_string(options, "rtsp_flags=prefer_tcp,pattern_type=none,export_xmp=1",
                                    "=", ",", 0);
    parse_listen_query(url, options);
    if (demuxer->source->info.live)
        code |=
            av_dict_parse_string(options, "analyzeduration=1000000,fpsprobesize=8", "=", ",", 0);
    char rate[32];
    snprintf(rate, sizeof rate, "%d/%d", params->rate.frames, params->rate.seconds);
    if (params->forces_rate)
        code |= av_dict_set(options, "framerate", rate, 0);
    return code | av_dict_copy(options, demuxer->source->options, 0);
}

static int open_input(Demuxer *demuxer, const char *name) {
    if (demuxer->is_camera && !av_load_devices())
        return AVERROR_DEMUXER_NOT_FOUND;
    /* A blocking read from a camera that has stalled could not be interrupted. */
    if (demuxer->is_camera)
        demuxer->format->flags |= AVFMT_FLAG_NONBLOCK;
    /* The prefix keeps FFmpeg from taking part of a file's name for a protocol. */
    char *url = av_asprintf("%s%s", demuxer->is_camera || name_is_url(name) ? "" : "file:", name);
    AVDictionary **options = &demuxer->unused_options;
    av_forget_errors();
    const int code =
        url && gather_options(demuxer, url, options) >= 0
            ? avformat_open_input(&demuxer->format, url,
                                  demuxer->is_camera ? av_find_input_format("v4l2") : NULL, options)
            : AVERROR(ENOMEM);
    av_free(url);
    return code;
}

/* FFmpeg's status is the same for a damaged file and for one of no type that it knows. */
static bool has_known_type(const char *name) {
    char *url = av_asprintf("file:%s", name);
    AVIOContext *bytes = NULL;
    const AVInputFormat *type = NULL;
    const bool is_known =
        url && avio_open(&bytes, url, AVIO_FLAG_READ) >= 0 &&
        av_probe_input_buffer2(bytes, &type, "", NULL, 0, 0) > AVPROBE_SCORE_RETRY;
    avio_close(bytes);
    av_free(url);
    return is_known;
}

static WeftStatus fail_to_open(const Demuxer *demuxer, const char *name, int code,
                               WeftError *error) {
    const bool is_bad_data = code == AVERROR_INVALIDDATA || code == AVERROR_EOF ||
                             code == AVERROR(EINVAL) || code == AVERROR(EIO);
    if (demuxer->is_camera)
        return av_fail(error, code, name, "cannot start the camera");
    if (name_is_url(name))
        return av_fail(error, code, name,
                       code == AVERROR_INVALIDDATA ? "sends no picture or video"
                                                   : "cannot connect");
    if (!is_bad_data || (demuxer->source->options && code == AVERROR(EINVAL)))
        return av_fail(error, code, name, "cannot open it");
    if (demuxer->pipe)
        return av_fail(error, code, name, "is cut off, or no picture or video that can be piped");
    if (!has_known_type(name))
        return FAIL(error, WEFT_ERROR_DATA, "%s: %s", name,
                    file_is_text(name)
                        ? "is text, and no picture or video"
                        : "is no picture or video of a known type, or its start is damaged");
    return av_fail(error, code, name, "is damaged or cut off");
}

/* A decoder names loudspeakers for ambisonic channels, so the container's mark is put back. */
static int find_stream_info(AVFormatContext *format) {
    AVChannelLayout marked[1 + MAX_SOUND_TRACKS] = {0};
    const int count = (int)MIN(format->nb_streams, (unsigned)COUNT_OF(marked));
    for (int index = 0; index < count; index++)
        if (ambisonic_order(&format->streams[index]->codecpar->ch_layout))
            av_channel_layout_copy(&marked[index], &format->streams[index]->codecpar->ch_layout);
    const int code = avformat_find_stream_info(format, NULL);
    for (int index = 0; index < count; index++) {
        AVChannelLayout *layout = &format->streams[index]->codecpar->ch_layout;
        if (marked[index].nb_channels && marked[index].nb_channels == layout->nb_channels)
            av_channel_layout_copy(layout, &marked[index]);
        av_channel_layout_uninit(&marked[index]);
    }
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
    const AVCodecParameters *chosen = demuxer->video->codecpar;
    demuxer->video_streams = 0;
    for (unsigned index = 0; index < format->nb_streams; index++) {
        AVStream *stream = format->streams[index];
        demuxer->video_streams += is_moving_picture(stream) &&
                                  stream->codecpar->width == chosen->width &&
                                  stream->codecpar->height == chosen->height;
        const bool is_sound =
            stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0;
        if (is_sound && demuxer->audio_count < MAX_SOUND_TRACKS)
            demuxer->audio[demuxer->audio_count++] = stream;
        /* A transport stream's other tracks are read, in order to say if they take over. */
        else if (stream != demuxer->video && strcmp(format->iformat->name, "mpegts") != 0 &&
                 stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
            stream->discard = AVDISCARD_ALL;
    }
    return WEFT_OK;
}

WeftStatus demuxer_open(Demuxer *demuxer, int chapter, WeftError *error) {
    const char *name = demuxer->chapters->list[chapter].name;
    demuxer_close(demuxer);
    if (chapter != demuxer->chapter)
        demuxer->sought = (KeyFrame){0};
    demuxer->chapter = chapter;
    demuxer->is_camera |= name_is_camera_device(name);
    demuxer->was_interrupted = false;
    if (!(demuxer->format = avformat_alloc_context()))
        return FAIL_MEMORY(error);
    demuxer->format->interrupt_callback = (AVIOInterruptCB){should_interrupt, demuxer};
    const bool may_time_out = name_is_url(name) && !url_listens(name, demuxer->source->options);
    demuxer->deadline = may_time_out ? clock_now() + CONNECT_SECONDS : 0;
    if (is_pipe(name))
        TRY(attach_pipe(demuxer, error));
    const int code = open_input(demuxer, name);
    if (code < 0)
        return fail_to_open(demuxer, name, code, error);
    demuxer->clock = (StreamClock){.may_jump = demuxer->format->iformat->flags & AVFMT_TS_DISCONT};
    /* FFmpeg would otherwise render a text file as video of a terminal. */
    if (!strcmp(demuxer->format->iformat->name, "tty"))
        return FAIL(error, WEFT_ERROR_DATA, "%s: is text, and no picture or video", name);
    /* A camera's driver has told all that is needed, and probing would spin while it stalls. */
    if (!demuxer->is_camera)
        TRY_AV(find_stream_info(demuxer->format), name, "cannot find out what it holds");
    return choose_streams(demuxer, name, error);
}

void demuxer_close(Demuxer *demuxer) {
    avformat_close_input(&demuxer->format);
    av_dict_free(&demuxer->unused_options);
    demuxer->video = NULL;
    while (demuxer->audio_count)
        demuxer->audio[--demuxer->audio_count] = NULL;
    if (!demuxer->pipe)
        return;
    av_free(demuxer->pipe->buffer);
    avio_context_free(&demuxer->pipe);
    close(demuxer->descriptor);
}

/* A camera's packet points into the driver's buffers, which are unmapped when it is unplugged. So
 * the packet is copied, and the buffer goes back at once. */
static int read_camera(Demuxer *demuxer, AVPacket *packet) {
    int code;
    while ((code = av_read_frame(demuxer->format, packet)) == AVERROR(EAGAIN) &&
           !should_interrupt(demuxer))
        clock_sleep(2 * MIN_WAIT_SECONDS);
    if (code < 0)
        return code;
    AVBufferRef *mapped = packet->buf;
    packet->buf = NULL;
    if ((code = av_packet_make_refcounted(packet)) < 0)
        av_packet_unref(packet);
    av_buffer_unref(&mapped);
    return code;
}

static int read_packet(Demuxer *demuxer, AVPacket *packet) {
    return demuxer->is_camera ? read_camera(demuxer, packet)
                              : av_read_frame(demuxer->format, packet);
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
    const int code = read_packet(demuxer, packet);
    if (code < 0 || (count_thread_sleeps() > sleeps && clock_now() > start + MIN_WAIT_SECONDS))
        demuxer->source->is_caught_up = true;
    return code;
}

static void follow_clock(Demuxer *demuxer, AVPacket *packet) {
    demuxer->read_until = packet->pos + packet->size;
    const AVStream *stream = demuxer->format->streams[packet->stream_index];
    for (int track = 0; track <= demuxer->audio_count; track++)
        if (stream == (track ? demuxer->audio[track - 1] : demuxer->video))
            stream_clock_follow(&demuxer->clock, track, stream->time_base, packet);
}

int demuxer_read(Demuxer *demuxer, AVPacket *packet) {
    if (demuxer->is_camera || name_is_url(demuxer->source->info.name))
        demuxer->deadline =
            clock_now() + (demuxer->source->info.live ? SILENCE_SECONDS : CONNECT_SECONDS);
    const bool catches_up = demuxer->source->info.live && !demuxer->source->is_caught_up;
    const int code = catches_up ? read_live(demuxer, packet) : read_packet(demuxer, packet);
    /* A live input is timed by when its frames arrive instead. */
    if (code >= 0 && !demuxer->source->info.live)
        follow_clock(demuxer, packet);
    /* Some demuxers report an interrupted read as the end of the file. */
    return code < 0 && should_interrupt(demuxer) ? AVERROR_EXIT : code;
}

void demuxer_skip_pictures(Demuxer *demuxer) {
    if (!demuxer->clock.may_jump)
        demuxer->video->discard = AVDISCARD_ALL;
}

bool demuxer_is_seekable(const Demuxer *demuxer) {
    const AVIOContext *bytes = demuxer->format->pb;
    return !demuxer->source->info.live && bytes && bytes->seekable & AVIO_SEEKABLE_NORMAL;
}
