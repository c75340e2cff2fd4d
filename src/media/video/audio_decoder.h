/* From a sound track's packets to an unbroken run of samples, which starts at its time 0. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_DECODER_H
#define WEFT_MEDIA_VIDEO_AUDIO_DECODER_H

#include "media/video/av.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

/* Set the first three fields and leave the rest zero. */
typedef struct AudioDecoder {
    enum AVSampleFormat format;
    int rate, channels;
    AVCodecContext *codec;
    SwrContext *resampler;
    AVFrame *decoded, *resampled;
    AVAudioFifo *samples;
    int64_t sample_count; /* samples so far */
} AudioDecoder;

/* These return FFmpeg's codes. Close the listener even after a failure. */
int audio_decoder_open(AudioDecoder *decoder, const AVCodecParameters *parameters);
void audio_decoder_close(AudioDecoder *decoder);

/* Adds to `samples`. Gaps and damaged packets become silence, and overlaps are cut. No packet ends
 * the track, and adds what the decoder and the resampler hold back. */
int audio_decoder_send(AudioDecoder *decoder, const AVPacket *packet);

#endif
