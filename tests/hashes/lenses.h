/* A typical lens of each model, for the tests that need them all. */
#ifndef WEFT_TESTS_HASHES_LENSES_H
#define WEFT_TESTS_HASHES_LENSES_H

#include <weft/lens.h>

/* Each has about `focal` pixels a radian on its axis, and is centred in a picture of this size. */
static inline WeftIntrinsics typical_lens(WeftLensModel model, double focal, int width,
                                          int height) {
    static const WeftIntrinsics lenses[] = {
        [WEFT_LENS_MODEL_PINHOLE] = {.focal = {1, 1.01},
                                     .terms = {-0.2, 0.05, 0.001, -0.002, 0.001, 0.1, 0.02, 0.003,
                                               0.001, -2e-4, -0.001, 1e-4}},
        [WEFT_LENS_MODEL_KANNALA_BRANDT] = {.focal = {1, 1.05},
                                            .skew = {0.002},
                                            .terms = {-0.01, 0.004, -0.002, 1e-4}},
        [WEFT_LENS_MODEL_MEI] = {.focal = {3, 3.01}, .terms = {2, -0.2, 0.05, 0.001, -0.002, 0.01}},
        [WEFT_LENS_MODEL_DOUBLE_SPHERE] = {.focal = {0.8, 0.8}, .terms = {-0.2, 0.6}},
        [WEFT_LENS_MODEL_EUCM] = {.focal = {1, 0.99}, .terms = {0.6, 1.1}},
        [WEFT_LENS_MODEL_OCAMCALIB] = {.focal = {1, 0.999},
                                       .skew = {0.001, -0.002},
                                       .terms = {1.52162, 0.9529, -0.03, -0.0127}},
        [WEFT_LENS_MODEL_POLYNOMIAL] = {.focal = {1, 1}, .terms = {1, -0.057, 0.017, -0.03}},
        [WEFT_LENS_MODEL_EXTENDED_MEI] = {.focal = {3, 3},
                                          .terms = {2, 0.2, 1.2, -1.5, -1, 0.5, 0.001, -0.002,
                                                    0.003, 0.001, 0.002, -0.001, 0.004, -0.003}},
        [WEFT_LENS_MODEL_CUBE_FACE] = {.focal = {0.7, 0.71}},
        [WEFT_LENS_MODEL_EAC_FACE] = {.focal = {1, 1.02}},
    };
    WeftIntrinsics lens = lenses[model];
    lens.model = model;
    for (int axis = 0; axis < 2; axis++) {
        lens.focal[axis] *= focal;
        lens.skew[axis] *= focal;
        lens.centre[axis] = ((axis ? height : width) - 1) / 2.0;
    }
    return lens;
}

#endif
