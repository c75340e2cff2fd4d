/* Chapter marks are named spans of a video. They are written last, once its length is known. */
#ifndef WEFT_MEDIA_VIDEO_CHAPTER_MARKS_H
#define WEFT_MEDIA_VIDEO_CHAPTER_MARKS_H

#include "media/video/muxer.h"

WeftStatus chapter_marks_read(Source *source, const AVFormatContext *format, const AVStream *video,
                              WeftError *error);

/* Tells whether the muxer's file can be given marks at its finish. */
bool chapter_marks_are_held(const Muxer *muxer);

/* Gives `format` those marks of the sink's source that lie in the video that the muxer has written.
 * Call it just before av_write_trailer. Returns FFmpeg's status code. */
int chapter_marks_write(const Muxer *muxer, AVFormatContext *format);

#endif
