/* Edits the index of an MP4 or MOV file, its moov box, to add what FFmpeg does not write. */
#ifndef WEFT_MEDIA_VIDEO_MP4_BOXES_H
#define WEFT_MEDIA_VIDEO_MP4_BOXES_H

#include "media/video/av.h"

/* These write a box, which may hold others, to one of FFmpeg's dynamic buffers. box_end takes what
 * box_start returned. */
int64_t box_start(AVIOContext *bytes, const char type[4]);
void box_end(AVIOContext *bytes, int64_t start);

typedef enum BoxParent {
    BOX_AFTER_MOVIE, /* The box has no parent. */
    BOX_IN_MOVIE,
    BOX_IN_USER_DATA, /* This is the movie's udta box. */
    BOX_IN_TRACK,
    BOX_IN_REFERENCES,  /* This is a track's tref box. */
    BOX_IN_VIDEO_ENTRY, /* This is a video track's sample entry. */
    BOX_IN_AUDIO_ENTRY,
} BoxParent;

typedef struct Moov {
    off_t position;
    uint8_t *data;
    size_t bytes, room;
    AVIOContext *addition; /* Boxes are written here, and then inserted. */
    int failure;           /* This is the first of FFmpeg's status codes that was an error. */
} Moov;

/* Reads the index, which must be followed by a free box for it to grow into. Call moov_store even
 * after a failure. */
void moov_load(Moov *moov, int descriptor);

/* Moves the boxes that have been written to `addition` into the index. `track` counts from 0. */
void moov_insert(Moov *moov, BoxParent parent, int track);

/* Makes the video refer to the track of chapter marks. FFmpeg gives a track one reference only, so
 * a timecode displaces that one, and players would take the marks for subtitles. */
void moov_link_chapters(Moov *moov);

/* Writes the index back and frees it. Returns the status of all the calls so far. */
int moov_store(Moov *moov, int descriptor);

#endif
