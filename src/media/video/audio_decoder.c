#include "media/video/audio_decoder.h"

#include <libavutil/opt.h>

int audio_decoder_open(AudioDecoder *decoder, const AVCodecParameters *parameters) {
    const AVCodec *kind = avcodec_find_decoder(parameters->codec_id);
    if (!kind)
        return AVERROR_DECODER_NOT_FOUND;
    decoder->codec = avcodec_alloc_context3(kind);
    decoder->resampler = swr_alloc();
    decoder->decoded = av_frame_alloc();
    decoder->resampled = av_frame_alloc();
    decoder->samples = av_audio_fifo_alloc(decoder->format, decoder->channels, 1);
    if (!decoder->codec || !decoder->resampler || !decoder->decoded || !decoder->resampled ||
        !decoder->samples || avcodec_parameters_to_context(decoder->codec, parameters) < 0)
        return AVERROR(ENOMEM);
    decoder->codec->pkt_timebase = (AVRational){1, parameters->sample_rate};
    av_opt_set_int(decoder->resampler, "first_pts", 0, 0);
    av_opt_set_double(decoder->resampler, "min_comp", 0.001, 0);
    av_opt_set_double(decoder->resampler, "min_hard_comp", 0.005, 0);
    return avcodec_open2(decoder->codec, kind, NULL);
}

void audio_decoder_close(AudioDecoder *decoder) {
    avcodec_free_context(&decoder->codec);
    swr_free(&decoder->resampler);
    av_frame_free(&decoder->decoded);
    av_frame_free(&decoder->resampled);
    if (decoder->samples)
        av_audio_fifo_free(decoder->samples);
    decoder->samples = NULL;
}

static int start_resampler(AudioDecoder *decoder, const AVFrame *output, const AVFrame *decoded) {
    const int code = swr_config_frame(decoder->resampler, output, decoded);
    return code < 0 ? code : swr_init(decoder->resampler);
}

/* Resamples a frame into the queue of samples. A NULL frame flushes the resampler. */
static int convert(AudioDecoder *decoder, const AVFrame *decoded) {
    AVFrame *output = decoder->resampled;
    av_frame_unref(output);
    output->format = decoder->format;
    output->sample_rate = decoder->rate;
    output->ch_layout = decoder->layout;
    SwrContext *resampler = decoder->resampler;
    int code = 0;
    if (!swr_is_initialized(resampler) &&
        (!decoded || (code = start_resampler(decoder, output, decoded)) < 0))
        return code;
    if (decoded && decoded->pts != AV_NOPTS_VALUE)
        swr_next_pts(resampler,
                     av_rescale(decoded->pts, (int64_t)decoded->sample_rate * decoder->rate,
                                decoder->codec->pkt_timebase.den));
    if ((code = swr_convert_frame(resampler, output, decoded)) < 0 || !output->nb_samples)
        return code;
    decoder->sample_count += output->nb_samples;
    return av_audio_fifo_write(decoder->samples, (void **)output->extended_data,
                               output->nb_samples);
}

static int resample(AudioDecoder *decoder, AVFrame *decoded) {
    /* The resampler needs speaker positions, so channels that have none get the default ones. */
    const int channels = decoded->ch_layout.nb_channels;
    if (decoded->ch_layout.order != AV_CHANNEL_ORDER_NATIVE) {
        av_channel_layout_uninit(&decoded->ch_layout);
        av_channel_layout_default(&decoded->ch_layout, channels);
    }
    /* With the same layout on both sides, the channels pass through unmixed. */
    if (!decoder->layout.nb_channels && channels == decoder->channels)
        decoder->layout = decoded->ch_layout;
    else if (!decoder->layout.nb_channels)
        av_channel_layout_default(&decoder->layout, decoder->channels);
    const int code = convert(decoder, decoded);
    if (code != AVERROR_INPUT_CHANGED)
        return code;
    swr_close(decoder->resampler);
    av_opt_set_int(decoder->resampler, "first_pts",
                   av_rescale(decoder->sample_count, decoded->sample_rate, decoder->rate), 0);
    return convert(decoder, decoded);
}

int audio_decoder_send(AudioDecoder *decoder, const AVPacket *packet) {
    int code = avcodec_send_packet(decoder->codec, packet);
    while (code >= 0 && (code = avcodec_receive_frame(decoder->codec, decoder->decoded)) >= 0)
        code = resample(decoder, decoder->decoded);
    if (!packet && code == AVERROR_EOF)
        code = convert(decoder, NULL);
    return code == AVERROR(ENOMEM) ? code : 0;
}
