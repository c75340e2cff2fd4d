#include "media/video/audio_source.h"

#include "base/util.h"
#include "media/video/ambisonics.h"

#include <math.h>

/* A file may store audio this far from the pictures that it goes with. */
#define INTERLEAVE_SECONDS 2.0

static WeftStatus create_track(const Demuxer *demuxer, int track, AudioSource **result,
                               WeftError *error) {
    static const char *const keys[] = {"language", "title"};
    const AVStream *stream = demuxer->audio[track];
    AudioSource *audio = *result = malloc(sizeof *audio);
    if (!audio)
        return FAIL_MEMORY(error);
    *audio = (AudioSource){.chapters = demuxer->chapters,
                           .track = track,
                           .disposition = stream->disposition,
                           .codec = avcodec_parameters_alloc(),
                           .ambisonic_order = ambisonic_order(&stream->codecpar->ch_layout),
                           .is_queued = !demuxer_is_seekable(demuxer),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!audio->codec || avcodec_parameters_copy(audio->codec, stream->codecpar) < 0)
        return FAIL_MEMORY(error);
    for (int index = 0; index < COUNT_OF(keys); index++) {
        const AVDictionaryEntry *tag = av_dict_get(stream->metadata, keys[index], NULL, 0);
        if (tag && av_dict_set(&audio->tags, keys[index], tag->value, 0) < 0)
            return FAIL_MEMORY(error);
    }
    return WEFT_OK;
}

WeftStatus audio_source_create(const Demuxer *demuxer, AudioSource **first, WeftError *error) {
    for (int track = 0; track < demuxer->audio_count; track++, first = &(*first)->next)
        TRY(create_track(demuxer, track, first, error));
    return WEFT_OK;
}

void audio_source_destroy(AudioSource *first) {
    for (AudioSource *audio; (audio = first); free(audio)) {
        first = audio->next;
        for (int slot = 0; slot < AUDIO_QUEUE_PACKETS; slot++)
            av_packet_free(&audio->queue[slot]);
        avcodec_parameters_free(&audio->codec);
        av_dict_free(&audio->tags);
    }
}

bool audio_is_compatible(const AVCodecParameters *first, const AVCodecParameters *later) {
    return first->codec_id == later->codec_id && first->sample_rate == later->sample_rate &&
           (!first->extradata_size || first->ch_layout.nb_channels == later->ch_layout.nb_channels);
}

/* Rewrites a packet's timestamps as a count of samples from the recording's start. Returns false if
 * the packet does not belong to this audio stream. */
static bool rescale_timestamps(const AudioSource *audio, Demuxer *demuxer, AVPacket *packet,
                               double time_offset) {
    const AVStream *stream = demuxer->audio[audio->track];
    const int rate = audio->codec->sample_rate;
    if (!stream || packet->stream_index != stream->index ||
        !audio_is_compatible(audio->codec, stream->codecpar))
        return false;
    /* The codec's own duration is better, since containers round theirs and shorten the last
     * one. */
    const int samples = av_get_audio_frame_duration2(stream->codecpar, packet->size);
    packet->duration =
        samples > 0 ? samples
                    : av_rescale_q(packet->duration, stream->time_base, (AVRational){1, rate});
    packet->pts = packet->dts =
        packet->pts == AV_NOPTS_VALUE
            ? demuxer->next_audio_pts[audio->track]
            : llround((demuxer_time(demuxer, stream, packet->pts) + time_offset) * rate);
    demuxer->next_audio_pts[audio->track] = packet->pts + packet->duration;
    packet->flags &= ~AV_PKT_FLAG_DISCARD;
    av_packet_free_side_data(packet);
    return true;
}

void audio_source_push(AudioSource *first, Demuxer *demuxer, AVPacket *packet, double time_offset) {
    AudioSource *audio = first;
    while (audio && !rescale_timestamps(audio, demuxer, packet, time_offset - audio->time_offset))
        audio = audio->next;
    AVPacket *kept = audio ? av_packet_alloc() : NULL;
    if (!kept)
        return;
    av_packet_move_ref(kept, packet);
    pthread_mutex_lock(&audio->lock);
    const int64_t slot = audio->pushed++ % AUDIO_QUEUE_PACKETS;
    av_packet_free(&audio->queue[slot]);
    audio->queue[slot] = kept;
    pthread_mutex_unlock(&audio->lock);
}

WeftStatus audio_reader_open(AudioReader *reader, Source *source, AudioSource *audio, double start,
                             WeftError *error) {
    start -= audio->time_offset;
    *reader = (AudioReader){.audio = audio,
                            .demuxer = {source, audio->chapters, .ignores_stop = true},
                            .start_pts = llround(start * audio->codec->sample_rate)};
    if (audio->is_queued)
        return WEFT_OK;
    return demuxer_seek(&reader->demuxer, start - INTERLEAVE_SECONDS, error);
}

void audio_reader_close(AudioReader *reader) {
    demuxer_close(&reader->demuxer);
}

/* Damage silently ends a chapter's audio, since the reader of the pictures reports it. */
static WeftStatus read_file(AudioReader *reader, AVPacket *packet, WeftError *error) {
    Demuxer *demuxer = &reader->demuxer;
    while (!reader->ended) {
        demuxer_skip_pictures(demuxer);
        if (demuxer->audio[reader->audio->track] && demuxer_read(demuxer, packet) >= 0) {
            if (rescale_timestamps(reader->audio, demuxer, packet, 0))
                break;
            av_packet_unref(packet);
        } else if (!(reader->ended = demuxer->chapter + 1 == demuxer->chapters->count)) {
            const WeftStatus status = demuxer_open(demuxer, demuxer->chapter + 1, error);
            reader->ended = status != WEFT_OK;
            TRY(status);
        }
    }
    return WEFT_OK;
}

WeftStatus audio_reader_read(AudioReader *reader, AVPacket *packet, WeftError *error) {
    AudioSource *audio = reader->audio;
    av_packet_unref(packet);
    if (audio->is_queued) {
        pthread_mutex_lock(&audio->lock);
        reader->taken = MAX(reader->taken, audio->pushed - AUDIO_QUEUE_PACKETS);
        const int code =
            reader->taken < audio->pushed
                ? av_packet_ref(packet, audio->queue[reader->taken++ % AUDIO_QUEUE_PACKETS])
                : 0;
        pthread_mutex_unlock(&audio->lock);
        if (code < 0)
            return FAIL_MEMORY(error);
    } else {
        TRY(read_file(reader, packet, error));
    }
    if (packet->size)
        packet->dts = packet->pts -= reader->start_pts;
    return WEFT_OK;
}
