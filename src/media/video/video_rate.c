/* Finds a video's nominal frame rate. FFmpeg guesses the least rate that has a step for each of the
 * first timestamps, so one late frame multiplies it, and a slow start halves it. */
#include "base/util.h"
#include "media/video/video_source.h"

#include <math.h>

/* A rate is measured over this many frames, which evens out jitter, late frames and pulldown. */
enum { WINDOW = 6, FRAMES_READ = 150, MAX_REORDERED = 8 };

static int compare_times(const void *one, const void *other) {
    return FFDIFFSIGN(*(const double *)one, *(const double *)other);
}

/* Returns the highest rate that a tenth of the frames keep, or 0 if there are too few to tell. The
 * times are in order, and are overwritten. */
static double rate_of_times(double *times, int count) {
    const int window = MIN(WINDOW, count - 1), periods = count - window;
    if (window < 2)
        return 0;
    for (int index = 0; index < periods; index++)
        times[index] = (times[index + window] - times[index]) / window;
    qsort(times, (size_t)periods, sizeof *times, compare_times);
    const double typical = times[periods / 10];
    double sum = 0, used = 0;
    for (int index = 0; index < periods; index++)
        if (fabs(times[index] - typical) < 0.1 * typical) {
            sum += times[index];
            used++;
        }
    return used ? used / sum : 0;
}

static int read_first_times(Demuxer *other, AVPacket *packet, double times[FRAMES_READ]) {
    int count = 0;
    for (; count < FRAMES_READ && demuxer_read(other, packet) >= 0; av_packet_unref(packet)) {
        const int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
        if (packet->stream_index == other->video->index && stamp != AV_NOPTS_VALUE)
            times[count++] = (double)stamp * av_q2d(other->video->time_base);
    }
    qsort(times, (size_t)count, sizeof *times, compare_times);
    /* Frames that are shown between the last ones may not have been read. */
    return count == FRAMES_READ ? count - MAX_REORDERED : count;
}

/* An index that lists every frame, as an MP4's does, shows the whole file without reading it. */
static WeftStatus measure_rate(AVStream *stream, Demuxer *other, double *rate, WeftError *error) {
    const int listed = avformat_index_get_entries_count(stream);
    const bool has_index = listed > WINDOW && listed >= stream->nb_frames && stream->nb_frames > 0;
    if (!has_index)
        TRY(demuxer_open(other, 0, error));
    double *times = calloc((size_t)MAX(listed, FRAMES_READ), sizeof *times);
    AVPacket *packet = times ? av_packet_alloc() : NULL;
    const WeftStatus status = packet ? WEFT_OK : FAIL_MEMORY(error);
    for (int index = 0; packet && has_index && index < listed; index++)
        times[index] =
            (double)avformat_index_get_entry(stream, index)->timestamp * av_q2d(stream->time_base);
    if (packet)
        *rate = rate_of_times(times, has_index ? listed : read_first_times(other, packet, times));
    av_packet_free(&packet);
    free(times);
    return status;
}

/* Returns the whole or NTSC rate that is nearest, if one is within a percent. */
static AVRational round_rate(double rate) {
    const int whole = (int)lround(rate);
    const AVRational plain = {whole, 1}, ntsc = {whole * 1000, 1001};
    if (fabs(rate - whole) > 0.01 * rate)
        return av_d2q(rate, 1001);
    const bool has_ntsc = whole % 6 == 0 && whole >= 24;
    return has_ntsc && fabs(rate - av_q2d(ntsc)) < fabs(rate - whole) ? ntsc : plain;
}

WeftStatus video_find_rate(Source *source, Demuxer *other, AVRational *rate, WeftError *error) {
    const Demuxer *demuxer = &((Video *)source->state)->demuxer;
    const AVRational mean = demuxer->video->avg_frame_rate;
    *rate = av_guess_frame_rate(demuxer->format, demuxer->video, NULL);
    if (rate->num <= 0)
        *rate = mean;
    const double guess = av_q2d(*rate);
    double measured = mean.num > 0 && mean.den > 0 ? av_q2d(mean) : 0;
    if (source->info.still || !video_has_stamps(source->state) ||
        fabs(measured - guess) < 0.01 * guess)
        return WEFT_OK;
    if (source->info.seekable)
        TRY(measure_rate(demuxer->video, other, &measured, error));
    /* Interlaced video may have a packet for each field, which is no reason to raise its rate. */
    const bool may_rise = demuxer->video->codecpar->field_order <= AV_FIELD_PROGRESSIVE;
    if (measured > 0 && measured < MAX_FRAME_RATE &&
        (guess > 1.1 * measured || (may_rise && measured > 1.1 * guess)))
        *rate = round_rate(measured);
    return WEFT_OK;
}
