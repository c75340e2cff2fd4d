/* Writes numbered stills. A picture that would replace an older one waits under a partial name
 * until the run has succeeded, so a run that fails leaves the older pictures whole. */
#include "media/clock.h"
#include "media/names.h"
#include "media/report.h"
#include "media/sink.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Replacement {
    struct Replacement *next;
    char *partial, *path;
} Replacement;

typedef struct Numbered {
    int64_t count;
    double first_time; /* This is the first picture's time in the source of its metadata. */
    Replacement *waiting;
} Numbered;

static WeftStatus hold_back(Sink *sink, OutputFile *file, WeftError *error) {
    Numbered *numbered = sink->state;
    Replacement *replacement = malloc(sizeof *replacement);
    if (!replacement)
        return FAIL_MEMORY(error);
    *replacement = (Replacement){numbered->waiting, file->temporary, file->path};
    file->temporary = file->path = NULL;
    numbered->waiting = replacement;
    sink->kept = sink->kept ? sink->kept : replacement->partial;
    return output_file_commit(file, error);
}

static WeftStatus write_picture(Sink *sink, Frame *frame, int64_t step, WeftError *error) {
    Numbered *numbered = sink->state;
    char *name = name_with_number(sink->name, numbered->count++);
    if (!name)
        return FAIL_MEMORY(error);
    sink->params.metadata_start = numbered->first_time + rate_seconds(sink->params.rate, step);
    OutputFile file = {.is_recording = name_exists(name)};
    WeftStatus status = output_file_open(&file, name, error);
    if (!status)
        status = still_write(sink, &frame->image, &file, error);
    if (!status)
        status = file.is_recording && file.temporary ? hold_back(sink, &file, error)
                                                     : output_file_commit(&file, error);
    output_file_close(&file);
    free(name);
    return status;
}

static WeftStatus commit(Sink *sink, WeftError *error) {
    const Numbered *numbered = sink->state;
    for (const Replacement *next = numbered->waiting; next; next = next->next)
        if (rename(next->partial, next->path))
            return FAIL_SYSTEM(error, next->path, "complete it");
    char *stale = name_with_number(sink->name, numbered->count);
    if (stale && name_exists(stale))
        SINK_WARN(sink, "%s and any later pictures are not from this run; remove them", stale);
    free(stale);
    return WEFT_OK;
}

static void close_sink(Sink *sink) {
    Numbered *numbered = sink->state;
    for (Replacement *first; (first = numbered->waiting); free(first)) {
        numbered->waiting = first->next;
        free(first->partial);
        free(first->path);
    }
    free(numbered);
}

WeftStatus numbered_sink_open(Sink *sink, WeftError *error) {
    Numbered *numbered = sink->state = calloc(1, sizeof *numbered);
    if (!numbered)
        return FAIL_MEMORY(error);
    numbered->first_time = sink->params.metadata_start;
    sink->write = write_picture;
    sink->commit = commit;
    sink->close = close_sink;
    return WEFT_OK;
}
