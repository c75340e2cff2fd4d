/* This file is linked in place of video/ when FFmpeg is missing. */
#include "media/backends.h"
#include "media/report.h"

void ffmpeg_set_verbose(bool verbose) {
    (void)verbose;
}

WeftStatus video_open(Source *source, WeftError *error) {
    return FAIL_WITHOUT(error, source->info.name, "FFmpeg", "videos and PNM stills");
}

/* No video can be opened, so nothing is missed. */
bool data_track_read(const char *path, const char *format, PacketVisitor *visit, void *context) {
    (void)path, (void)format, (void)visit, (void)context;
    return true;
}

WeftStatus video_choose_format(const char *name, const WeftWriterParams *params, WeftImage *picture,
                               WeftError *error) {
    (void)params, (void)picture;
    return FAIL_WITHOUT(error, name, "FFmpeg", "videos");
}

WeftStatus video_sink_open(Sink *sink, const WeftImage *given, WeftError *error) {
    (void)given;
    return FAIL_WITHOUT(error, sink->name, "FFmpeg", "videos");
}

WeftStatus weft_sync_by_sound(WeftReader *const *readers, int count, double *offsets,
                              double *confidences, WeftError *error) {
    (void)readers, (void)count, (void)offsets, (void)confidences;
    return FAIL_WITHOUT(error, "sync", "FFmpeg", "sound tracks");
}

WeftStatus video_check(const char *name, const WeftWriterParams *params, const WeftImage *picture,
                       WeftError *error) {
    WeftImage stored = *picture;
    return video_choose_format(name, params, &stored, error);
}
