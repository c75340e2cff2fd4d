/* Turns inputs into pictures: finds their fisheye circles and hinted focal lengths, and which of
 * them share a lens. */
#ifndef WEFT_CALIB_PICTURE_H
#define WEFT_CALIB_PICTURE_H

#include "calib/calibration.h"
#include "calib/circle.h"

#define USUAL_DUAL_FOV 195.0 /* In degrees. The lenses of such cameras see 190 to 210. */

/* Returns a typical focal length, as a fraction of the diameter. Most fisheyes see about 180
 * degrees across that, and other lenses 65. */
static inline double usual_focal(bool fisheye) {
    return fisheye ? 0.32 : 0.8;
}

/* Sets the calibration's pictures, `moments` and `dual`. */
WeftStatus pictures_prepare(Calibration *calib, const Input *inputs, int count);

/* Sets the size and the circle of a picture that has its input. The rim is in the frame's pixels,
 * and may be zeros. The height is multiplied by `squeeze`. */
void picture_set_shape(Picture *picture, const Ellipse *rim, double squeeze);

/* Makes a picture of all of an input, with no circle. Its height is multiplied by `squeeze`. */
void picture_of_whole(const Input *input, double squeeze, Picture *picture);

/* Makes a picture of an input whose lens is known. */
void picture_of_known(const Input *input, Picture *picture);
Lens picture_known_lens(const Picture *picture);

/* Sets the hinted focal lengths from `fov`, or if that is 0, from the input's tags. */
void picture_set_hint(Picture *picture, double fov);

/* One pyramid level of one of a picture's frames. A position in the picture lies at (position +
 * 0.5) * scale - 0.5 in it. */
typedef struct PyramidLevel {
    const Gray *gray;
    double scale[2];
} PyramidLevel;

/* Returns the coarsest level whose pixels are at most `step` of the picture's pixels wide, or else
 * the finest level. */
PyramidLevel picture_level(const Picture *picture, int moment, double step);

static inline float level_position(const PyramidLevel *level, int axis, double position) {
    return (position + 0.5) * level->scale[axis] - 0.5;
}

static inline float level_sample(const PyramidLevel *level, double x, double y) {
    return gray_sample(level->gray, level_position(level, 0, x), level_position(level, 1, y));
}

/* Returns how far a position lies inside the frame, the circle, and what a known lens and a mask
 * leave. It is negative outside. */
double picture_margin(const Picture *picture, const double at[2]);

/* Finds the picture's edge in one direction from its centre. */
void picture_edge(const Picture *picture, SinCos around, double at[2]);

/* Returns a centred lens without distortion. */
Lens picture_lens(const Picture *picture, bool fisheye, double focal);

/* Returns the length in pixels across which the field of view is measured. */
double picture_fov_width(const Picture *picture);

#endif
