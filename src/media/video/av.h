/* The files that use FFmpeg share these helpers. */
#ifndef WEFT_MEDIA_VIDEO_AV_H
#define WEFT_MEDIA_VIDEO_AV_H

#include "media/backends.h"
#include "media/report.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

enum { MAX_SOUND_TRACKS = 32 };

/* Returns the meaning of one of FFmpeg's status codes. For a vague one, it is the first error that
 * FFmpeg has logged on this thread since av_forget_errors, if weft_media_set_verbose has been
 * called. */
const char *av_cause(int code);
void av_forget_errors(void);

/* Fails with the message `what`, followed by the cause. */
WeftStatus av_fail(WeftError *error, int code, const char *name, const char *what);

/* Tells whether the container is an MP4, a MOV or one of their relatives. */
bool container_is_mp4(const AVOutputFormat *container);

/* Registers V4L2 devices with FFmpeg. Returns false if libavdevice is not installed. */
bool av_load_devices(void);

#define TRY_AV(call, name, what)                                                                   \
    do {                                                                                           \
        av_forget_errors();                                                                        \
        const int av_code = (call);                                                                \
        if (av_code < 0)                                                                           \
            return av_fail(error, av_code, name, what);                                            \
    } while (0)

/* These return the format that has exactly the same layout, or none if there is no such format. */
WeftFormat format_from_av(enum AVPixelFormat format);
enum AVPixelFormat format_to_av(WeftFormat format);

/* Returns the format with the same layout, or else the nearest one that loses nothing. */
WeftFormat format_nearest_av(enum AVPixelFormat format);

WeftColor color_from_av(const AVFrame *frame);
void color_to_av(const WeftImage *picture, AVCodecContext *codec);

/* Points an image whose format and size are set at a frame's pixels. */
void av_frame_planes(const AVFrame *frame, WeftImage *image);

/* Moves the pixels of `source`, whose format and size `picture` gives, into a new frame without a
 * copy. That frame's `owner` is an AVFrame. */
WeftStatus frame_from_av(const WeftImage *picture, AVFrame *source, Frame **frame,
                         WeftError *error);

/* Replaces a frame on a GPU by its copy in host memory. Returns FFmpeg's status code. */
int av_frame_download(AVFrame *frame);

/* Points an AVFrame that has no buffers at the pixels of a frame from a pool, and makes it hold a
 * reference to that frame. Returns FFmpeg's status code. */
int frame_to_av(Frame *frame, AVFrame *target);

/* Converts a frame in place to another pixel format or size, keeping its range and matrix. swscale
 * runs past the ends of rows, so they must be padded as FFmpeg pads them. `scaler` is cached for
 * the next call. */
struct SwsContext;
int av_convert_frame(struct SwsContext **scaler, AVFrame *frame, enum AVPixelFormat layout,
                     int width, int height, bool full_range);

/* The blob is empty if the stream has no side data of this type. */
Blob stream_side_data(const AVStream *stream, enum AVPacketSideDataType type);

/* Adds a copy of side data to a stream, unless it is empty. */
int stream_copy_side_data(AVStream *stream, enum AVPacketSideDataType type, Blob data);

/* Adds side data to a stream. It takes over `data`, which is from av_malloc, even if it fails. */
int stream_add_side_data(AVStream *stream, enum AVPacketSideDataType type, void *data,
                         size_t bytes);

#endif
