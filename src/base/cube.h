/* The two layouts of cube maps in view.h, and their faces as cameras. */
#ifndef WEFT_BASE_CUBE_H
#define WEFT_BASE_CUBE_H

#include <weft/calibrate.h>

#include "base/vector.h"

/* Faces are counted row by row. */
enum { CUBE_FACES = 6 };

static inline bool projection_is_cube(WeftProjection projection) {
    return projection == WEFT_PROJECTION_CUBEMAP || projection == WEFT_PROJECTION_EAC;
}

static inline bool picture_is_cube(WeftPictureKind kind) {
    return kind == WEFT_PICTURE_CUBE_MAP || kind == WEFT_PICTURE_EAC;
}

/* Returns a matrix whose rows are the face's right, down and outward directions. */
const Matrix3 *cube_face_axes(WeftProjection projection, int face);

/* Returns the pixels of a face, with those of any margin beside it. */
WeftRect cube_face_rect(const WeftView *view, int face);

/* Finds a face's centre, and the distance in pixels from there to its edges. */
void cube_face_placement(const WeftView *view, int face, double centre[2], double half[2]);

/* Gives a camera the pose and the lens of a face that is placed in that way. */
void cube_face_to_camera(WeftProjection projection, int face, const double centre[2],
                         const double half[2], WeftCamera *camera);

#endif
