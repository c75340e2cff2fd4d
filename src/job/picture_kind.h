/* What an input seems to be, from its tags and its pixels. */
#ifndef WEFT_JOB_PICTURE_KIND_H
#define WEFT_JOB_PICTURE_KIND_H

#include <weft/job.h>

/* Judges the pixels of a few frames, and so moves the reader. An input that cannot seek gives its
 * next frame. `mosaic`, which may be NULL, is set if they are a Bayer mosaic. */
WeftStatus picture_kind_read(WeftReader *reader, int threads, WeftPictureKind *kind, bool *mosaic,
                             WeftError *error);

/* Returns what the tags say, or else `seen`, which is what the pixels show. */
WeftPictureKind picture_kind_with_tags(const WeftMediaInfo *info, WeftPictureKind seen);

/* Fails with WEFT_ERROR_DATA if the input is tagged as stereo or is a finished panorama. */
WeftStatus picture_kind_refuse_finished(const WeftMediaInfo *info, WeftPictureKind seen,
                                        WeftError *error);

#endif
