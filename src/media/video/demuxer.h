/* A demuxer reads the packets of an input, one chapter at a time. */
#ifndef WEFT_MEDIA_VIDEO_DEMUXER_H
#define WEFT_MEDIA_VIDEO_DEMUXER_H

#include "media/chapters.h"
#include "media/video/av.h"
#include "media/video/stream_clock.h"

/* This is a key frame from which a file whose clock may jump can be read on. */
typedef struct KeyFrame {
    int64_t position; /* It is a count of bytes, or 0 if no key frame is known. */
    double time, offset;
    int jumps;
} KeyFrame;

/* Set the source and the chapters, and zero the rest, before opening it. */
typedef struct Demuxer {
    Source *source;
    const Chapters *chapters;
    int chapter;
    AVFormatContext *format;
    AVStream *video, *audio[MAX_SOUND_TRACKS]; /* Unused entries are NULL. */
    int audio_count;
    int video_streams; /* The file has this many video streams of the chosen one's size. */
    /* An audio packet without a timestamp gets its track's entry here, in samples. */
    int64_t next_audio_pts[MAX_SOUND_TRACKS];
    StreamClock clock;
    int64_t read_until; /* The last packet ends at this byte. */
    KeyFrame
        sought; /* The last seek went here, so a later one need not start from the beginning. */
    AVIOContext *pipe;
    int descriptor;
    /* A network must answer by this reading of clock_now, unless it is 0. */
    double deadline;
    bool is_camera; /* This stays set while the camera is unplugged. */
    /* These are the caller's options that opening had no use for. */
    AVDictionary *unused_options;
    /* It reads on after the source is stopped, in order to complete an output. */
    bool ignores_stop;
    /* FFmpeg remembers an interrupted read as an error, until it is reopened. */
    bool was_interrupted;
} Demuxer;

/* Opens a chapter, and closes any that was open before. Close the demuxer even after a failure. */
WeftStatus demuxer_open(Demuxer *demuxer, int chapter, WeftError *error);
void demuxer_close(Demuxer *demuxer);

/* Works as av_read_frame does, but gives up on a network or a camera that stays silent, and takes
 * the jumps out of a recording's clock. */
int demuxer_read(Demuxer *demuxer, AVPacket *packet);

/* Lets the demuxer leave out the video's packets, where it can do without them. */
void demuxer_skip_pictures(Demuxer *demuxer);

/* Tells whether the input can be opened again, and read from any position. */
bool demuxer_is_seekable(const Demuxer *demuxer);

/* ---- Times, in demuxer_time.c ---- */

/* Converts a stream's timestamp to a time in the whole recording. */
double demuxer_time(const Demuxer *demuxer, const AVStream *stream, int64_t timestamp);

/* Opens the chapter that has this time, and goes to a key frame at or before it. */
WeftStatus demuxer_seek(Demuxer *demuxer, double time, WeftError *error);

/* Returns the video's duration as the file's header states it, or 0 if it states none. */
double demuxer_stated_duration(const Demuxer *demuxer);

/* Tells whether a file that has been read to its end lacks some of what its header states. */
bool demuxer_is_cut_off(const Demuxer *demuxer, double period);

/* Finds the time, by the file's own timestamps, at which its last frame ends. This leaves the
 * demuxer at the end of the file. */
WeftStatus demuxer_find_end(Demuxer *demuxer, double period, double *end, WeftError *error);

#endif
