/* The state of a flat subject's calibration: where each picture lies on the subject's plane.
 *
 * The plane's unit is about a pixel. A picture's point is the x and y of its ray where z is 1, so
 * it is free of the lens's distortion. */
#ifndef WEFT_CALIB_FLAT_MOSAIC_H
#define WEFT_CALIB_FLAT_MOSAIC_H

#include "calib/track.h"

/* A picture is tilted, stretched, turned, scaled and moved, in that order. The tilt is a rotation
 * vector of the camera about the point that it looks at. */
enum { AT_X, AT_Y, LOG_SCALE, ANGLE, STRETCH, SHEAR, TILT_X, TILT_Y, PLACEMENT_VALUES };

typedef struct Placement {
    double values[PLACEMENT_VALUES];
} Placement;

/* These are the plane transforms, from the simplest. All but the first and the affine one let the
 * lens distort. A homography is that of a real camera, so its pictures share one focal length. */
typedef enum PlaneModel {
    MODEL_SIMILARITY,
    MODEL_DISTORTED,
    MODEL_AFFINE,
    MODEL_HOMOGRAPHY,
    MODEL_COUNT
} PlaneModel;

/* The solution holds the lenses, the links and the noise. A link's `rotation` is a homography from
 * its first picture's points to its second's. */
typedef struct Mosaic {
    Calibration *calib;
    Solution *solution;
    Placement placements[MAX_PICTURES];
    PlaneModel model;
} Mosaic;

/* A lens of this focal length, in diameters, stands for one that has no perspective. */
#define LONG_FOCAL 10.0

/* Returns false for a position that no plane in front of the camera can hold. */
bool point_of_position(const Lens *lens, const double at[2], double point[2]);

/* Returns false for a point beyond the horizon. `result` may be `point`. */
bool homography_apply(const Matrix3 *homography, const double point[2], double result[2]);

/* Returns the homography from a picture's points to the plane. */
Matrix3 placement_homography(const Placement *placement, double focal);

/* Returns the homography from one picture's points to another's, given theirs to the plane. */
Matrix3 homography_between(const Matrix3 *from, const Matrix3 *to);
Matrix3 mosaic_between(const Mosaic *mosaic, const int pictures[2]);

/* Returns half of a picture's diameter on the plane. */
double mosaic_radius(const Mosaic *mosaic, int index);

/* Returns the size of a pixel of the calibrator's copy, in the picture's pixels. */
static inline double copy_pixel(const Picture *picture) {
    return picture->input->frames[0].factor;
}

/* Returns a match's error under a homography, as a fraction of the second picture's diameter. */
double mosaic_match_error(const Mosaic *mosaic, const int pictures[2], const Matrix3 *between,
                          const Match *match);
/* Returns the median of those for a link, as its pictures are placed. */
double mosaic_link_error(const Mosaic *mosaic, const Link *link);

/* Tracks corners from the link's first picture into its second, from where its homography puts
 * them. */
TrackCounts mosaic_track(const Mosaic *mosaic, const Link *link, TrackParams search,
                         Matches *found);

/* Links the pairs whose candidates fit a homography, and places the largest group by similarities.
 */
WeftStatus mosaic_join(Mosaic *mosaic);
/* Sets the pictures' groups by the used links, and leaves only the largest group placed. */
void mosaic_keep_largest_group(Mosaic *mosaic);

/* Adds unused links between the pictures that lie near each other. */
WeftStatus mosaic_link_neighbours(Mosaic *mosaic);
/* Gives each link the corners that are found within `reach`, a fraction of the diameter. */
WeftStatus mosaic_track_links(Mosaic *mosaic, double reach);

/* Fits the model to the used links, and sets the noise. `loss_scale` is as for bundle_adjust. The
 * matches weigh against the priors as if their error were `hope` times what it is now. */
WeftStatus mosaic_adjust(Mosaic *mosaic, double loss_scale, double hope);

/* Replaces the solution, which may be NULL, by a flat one. If the features leave more than
 * `most_noise`, it is left unfinished, and only says so by its noise. */
WeftStatus mosaic_solve(Calibration *calib, double most_noise, Solution **solution);

/* Turns the mosaic upright, and gives the solution its cameras and its view. */
void mosaic_lay_out(Mosaic *mosaic);

#endif
