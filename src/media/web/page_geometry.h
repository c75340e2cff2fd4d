/* Tells a page's script which directions its picture shows. */
#ifndef WEFT_MEDIA_WEB_PAGE_GEOMETRY_H
#define WEFT_MEDIA_WEB_PAGE_GEOMETRY_H

#include "media/sink.h"

#include <glib.h>

/* Whether the sink's picture goes all the way round, so that its right edge joins its left. */
bool page_wraps(const Sink *sink);

/* Appends the attributes of the picture's element. */
void page_append_geometry(GString *text, const Sink *sink);

#endif
