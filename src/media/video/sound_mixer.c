#include "media/video/sound_mixer.h"

#include "media/video/ambisonics.h"

#include <libavutil/fifo.h>
#include <math.h>

typedef struct Turn {
    int64_t sample;
    double rotation[9];
} Turn;

/* The matrix has a row for each channel of the output. */
typedef struct Mix {
    int64_t sample;
    double matrix[MAX_SOUND_CHANNELS * MAX_SOUND_CHANNELS];
} Mix;

struct SoundMixer {
    int order, channels;
    bool to_stereo;
    AVFifo *turns; /* These come after `next`. */
    Mix last, next;
};

SoundMixer *sound_mixer_create(int order, int channels, bool to_stereo) {
    SoundMixer *mixer = malloc(sizeof *mixer);
    if (!mixer)
        return NULL;
    *mixer = (SoundMixer){.order = order,
                          .channels = channels,
                          .to_stereo = to_stereo,
                          .turns = av_fifo_alloc2(1, sizeof(Turn), AV_FIFO_FLAG_AUTO_GROW),
                          .next.sample = -1};
    if (!mixer->turns) {
        free(mixer);
        return NULL;
    }
    av_fifo_auto_grow_limit(mixer->turns, INT_MAX / sizeof(Turn));
    return mixer;
}

void sound_mixer_destroy(SoundMixer *mixer) {
    if (mixer)
        av_fifo_freep2(&mixer->turns);
    free(mixer);
}

int sound_mixer_turn(SoundMixer *mixer, int64_t sample, const double rotation[9]) {
    Turn turn = {.sample = sample};
    memcpy(turn.rotation, rotation, sizeof turn.rotation);
    return av_fifo_write(mixer->turns, &turn, 1);
}

/* Moves on to the two turns that the sample lies between, and returns the later one's weight. */
static double advance(SoundMixer *mixer, int64_t sample) {
    Mix *last = &mixer->last, *next = &mixer->next;
    Turn turn;
    while (next->sample <= sample && av_fifo_read(mixer->turns, &turn, 1) >= 0) {
        *last = *next;
        next->sample = turn.sample;
        if (mixer->to_stereo)
            ambisonic_stereo(mixer->order, mixer->channels, turn.rotation, next->matrix);
        else
            ambisonic_rotation(mixer->order, mixer->channels, turn.rotation, next->matrix);
    }
    return last->sample < 0 || next->sample <= sample
               ? 1
               : (double)(sample - last->sample) / (double)(next->sample - last->sample);
}

static void store(AVFrame *frame, int index, int channel, double value) {
    const int interleaved = index * frame->ch_layout.nb_channels + channel;
    if (frame->format == AV_SAMPLE_FMT_FLTP)
        ((float *)frame->extended_data[channel])[index] = (float)value;
    else if (frame->format == AV_SAMPLE_FMT_FLT)
        ((float *)frame->data[0])[interleaved] = (float)value;
    else
        ((int32_t *)frame->data[0])[interleaved] = av_clipl_int32(llrint(value * 0x1p31));
}

void sound_mixer_mix(SoundMixer *mixer, const float *samples, AVFrame *frame) {
    const int channels = mixer->channels;
    for (int index = 0; index < frame->nb_samples; index++, samples += channels) {
        const double weight = advance(mixer, frame->pts + index);
        for (int row = 0; row < frame->ch_layout.nb_channels; row++) {
            double before = 0, after = 0;
            for (int column = 0; column < channels; column++) {
                before += mixer->last.matrix[row * channels + column] * samples[column];
                after += mixer->next.matrix[row * channels + column] * samples[column];
            }
            store(frame, index, row, before + weight * (after - before));
        }
    }
}
