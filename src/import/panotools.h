/* The camera of PTGui and VideoStitch. It has Hugin's polynomial, but its crop moves the centre and
 * sets the polynomial's unit, so the numbers must be converted. */
#ifndef WEFT_IMPORT_PANOTOOLS_H
#define WEFT_IMPORT_PANOTOOLS_H

#include "import/importer.h"

/* Lengths are in pixels. */
typedef struct PanotoolsLens {
    /* The undistorted radius is theta for 0, sin(f theta) / f below and tan(f theta) / f above. So
     * -0.5 is equisolid, 0.5 is stereographic and 1 is rectilinear. */
    double factor;
    /* A panorama's lens, WEFT_LENS_CYLINDRICAL or WEFT_LENS_EQUIRECT, with a factor of 0; or 0. */
    WeftLens panorama;
    bool is_circular;
    double focal;
    double unit;          /* the radius that the polynomial leaves in place */
    double distortion[3]; /* a, b, c */
    double shift[2];      /* from the picture's middle to the lens's centre */
    double crop[4];       /* left, top, right, bottom */
    double stretch;       /* what makes the pixels square when the height is multiplied by it */
} PanotoolsLens;

/* Takes the unit from the lens's crop, and counts its shift from that crop's middle. */
void panotools_follow_crop(PanotoolsLens *lens, const WeftCamera *camera);

/* Returns the focal length at which `hfov` degrees span the crop's width. */
double panotools_focal(const PanotoolsLens *lens, double hfov);

/* Adds a camera that has its pose and the size of its frames. `name` is its picture, and `mask` the
 * base64 of a PNG; either may be NULL. */
void panotools_add_camera(Importer *importer, WeftCamera camera, const PanotoolsLens *lens,
                          const char *name, const char *mask);

#endif
