/* A demuxer reads the packets of an input, one chapter at a time. */
#ifndef WEFT_MEDIA_VIDEO_DEMUXER_H
#define WEFT_MEDIA_VIDEO_DEMUXER_H

#include "media/video/av.h"
#include "media/video/chapters.h"

/* Set the source and the chapters, and zero the rest, before opening it. */
typedef struct Demuxer {
    Source *source;
    const Chapters *chapters;
    int chapter;
    AVFormatContext *format;
    AVStream *video, *audio; /* The audio stream may be NULL. */
    int video_streams;       /* The file has this many video streams of the chosen one's size. */
    /* An audio packet without a timestamp gets this one, in samples. */
    int64_t next_audio_pts;
    AVIOContext *pipe;
    int descriptor;
    /* A network must answer by this reading of clock_now, unless it is 0. */
    double deadline;
    bool is_listening; /* The URL waits for a sender to connect, which may take any time. */
    /* It reads on after the source is stopped, in order to complete an output. */
    bool ignores_stop;
    /* FFmpeg remembers an interrupted read as an error, until it is reopened. */
    bool was_interrupted;
} Demuxer;

/* Opens a chapter, and closes any that was open before. Close the demuxer even after a failure. */
WeftStatus demuxer_open(Demuxer *demuxer, int chapter, WeftError *error);
void demuxer_close(Demuxer *demuxer);

/* Works as av_read_frame does, but gives up on a network that stays silent. */
int demuxer_read(Demuxer *demuxer, AVPacket *packet);

/* Converts a stream's timestamp to a time in the whole recording. */
double demuxer_time(const Demuxer *demuxer, const AVStream *stream, int64_t timestamp);

/* Opens the chapter that has this time, and goes to a key frame at or before it. */
WeftStatus demuxer_seek(Demuxer *demuxer, double time, WeftError *error);

/* Tells whether the input can be opened again, and read from any position. */
bool demuxer_is_seekable(const Demuxer *demuxer);

/* Returns the video's duration as the file's header states it, or 0 if it states none. */
double demuxer_stated_duration(const Demuxer *demuxer);

/* Finds the time, by the file's own timestamps, at which its last frame ends. This leaves the
 * demuxer at the end of the file. */
WeftStatus demuxer_find_end(Demuxer *demuxer, double period, double *end, WeftError *error);

#endif
