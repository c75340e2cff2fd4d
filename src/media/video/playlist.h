/* An HLS or DASH output is a playlist and many segments, which FFmpeg opens by itself. These
 * functions choose names for them that replace nothing. */
#ifndef WEFT_MEDIA_VIDEO_PLAYLIST_H
#define WEFT_MEDIA_VIDEO_PLAYLIST_H

#include "media/video/av.h"

/* The playlist of a job on files has its partial name until the finish, like any other output. Any
 * other is watched while it grows, so this gives it its own name at once; an older one takes the
 * partial name instead. The sink's file has been opened. */
WeftStatus playlist_choose_name(Sink *sink, WeftError *error);

/* Adds the options that keep every segment in the list, under names that no file has. Returns
 * FFmpeg's status code. */
int playlist_options(const Sink *sink, const AVOutputFormat *container, const AVDictionary *given,
                     AVDictionary **options);

#endif
