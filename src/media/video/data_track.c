#include "media/video/av.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

/* Discards all other streams, whose samples the demuxer then never reads. */
static AVStream *keep_only(AVFormatContext *movie, const char *format) {
    AVStream *kept = NULL;
    for (unsigned index = 0; index < movie->nb_streams; index++) {
        AVStream *stream = movie->streams[index];
        if (!kept && stream->codecpar->codec_tag == AV_RL32(format))
            kept = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
    return kept;
}

static double first_frame_time(const AVFormatContext *movie) {
    for (unsigned index = 0; index < movie->nb_streams; index++) {
        const AVStream *stream = movie->streams[index];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            stream->start_time != AV_NOPTS_VALUE)
            return (double)stream->start_time * av_q2d(stream->time_base);
    }
    return 0;
}

static bool visit_packets(AVFormatContext *movie, const AVStream *stream, PacketVisitor *visit,
                          void *context) {
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return false;
    const double origin = first_frame_time(movie), tick = av_q2d(stream->time_base);
    bool is_whole = true, wants_more = true;
    int code = 0;
    for (; wants_more && (code = av_read_frame(movie, packet)) >= 0; av_packet_unref(packet)) {
        is_whole &= !(packet->flags & AV_PKT_FLAG_CORRUPT);
        if (packet->stream_index == stream->index && packet->dts != AV_NOPTS_VALUE)
            wants_more = visit(context, &(DataPacket){{packet->data, (size_t)packet->size},
                                                      (double)packet->dts * tick - origin,
                                                      (double)packet->duration * tick});
    }
    av_packet_free(&packet);
    return is_whole && (!wants_more || code == AVERROR_EOF);
}

bool data_track_read(const char *path, const char *format, PacketVisitor *visit, void *context) {
    AVFormatContext *movie = NULL;
    char *url = av_asprintf("file:%s", path);
    const bool is_open =
        url && avformat_open_input(&movie, url, av_find_input_format("mp4"), NULL) >= 0;
    av_free(url);
    const AVStream *stream = is_open ? keep_only(movie, format) : NULL;
    const bool is_whole = stream && visit_packets(movie, stream, visit, context);
    avformat_close_input(&movie);
    return is_whole;
}
