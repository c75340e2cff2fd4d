/* Rigs: where each camera points and what its lens does, kept as a Hugin .pto project.
 *
 * The coordinates are those of view.h. Calls that take a const rig may run at the same time.
 * Numbers are read and written with a decimal point whatever the program's locale. */
#ifndef WEFT_RIG_H
#define WEFT_RIG_H

#include <weft/lens.h>
#include <weft/view.h>

#define WEFT_MAX_CAMERAS 1024
#define WEFT_MAX_RIG_BYTES (64 << 20)
#define WEFT_SHADING_STEPS 32

typedef struct WeftRig WeftRig;

/* A crop is a circle for the lenses that are marked "circle", and a rectangle for the others. */
typedef enum WeftLens {
    WEFT_LENS_RECTILINEAR = 0,
    WEFT_LENS_CIRCULAR_FISHEYE = 1, /* equidistant; circle */
    WEFT_LENS_FISHEYE = 2,          /* equidistant */
    WEFT_LENS_EQUISOLID = 3,
    WEFT_LENS_STEREOGRAPHIC = 4,
    WEFT_LENS_ORTHOGRAPHIC = 5, /* circle */
    WEFT_LENS_THOBY = 6,        /* circle */
    WEFT_LENS_CYLINDRICAL = 7,
    WEFT_LENS_EQUIRECT = 8,
} WeftLens;

/* A camera is an `i` line of the project, and the comments give its keys. Lengths are in pixels of
 * a picture of this width and height, and are scaled for frames of another size. */
typedef struct WeftCamera {
    size_t size;
    int width, height;
    WeftLens lens;
    WeftRect crop;              /* S: masks the picture; all zeros means no crop */
    double hfov;                /* v: field of view across the whole width */
    double yaw, pitch, roll;    /* y p r: right, up, clockwise */
    double distortion[3];       /* a b c: the radial distortion polynomial */
    double shift[2];            /* d e: shift of the lens's centre, right and down */
    double shear[2];            /* g t */
    double translation[3];      /* TrX TrY TrZ: the camera's position */
    double plane[2];            /* Tpy Tpp: yaw and pitch of the plane that translation assumes */
    double exposure;            /* Eev: the exposure value, in stops */
    double balance[2];          /* Er Eb: white balance factors for red and blue */
    double vignetting[4];       /* Va Vb Vc Vd: the radial polynomial; 1 0 0 0 for none */
    double vignetting_shift[2]; /* Vx Vy: shift of the centre of vignetting */
    /* For frames whose pixels are not square, the true aspect ratio of the scene in them, and
     * otherwise 0. It must agree with `width` and `height`, which describe the picture once it is
     * unsqueezed. */
    double input_aspect;
    /* The rig's time 0 is this many seconds into this camera's recording. */
    double time_offset;
    /* An earlier camera that has the same lens, and one that belongs to the same stack, or -1. Lens
     * values that equal that camera's are saved as links. Masks can apply to a whole lens or
     * stack. */
    int same_lens_as, same_stack_as;
    /* Rt1: the values are proportional to light. Otherwise they are taken to be sRGB. */
    bool linear;
    bool disabled; /* A disabled camera keeps its number and its input, but covers nothing. */
    /* The lens's shading, as weft_stitcher_get_shading gives it. For red, green and blue, this is
     * the fraction of a mid-grey's coded value that is lost, from -1 to 0.95; all zeros means none.
     * The entries are evenly spaced in the squared distance from the centre of vignetting, from 0
     * to the farthest that the camera sees. */
    double shading[3][WEFT_SHADING_STEPS + 1];
    /* If this names a model, it is the lens. The rig then sets `lens`, `hfov`, `distortion`,
     * `shift` and `shear` to Hugin's nearest lens, which is only saved for Hugin. The crop is a
     * rectangle, unless `lens` is WEFT_LENS_CIRCULAR_FISHEYE: that is kept, and makes the crop the
     * ellipse within the rectangle. */
    WeftIntrinsics intrinsics;
    /* Where the lens is, in metres from the rig's origin. `translation` must then be 0. */
    double position[3];
    /* The seconds that a rolling shutter takes to cross the picture rightwards, or else downwards.
     * A negative time goes the other way, and zeros mean unknown. A job that stabilises uses the
     * first camera's, if its motion data has none. */
    double readout[2];
} WeftCamera;

/* A control point, or `c` line, is one point of the scene as seen in two pictures. The size of this
 * struct is fixed. */
typedef struct WeftControlPoint {
    int cameras[2];
    double x[2], y[2];
    int type; /* 0 for an ordinary point, or Hugin's number for a line. */
} WeftControlPoint;

/* A direction that the seam between two cameras must pass through. Its size is fixed. */
typedef struct WeftPin {
    int cameras[2];
    double direction[3];
} WeftPin;

/* What is done about parallax, which makes near things lie in different places in two cameras. */
typedef enum WeftParallax {
    WEFT_PARALLAX_DEFAULT = 0, /* to a stitcher, none; to a job, what its rig says */
    WEFT_PARALLAX_FLOW = 1,    /* optical flow bends the cameras until they agree */
    WEFT_PARALLAX_NONE = 2,    /* only the seams go round it */
} WeftParallax;

/* Creates a rig with no cameras and the default view. */
WEFT_API WeftStatus weft_rig_create(WeftRig **rig, WeftError *error);

/* Creates the rig whose one source is a finished panorama, so that a stitcher can draw it in other
 * views. The picture is the window of `view`, which is equirectangular, or a cube map or an EAC
 * that looks ahead. `path` names it, and may be NULL. The rig's own view is the same with square
 * pixels, or for a cube the whole sphere. Such a stitcher is fastest with WEFT_SEAM_HOLD and
 * WEFT_EXPOSURE_NONE. */
WEFT_API WeftStatus weft_rig_create_for_panorama(const WeftView *view, const char *path,
                                                 WeftRig **rig, WeftError *error);

/* Loads a .pto project. docs/rig-files.md says which of its fields are read. */
WEFT_API WeftStatus weft_rig_load(const char *path, WeftRig **rig, WeftError *error);

/* Parses a project in memory. `path`, which may be NULL, names it in messages and says where its
 * pictures are. */
WEFT_API WeftStatus weft_rig_parse(const char *text, size_t length, const char *path, WeftRig **rig,
                                   WeftError *error);

/* Makes a deep copy, which shares nothing with `rig` and saves as the same text. */
WEFT_API WeftStatus weft_rig_copy(const WeftRig *rig, WeftRig **copy, WeftError *error);

/* NULL is allowed. */
WEFT_API void weft_rig_destroy(WeftRig *rig);

/* Writes a project that Hugin can open, and that loads as exactly the same numbers. If the rig was
 * read from a project, whatever has not changed keeps its text, including comments and unknown
 * fields. Pictures are named so that they are found from `path`. An existing file is replaced only
 * once the new one is complete. The rig must have at least one camera. */
WEFT_API WeftStatus weft_rig_save(const WeftRig *rig, const char *path, WeftError *error);

/* Returns the text that weft_rig_save would write. Release it with weft_free or free(). With a NULL
 * `path`, the names of pictures stay as they were given. */
WEFT_API WeftStatus weft_rig_format(const WeftRig *rig, const char *path, char **text,
                                    WeftError *error);

/* Cameras */

/* The default camera looks ahead through a rectilinear lens of 51 degrees. The caller must still
 * set the width and the height. */
WEFT_API void weft_camera_defaults(WeftCamera *camera, size_t size);

/* A pose is the three rows of [R | t], one after another, as a 3x4 or a 4x4 matrix starts. It takes
 * a point from the camera's axes to the rig's, so t is the position. The first call sets `yaw`,
 * `pitch`, `roll` and `position`, and fails unless R is a rotation to within 0.01. */
WEFT_API WeftStatus weft_camera_set_pose(WeftCamera *camera, const double pose[12],
                                         WeftError *error);
WEFT_API bool weft_camera_get_pose(const WeftCamera *camera, double pose[12]);

WEFT_API int weft_rig_camera_count(const WeftRig *rig);

/* `path` is the camera's picture or video, as fopen would take it, or NULL. */
WEFT_API WeftStatus weft_rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *path,
                                        WeftError *error);

/* `size` is sizeof *camera. Returns false if there is no such camera. */
WEFT_API bool weft_rig_get_camera(const WeftRig *rig, int index, WeftCamera *camera, size_t size);

/* Changes this camera alone, even if others were linked to it. */
WEFT_API WeftStatus weft_rig_set_camera(WeftRig *rig, int index, const WeftCamera *camera,
                                        WeftError *error);

/* Returns the path of the camera's picture, or NULL if it names none. The project's name for it is
 * resolved from the project's folder. If no file is there, leading folders are dropped from the
 * name until one is found, so `C:\pics\a.jpg` is found as `a.jpg` beside the project. If none is
 * found, the whole name is used. Each chapter of "a1.mp4+a2.mp4" is found in this way, and so are
 * "a.mp4#1" and numbered pictures. The string belongs to the rig. */
WEFT_API const char *weft_rig_camera_path(const WeftRig *rig, int index);

/* Names a picture for each camera, in place of those that it had. An entry may be NULL. */
WEFT_API WeftStatus weft_rig_set_camera_paths(WeftRig *rig, const char *const *paths,
                                              WeftError *error);

/* Gives a camera a mask, beside any polygons of its project. What is dark or transparent in the
 * mask is left out: under half of its brightest value. It is grey, RGB or YUV, in host memory, and
 * is stretched over the camera's picture. It is copied, and saved with the rig. NULL removes it. */
WEFT_API WeftStatus weft_rig_set_mask(WeftRig *rig, int index, const WeftImage *mask,
                                      WeftError *error);
WEFT_API bool weft_rig_has_mask(const WeftRig *rig, int index);

/* Cameras that name the same picture, as the two lenses of a dual fisheye do, share a source.
 * Sources are numbered in order of first use. The source of an unknown camera is -1. */
WEFT_API int weft_rig_source_count(const WeftRig *rig);
WEFT_API int weft_rig_camera_source(const WeftRig *rig, int index);

/* These convert between a position in the camera's picture and a direction. They return false
 * outside the range where the lens model is valid. They ignore the picture's edges, its crop and
 * its masks. A direction is seen from the rig's origin, and means the point at the rig's distance.
 */
WEFT_API bool weft_rig_to_direction(const WeftRig *rig, int index, double x, double y,
                                    double direction[3]);
WEFT_API bool weft_rig_from_direction(const WeftRig *rig, int index, const double direction[3],
                                      double *x, double *y);

/* Returns whether the direction falls in the camera's picture, inside its crop and outside its
 * masks. */
WEFT_API bool weft_rig_camera_sees(const WeftRig *rig, int index, const double direction[3]);

/* Turns the cameras, with their positions and pins, so that what a view with these angles showed
 * then lies straight ahead and upright. The rig's own view keeps its angles. */
WEFT_API WeftStatus weft_rig_rotate(WeftRig *rig, double yaw, double pitch, double roll,
                                    WeftError *error);

/* Cameras that have positions meet on a sphere round the rig's origin. This is its radius in
 * metres, which is INFINITY by default. Every camera must lie within it. */
WEFT_API double weft_rig_get_distance(const WeftRig *rig);
WEFT_API WeftStatus weft_rig_set_distance(WeftRig *rig, double distance, WeftError *error);

/* In WEFT_PROJECTION_GROUND they meet on the ground instead, which lies this many metres below the
 * origin. NAN, the default, means that it is unknown. */
WEFT_API double weft_rig_get_ground(const WeftRig *rig);
WEFT_API WeftStatus weft_rig_set_ground(WeftRig *rig, double depth, WeftError *error);

/* The view */

/* `size` is sizeof *view. */
WEFT_API void weft_rig_get_view(const WeftRig *rig, WeftView *view, size_t size);
WEFT_API WeftStatus weft_rig_set_view(WeftRig *rig, const WeftView *view, WeftError *error);

/* Sets E, the exposure value to which WEFT_EXPOSURE_RIG brings the cameras. It is 0 by default. */
WEFT_API WeftStatus weft_rig_set_exposure(WeftRig *rig, double exposure, WeftError *error);

/* The choice that is saved with the rig. A job follows it, but a stitcher only its own parameters.
 */
WEFT_API WeftParallax weft_rig_get_parallax(const WeftRig *rig);
WEFT_API WeftStatus weft_rig_set_parallax(WeftRig *rig, WeftParallax parallax, WeftError *error);

/* Shrinks the view's window to the largest rectangle in it that the cameras cover. A closed
 * 360-degree ring keeps its full width. A cube's faces cannot be cropped. */
WEFT_API WeftStatus weft_rig_crop_view(const WeftRig *rig, WeftView *view, WeftError *error);

/* Sets the view's window to the least rectangle of its canvas that holds all that the cameras
 * cover. With `grows`, a canvas that is too small first grows at the same resolution, as far as
 * the projection sensibly can; that of a bird's-eye view never does. A cube is left as it is. */
WEFT_API WeftStatus weft_rig_bound_view(const WeftRig *rig, WeftView *view, bool grows,
                                        WeftError *error);

/* Control points and pins. The arrays belong to the rig, and last until it is next changed. */

WEFT_API const WeftControlPoint *weft_rig_control_points(const WeftRig *rig, int *count);
WEFT_API WeftStatus weft_rig_add_control_point(WeftRig *rig, const WeftControlPoint *point,
                                               WeftError *error);

WEFT_API const WeftPin *weft_rig_pins(const WeftRig *rig, int *count);
WEFT_API WeftStatus weft_rig_add_pin(WeftRig *rig, const WeftPin *pin, WeftError *error);
WEFT_API WeftStatus weft_rig_set_pin(WeftRig *rig, int index, const WeftPin *pin, WeftError *error);

/* Later pins move down by one. */
WEFT_API WeftStatus weft_rig_remove_pin(WeftRig *rig, int index, WeftError *error);

#endif
