/* Looks up fields of a Protocol Buffers message by their numbers, with no schema. */
#ifndef WEFT_MEDIA_TELEMETRY_PROTOBUF_H
#define WEFT_MEDIA_TELEMETRY_PROTOBUF_H

#include "media/chunks.h"

/* Tells whether the message consists of whole fields. */
bool protobuf_is_whole(Blob message);

/* Returns a varint, a float or a double, or `absent` if the field is none of these. */
double protobuf_number(Blob message, int number, double absent);

/* Returns a text, bytes or a further message. It is empty if there is no such field. */
Blob protobuf_bytes(Blob message, int number);

#endif
