/* An HLS or DASH output is a playlist and many segments, which FFmpeg opens by itself. These
 * functions choose names for them that replace nothing. */
#ifndef WEFT_MEDIA_VIDEO_PLAYLIST_H
#define WEFT_MEDIA_VIDEO_PLAYLIST_H

#include "media/video/av.h"

/* Zero this struct before its first use. */
typedef struct Playlist {
    int64_t started; /* A file that was last changed before this time is not ours. */
    int (*open)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **);
    WeftError refusal; /* This is kept here, since FFmpeg may ignore a segment's failure. */
} Playlist;

/* The playlist of a job on files has its partial name until the finish, like any other output. Any
 * other is watched while it grows, so this gives it its own name at once; an older one takes the
 * partial name instead. The sink's file has been opened. */
WeftStatus playlist_choose_name(Playlist *playlist, Sink *sink, WeftError *error);

/* Makes the muxer refuse to write to any file that is older than the playlist. */
void playlist_guard(Playlist *playlist, AVFormatContext *format);

/* Adds the options that keep every segment in the list, under names that no file has. Returns
 * FFmpeg's status code. */
int playlist_options(const Sink *sink, const AVOutputFormat *container, const AVDictionary *given,
                     AVDictionary **options);

#endif
