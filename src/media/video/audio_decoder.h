/* An audio decoder turns packets into a gapless run of resampled audio, which starts at time 0. */
#ifndef WEFT_MEDIA_VIDEO_AUDIO_DECODER_H
#define WEFT_MEDIA_VIDEO_AUDIO_DECODER_H

#include "media/video/av.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

/* Set the format, the rate and the channels, and zero the rest, before opening it. */
typedef struct AudioDecoder {
    enum AVSampleFormat format;
    int rate, channels;
    AVCodecContext *codec;
    SwrContext *resampler;
    AVChannelLayout layout; /* This is that of the resampler's output. */
    AVFrame *decoded, *resampled;
    AVAudioFifo *samples;
    int64_t sample_count; /* This many samples have been produced so far. */
} AudioDecoder;

/* These return FFmpeg's status codes. Close the decoder even after a failure. */
int audio_decoder_open(AudioDecoder *decoder, const AVCodecParameters *parameters);
void audio_decoder_close(AudioDecoder *decoder);

/* Decodes a packet and appends the result to `samples`. Gaps and damaged packets become silence,
 * and overlaps are cut. A NULL packet flushes the decoder and the resampler. */
int audio_decoder_send(AudioDecoder *decoder, const AVPacket *packet);

#endif
