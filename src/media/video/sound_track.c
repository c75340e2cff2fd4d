#include "media/video/sound_track.h"

#include <math.h>

/* Sound may be stored this far from the pictures that it goes with. */
#define INTERLEAVE_SECONDS 2.0

WeftStatus sound_origin_create(const Demuxer *demuxer, SoundOrigin **result, WeftError *error) {
    SoundOrigin *origin = *result = malloc(sizeof *origin);
    if (!origin)
        return FAIL_MEMORY(error);
    *origin = (SoundOrigin){.chapters = demuxer->chapters,
                            .codec = avcodec_parameters_alloc(),
                            .is_queued = !demuxer_is_seekable(demuxer),
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!origin->codec || avcodec_parameters_copy(origin->codec, demuxer->sound->codecpar) < 0)
        return FAIL_MEMORY(error);
    return WEFT_OK;
}

static AVPacket *pop(SoundOrigin *origin) {
    if (!origin->count)
        return NULL;
    AVPacket *packet = origin->queue[origin->first];
    origin->first = (origin->first + 1) % SOUND_QUEUE_PACKETS;
    origin->count--;
    return packet;
}

void sound_origin_destroy(SoundOrigin *origin) {
    if (!origin)
        return;
    for (AVPacket *packet; (packet = pop(origin));)
        av_packet_free(&packet);
    avcodec_parameters_free(&origin->codec);
    free(origin);
}

bool sound_continues(const AVCodecParameters *first, const AVCodecParameters *later) {
    return first->codec_id == later->codec_id && first->sample_rate == later->sample_rate &&
           (!first->extradata_size || first->ch_layout.nb_channels == later->ch_layout.nb_channels);
}

/* Counts the packet's time in samples of the recording. False if it is not the origin's sound. */
static bool restamp(const SoundOrigin *origin, Demuxer *demuxer, AVPacket *packet, double shift) {
    const AVStream *stream = demuxer->sound;
    const int rate = origin->codec->sample_rate;
    if (!stream || packet->stream_index != stream->index ||
        !sound_continues(origin->codec, stream->codecpar))
        return false;
    /* Containers round durations, and shorten the last one. */
    const int samples = av_get_audio_frame_duration2(stream->codecpar, packet->size);
    packet->duration =
        samples > 0 ? samples
                    : av_rescale_q(packet->duration, stream->time_base, (AVRational){1, rate});
    packet->pts = packet->dts =
        packet->pts == AV_NOPTS_VALUE
            ? demuxer->sound_end
            : llround((demuxer_time(demuxer, stream, packet->pts) + shift) * rate);
    demuxer->sound_end = packet->pts + packet->duration;
    packet->flags &= ~AV_PKT_FLAG_DISCARD;
    av_packet_free_side_data(packet);
    return true;
}

void sound_origin_offer(SoundOrigin *origin, Demuxer *demuxer, AVPacket *packet, double shift) {
    AVPacket *kept =
        restamp(origin, demuxer, packet, shift - origin->shift) ? av_packet_alloc() : NULL;
    if (!kept)
        return;
    av_packet_move_ref(kept, packet);
    pthread_mutex_lock(&origin->lock);
    AVPacket *lost = origin->count == SOUND_QUEUE_PACKETS ? pop(origin) : NULL;
    origin->queue[(origin->first + origin->count++) % SOUND_QUEUE_PACKETS] = kept;
    pthread_mutex_unlock(&origin->lock);
    av_packet_free(&lost);
}

WeftStatus sound_track_open(SoundTrack *track, Source *source, double start, WeftError *error) {
    SoundOrigin *origin = source->sound;
    start -= origin->shift;
    *track = (SoundTrack){.origin = origin,
                          .demuxer = {source, origin->chapters, .is_unstoppable = true},
                          .zero = llround(start * origin->codec->sample_rate)};
    if (origin->is_queued)
        return WEFT_OK;
    return demuxer_seek(&track->demuxer, start - INTERLEAVE_SECONDS, error);
}

void sound_track_close(SoundTrack *track) {
    demuxer_close(&track->demuxer);
}

/* Damage ends a chapter's sound. It is the pictures' reader that reports it. */
static WeftStatus read_file(SoundTrack *track, AVPacket *packet, WeftError *error) {
    Demuxer *demuxer = &track->demuxer;
    while (!track->ended) {
        demuxer->video->discard = AVDISCARD_ALL;
        if (demuxer->sound && demuxer_read(demuxer, packet) >= 0) {
            if (restamp(track->origin, demuxer, packet, 0))
                break;
            av_packet_unref(packet);
        } else if (!(track->ended = demuxer->chapter + 1 == demuxer->chapters->count)) {
            const WeftStatus status = demuxer_open(demuxer, demuxer->chapter + 1, error);
            track->ended = status != WEFT_OK;
            TRY(status);
        }
    }
    return WEFT_OK;
}

WeftStatus sound_track_read(SoundTrack *track, AVPacket *packet, WeftError *error) {
    SoundOrigin *origin = track->origin;
    av_packet_unref(packet);
    if (origin->is_queued) {
        pthread_mutex_lock(&origin->lock);
        AVPacket *queued = pop(origin);
        pthread_mutex_unlock(&origin->lock);
        if (queued)
            av_packet_move_ref(packet, queued);
        av_packet_free(&queued);
    } else {
        TRY(read_file(track, packet, error));
    }
    if (packet->size)
        packet->dts = packet->pts -= track->zero;
    return WEFT_OK;
}
