#ifndef WEFT_MEDIA_OUTPUT_KIND_H
#define WEFT_MEDIA_OUTPUT_KIND_H

#include "media/sink.h"

/* Checks the arguments of weft_writer_open, and opens the kind of sink that the name asks for.
 * `name` must outlive the sink, and `view` is where the sink keeps its copy of the view. */
WeftStatus sink_open(Sink *sink, const char *name, const WeftImage *picture,
                     const WeftWriterParams *params, WeftView *view, WeftError *error);

#endif
