#include "media/video/chapter_marks.h"

#include "base/util.h"
#include "media/names.h"

WeftStatus chapter_marks_read(Source *source, const AVFormatContext *format, const AVStream *video,
                              WeftError *error) {
    if (!format->nb_chapters)
        return WEFT_OK;
    if (!(source->marks = calloc(format->nb_chapters, sizeof *source->marks)))
        return FAIL_MEMORY(error);
    const double first = video->start_time == AV_NOPTS_VALUE
                             ? 0
                             : (double)video->start_time * av_q2d(video->time_base);
    for (unsigned index = 0; index < format->nb_chapters; index++) {
        const AVChapter *chapter = format->chapters[index];
        const AVDictionaryEntry *title = av_dict_get(chapter->metadata, "title", NULL, 0);
        const double tick = av_q2d(chapter->time_base);
        ChapterMark *mark = &source->marks[source->mark_count++];
        *mark = (ChapterMark){(double)chapter->start * tick - first,
                              (double)MAX(chapter->start, chapter->end) * tick - first,
                              strdup(title ? title->value : "")};
        if (!mark->title)
            return FAIL_MEMORY(error);
    }
    return WEFT_OK;
}

bool chapter_marks_are_held(const Muxer *muxer) {
    const char *container = muxer->format->oformat->name;
    return muxer->is_rewritten
               ? word_in_list(container, "mp4 mov ipod")
               : muxer->sink->file.temporary && word_in_list(container, "matroska webm");
}

static int add_mark(AVFormatContext *format, double start, double end, const char *title) {
    enum { TICKS = 1000 };
    AVChapter *chapter = av_mallocz(sizeof *chapter);
    if (!chapter ||
        av_dynarray_add_nofree((void *)&format->chapters, (int *)&format->nb_chapters, chapter)) {
        av_free(chapter);
        return AVERROR(ENOMEM);
    }
    *chapter = (AVChapter){.id = format->nb_chapters,
                           .time_base = {1, TICKS},
                           .start = llround(start * TICKS),
                           .end = llround(end * TICKS)};
    /* FFmpeg leaves a mark without a title out of an MP4's track of chapters. */
    return *title || container_is_mp4(format->oformat)
               ? av_dict_set(&chapter->metadata, "title", title, 0)
               : 0;
}

int chapter_marks_write(const Muxer *muxer, AVFormatContext *format) {
    const WeftWriterParams *params = &muxer->sink->params;
    if (!params->metadata || !chapter_marks_are_held(muxer))
        return 0;
    const Source *source = reader_source(params->metadata);
    const double length =
        (double)muxer->tracks[0].end * av_q2d(muxer->format->streams[0]->time_base);
    /* A mark that reaches less far into the video than this has none of its frames. */
    const double margin = 0.5 * params->rate.seconds / params->rate.frames;
    double earliest = 0;
    int code = 0;
    for (int index = 0; index < source->mark_count && code >= 0; index++) {
        const ChapterMark *mark = &source->marks[index];
        const double start = mark->start - params->metadata_start,
                     end = mark->end - params->metadata_start;
        if (!(start < length - margin) || (start < -margin && end < margin))
            continue;
        /* An MP4 needs its marks in order. */
        earliest = MAX(start, earliest);
        code = add_mark(format, earliest, MIN(MAX(end, earliest), length), mark->title);
    }
    return code;
}
