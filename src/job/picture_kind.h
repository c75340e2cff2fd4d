/* What an input seems to be, from its tags and its pixels. */
#ifndef WEFT_JOB_PICTURE_KIND_H
#define WEFT_JOB_PICTURE_KIND_H

#include "job/log.h"

/* Judges the pixels of a few frames, and so moves the reader. An input that cannot seek gives its
 * next frame. `mosaic`, which may be NULL, is set if they are a Bayer mosaic. */
WeftStatus picture_kind_read(WeftReader *reader, int threads, WeftPictureKind *kind, bool *mosaic,
                             WeftError *error);

/* Returns whether the left and right edges are clearly no neighbours. A frame in a device's memory
 * gets the benefit of the doubt. */
bool picture_kind_edges_differ(const WeftImage *image);

/* Returns whether the input has a panorama's tag that suits its shape. An editor leaves the tag on
 * a crop or a flat view of a panorama, which it then seldom suits. */
bool picture_kind_tag_fits(const WeftMediaInfo *info);

/* Returns what the tags say if they fit, or else `seen`, which is what the pixels show. */
WeftPictureKind picture_kind_with_tags(const WeftMediaInfo *info, WeftPictureKind seen);

/* Fails with WEFT_ERROR_DATA if the input is tagged as stereo or is surely a finished panorama, and
 * warns if its tag leaves a doubt. `is_alone` says that it is the job's only input. */
WeftStatus picture_kind_check_finished(const WeftMediaInfo *info, WeftPictureKind seen,
                                       bool is_alone, Log *log, WeftError *error);

#endif
