/* From inputs to pictures: their circles, their hints, and which of them share a lens. */
#ifndef WEFT_CALIB_PICTURE_H
#define WEFT_CALIB_PICTURE_H

#include "calib/job.h"

#define USUAL_DUAL_FOV 195.0 /* degrees; the lenses of such cameras see 190 to 210 */

/* As a share of the span. Most fisheyes see about 180 degrees across it, and other lenses 65. */
static inline double usual_focal(bool fisheye) {
    return fisheye ? 0.32 : 0.8;
}

/* Sets the job's pictures, moments and `dual`. */
WeftStatus pictures_prepare(Job *job, const Input *inputs, int count);

/* A level of one of a picture's frames. Its pixel is (position + 0.5) * scale - 0.5. */
typedef struct Layer {
    const Gray *gray;
    double scale[2];
} Layer;

/* The coarsest level whose pixels are at most `step` of the picture's, or else the finest. */
Layer picture_layer(const Picture *picture, int moment, double step);

static inline float layer_sample(const Layer *layer, double x, double y) {
    return gray_sample(layer->gray, (x + 0.5) * layer->scale[0] - 0.5,
                       (y + 0.5) * layer->scale[1] - 0.5);
}

/* How far inside the frame and the circle a position is; negative outside. */
double picture_margin(const Picture *picture, const double at[2]);

/* Without distortion, and centred. */
Lens picture_lens(const Picture *picture, bool fisheye, double focal);

/* The pixels that a field of view is measured across. */
double picture_fov_width(const Picture *picture);

#endif
