#include "media/video/mp4_rewrite.h"

#include "base/util.h"
#include "media/video/ambisonics.h"
#include "media/video/chapter_marks.h"
#include "media/video/options.h"
#include "media/video/spherical.h"
#include "media/video/video_tags.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <unistd.h>

/* These bound the size of an index. A packet can add an entry to each of its track's tables. */
enum { BYTES_PER_TRACK = 4096, BYTES_PER_PACKET = 48, BYTES_PER_TAG = 64, BYTES_PER_MARK = 320 };

typedef struct Rewrite {
    const Muxer *muxer;
    AVFormatContext *recording, *copy;
    AVDictionary *options;
    AVPacket *packet;
    OutputFile file;
    char *xmp;
} Rewrite;

static int64_t index_room(const Rewrite *rewrite) {
    const Muxer *muxer = rewrite->muxer;
    const AVFormatContext *format = muxer->format;
    const WeftReader *input = muxer->sink->params.metadata;
    const int64_t marks = input ? reader_source(input)->mark_count : 0;
    int64_t bytes = BYTES_PER_TRACK + (int64_t)strlen(rewrite->xmp) +
                    (marks ? BYTES_PER_TRACK + marks * BYTES_PER_MARK : 0);
    for (unsigned index = 0; index < format->nb_streams; index++)
        bytes += BYTES_PER_TRACK + format->streams[index]->codecpar->extradata_size +
                 BYTES_PER_PACKET * muxer->tracks[index].packets;
    for (const AVDictionaryEntry *tag = NULL; (tag = entry_after(format->metadata, tag));)
        bytes += 2 * (int64_t)(BYTES_PER_TAG + strlen(tag->key) + strlen(tag->value));
    return bytes;
}

static int open_recording(Rewrite *rewrite) {
    if (!(rewrite->recording = avformat_alloc_context()))
        return AVERROR(ENOMEM);
    rewrite->recording->flags |= AVFMT_FLAG_NOFILLIN | AVFMT_FLAG_NOPARSE;
    return avformat_open_input(&rewrite->recording, rewrite->muxer->format->url,
                               av_find_input_format("mov"), NULL);
}

static int add_stream(AVFormatContext *copy, const AVStream *given, const AVStream *recorded) {
    static const enum AVPacketSideDataType types[] = {AV_PKT_DATA_SPHERICAL, AV_PKT_DATA_STEREO3D,
                                                      AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                                                      AV_PKT_DATA_CONTENT_LIGHT_LEVEL};
    AVStream *stream = avformat_new_stream(copy, NULL);
    if (!stream || avcodec_parameters_copy(stream->codecpar, given->codecpar) < 0)
        return AVERROR(ENOMEM);
    stream->time_base = recorded->time_base;
    stream->avg_frame_rate = given->avg_frame_rate;
    stream->sample_aspect_ratio = given->sample_aspect_ratio;
    stream->disposition = given->disposition;
    /* The recorded packets are in the form that the recording's codec header describes, which may
     * not be the encoder's. */
    if (recorded->codecpar->extradata_size) {
        FFSWAP(uint8_t *, stream->codecpar->extradata, recorded->codecpar->extradata);
        FFSWAP(int, stream->codecpar->extradata_size, recorded->codecpar->extradata_size);
    }
    int code = av_dict_copy(&stream->metadata, given->metadata, 0);
    for (int index = 0; index < COUNT_OF(types) && code >= 0; index++)
        if (!stream_side_data(stream, types[index]).data)
            code =
                stream_copy_side_data(stream, types[index], stream_side_data(given, types[index]));
    return code;
}

static int start_copy(Rewrite *rewrite) {
    const Muxer *muxer = rewrite->muxer;
    const AVFormatContext *given = muxer->format;
    if (rewrite->recording->nb_streams != given->nb_streams)
        return AVERROR_BUG;
    char *url = av_asprintf("file:%s", rewrite->file.temporary);
    int code = url ? avformat_alloc_output_context2(&rewrite->copy, given->oformat, NULL, url)
                   : AVERROR(ENOMEM);
    av_free(url);
    if (code < 0)
        return code;
    AVFormatContext *copy = rewrite->copy;
    copy->strict_std_compliance = given->strict_std_compliance;
    for (unsigned index = 0; index < given->nb_streams && code >= 0; index++)
        code = add_stream(copy, given->streams[index], rewrite->recording->streams[index]);
    if (code < 0 || (code = av_dict_copy(&copy->metadata, given->metadata, 0)) < 0 ||
        (code = av_dict_copy(&rewrite->options, muxer->given, 0)) < 0 ||
        (code = av_opt_set_dict2(copy, &rewrite->options, AV_OPT_SEARCH_CHILDREN)) < 0)
        return code;
    /* With room left for the index, the file starts fast without faststart's second pass. */
    av_opt_set(copy->priv_data, "movflags", "+write_colr-faststart", 0);
    av_opt_set_int(copy->priv_data, "moov_size", index_room(rewrite), 0);
    code = avio_open(&copy->pb, copy->url, AVIO_FLAG_WRITE);
    return code < 0 ? code : avformat_write_header(copy, NULL);
}

/* Fragments keep the steps between a track's timestamps, but not always its start or its end. */
static int copy_packets(Rewrite *rewrite) {
    const Muxer *muxer = rewrite->muxer;
    AVPacket *packet = rewrite->packet;
    int64_t counts[1 + MAX_SOUND_TRACKS] = {0}, shifts[1 + MAX_SOUND_TRACKS];
    int code;
    while ((code = av_read_frame(rewrite->recording, packet)) >= 0) {
        const int index = packet->stream_index;
        const MuxedTrack *track = &muxer->tracks[index];
        if (!counts[index]++)
            shifts[index] = track->first_dts - packet->dts;
        packet->pts += shifts[index];
        packet->dts += shifts[index];
        if (counts[index] == track->packets)
            packet->duration = track->last_duration;
        packet->flags &= AV_PKT_FLAG_KEY;
        av_packet_free_side_data(packet);
        av_packet_rescale_ts(packet, muxer->format->streams[index]->time_base,
                             rewrite->copy->streams[index]->time_base);
        code = av_write_frame(rewrite->copy, packet);
        av_packet_unref(packet);
        if (code < 0)
            return code;
    }
    /* The recording is about to be replaced, so nothing of it may be missing from the copy. */
    for (unsigned index = 0; index < muxer->format->nb_streams && code == AVERROR_EOF; index++)
        if (counts[index] < muxer->tracks[index].packets)
            return AVERROR_INVALIDDATA;
    if (code != AVERROR_EOF || (code = chapter_marks_write(muxer, rewrite->copy)) < 0)
        return code;
    return av_write_trailer(rewrite->copy);
}

static int add_boxes(const Rewrite *rewrite) {
    const Muxer *muxer = rewrite->muxer;
    Moov moov;
    moov_load(&moov, rewrite->file.descriptor);
    if (!moov.failure) {
        spherical_add_boxes(&moov, rewrite->copy, muxer->sink);
        video_tags_add_boxes(&moov, rewrite->copy, rewrite->xmp);
        moov_link_chapters(&moov);
        /* FFmpeg leaves a track without packets out of the index. */
        for (int index = 0, track = 0; index < (int)rewrite->copy->nb_streams; index++) {
            const MuxedTrack *muxed = &muxer->tracks[index];
            if (muxed->packets && muxed->ambisonic_order)
                ambisonic_add_box(&moov, track, muxed->ambisonic_order,
                                  rewrite->copy->streams[index]->codecpar->ch_layout.nb_channels);
            track += muxed->packets > 0;
        }
    }
    return moov_store(&moov, rewrite->file.descriptor);
}

static int copy_file(Rewrite *rewrite) {
    const int descriptor = rewrite->file.descriptor;
    TagOrigin origin;
    tag_origin_open(&origin, rewrite->muxer->sink);
    rewrite->xmp = video_xmp_compose(&origin);
    tag_origin_close(&origin);
    int code = rewrite->xmp && (rewrite->packet = av_packet_alloc()) ? open_recording(rewrite)
                                                                     : AVERROR(ENOMEM);
    if (code < 0 || (code = start_copy(rewrite)) < 0)
        return code;
    /* A disk that is too small is found out before the copy has filled it. */
    if (fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, avio_size(rewrite->recording->pb)) &&
        errno != EOPNOTSUPP)
        return AVERROR(errno);
    if ((code = copy_packets(rewrite)) < 0 || (code = avio_closep(&rewrite->copy->pb)) < 0 ||
        (code = add_boxes(rewrite)) < 0)
        return code;
    return fdatasync(descriptor) && errno != EINVAL ? AVERROR(errno) : 0;
}

static WeftStatus replace_recording(Rewrite *rewrite, WeftError *error) {
    const Sink *sink = rewrite->muxer->sink;
    av_forget_errors();
    const int code = output_file_open(&rewrite->file, sink->file.temporary, NULL)
                         ? AVERROR(errno)
                         : copy_file(rewrite);
    if (code >= 0)
        return output_file_commit(&rewrite->file, error);
    if (code != AVERROR(ENOSPC) && code != AVERROR(EDQUOT) && code != AVERROR(EFBIG))
        return av_fail(error, code, sink->name, "cannot complete it");
    SINK_WARN(sink,
              "there is no room for the copy that makes it an ordinary file (%s), so it stays in "
              "fragments and without some tags; it plays, but not in every editor",
              av_cause(code));
    return WEFT_OK;
}

WeftStatus mp4_rewrite(const Muxer *muxer, WeftError *error) {
    Rewrite rewrite = {.muxer = muxer};
    const WeftStatus status = replace_recording(&rewrite, error);
    if (rewrite.copy)
        avio_closep(&rewrite.copy->pb);
    avformat_free_context(rewrite.copy);
    avformat_close_input(&rewrite.recording);
    av_dict_free(&rewrite.options);
    av_packet_free(&rewrite.packet);
    free(rewrite.xmp);
    output_file_close(&rewrite.file);
    return status;
}
