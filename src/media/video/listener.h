/* From a sound track's packets to an unbroken run of samples, which starts at its time 0. */
#ifndef WEFT_MEDIA_VIDEO_LISTENER_H
#define WEFT_MEDIA_VIDEO_LISTENER_H

#include "media/video/av.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

/* Set the first three fields and leave the rest zero. */
typedef struct Listener {
    enum AVSampleFormat format;
    int rate, channels;
    AVCodecContext *decoder;
    SwrContext *resampler;
    AVFrame *decoded, *resampled;
    AVAudioFifo *samples;
    int64_t made; /* samples so far */
} Listener;

/* These return FFmpeg's codes. Close the listener even after a failure. */
int listener_open(Listener *listener, const AVCodecParameters *codec);
void listener_close(Listener *listener);

/* Adds to `samples`. Gaps and damaged packets become silence, and overlaps are cut. No packet ends
 * the track, and adds what the decoder and the resampler hold back. */
int listener_hear(Listener *listener, const AVPacket *packet);

#endif
