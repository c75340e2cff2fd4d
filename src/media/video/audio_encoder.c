#include "media/video/audio_encoder.h"

#include "media/names.h"

#include <libavutil/opt.h>

enum { BIT_RATE_PER_CHANNEL = 128000, DVD_BIT_RATE = 448000 };

/* An Opus header has a channel mapping family at this offset. The ambisonic and the discrete family
 * lay out their channels alike. */
enum { OPUS_FAMILY_AT = 18, OPUS_AMBISONIC = 2, OPUS_DISCRETE = 255 };

static bool holds_codec(const AVOutputFormat *container, enum AVCodecID codec) {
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

/* These containers can mark ambisonics only in the header of Opus. */
static bool marks_through_opus(const AVOutputFormat *container) {
    return word_in_list(container->name, "matroska webm ogg ogv");
}

bool audio_can_copy(const AudioSource *audio, const AVOutputFormat *container) {
    const AVCodecParameters *codec = audio->codec;
    if (audio->ambisonic_order && marks_through_opus(container))
        return codec->codec_id == AV_CODEC_ID_OPUS && codec->extradata_size > OPUS_FAMILY_AT &&
               codec->extradata[OPUS_FAMILY_AT] == OPUS_AMBISONIC;
    /* AAC from a transport stream has a header in each packet instead of extradata, which these
     * containers need. */
    const bool lacks_header = codec->codec_id == AV_CODEC_ID_AAC && !codec->extradata_size &&
                              word_in_list(container->name, "matroska rtsp nut avi");
    return holds_codec(container, codec->codec_id) && !lacks_header;
}

bool audio_is_unlabelled(const AudioSource *audio) {
    const AVChannelLayout *layout = &audio->codec->ch_layout;
    return layout->nb_channels > 2 && layout->order != AV_CHANNEL_ORDER_NATIVE;
}

/* Opens the encoder of this name with the track's own layout, or with none if `is_discrete`. */
static int try_encoder(const char *name, bool is_discrete, const AudioSource *audio,
                       const AVOutputFormat *container, AVCodecContext **result) {
    const AVCodec *kind = avcodec_find_encoder_by_name(name);
    if (!kind)
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *encoder = *result = avcodec_alloc_context3(kind);
    if (!encoder)
        return AVERROR(ENOMEM);
    const AVChannelLayout *own = &audio->codec->ch_layout;
    const int channels = own->nb_channels;
    const bool is_opus = kind->id == AV_CODEC_ID_OPUS;
    encoder->sample_fmt = word_in_list(name, "aac ac3") ? AV_SAMPLE_FMT_FLTP
                          : is_opus                     ? AV_SAMPLE_FMT_FLT
                                                        : AV_SAMPLE_FMT_S32;
    encoder->sample_rate = ENCODED_RATE;
    encoder->time_base = (AVRational){1, ENCODED_RATE};
    encoder->bit_rate = (int64_t)BIT_RATE_PER_CHANNEL * channels;
    if (kind->id == AV_CODEC_ID_AC3)
        encoder->bit_rate = FFMIN(encoder->bit_rate, DVD_BIT_RATE);
    /* Players know 5.0 and 5.1 only with their surround pair at the back. */
    if (is_discrete)
        encoder->ch_layout =
            (AVChannelLayout){.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels};
    else if (own->order != AV_CHANNEL_ORDER_NATIVE || channels <= 2 ||
             (own->u.mask | AV_CH_LOW_FREQUENCY) == AV_CH_LAYOUT_5POINT1)
        av_channel_layout_default(&encoder->ch_layout, channels);
    else
        encoder->ch_layout = *own;
    if (is_opus && is_discrete)
        av_opt_set_int(encoder->priv_data, "mapping_family", OPUS_DISCRETE, 0);
    if (container->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    const int code = avcodec_open2(encoder, kind, NULL);
    if (code < 0)
        avcodec_free_context(result);
    else if (is_opus && is_discrete && audio->ambisonic_order)
        encoder->extradata[OPUS_FAMILY_AT] = OPUS_AMBISONIC;
    return code;
}

int audio_encoder_open(const AudioSource *audio, const AVOutputFormat *container,
                       AVCodecContext **encoder) {
    const bool holds_aac = holds_codec(container, AV_CODEC_ID_AAC);
    const bool is_mov = !strcmp(container->name, "mov");
    const bool is_mp4 = !strcmp(container->name, "mp4");
    const char *discrete = is_mov || word_in_list(container->name, "nut avi mxf") ? "pcm_s24le"
                           : is_mp4 || marks_through_opus(container)              ? "libopus"
                                                                                  : NULL;
    /* AAC always names loudspeakers. But with an SA3D box, it is what players of first-order
     * ambisonics expect in an MP4. */
    const bool is_discrete =
        audio_is_unlabelled(audio) && discrete &&
        !(is_mp4 && audio->ambisonic_order && audio->codec->ch_layout.nb_channels == 4);
    int code = AVERROR_ENCODER_NOT_FOUND;
    if (!is_discrete && (holds_aac || holds_codec(container, AV_CODEC_ID_OPUS)))
        code = try_encoder(holds_aac ? "aac" : "libopus", false, audio, container, encoder);
    else if (word_in_list(container->name, "mpeg vob dvd svcd vcd"))
        code = try_encoder("ac3", false, audio, container, encoder);
    return code < 0 && code != AVERROR(ENOMEM) && discrete
               ? try_encoder(discrete, true, audio, container, encoder)
               : code;
}
