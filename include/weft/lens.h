/* The lens models of computer vision, with the numbers that other tools' calibrations hold.
 *
 * A camera's x is right, y is down and z is ahead, and whole coordinates are pixel centres. A model
 * takes a direction, which lies theta radians from the axis, to a point (a, b). Its pixel is
 *
 *     x = focal[0] a + skew[0] b + centre[0]
 *     y = skew[1] a + focal[1] b + centre[1]
 *
 * A lens ends where its radius stops growing with theta, since it would paint a ghost beyond.
 * docs/lenses.md has each model's formula. */
#ifndef WEFT_LENS_H
#define WEFT_LENS_H

#include <weft/core.h>

#define WEFT_MAX_LENS_TERMS 32

/* The comments give the order of the terms. Those that a calibration lacks are 0. */
typedef enum WeftLensModel {
    WEFT_LENS_MODEL_HUGIN = 0,          /* The camera's own fields describe the lens. */
    WEFT_LENS_MODEL_PINHOLE = 1,        /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4, as in OpenCV */
    WEFT_LENS_MODEL_KANNALA_BRANDT = 2, /* k1 k2 k3 k4, as in OpenCV's fisheye */
    WEFT_LENS_MODEL_MEI = 3,            /* xi k1 k2 p1 p2 k3 */
    WEFT_LENS_MODEL_DOUBLE_SPHERE = 4,  /* xi alpha */
    WEFT_LENS_MODEL_EUCM = 5,           /* alpha beta */
    /* The inverse polynomial, the constant first. It gives pixels, so OCamCalib's affine terms make
     * the focal lengths 1 and c, and the skews e and d. */
    WEFT_LENS_MODEL_OCAMCALIB = 6,
    WEFT_LENS_MODEL_POLYNOMIAL = 7,   /* b1 to b8; the radius is b1 theta + b2 theta^2 + ... */
    WEFT_LENS_MODEL_EXTENDED_MEI = 8, /* xi, k1 to k5, p1 to p4, s1 to s4, as Insta360 has it */
    /* The faces of a cube map have no terms. A face is a finished picture, which its camera's crop
     * cuts out of the frame. A stitcher joins faces as they are: it does not match their exposure,
     * bend them by optical flow or fuse them, and it feathers them where they overlap. */
    WEFT_LENS_MODEL_CUBE_FACE = 9, /* (a, b) is (x / z, y / z). */
    WEFT_LENS_MODEL_EAC_FACE = 10, /* It is equi-angular: a and b are the arctangents of those. */
} WeftLensModel;

/* Lengths are in pixels. The size of this struct is fixed. */
typedef struct WeftIntrinsics {
    WeftLensModel model;
    double focal[2], centre[2], skew[2];
    double terms[WEFT_MAX_LENS_TERMS];
    /* The lens also ends this many degrees from its axis. 0 sets no such limit. */
    double max_angle;
} WeftIntrinsics;

/* Returns a name such as "kannala-brandt", or NULL for an unknown value. Models are numbered
 * without gaps. */
WEFT_API const char *weft_lens_model_name(WeftLensModel model);

#endif
