/* Finds out a video's rate, its length and what it says about itself. */
#include "base/util.h"
#include "media/names.h"
#include "media/video/spherical.h"
#include "media/video/video_source.h"
#include "media/video/video_tags.h"

#include <libavutil/stereo3d.h>
#include <math.h>

static double stream_start_time(const AVStream *stream) {
    return stream->start_time == AV_NOPTS_VALUE
               ? 0
               : (double)stream->start_time * av_q2d(stream->time_base);
}

static bool audio_streams_match(const Demuxer *first, const Demuxer *later) {
    for (int track = 0; track < later->audio_count; track++)
        if (!first->audio[track] ||
            !audio_is_compatible(first->audio[track]->codecpar, later->audio[track]->codecpar))
            return false;
    return true;
}

/* Finds each chapter's start, which is where the pictures of the one before end, however long its
 * audio is. */
static WeftStatus measure_chapters(Source *source, Demuxer *other, WeftError *error) {
    Video *video = source->state;
    const AVCodecParameters *first = video->demuxer.video->codecpar;
    double start = 0;
    for (int index = 0; index < video->chapters.count; index++) {
        Chapter *chapter = &video->chapters.list[index];
        TRY(demuxer_open(other, index, error));
        const AVCodecParameters *own = other->video->codecpar;
        if (own->width != first->width || own->height != first->height)
            return FAIL(error, WEFT_ERROR_DATA, "%s: is %dx%d, and the first chapter is %dx%d",
                        chapter->name, own->width, own->height, first->width, first->height);
        if (!audio_streams_match(&video->demuxer, other))
            SOURCE_WARN(source,
                        "the sound of %s is not of the first chapter's kind, and is left out",
                        chapter->name);
        chapter->first_timestamp = stream_start_time(other->video);
        chapter->start = start;
        double end;
        TRY(demuxer_find_end(other, video_period(source), &end, error));
        start += end - chapter->first_timestamp;
    }
    source->info.duration = start;
    return WEFT_OK;
}

static WeftStatus describe_time(Source *source, Demuxer *other, WeftError *error) {
    Video *video = source->state;
    const Demuxer *demuxer = &video->demuxer;
    WeftMediaInfo *info = &source->info;
    info->seekable = demuxer_is_seekable(demuxer);
    video->chapters.list[0].first_timestamp = stream_start_time(demuxer->video);
    AVRational rate;
    TRY(video_find_rate(source, other, &rate, error));
    const bool is_forced = source->params.forces_rate;
    if (rate_is_valid((WeftRate){rate.num, rate.den}) && (!is_forced || video_has_stamps(video)))
        source->own_rate = (WeftRate){rate.num, rate.den};
    if (!is_forced)
        info->rate = source->own_rate;
    else if (demuxer->is_camera &&
             fabs(video_period(source) / rate_seconds(info->rate, 1) - 1) > 0.01)
        SOURCE_WARN(source, "gives %.4g frames a second and not %.4g; try another format or size",
                    1 / video_period(source), 1 / rate_seconds(info->rate, 1));
    info->duration = info->live || info->still ? 0 : demuxer_stated_duration(demuxer);
    if (video->chapters.count > 1)
        TRY(measure_chapters(source, other, error));
    info->frame_count = llround(MIN(info->duration, MAX_SECONDS) / rate_seconds(info->rate, 1));
    return WEFT_OK;
}

WeftStatus video_describe_time(Source *source, WeftError *error) {
    Demuxer other = {.source = source, .chapters = &((Video *)source->state)->chapters};
    const WeftStatus status = describe_time(source, &other, error);
    demuxer_close(&other);
    return status;
}

static WeftStreamInfo describe_stream(const AVCodecParameters *codec) {
    const char *kind = av_get_media_type_string(codec->codec_type);
    WeftStreamInfo info = {.kind = kind ? kind : "data",
                           .width = codec->width,
                           .height = codec->height,
                           .sample_rate = codec->sample_rate,
                           .channels = codec->ch_layout.nb_channels};
    const bool has_only_tag = codec->codec_tag && codec->codec_type == AVMEDIA_TYPE_DATA;
    snprintf(info.codec, sizeof info.codec, "%s",
             has_only_tag ? av_fourcc2str(codec->codec_tag) : avcodec_get_name(codec->codec_id));
    if (info.channels)
        av_channel_layout_describe(&codec->ch_layout, info.layout, sizeof info.layout);
    return info;
}

static WeftStatus describe_streams(Source *source, WeftError *error) {
    Video *video = source->state;
    const AVFormatContext *format = video->demuxer.format;
    const char *type = format->iformat->name;
    /* One demuxer reads several file types, and its name lists them all. */
    const AVDictionaryEntry *brand = av_dict_get(format->metadata, "major_brand", NULL, 0);
    if (brand && strstr(type, "mp4") && strncmp(brand->value, "qt", 2) != 0)
        type = "mp4";
    snprintf(video->file_type, sizeof video->file_type, "%.*s", (int)strcspn(type, ","), type);
    source->info.file_type = video->file_type;
    video->streams = calloc(format->nb_streams, sizeof *video->streams);
    video->stream_list =
        (const WeftStreamInfo **)calloc(format->nb_streams + 1, sizeof *video->stream_list);
    if (!video->streams || !video->stream_list)
        return FAIL_MEMORY(error);
    for (unsigned index = 0; index < format->nb_streams; index++) {
        video->streams[index] = describe_stream(format->streams[index]->codecpar);
        video->stream_list[index] = &video->streams[index];
    }
    source->info.streams = video->stream_list;
    return WEFT_OK;
}

/* Each of these tags may be in the container, or in the coded frames. */
static WeftStatus keep_side_data(Source *source, WeftError *error) {
    Video *video = source->state;
    const struct {
        Blob *blob;
        enum AVPacketSideDataType of_stream;
        enum AVFrameSideDataType of_frame;
    } kinds[COUNT_OF(video->side_data)] = {
        {&source->mastering_display, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
         AV_FRAME_DATA_MASTERING_DISPLAY_METADATA},
        {&source->light_level, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL},
        {&source->stereo_layout, AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D}};
    for (int index = 0; index < COUNT_OF(kinds); index++) {
        const AVFrameSideData *coded =
            av_frame_get_side_data(video->first_tags, kinds[index].of_frame);
        Blob found = stream_side_data(video->demuxer.video, kinds[index].of_stream);
        if (!found.data && coded)
            found = (Blob){coded->data, coded->size};
        if (found.data && !(video->side_data[index] = av_memdup(found.data, found.bytes)))
            return FAIL_MEMORY(error);
        *kinds[index].blob = (Blob){video->side_data[index], found.bytes};
    }
    /* Later types than these say only that the layout is not known. */
    const AVStereo3D *stereo = source->stereo_layout.data;
    source->info.stereo =
        stereo && stereo->type != AV_STEREO3D_2D && stereo->type <= AV_STEREO3D_COLUMNS;
    if (!source->info.stereo)
        source->stereo_layout = (Blob){0};
    return WEFT_OK;
}

WeftStatus video_describe(Source *source, WeftError *error) {
    Video *video = source->state;
    const Demuxer *demuxer = &video->demuxer;
    WeftMediaInfo *info = &source->info;
    info->video_streams = demuxer->video_streams;
    info->interlaced = video->was_interlaced;
    const AVRational aspect = av_guess_sample_aspect_ratio(demuxer->format, demuxer->video, NULL);
    if (aspect.num > 0)
        info->pixel_aspect = av_q2d(video->decoder.orientation >= 5 ? av_inv_q(aspect) : aspect);
    if (spherical_read(demuxer->video, &info->picture, &video->view, &source->bearings))
        info->view = &video->view;
    const char *type = demuxer->format->iformat->name;
    const bool is_pictures = !strcmp(type, "mjpeg") || strstr(type, "pipe");
    video->is_rate_guessed =
        !source->params.forces_rate && !av_dict_get(source->options, "framerate", NULL, 0) &&
        (is_pictures ? strcmp(type, "yuv4mpegpipe") != 0
                     : !video_has_stamps(video) && video->decoder.codec->framerate.num <= 0);
    TRY(describe_streams(source, error));
    TRY(keep_side_data(source, error));
    return video_tags_read(source, demuxer->format, demuxer->video, error);
}

void video_release_description(Video *video) {
    free(video->streams);
    free((void *)video->stream_list);
    for (int index = 0; index < COUNT_OF(video->side_data); index++)
        av_free(video->side_data[index]);
}
