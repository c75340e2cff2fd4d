#include "media/video/dubbing.h"

#include "base/util.h"
#include "media/names.h"

#include <math.h>

enum { ENCODED_RATE = 48000, BITS_A_CHANNEL = 128000 };

/* A longer hole in copied sound is left as a leap in time. */
#define LONGEST_FILLED_SECONDS 0.1

static bool can_copy(const AVOutputFormat *container, enum AVCodecID codec) {
    const char *name = avcodec_get_name(codec);
    /* An MP4 can hold more, but players do not follow. */
    if (word_is_among(container->name, "mp4 ipod mpegts hls rtp_mpegts"))
        return word_is_among(name, "aac mp3 ac3 eac3");
    /* FFmpeg knows a tag for more than it will put into a MOV. */
    if (!strcmp(container->name, "mov") && strncmp(name, "pcm_", 4) != 0)
        return word_is_among(name, "aac mp3 ac3 eac3 alac");
    if (word_is_among(container->name, "flv rtsp"))
        return codec == AV_CODEC_ID_AAC;
    return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) == 1;
}

static int open_encoder(Dubbing *dubbing, const AVCodecParameters *heard) {
    const AVOutputFormat *container = dubbing->muxer->format->oformat;
    const bool is_aac = can_copy(container, AV_CODEC_ID_AAC);
    const AVCodec *kind = avcodec_find_encoder_by_name(is_aac ? "aac" : "libopus");
    if (!kind || !can_copy(container, kind->id))
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *encoder = dubbing->encoder = avcodec_alloc_context3(kind);
    if (!encoder)
        return AVERROR(ENOMEM);
    const int channels = MIN(heard->ch_layout.nb_channels, is_aac ? 6 : 2);
    encoder->sample_fmt = is_aac ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_FLT;
    encoder->sample_rate = ENCODED_RATE;
    encoder->time_base = (AVRational){1, ENCODED_RATE};
    encoder->bit_rate = (int64_t)BITS_A_CHANNEL * channels;
    av_channel_layout_default(&encoder->ch_layout, channels);
    if (container->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    dubbing->listener =
        (Listener){.format = encoder->sample_fmt, .rate = ENCODED_RATE, .channels = channels};
    const int code = listener_open(&dubbing->listener, heard);
    return code < 0 ? code : avcodec_open2(encoder, kind, NULL);
}

WeftStatus dubbing_open(Dubbing *dubbing, Muxer *muxer, WeftError *error) {
    const Sink *sink = muxer->sink;
    const AVOutputFormat *container = muxer->format->oformat;
    Source *source = sink->params.sound ? reader_source(sink->params.sound) : NULL;
    if (!source || !source->sound || container->audio_codec == AV_CODEC_ID_NONE)
        return WEFT_OK;
    dubbing->muxer = muxer;
    const AVCodecParameters *heard = source->sound->codec;
    /* AAC out of a transport stream has its description in each packet, and not up front. */
    const bool lacks_header = heard->codec_id == AV_CODEC_ID_AAC && !heard->extradata_size &&
                              word_is_among(container->name, "matroska rtsp nut avi");
    const int code =
        can_copy(container, heard->codec_id) && !lacks_header ? 0 : open_encoder(dubbing, heard);
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0) {
        SINK_WARN(sink, "gets no sound, since that of %s (%s) cannot be put into it; try a .mkv",
                  source->info.name, avcodec_get_name(heard->codec_id));
        return WEFT_OK;
    }
    TRY(sound_track_open(&dubbing->track, source, sink->params.sound_start, error));
    AVStream *stream = dubbing->stream = avformat_new_stream(muxer->format, NULL);
    if (!stream || !(dubbing->ahead = av_packet_alloc()) ||
        !(dubbing->packet = av_packet_alloc()) ||
        (dubbing->encoder ? avcodec_parameters_from_context(stream->codecpar, dubbing->encoder)
                          : avcodec_parameters_copy(stream->codecpar, heard)) < 0)
        return FAIL_MEMORY(error);
    stream->codecpar->codec_tag = 0;
    stream->time_base = (AVRational){1, stream->codecpar->sample_rate};
    return WEFT_OK;
}

void dubbing_close(Dubbing *dubbing) {
    sound_track_close(&dubbing->track);
    listener_close(&dubbing->listener);
    avcodec_free_context(&dubbing->encoder);
    av_packet_free(&dubbing->ahead);
    av_packet_free(&dubbing->packet);
}

/* Players put packets end to end whatever their stamps say. So where chapters meet, or a clock
 * drifts, one is dropped or doubled as soon as that brings the sound nearer to its time. */
static WeftStatus copy_packet(Dubbing *dubbing, WeftError *error) {
    const AVPacket *source = dubbing->ahead;
    const int rate = dubbing->stream->codecpar->sample_rate;
    const int64_t length = MAX(source->duration, 1);
    /* Only these files can say that their first packets are there to start the decoder. */
    const bool can_hide = dubbing->muxer->sink->file.temporary &&
                          word_is_among(dubbing->muxer->format->oformat->name, "mp4 mov ipod");
    if (!dubbing->has_begun && source->pts < (can_hide ? 1 - 2 * length : 0))
        return WEFT_OK;
    if (!dubbing->has_begun ||
        (double)(source->pts - dubbing->next) > LONGEST_FILLED_SECONDS * rate)
        dubbing->next = source->pts;
    dubbing->has_begun = true;
    while (dubbing->next <= source->pts + length / 2) {
        AVPacket *packet = dubbing->packet;
        if (av_packet_ref(packet, source) < 0)
            return FAIL_MEMORY(error);
        packet->pts = packet->dts = dubbing->next;
        dubbing->next += length;
        TRY(muxer_write(dubbing->muxer, dubbing->stream, packet, (AVRational){1, rate}, error));
    }
    return WEFT_OK;
}

/* No samples make the encoder give up what it holds. */
static WeftStatus encode(Dubbing *dubbing, int samples, WeftError *error) {
    AVCodecContext *encoder = dubbing->encoder;
    AVFrame *frame = dubbing->listener.resampled;
    av_frame_unref(frame);
    frame->format = encoder->sample_fmt;
    frame->nb_samples = samples;
    frame->pts = dubbing->next;
    av_channel_layout_default(&frame->ch_layout, dubbing->listener.channels);
    if (samples && av_frame_get_buffer(frame, 0) < 0)
        return FAIL_MEMORY(error);
    dubbing->next +=
        av_audio_fifo_read(dubbing->listener.samples, (void **)frame->extended_data, samples);
    int code = avcodec_send_frame(encoder, samples ? frame : NULL);
    while (code >= 0 && (code = avcodec_receive_packet(encoder, dubbing->packet)) >= 0)
        TRY(muxer_write(dubbing->muxer, dubbing->stream, dubbing->packet, encoder->time_base,
                        error));
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF)
        return av_fail(error, code, dubbing->muxer->sink->name, "cannot encode its sound");
    return WEFT_OK;
}

static WeftStatus encode_until(Dubbing *dubbing, double time, bool is_end, WeftError *error) {
    const int whole = dubbing->encoder->frame_size;
    for (;;) {
        const int64_t due = MIN(llround(time * ENCODED_RATE) - dubbing->next,
                                av_audio_fifo_size(dubbing->listener.samples));
        if (due < (is_end ? 1 : whole))
            return is_end ? encode(dubbing, 0, error) : WEFT_OK;
        TRY(encode(dubbing, (int)MIN(due, whole), error));
    }
}

WeftStatus dubbing_advance(Dubbing *dubbing, double time, bool is_end, WeftError *error) {
    if (!dubbing->stream)
        return WEFT_OK;
    AVPacket *ahead = dubbing->ahead;
    const int rate = dubbing->track.origin->codec->sample_rate;
    for (;; av_packet_unref(ahead)) {
        if (!ahead->size)
            TRY(sound_track_read(&dubbing->track, ahead, error));
        const int64_t due =
            ahead->pts + (dubbing->encoder ? -ahead->duration : ahead->duration / 2);
        if (!ahead->size || (double)due > time * rate)
            break;
        if (!dubbing->encoder)
            TRY(copy_packet(dubbing, error));
        else if (ahead->pts > -rate / 4 && listener_hear(&dubbing->listener, ahead) < 0)
            return FAIL_MEMORY(error);
    }
    if (dubbing->encoder && is_end && listener_hear(&dubbing->listener, NULL) < 0)
        return FAIL_MEMORY(error);
    return dubbing->encoder ? encode_until(dubbing, time, is_end, error) : WEFT_OK;
}
