/* The files that use libvips share these helpers. */
#ifndef WEFT_MEDIA_STILLS_STILLS_H
#define WEFT_MEDIA_STILLS_STILLS_H

#include "media/backends.h"
#include "media/report.h"

#include <vips/vips.h>

enum { PIXELS_AN_INCH = 72 };

/* Fails with the reason from libvips's error buffer. `status` and `what` stand for any cause but a
 * full disk, a lack of memory, a limit and a missing codec, which are named as such. */
WeftStatus stills_report(WeftError *error, WeftStatus status, const char *name, const char *what);
static inline WeftStatus stills_fail(WeftError *error, WeftStatus status, const char *name,
                                     const char *what) {
    /* Static analysis can see from this that the result is a failure. */
    const WeftStatus cause = stills_report(error, status, name, what);
    return cause ? cause : status;
}

/* Returns a field's bytes, which live as long as the image, or an empty blob if it is missing. */
Blob stills_blob(VipsImage *image, const char *field);

/* These have handlers that drop libtiff's messages, which it would otherwise print. */
struct TIFFOpenOptions *tiff_quiet_options(void);
struct tiff *tiff_open_quietly(const char *name);

/* Returns a TIFF's bits per sample, or 0 if its header cannot be read. */
int tiff_sample_bits(const char *name);

/* Reads what libvips leaves out of a TIFF: a layer's position on its canvas. */
void tiff_describe(const char *name, WeftMediaInfo *info);

#endif
