#include "media/video/listener.h"

#include <libavutil/opt.h>

int listener_open(Listener *listener, const AVCodecParameters *codec) {
    const AVCodec *kind = avcodec_find_decoder(codec->codec_id);
    if (!kind)
        return AVERROR_DECODER_NOT_FOUND;
    listener->decoder = avcodec_alloc_context3(kind);
    listener->resampler = swr_alloc();
    listener->decoded = av_frame_alloc();
    listener->resampled = av_frame_alloc();
    listener->samples = av_audio_fifo_alloc(listener->format, listener->channels, 1);
    if (!listener->decoder || !listener->resampler || !listener->decoded || !listener->resampled ||
        !listener->samples || avcodec_parameters_to_context(listener->decoder, codec) < 0)
        return AVERROR(ENOMEM);
    listener->decoder->pkt_timebase = (AVRational){1, codec->sample_rate};
    av_opt_set_int(listener->resampler, "first_pts", 0, 0);
    av_opt_set_double(listener->resampler, "min_comp", 0.001, 0);
    av_opt_set_double(listener->resampler, "min_hard_comp", 0.005, 0);
    return avcodec_open2(listener->decoder, kind, NULL);
}

void listener_close(Listener *listener) {
    avcodec_free_context(&listener->decoder);
    swr_free(&listener->resampler);
    av_frame_free(&listener->decoded);
    av_frame_free(&listener->resampled);
    if (listener->samples)
        av_audio_fifo_free(listener->samples);
    listener->samples = NULL;
}

/* No frame makes the resampler give up what it holds. */
static int convert(Listener *listener, const AVFrame *heard) {
    AVFrame *made = listener->resampled;
    av_frame_unref(made);
    made->format = listener->format;
    made->sample_rate = listener->rate;
    av_channel_layout_default(&made->ch_layout, listener->channels);
    SwrContext *resampler = listener->resampler;
    int code = 0;
    if (!swr_is_initialized(resampler) &&
        (!heard || (code = swr_config_frame(resampler, made, heard)) < 0 ||
         (code = swr_init(resampler)) < 0))
        return code;
    if (heard && heard->pts != AV_NOPTS_VALUE)
        swr_next_pts(resampler, av_rescale(heard->pts, (int64_t)heard->sample_rate * listener->rate,
                                           listener->decoder->pkt_timebase.den));
    if ((code = swr_convert_frame(resampler, made, heard)) < 0 || !made->nb_samples)
        return code;
    listener->made += made->nb_samples;
    return av_audio_fifo_write(listener->samples, (void **)made->extended_data, made->nb_samples);
}

static int resample(Listener *listener, AVFrame *heard) {
    /* The resampler cannot mix channels that have no place, such as a 360 camera's ambisonics. */
    if (heard->ch_layout.order != AV_CHANNEL_ORDER_NATIVE) {
        const int channels = heard->ch_layout.nb_channels;
        av_channel_layout_uninit(&heard->ch_layout);
        av_channel_layout_default(&heard->ch_layout, channels);
    }
    const int code = convert(listener, heard);
    if (code != AVERROR_INPUT_CHANGED)
        return code;
    swr_close(listener->resampler);
    av_opt_set_int(listener->resampler, "first_pts",
                   av_rescale(listener->made, heard->sample_rate, listener->rate), 0);
    return convert(listener, heard);
}

int listener_hear(Listener *listener, const AVPacket *packet) {
    int code = avcodec_send_packet(listener->decoder, packet);
    while (code >= 0 && (code = avcodec_receive_frame(listener->decoder, listener->decoded)) >= 0)
        code = resample(listener, listener->decoded);
    if (!packet && code == AVERROR_EOF)
        code = convert(listener, NULL);
    return code == AVERROR(ENOMEM) ? code : 0;
}
