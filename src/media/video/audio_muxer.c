#include "media/video/audio_muxer.h"

#include "base/util.h"
#include "media/names.h"
#include "media/video/audio_encoder.h"

#include <libavutil/intreadwrite.h>
#include <math.h>

/* An encoder that takes frames of any length gets this many samples at a time. */
enum { PCM_FRAME_SAMPLES = 1024 };

/* Nobody hears a turn of less than this many degrees, so it is not worth encoding the sound again.
 */
#define SMALLEST_TURN 1.0

/* Gaps in copied audio are filled by repeating packets, up to this length. A longer gap stays as a
 * jump in the timestamps. */
#define LONGEST_FILLED_SECONDS 0.1

static bool needs_mixer(const AudioSource *track, const Sink *sink) {
    /* The trace of a rotation is 1 + 2 cos(angle). */
    const double *rotation = sink->sound_rotation;
    return track->ambisonic_order &&
           (sink->params.sound_flags & (WEFT_SOUND_MOVES | WEFT_SOUND_STEREO) ||
            rotation[0] + rotation[4] + rotation[8] < 1 + 2 * cos(SMALLEST_TURN * M_PI / 180));
}

static int frame_samples(const AudioMuxer *audio) {
    return audio->encoder->frame_size ? audio->encoder->frame_size : PCM_FRAME_SAMPLES;
}

/* `written` describes the track as the output has it. */
static int open_codecs(AudioMuxer *audio, const AudioSource *track, const AudioSource *written) {
    const Sink *sink = audio->muxer->sink;
    const int code = audio_encoder_open(written, audio->muxer->format->oformat, &audio->encoder);
    if (code < 0)
        return code;
    const int channels = track->codec->ch_layout.nb_channels;
    AudioDecoder *decoder = &audio->decoder;
    *decoder = (AudioDecoder){
        .format = audio->encoder->sample_fmt, .rate = ENCODED_RATE, .channels = channels};
    if (needs_mixer(track, sink)) {
        decoder->format = AV_SAMPLE_FMT_FLT;
        audio->mixer = sound_mixer_create(track->ambisonic_order, channels,
                                          sink->params.sound_flags & WEFT_SOUND_STEREO);
        audio->unmixed = av_malloc_array(frame_samples(audio), channels * sizeof(float));
        if (!audio->mixer || !audio->unmixed)
            return AVERROR(ENOMEM);
    }
    return audio_decoder_open(decoder, track->codec);
}

static WeftStatus add_stream(AudioMuxer *audio, const AudioSource *track, WeftError *error) {
    Muxer *muxer = audio->muxer;
    AVStream *stream = audio->stream = avformat_new_stream(muxer->format, NULL);
    if (!stream || av_dict_copy(&stream->metadata, track->tags, 0) < 0 ||
        (audio->encoder ? avcodec_parameters_from_context(stream->codecpar, audio->encoder)
                        : avcodec_parameters_copy(stream->codecpar, track->codec)) < 0)
        return FAIL_MEMORY(error);
    AVCodecParameters *codec = stream->codecpar;
    codec->codec_tag = 0;
    stream->time_base = (AVRational){1, codec->sample_rate};
    stream->disposition = track->disposition;
    muxer->tracks[stream->index].ambisonic_order = track->ambisonic_order;
    /* We write the ambisonic mark ourselves, and the container must not name loudspeakers. */
    if (track->ambisonic_order) {
        const int channels = codec->ch_layout.nb_channels;
        av_channel_layout_uninit(&codec->ch_layout);
        codec->ch_layout =
            (AVChannelLayout){.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels};
    }
    const bool is_opus = codec->codec_id == AV_CODEC_ID_OPUS;
    const bool is_mislabelled = track->ambisonic_order
                                    ? !muxer->is_rewritten && !is_opus
                                    : audio_is_unlabelled(track) && audio->encoder &&
                                          codec->ch_layout.order == AV_CHANNEL_ORDER_NATIVE;
    if (is_mislabelled)
        SINK_WARN(muxer->sink,
                  "players will take the %d %s channels of sound track %d for loudspeakers; try an "
                  "ordinary .mp4, .mov or .mkv file",
                  codec->ch_layout.nb_channels, track->ambisonic_order ? "ambisonic" : "unlabelled",
                  track->track + 1);
    return WEFT_OK;
}

WeftStatus audio_muxer_open(AudioMuxer *audio, Muxer *muxer, AudioSource *track, WeftError *error) {
    const Sink *sink = muxer->sink;
    const AVOutputFormat *container = muxer->format->oformat;
    Source *source = reader_source(sink->params.sound);
    audio->muxer = muxer;
    AudioSource written = *track;
    AVCodecParameters stereo = {.ch_layout = AV_CHANNEL_LAYOUT_STEREO};
    if (track->ambisonic_order && sink->params.sound_flags & WEFT_SOUND_STEREO) {
        written.ambisonic_order = 0;
        written.codec = &stereo;
    }
    const bool has_room = container->audio_codec != AV_CODEC_ID_NONE &&
                          (muxer->format->nb_streams == 1 || strcmp(container->name, "flv") != 0);
    const bool is_copied = audio_can_copy(track, container) && !needs_mixer(track, sink);
    const int code = !has_room   ? AVERROR(EINVAL)
                     : is_copied ? 0
                                 : open_codecs(audio, track, &written);
    if (code == AVERROR(ENOMEM))
        return FAIL_MEMORY(error);
    if (code < 0) {
        SINK_WARN(sink, "sound track %d of %s (%s) cannot be put into it; try a .mkv",
                  track->track + 1, source->info.name, avcodec_get_name(track->codec->codec_id));
        return WEFT_OK;
    }
    TRY(audio_reader_open(&audio->reader, source, track, sink->params.sound_start, error));
    if (!(audio->pending = av_packet_alloc()) || !(audio->packet = av_packet_alloc()))
        return FAIL_MEMORY(error);
    return add_stream(audio, &written, error);
}

void audio_muxer_close(AudioMuxer *audio) {
    audio_reader_close(&audio->reader);
    audio_decoder_close(&audio->decoder);
    avcodec_free_context(&audio->encoder);
    sound_mixer_destroy(audio->mixer);
    av_freep(&audio->unmixed);
    av_packet_free(&audio->pending);
    av_packet_free(&audio->packet);
}

/* A transport stream may change its sound's codec midway, which older FFmpeg does not report. AAC
 * shows it, by the fixed part of the header that each packet has. */
static bool is_foreign(AudioMuxer *audio, const AVPacket *packet) {
    enum { ADTS_SYNC = 0xfff, FIXED_BITS = 0xfffffc };
    const AudioSource *track = audio->reader.audio;
    if (track->codec->codec_id != AV_CODEC_ID_AAC || packet->size < 3)
        return false;
    const uint32_t header = AV_RB24(packet->data) & FIXED_BITS;
    if (!audio->adts_header && !track->codec->extradata_size && header >> 12 == ADTS_SYNC)
        audio->adts_header = header;
    if (!audio->adts_header || header == audio->adts_header)
        return false;
    if (!audio->has_changed)
        SINK_WARN(audio->muxer->sink,
                  "sound track %d changes its codec or rate at %.3f s, and is left out while it "
                  "differs; treat the parts separately",
                  track->track + 1, (double)packet->pts / track->codec->sample_rate);
    return audio->has_changed = true;
}

/* Players put audio packets end to end, whatever their timestamps say. So where chapters meet or a
 * clock drifts, a packet is dropped or repeated as soon as that brings the audio nearer to its
 * time. */
static WeftStatus copy_packet(AudioMuxer *audio, WeftError *error) {
    const AVPacket *source = audio->pending;
    const int rate = audio->stream->codecpar->sample_rate;
    const int64_t length = MAX(source->duration, 1);
    /* Only an edit list can mark the packets before time 0 as there just to prime the decoder. */
    const bool has_edit_list = audio->muxer->is_rewritten;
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
    frame->ch_layout = encoder->ch_layout;
    if (samples && av_frame_get_buffer(frame, 0) < 0)
        return FAIL_MEMORY(error);
    void **planes = audio->mixer ? (void **)&audio->unmixed : (void **)frame->extended_data;
    audio->next_pts += av_audio_fifo_read(audio->decoder.samples, planes, samples);
    if (audio->mixer)
        sound_mixer_mix(audio->mixer, audio->unmixed, frame);
    int code = avcodec_send_frame(encoder, samples ? frame : NULL);
    while (code >= 0 && (code = avcodec_receive_packet(encoder, audio->packet)) >= 0)
        TRY(muxer_write(audio->muxer, audio->stream, audio->packet, encoder->time_base, error));
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF)
        return av_fail(error, code, audio->muxer->sink->name, "cannot encode its sound");
    return WEFT_OK;
}

static WeftStatus encode_until(AudioMuxer *audio, double time, bool is_end, WeftError *error) {
    const int whole = frame_samples(audio);
    for (;;) {
        const int64_t due = MIN(llround(time * ENCODED_RATE) - audio->next_pts,
                                av_audio_fifo_size(audio->decoder.samples));
        if (due < (is_end ? 1 : whole))
            return is_end ? encode(audio, 0, error) : WEFT_OK;
        TRY(encode(audio, (int)MIN(due, whole), error));
    }
}

WeftStatus audio_muxer_turn(AudioMuxer *audio, double time, WeftError *error) {
    const double *rotation = audio->muxer->sink->sound_rotation;
    if (audio->stream && audio->mixer &&
        sound_mixer_turn(audio->mixer, llround(time * ENCODED_RATE), rotation) < 0)
        return FAIL_MEMORY(error);
    return WEFT_OK;
}

WeftStatus audio_muxer_advance(AudioMuxer *audio, double time, bool is_end, WeftError *error) {
    if (!audio->stream)
        return WEFT_OK;
    AVPacket *pending = audio->pending;
    const int rate = audio->reader.audio->codec->sample_rate;
    for (;; av_packet_unref(pending)) {
        if (!pending->size)
            TRY(audio_reader_read(&audio->reader, pending, error));
        if (!audio->encoder && is_foreign(audio, pending))
            continue;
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
