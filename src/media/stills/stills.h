/* The files that use libvips share these helpers. */
#ifndef WEFT_MEDIA_STILLS_STILLS_H
#define WEFT_MEDIA_STILLS_STILLS_H

#include "media/backends.h"
#include "media/report.h"

#include <vips/vips.h>

WeftStatus stills_start(WeftError *error);

/* Fails with the message `what`, followed by the reason from libvips's error buffer. */
void stills_report(WeftError *error, WeftStatus status, const char *name, const char *what);
static inline WeftStatus stills_fail(WeftError *error, WeftStatus status, const char *name,
                                     const char *what) {
    stills_report(error, status, name, what);
    return status;
}

/* Returns a field's bytes, which live as long as the image, or an empty blob if it is missing. */
Blob stills_blob(VipsImage *image, const char *field);

/* Fills in the camera's name, the focal length and the sensor's width from an image's EXIF. */
void exif_describe(VipsImage *image, WeftMediaInfo *info);

/* Returns a TIFF's bits per sample, or 0 if its header cannot be read. */
int tiff_sample_bits(const char *name);

/* Reads what libvips leaves out of a TIFF: a layer's position on its canvas, and the EXIF. */
void tiff_describe(const char *name, WeftMediaInfo *info);

/* Adds the layer's position and the EXIF to a TIFF that libvips has written. */
WeftStatus tiff_complete(const OutputFile *file, const WeftWriterParams *params, WeftError *error);

/* Returns the sensor's width in millimetres, from EXIF's focal plane resolution and its unit, or 0
 * if that is unknown. */
double exif_sensor_width(double pixels, double resolution, int unit);
void exif_name_camera(const char *make, const char *model, WeftMediaInfo *info);

#endif
