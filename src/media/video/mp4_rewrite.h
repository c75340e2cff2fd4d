/* An ordinary MP4 does not play until its index is written, at the very end. So an MP4 is recorded
 * in fragments, each with an index of its own, and copied into an ordinary file at the finish. */
#ifndef WEFT_MEDIA_VIDEO_MP4_REWRITE_H
#define WEFT_MEDIA_VIDEO_MP4_REWRITE_H

#include "media/video/muxer.h"

/* Replaces the complete recording by an ordinary file that has its index first. If the disk has no
 * room for the copy, the recording stays as it is, with a warning. */
WeftStatus mp4_rewrite(const Muxer *muxer, WeftError *error);

#endif
