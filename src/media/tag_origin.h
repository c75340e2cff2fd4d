/* Finds the tags that belong to a sink's picture. Each numbered picture has its own, and a video's
 * are those of its start, so its dates must be moved. */
#ifndef WEFT_MEDIA_TAG_ORIGIN_H
#define WEFT_MEDIA_TAG_ORIGIN_H

#include "media/sink.h"
#include "media/source.h"

typedef struct TagOrigin {
    const Source *source; /* This is never NULL, but it may have no tags. */
    double seconds;       /* The picture was taken this long after the source's dates. */
    Source picture;
    char *name;
} TagOrigin;

/* This may be called while another thread reads the sink's source. A numbered picture that cannot
 * be opened has no tags; its reader reports the cause. */
void tag_origin_open(TagOrigin *origin, const Sink *sink);
void tag_origin_close(TagOrigin *origin);

/* Gives what the camera's clock read at the picture. Returns false if that is not known. */
bool tag_origin_date(const TagOrigin *origin, Date *date);

#endif
