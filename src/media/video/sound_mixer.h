/* A sound mixer turns ambisonic sound, by rotations that change with time, and can mix the result
 * down to stereo. */
#ifndef WEFT_MEDIA_VIDEO_SOUND_MIXER_H
#define WEFT_MEDIA_VIDEO_SOUND_MIXER_H

#include "media/video/av.h"

typedef struct SoundMixer SoundMixer;

/* Returns NULL if memory is short. */
SoundMixer *sound_mixer_create(int order, int channels, bool to_stereo);
void sound_mixer_destroy(SoundMixer *mixer);

/* Gives the rotation, as WeftWriterParams describes it, at a sample that is later than the last one
 * given. The mix fades from each rotation to the next, and the first and the last hold beyond their
 * times. Returns FFmpeg's status. */
int sound_mixer_turn(SoundMixer *mixer, int64_t sample, const double rotation[9]);

/* Fills a frame of floats or 32-bit integers from interleaved samples. The frame's `pts` counts
 * samples, and never goes back. */
void sound_mixer_mix(SoundMixer *mixer, const float *samples, AVFrame *frame);

#endif
