#include "media/tag_origin.h"

#include "media/file_type.h"

#include <stdlib.h>

static void open_picture(TagOrigin *origin, const Source *sequence, double time) {
    origin->name = sequence->name_at(sequence, time);
    WeftReaderParams params = sequence->params;
    params.warn = NULL;
    params.stop = NULL;
    /* FFmpeg would decode the whole picture, and finds no tags in it. */
    if (!origin->name || params.headerless.format || file_type_of(origin->name) == FILE_OTHER ||
        !source_open(&origin->picture, origin->name, &params, NULL))
        return;
    source_close(&origin->picture);
    origin->picture = (Source){0};
}

void tag_origin_open(TagOrigin *origin, const Sink *sink) {
    *origin = (TagOrigin){.source = &origin->picture};
    if (!sink->params.metadata)
        return;
    const Source *source = reader_source(sink->params.metadata);
    if (source->name_at) {
        open_picture(origin, source, sink->params.metadata_start);
        return;
    }
    origin->source = source;
    origin->seconds = source->info.still ? 0 : sink->params.metadata_start;
}

void tag_origin_close(TagOrigin *origin) {
    source_close(&origin->picture);
    free(origin->name);
}

bool tag_origin_date(const TagOrigin *origin, Date *date) {
    const Source *source = origin->source;
    return date_parse(*source->local_date ? source->local_date
                                          : metadata_get(&source->metadata, "creation_time"),
                      origin->seconds, date);
}
