/* A scene that is filmed in integer arithmetic, so that every machine makes the same inputs. */
#ifndef WEFT_TESTS_HASHES_SCENE_H
#define WEFT_TESTS_HASHES_SCENE_H

#include <weft/image.h>

static inline uint8_t *image_row(const WeftImage *image, int plane, int row) {
    const WeftPlane *own = &image->planes[plane];
    return (uint8_t *)own->data + own->offset + (size_t)row * own->stride;
}

/* The rays of both lenses are rational, and so are rotations by quarter turns. */
typedef struct SceneCamera {
    bool stereographic; /* The other lens is rectilinear. */
    int focal;          /* The focal length in pixels. */
    int yaw, pitch;     /* Quarter turns, to the right and up. */
    int gain;           /* The exposure, where 256 leaves the scene as it is. */
    int shift[2];       /* How many pixels the picture's centre lies right of and below the axis. */
} SceneCamera;

/* Fills an image in host memory, of any format. Balls circle the rig from frame to frame, close
 * enough to show parallax. Alpha, if the format has it, has a transparent and a translucent part.
 */
void scene_film(const SceneCamera *camera, int frame, const WeftImage *image);

#endif
