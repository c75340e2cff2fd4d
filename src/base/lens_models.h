/* The table of lens models. Each is a projection onto a plane, a radial factor on that plane, and
 * perhaps tangential distortion. */
#ifndef WEFT_BASE_LENS_MODELS_H
#define WEFT_BASE_LENS_MODELS_H

#include <weft/rig.h>

#include "base/projection.h"

/* For x and for y, with q the squared radius: the tangential term and its growth with q, and the
 * thin prism's factors of q and of q^2. */
enum { TANGENTIAL, TANGENTIAL_BY_Q, PRISM, PRISM_BY_Q, TANGENTIAL_TERMS };

typedef struct LensModel {
    const char *name;
    int term_count;
    Projection projection; /* Hugin's lenses each have their own. */
    /* The first term is xi, by which the centre of a rectilinear projection is moved back. */
    bool is_unified;
    /* Returns the distorted radius over the radius on the projection's plane. */
    double (*factor)(const double *terms, double radius);
    /* Which of the model's terms each one is, counted from 1; 0 if the model lacks it. */
    unsigned char tangential[2][TANGENTIAL_TERMS];
    int alpha; /* Likewise, the term that must be from 0 to 1. */
    /* Likewise, the terms that calibration may adjust, which bend the radius most simply. */
    unsigned char lowest_radial[2];
    bool is_face; /* of a cube map */
} LensModel;

/* Returns NULL for an unknown value. The terms of Hugin's model are those of its factor, a cubic,
 * with the highest power first. */
const LensModel *lens_model(WeftLensModel model);

static inline bool lens_model_is_fisheye(WeftLensModel model) {
    return model > WEFT_LENS_MODEL_PINHOLE && !lens_model(model)->is_face;
}

/* One of the lenses of Hugin's model. */
typedef struct LensKind {
    Projection projection;
    int pto_number; /* The value of `f` on an `i` line. */
    bool crops_to_circle;
    double hfov_limit; /* The field of view must be less than this. */
} LensKind;

/* Returns NULL for an unknown value. */
const LensKind *lens_kind(WeftLens lens);

#endif
