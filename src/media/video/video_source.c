/* Opens videos, streams, cameras, and the stills that only FFmpeg can decode. */
#include "media/video/video_source.h"

#include "media/names.h"
#include "media/video/options.h"

#include <libavutil/opt.h>
#include <libavutil/parseutils.h>

static WeftStatus reconnect(Source *source, WeftError *error) {
    Video *video = source->state;
    /* A sender that is not back yet is not reported as bad data, which would give a warning. */
    const WeftStatus status = demuxer_open(&video->demuxer, 0, error);
    return status ? (status == WEFT_ERROR_DATA ? WEFT_ERROR_IO : status)
                  : video_restart_decoder(source, error);
}

static bool is_replaced(const Source *source, const char *output) {
    const Chapters *chapters = &((const Video *)source->state)->chapters;
    for (int index = 0; index < chapters->count; index++)
        if (name_replaces(output, chapters->list[index].name))
            return true;
    return false;
}

static void close_video(Source *source) {
    Video *video = source->state;
    frame_unref(&video->pending);
    av_packet_free(&video->packet);
    av_frame_free(&video->decoded);
    av_frame_free(&video->unfiltered);
    av_frame_free(&video->first_tags);
    deinterlacer_destroy(&video->deinterlacer);
    video_release_description(video);
    av_dict_free(&source->options);
    decoder_close(&video->decoder);
    demuxer_close(&video->demuxer);
    audio_source_destroy(source->audio);
    source->audio = NULL;
    chapters_release(&video->chapters);
    free(video);
}

static bool is_one_picture(const Source *source, const Demuxer *demuxer) {
    const char *kind = demuxer->format->iformat->name;
    return (!strcmp(kind, "image2") || strstr(kind, "_pipe")) && demuxer_is_seekable(demuxer) &&
           demuxer->chapters->count == 1 && !name_has_extension(source->info.name, "mjpg mjpeg");
}

static WeftStatus read_options(Source *source, WeftError *error) {
    if (options_add(&source->options, source->params.options) < 0)
        return FAIL_MEMORY(error);
    /* A camera's options are known only once libavdevice has been loaded. */
    for (const AVDictionaryEntry *entry = NULL; (entry = entry_after(source->options, entry));)
        if (!option_is_known(avformat_get_class(), entry->key, 0) &&
            !option_is_known(avcodec_get_class(), entry->key, AV_OPT_FLAG_DECODING_PARAM) &&
            !(av_load_devices() && option_is_known(avformat_get_class(), entry->key, 0)))
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "%s: FFmpeg has no input option %s; ffmpeg -h full lists them",
                        source->info.name, entry->key);
    return WEFT_OK;
}

static WeftStatus pass_options_to_decoder(const Source *source, WeftError *error) {
    Video *video = source->state;
    for (const AVDictionaryEntry *entry = NULL; (entry = entry_after(source->options, entry));)
        if (av_dict_get(video->demuxer.unused_options, entry->key, NULL, 0) &&
            av_dict_set(&video->decoder.options, entry->key, entry->value, 0) < 0)
            return FAIL_MEMORY(error);
    return WEFT_OK;
}

static void warn_of_unmet_options(const Source *source) {
    const Video *video = source->state;
    for (const AVDictionaryEntry *entry = NULL;
         (entry = entry_after(video->decoder.options, entry));)
        if (!av_opt_find(video->decoder.codec, entry->key, NULL, AV_OPT_FLAG_DECODING_PARAM,
                         AV_OPT_SEARCH_CHILDREN))
            SOURCE_WARN(source, "has no use for the input option %s", entry->key);
    /* A driver picks the nearest size that it has, and FFmpeg accepts that. */
    const AVDictionaryEntry *size = av_dict_get(source->options, "video_size", NULL, 0);
    const WeftImage *picture = &source->info.picture;
    int width, height;
    if (video->demuxer.is_camera && size &&
        av_parse_video_size(&width, &height, size->value) >= 0 &&
        (width != picture->width || height != picture->height))
        SOURCE_WARN(source, "gives %dx%d and not %dx%d; try another format or size", picture->width,
                    picture->height, width, height);
}

WeftStatus video_open(Source *source, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    Video *video = source->state = calloc(1, sizeof *video);
    if (!video)
        return FAIL_MEMORY(error);
    source->close = close_video;
    if (!(video->packet = av_packet_alloc()) || !(video->decoded = av_frame_alloc()) ||
        !(video->unfiltered = av_frame_alloc()) || !(video->first_tags = av_frame_alloc()))
        return FAIL_MEMORY(error);
    TRY(read_options(source, error));
    info->live = name_is_camera_device(info->name) ||
                 (name_is_url(info->name) && !name_has_scheme(info->name, "http https file ftp"));
    TRY(chapters_find(&video->chapters, info->name, error));
    Demuxer *demuxer = &video->demuxer;
    *demuxer = (Demuxer){.source = source, .chapters = &video->chapters};
    TRY(demuxer_open(demuxer, 0, error));
    info->live |=
        name_is_url(info->name) && !demuxer_is_seekable(demuxer) && demuxer->format->duration <= 0;
    info->still = is_one_picture(source, demuxer);

    TRY(video_describe_time(source, error));
    info->has_sound = demuxer->audio_count;
    TRY(audio_source_create(demuxer, &source->audio, error));
    TRY(pass_options_to_decoder(source, error));
    TRY(video_restart_decoder(source, error));
    source->epoch = clock_now();
    Frame *first = NULL;
    TRY(video_read(source, &first, error));
    if (!(video->pending = first))
        return FAIL(error, WEFT_ERROR_DATA, "%s: has no picture that can be decoded", info->name);
    for (AudioSource *audio = source->audio; audio && !info->live; audio = audio->next)
        audio->time_offset = video->time_offset;
    warn_of_unmet_options(source);
    source->read = video_read;
    source->seek = video_seek;
    source->reconnect = reconnect;
    source->is_replaced = is_replaced;
    return video_describe(source, error);
}
