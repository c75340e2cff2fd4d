/* Runs a still's encoder on a thread, and feeds it rows as they come. */
#ifndef WEFT_MEDIA_ROW_STREAM_H
#define WEFT_MEDIA_ROW_STREAM_H

#include "media/sink.h"

typedef struct RowStream RowStream;

/* The sink has `write_rows`. Close the stream even if this fails. */
WeftStatus row_stream_open(Sink *sink, RowStream **stream, WeftError *error);

/* Converts rows to what the sink stores, and queues them. `converter` is NULL if their format and
 * colour are the sink's once they are in its profile. */
WeftStatus row_stream_add(RowStream *stream, const WeftImage *rows, WeftDevice *converter,
                          WeftError *error);

/* Waits for the encoder, which must have been given every row. */
WeftStatus row_stream_finish(RowStream *stream, WeftError *error);

/* Stops an encoder that is still at work. NULL is fine. */
void row_stream_close(RowStream *stream);

#endif
