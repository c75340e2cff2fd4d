/* This is the state of a source that FFmpeg reads. video_source.c opens it, video_info.c describes
 * it, video_decode.c decodes it, and video_frames.c gives its frames. */
#ifndef WEFT_MEDIA_VIDEO_VIDEO_SOURCE_H
#define WEFT_MEDIA_VIDEO_VIDEO_SOURCE_H

#include "media/clock.h"
#include "media/video/audio_source.h"
#include "media/video/decoder.h"
#include "media/video/deinterlacer.h"

typedef struct Video {
    Chapters chapters;
    Demuxer demuxer;
    Decoder decoder;
    Deinterlacer *deinterlacer; /* This is NULL until an interlaced frame has been decoded. */
    AVPacket *packet;
    AVFrame *decoded;
    AVFrame *unfiltered; /* A frame that needs a new deinterlacer waits here. */
    Frame *pending;      /* Opening and seeking read one frame ahead, which waits here. */
    /* Adding this to a time in the recording gives the source's time. */
    double time_offset;
    double last_time;     /* This is the time of the last frame that was decoded. */
    double last_break;    /* This is when the last break was reported. */
    bool has_time_offset; /* A frame has been decoded, so `time_offset` is known. */
    /* An undamaged frame has been decoded since the decoder was opened. */
    bool has_good_frame;
    bool needs_key_frame; /* Frames that refer to a damaged one are being dropped. */
    /* Damage was found, and is reported once the frames before it have been given out. */
    bool is_damaged;
    bool is_draining;       /* The decoder has been told that no more packets will come. */
    bool has_other_sound;   /* A sound track that cannot be carried on has been reported. */
    int other_pictures;     /* This many packets of other video streams have come since our last. */
    int64_t other_position; /* The latest of those lies at this byte. */
    int repeated_fields;    /* The last frame is shown for this many more fields than two. */
    bool was_interlaced;    /* An interlaced frame has been decoded. */
    bool is_rate_guessed;   /* The stream holds no rate, and that has yet to be said. */

    /* The source's info and blobs point to these. */
    WeftView view;
    char file_type[32];
    WeftStreamInfo *streams;
    const WeftStreamInfo **stream_list;
    AVFrame *first_tags; /* This has the first frame's side data, and no pixels. */
    void *side_data[3];
} Video;

static inline double video_period(const Source *source) {
    return rate_seconds(source->own_rate, 1);
}

/* Tells whether the frames have times of their own. */
bool video_has_stamps(const Video *video);

/* Decodes the next frame, which is left empty at the end. Its time in the source, in nanoseconds,
 * is put into `best_effort_timestamp`. */
WeftStatus video_decode(Source *source, AVFrame *frame, WeftError *error);

/* These are the source's calls of the same names. */
WeftStatus video_read(Source *source, Frame **frame, WeftError *error);
WeftStatus video_seek(Source *source, double time, WeftError *error);

/* Opens the decoder for the demuxer's stream, and forgets all that was decoded before. */
WeftStatus video_restart_decoder(Source *source, WeftError *error);

/* Finds the nominal rate. It may open `other`, a second demuxer, to read ahead. */
WeftStatus video_find_rate(Source *source, Demuxer *other, AVRational *rate, WeftError *error);

/* Finds the rate and the length. The demuxer has been opened. */
WeftStatus video_describe_time(Source *source, WeftError *error);

/* Fills in the rest of the source's info. The first frame has been read. */
WeftStatus video_describe(Source *source, WeftError *error);
void video_release_description(Video *video);

#endif
