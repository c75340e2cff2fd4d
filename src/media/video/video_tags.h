/* Carries metadata from a video into a source's list, and from such a list into a video. */
#ifndef WEFT_MEDIA_VIDEO_VIDEO_TAGS_H
#define WEFT_MEDIA_VIDEO_VIDEO_TAGS_H

#include "media/video/mp4_boxes.h"
#include "media/video/muxer.h"

/* A container's creation_time has no zone, so the local time is kept under Apple's key. */
#define LOCAL_DATE_KEY "com.apple.quicktime.creationdate"

static inline const char *value_of(const AVDictionary *tags, const char *key) {
    const AVDictionaryEntry *entry = av_dict_get(tags, key, NULL, 0);
    return entry ? entry->value : NULL;
}

WeftStatus video_tags_read(Source *source, const AVFormatContext *format, const AVStream *video,
                           WeftError *error);

/* Gives the container and its video stream the metadata, the HDR levels and the stereo layout of
 * the sink's source, and warns of what the file type cannot hold. Returns FFmpeg's status code. */
int video_tags_write(const Muxer *muxer);

/* Fails if the parameters have a title, and the container cannot hold one. */
WeftStatus video_tags_check_title(const char *name, const AVOutputFormat *container,
                                  const WeftWriterParams *params, WeftError *error);

/* Adds the tags that FFmpeg leaves out of an index. `xmp` is a packet, or empty. */
void video_tags_add_boxes(Moov *moov, const AVFormatContext *format, const char *xmp);

#endif
