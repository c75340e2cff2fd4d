/* FFmpeg's NVDEC decoders make frames in CUDA memory, and its NVENC encoders take them. */
#ifndef WEFT_MEDIA_VIDEO_CUDA_FRAMES_H
#define WEFT_MEDIA_VIDEO_CUDA_FRAMES_H

#include "media/video/av.h"

/* Makes a hardware device context that queues its work in the device's own stream, so that FFmpeg
 * and the device's kernels need not wait for each other on the host. The context keeps the device
 * open. Returns NULL if there is no device, if it is not a CUDA one, if FFmpeg has no CUDA, or
 * in a build without ffnvcodec's headers. */
AVBufferRef *cuda_device_context(WeftDevice *device);

/* Makes a hardware frames context from which an encoder can be given frames of its own size and
 * pixel format. Returns NULL if that encoder or that format cannot have CUDA frames. */
AVBufferRef *cuda_frames_for_encoder(WeftDevice *device, const AVCodecContext *encoder);

/* Replaces the pixels of a CUDA frame by a copy, which is made on the card. Returns FFmpeg's status
 * code. */
int cuda_frame_copy(AVFrame *frame);

#endif
