/* Decides how a sound track goes into a container, and opens the encoder if it needs one. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_ENCODER_H
#define WEFT_MEDIA_VIDEO_AUDIO_ENCODER_H

#include "media/video/audio_source.h"

enum { ENCODED_RATE = 48000 };

/* Tells whether the track's packets can go into the container as they are, and lose nothing that
 * another codec would keep. */
bool audio_can_copy(const AudioSource *audio, const AVOutputFormat *container);

/* Tells whether the track has several channels that do not stand for loudspeakers. */
bool audio_is_unlabelled(const AudioSource *audio);

/* Opens an encoder that keeps every channel of the track. Returns FFmpeg's status code. */
int audio_encoder_open(const AudioSource *audio, const AVOutputFormat *container,
                       AVCodecContext **encoder);

#endif
