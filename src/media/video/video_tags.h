/* Carries metadata from a video into a source's list, and from such a list into a video. */
#ifndef WEFT_MEDIA_VIDEO_VIDEO_TAGS_H
#define WEFT_MEDIA_VIDEO_VIDEO_TAGS_H

#include "media/video/mp4_boxes.h"

WeftStatus video_tags_read(const AVFormatContext *format, const AVStream *video, Metadata *metadata,
                           WeftError *error);

/* Gives the container and its video stream the metadata, the HDR levels and the stereo layout of
 * the sink's source, and warns of what the file type cannot hold. Returns FFmpeg's status code. */
int video_tags_write(AVFormatContext *format, const Sink *sink);

/* Adds the tags that FFmpeg leaves out of an index. */
void video_tags_add_boxes(Moov *moov, const AVFormatContext *format);

#endif
