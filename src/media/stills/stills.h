/* What the files that use libvips share. */
#ifndef WEFT_MEDIA_STILLS_STILLS_H
#define WEFT_MEDIA_STILLS_STILLS_H

#include "media/backends.h"
#include "media/report.h"

#include <vips/vips.h>

WeftStatus stills_start(WeftError *error);

/* Fails with `what` and the reason that libvips has noted. */
void stills_report(WeftError *error, WeftStatus status, const char *name, const char *what);
static inline WeftStatus stills_fail(WeftError *error, WeftStatus status, const char *name,
                                     const char *what) {
    stills_report(error, status, name, what);
    return status;
}

/* The field's bytes, which live as long as the image; none if it is missing. */
Blob stills_blob(VipsImage *image, const char *field);

/* The camera and its lens. */
void exif_describe(VipsImage *image, WeftMediaInfo *info);

/* 0 if the header cannot be read. */
int tiff_sample_bits(const char *name);

/* Adds what libvips leaves out: a layer's place on its canvas, and the EXIF. */
void tiff_describe(const char *name, WeftMediaInfo *info);

/* Records both in a file that libvips has written. */
WeftStatus tiff_complete(const OutputFile *file, const WeftWriterParams *params, WeftError *error);

/* From the focal plane's resolution, in EXIF's terms; 0 if it is not known. */
double exif_sensor_width(double pixels, double resolution, int unit);
void exif_name_camera(const char *make, const char *model, WeftMediaInfo *info);

#endif
