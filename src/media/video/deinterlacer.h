/* A deinterlacer gives one whole frame for each interlaced one, through FFmpeg's bwdif filter. It
 * needs the next frame to do so, and so gives each frame one step late. */
#ifndef WEFT_MEDIA_VIDEO_DEINTERLACER_H
#define WEFT_MEDIA_VIDEO_DEINTERLACER_H

#include "media/video/av.h"

typedef struct Deinterlacer Deinterlacer;

bool frame_is_interlaced(const AVFrame *frame);
void frame_mark_interlaced(AVFrame *frame, bool is_top_first);

/* Makes a deinterlacer for frames of this one's format and size. Destroy it even after a failure.
 */
WeftStatus deinterlacer_create(const AVFrame *first, int threads, const char *name,
                               Deinterlacer **deinterlacer, WeftError *error);
void deinterlacer_destroy(Deinterlacer **deinterlacer);

/* Tells whether it can take this frame. */
bool deinterlacer_fits(const Deinterlacer *deinterlacer, const AVFrame *frame);

/* These work as avcodec_send_frame and avcodec_receive_frame do. Sending takes over the frame. */
int deinterlacer_send(Deinterlacer *deinterlacer, AVFrame *frame);
int deinterlacer_receive(Deinterlacer *deinterlacer, AVFrame *frame);

#endif
