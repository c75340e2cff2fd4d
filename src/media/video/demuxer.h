/* The packets of one chapter of an input. */
#ifndef WEFT_MEDIA_VIDEO_DEMUXER_H
#define WEFT_MEDIA_VIDEO_DEMUXER_H

#include "media/video/av.h"
#include "media/video/chapters.h"

/* Set the first two fields and leave the rest zero. */
typedef struct Demuxer {
    Source *source;
    const Chapters *chapters;
    int chapter;
    AVFormatContext *format;
    AVStream *video, *audio; /* there may be no sound */
    int video_streams;       /* of the same size as this one */
    int64_t next_audio_pts;  /* the sample after the last packet's, for one that has no stamp */
    AVIOContext *pipe;
    int descriptor;
    double deadline;      /* by the clock, for a network's answer; 0 for none */
    bool is_listening;    /* a sender may take any time to call */
    bool ignores_stop;    /* it reads on after the source is stopped, to complete an output */
    bool was_interrupted; /* FFmpeg remembers an interrupted read as an error, until it is reopened.
                           */
} Demuxer;

/* Closes what was open before. Close the demuxer even after a failure. */
WeftStatus demuxer_open(Demuxer *demuxer, int chapter, WeftError *error);
void demuxer_close(Demuxer *demuxer);

/* av_read_frame, which gives up on a network that stays silent. */
int demuxer_read(Demuxer *demuxer, AVPacket *packet);

/* From a stream's timestamp to the recording's time. */
double demuxer_time(const Demuxer *demuxer, const AVStream *stream, int64_t timestamp);

/* Opens the chapter that has this time, and goes to a key frame at or before it. */
WeftStatus demuxer_seek(Demuxer *demuxer, double time, WeftError *error);

/* Whether the input can be opened again, and read from anywhere. */
bool demuxer_is_seekable(const Demuxer *demuxer);

/* How long the file's header says that its video is; 0 if it does not. */
double demuxer_stated_duration(const Demuxer *demuxer);

/* The file's own timestamp at which its last frame ends. This moves to the end of the file. */
WeftStatus demuxer_find_end(Demuxer *demuxer, double period, double *end, WeftError *error);

#endif
