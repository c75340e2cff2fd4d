#include "media/video/deinterlacer.h"

#include "base/util.h"

#include <dlfcn.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

#define FILTER_CALLS(CALL)                                                                         \
    CALL(avfilter_get_by_name)                                                                     \
    CALL(avfilter_graph_alloc)                                                                     \
    CALL(avfilter_graph_create_filter)                                                             \
    CALL(avfilter_link)                                                                            \
    CALL(avfilter_graph_config)                                                                    \
    CALL(avfilter_graph_free)                                                                      \
    CALL(av_buffersrc_add_frame)                                                                   \
    CALL(av_buffersink_get_frame)

struct Deinterlacer {
#define DECLARE(name) __typeof__(name) *name;
    FILTER_CALLS(DECLARE)
#undef DECLARE
    AVFilterGraph *graph;
    AVFilterContext *chain[3];
    int format, width, height;
    int64_t sent;
};

bool frame_is_interlaced(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    return frame->flags & AV_FRAME_FLAG_INTERLACED;
#else
    return frame->interlaced_frame;
#endif
}

void frame_mark_interlaced(AVFrame *frame, bool is_top_first) {
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags |= AV_FRAME_FLAG_INTERLACED | (is_top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = 1;
    frame->top_field_first = is_top_first;
#endif
}

/* libavfilter is loaded only on demand, since the many libraries that it brings in would slow the
 * start of every command. */
static bool load_calls(Deinterlacer *deinterlacer) {
    void *library = dlopen("libavfilter.so." AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR), RTLD_NOW);
#define LOAD(name) &&(deinterlacer->name = (__typeof__(name) *)dlsym(library, #name))
    return library FILTER_CALLS(LOAD);
#undef LOAD
}

static int build_graph(Deinterlacer *deinterlacer, int threads) {
    char input[128];
    snprintf(input, sizeof input, "video_size=%dx%d:pix_fmt=%d:time_base=1", deinterlacer->width,
             deinterlacer->height, deinterlacer->format);
    const char *const filters[][2] = {
        {"buffer", input}, {"bwdif", "mode=send_frame:deint=interlaced"}, {"buffersink", NULL}};
    AVFilterGraph *graph = deinterlacer->graph = deinterlacer->avfilter_graph_alloc();
    if (!graph)
        return AVERROR(ENOMEM);
    graph->nb_threads = threads;
    AVFilterContext **chain = deinterlacer->chain;
    int code = 0;
    for (int index = 0; index < COUNT_OF(filters) && code >= 0; index++) {
        const AVFilter *filter = deinterlacer->avfilter_get_by_name(filters[index][0]);
        code = filter ? deinterlacer->avfilter_graph_create_filter(&chain[index], filter, NULL,
                                                                   filters[index][1], NULL, graph)
                      : AVERROR_FILTER_NOT_FOUND;
        if (code >= 0 && index)
            code = deinterlacer->avfilter_link(chain[index - 1], 0, chain[index], 0);
    }
    return code < 0 ? code : deinterlacer->avfilter_graph_config(graph, NULL);
}

WeftStatus deinterlacer_create(const AVFrame *first, int threads, const char *name,
                               Deinterlacer **result, WeftError *error) {
    Deinterlacer *deinterlacer = *result = malloc(sizeof *deinterlacer);
    if (!deinterlacer)
        return FAIL_MEMORY(error);
    *deinterlacer =
        (Deinterlacer){.format = first->format, .width = first->width, .height = first->height};
    if (!load_calls(deinterlacer))
        return FAIL(
            error, WEFT_ERROR_UNSUPPORTED,
            "%s: is interlaced, and FFmpeg's libavfilter is needed to mend that; install it", name);
    TRY_AV(build_graph(deinterlacer, threads), name, "is interlaced, and cannot be deinterlaced");
    return WEFT_OK;
}

void deinterlacer_destroy(Deinterlacer **deinterlacer) {
    if (*deinterlacer && (*deinterlacer)->graph)
        (*deinterlacer)->avfilter_graph_free(&(*deinterlacer)->graph);
    free(*deinterlacer);
    *deinterlacer = NULL;
}

bool deinterlacer_fits(const Deinterlacer *deinterlacer, const AVFrame *frame) {
    return frame->format == deinterlacer->format && frame->width == deinterlacer->width &&
           frame->height == deinterlacer->height;
}

/* The filter drops frames without a timestamp and rescales the others'. So it gets a plain count,
 * and the true time passes through in `best_effort_timestamp`. */
int deinterlacer_send(Deinterlacer *deinterlacer, AVFrame *frame) {
    if (frame)
        frame->pts = deinterlacer->sent++;
    return deinterlacer->av_buffersrc_add_frame(deinterlacer->chain[0], frame);
}

int deinterlacer_receive(Deinterlacer *deinterlacer, AVFrame *frame) {
    return deinterlacer->av_buffersink_get_frame(deinterlacer->chain[2], frame);
}
