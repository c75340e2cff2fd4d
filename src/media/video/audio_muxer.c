#include "media/video/audio_muxer.h"

#include "base/util.h"
#include "media/names.h"

#include <math.h>

enum { ENCODED_RATE = 48000, BIT_RATE_PER_CHANNEL = 128000 };

/* Gaps in copied audio are filled by repeating packets, up to this length. A longer gap stays as a
 * jump in the timestamps. */
#define LONGEST_FILLED_SECONDS 0.1

static bool can_copy(const AVOutputFormat *container, enum AVCodecID codec) {
    const char *name = avcodec_get_name(codec);
    /* An MP4 can hold other codecs too, but players do not support them. */
    if (word_in_list(container->name, "mp4 ipod mpegts hls rtp_mpegts"))
        return word_in_list(name, "aac mp3 ac3 eac3");
    /* FFmpeg knows MOV tags for codecs that its muxer then refuses, so its answer is not used. */
    if (!strcmp(container->name, "mov") && strncmp(name, "pcm_", 4) != 0)
        return word_in_list(name, "aac mp3 ac3 eac3 alac");
    if (word_in_list(container->name, "flv rtsp"))
        return codec == AV_CODEC_ID_AAC;
    return avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) == 1;
}

static int open_encoder(AudioMuxer *audio, const AVCodecParameters *parameters) {
    const AVOutputFormat *container = audio->muxer->format->oformat;
    const bool is_aac = can_copy(container, AV_CODEC_ID_AAC);
    const AVCodec *kind = avcodec_find_encoder_by_name(is_aac ? "aac" : "libopus");
    if (!kind || !can_copy(container, kind->id))
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *encoder = audio->encoder = avcodec_alloc_context3(kind);
    if (!encoder)
        return AVERROR(ENOMEM);
    const int channels = MIN(parameters->ch_layout.nb_channels, is_aac ? 6 : 2);
    encoder->sample_fmt = is_aac ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_FLT;
    encoder->sample_rate = ENCODED_RATE;
    encoder->time_base = (AVRational){1, ENCODED_RATE};
    encoder->bit_rate = (int64_t)BIT_RATE_PER_CHANNEL * channels;
    av_channel_layout_default(&encoder->ch_layout, channels);
    if (container->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    audio->decoder =
        (AudioDecoder){.format = encoder->sample_fmt, .rate = ENCODED_RATE, .channels = channels};
    const int code = audio_decoder_open(&audio->decoder, parameters);
    return code < 0 ? code : avcodec_open2(encoder, kind, NULL);
}

WeftStatus audio_muxer_open(AudioMuxer *audio, Muxer *muxer, WeftError *error) {
    const Sink *sink = muxer->sink;
    const AVOutputFormat *container = muxer->format->oformat;
    Source *source = sink->params.sound ? reader_source(sink->params.sound) : NULL;
    if (!source || !source->audio || container->audio_codec == AV_CODEC_ID_NONE)
        return WEFT_OK;
    audio->muxer = muxer;
    const AVCodecParameters *parameters = source->audio->codec;
    /* AAC from a transport stream has a header in each packet instead of extradata, which these
     * containers need. */
    const bool lacks_header = parameters->codec_id == AV_CODEC_ID_AAC &&
                              !parameters->extradata_size &&
                              word_in_list(container->name, "matroska rtsp nut avi");
    const int code = can_copy(container, parameters->codec_id) && !lacks_header
                         ? 0
                         : open_encoder(audio, parameters);
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0) {
        SINK_WARN(sink, "gets no sound, since that of %s (%s) cannot be put into it; try a .mkv",
                  source->info.name, avcodec_get_name(parameters->codec_id));
        return WEFT_OK;
    }
    TRY(audio_reader_open(&audio->reader, source, sink->params.sound_start, error));
    AVStream *stream = audio->stream = avformat_new_stream(muxer->format, NULL);
    if (!stream || !(audio->pending = av_packet_alloc()) || !(audio->packet = av_packet_alloc()) ||
        (audio->encoder ? avcodec_parameters_from_context(stream->codecpar, audio->encoder)
                        : avcodec_parameters_copy(stream->codecpar, parameters)) < 0)
        return FAIL_MEMORY(error);
    stream->codecpar->codec_tag = 0;
    stream->time_base = (AVRational){1, stream->codecpar->sample_rate};
    return WEFT_OK;
}

void audio_muxer_close(AudioMuxer *audio) {
    audio_reader_close(&audio->reader);
    audio_decoder_close(&audio->decoder);
    avcodec_free_context(&audio->encoder);
    av_packet_free(&audio->pending);
    av_packet_free(&audio->packet);
}

/* Players put audio packets end to end, whatever their timestamps say. So where chapters meet or a
 * clock drifts, a packet is dropped or repeated as soon as that brings the audio nearer to its
 * time. */
static WeftStatus copy_packet(AudioMuxer *audio, WeftError *error) {
    const AVPacket *source = audio->pending;
    const int rate = audio->stream->codecpar->sample_rate;
    const int64_t length = MAX(source->duration, 1);
    /* Only an edit list can mark the packets before time 0 as there just to prime the decoder. */
    const bool has_edit_list = audio->muxer->sink->file.temporary &&
                               word_in_list(audio->muxer->format->oformat->name, "mp4 mov ipod");
    if (!audio->has_started && source->pts < (has_edit_list ? 1 - 2 * length : 0))
        return WEFT_OK;
    if (!audio->has_started ||
        (double)(source->pts - audio->next_pts) > LONGEST_FILLED_SECONDS * rate)
        audio->next_pts = source->pts;
    audio->has_started = true;
    while (audio->next_pts <= source->pts + length / 2) {
        AVPacket *packet = audio->packet;
        if (av_packet_ref(packet, source) < 0)
            return FAIL_MEMORY(error);
        packet->pts = packet->dts = audio->next_pts;
        audio->next_pts += length;
        TRY(muxer_write(audio->muxer, audio->stream, packet, (AVRational){1, rate}, error));
    }
    return WEFT_OK;
}

/* Encodes this many samples from the decoder's queue. A count of 0 flushes the encoder. */
static WeftStatus encode(AudioMuxer *audio, int samples, WeftError *error) {
    AVCodecContext *encoder = audio->encoder;
    AVFrame *frame = audio->decoder.resampled;
    av_frame_unref(frame);
    frame->format = encoder->sample_fmt;
    frame->nb_samples = samples;
    frame->pts = audio->next_pts;
    av_channel_layout_default(&frame->ch_layout, audio->decoder.channels);
    if (samples && av_frame_get_buffer(frame, 0) < 0)
        return FAIL_MEMORY(error);
    audio->next_pts +=
        av_audio_fifo_read(audio->decoder.samples, (void **)frame->extended_data, samples);
    int code = avcodec_send_frame(encoder, samples ? frame : NULL);
    while (code >= 0 && (code = avcodec_receive_packet(encoder, audio->packet)) >= 0)
        TRY(muxer_write(audio->muxer, audio->stream, audio->packet, encoder->time_base, error));
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF)
        return av_fail(error, code, audio->muxer->sink->name, "cannot encode its sound");
    return WEFT_OK;
}

static WeftStatus encode_until(AudioMuxer *audio, double time, bool is_end, WeftError *error) {
    const int whole = audio->encoder->frame_size;
    for (;;) {
        const int64_t due = MIN(llround(time * ENCODED_RATE) - audio->next_pts,
                                av_audio_fifo_size(audio->decoder.samples));
        if (due < (is_end ? 1 : whole))
            return is_end ? encode(audio, 0, error) : WEFT_OK;
        TRY(encode(audio, (int)MIN(due, whole), error));
    }
}

WeftStatus audio_muxer_advance(AudioMuxer *audio, double time, bool is_end, WeftError *error) {
    if (!audio->stream)
        return WEFT_OK;
    AVPacket *pending = audio->pending;
    const int rate = audio->reader.audio->codec->sample_rate;
    for (;; av_packet_unref(pending)) {
        if (!pending->size)
            TRY(audio_reader_read(&audio->reader, pending, error));
        const int64_t due =
            pending->pts + (audio->encoder ? -pending->duration : pending->duration / 2);
        if (!pending->size || (double)due > time * rate)
            break;
        if (!audio->encoder)
            TRY(copy_packet(audio, error));
        else if (pending->pts > -rate / 4 && audio_decoder_send(&audio->decoder, pending) < 0)
            return FAIL_MEMORY(error);
    }
    if (audio->encoder && is_end && audio_decoder_send(&audio->decoder, NULL) < 0)
        return FAIL_MEMORY(error);
    return audio->encoder ? encode_until(audio, time, is_end, error) : WEFT_OK;
}
