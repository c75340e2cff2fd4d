/* Rigs: where each camera points and what its lens does, kept as a Hugin .pto project.
 *
 * The coordinates are those of view.h. Calls that take a const rig may run at the same time.
 * Numbers are read and written with a decimal point whatever the program's locale. */
#ifndef WEFT_RIG_H
#define WEFT_RIG_H

#include <weft/view.h>

#define WEFT_MAX_CAMERAS 1024
#define WEFT_MAX_RIG_BYTES (64 << 20)

typedef struct WeftRig WeftRig;

/* A crop is a circle on the lenses marked so, and a rectangle on the rest. */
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

/* An `i` line; the comments give its keys. Lengths are in pixels of a picture of this width and
 * height, and are scaled for frames of another size. */
typedef struct WeftCamera {
    size_t size;
    int width, height;
    WeftLens lens;
    WeftRect crop;              /* S: it only masks; all zeros means none */
    double hfov;                /* v: across the whole width */
    double yaw, pitch, roll;    /* y p r: right, up, clockwise */
    double distortion[3];       /* a b c */
    double shift[2];            /* d e: of the lens's centre, right and down */
    double shear[2];            /* g t */
    double translation[3];      /* TrX TrY TrZ */
    double plane[2];            /* Tpy Tpp: yaw and pitch of the plane that translation assumes */
    double exposure;            /* Eev */
    double balance[2];          /* Er Eb */
    double vignetting[4];       /* Va Vb Vc Vd; 1 0 0 0 for none */
    double vignetting_shift[2]; /* Vx Vy */
    /* Width over height of the scene in a frame whose pixels are not square. It must agree with
     * `width` and `height`, which describe the picture once unsqueezed. 0 if pixels are square. */
    double input_aspect;
    /* The rig's time 0 is this many seconds into this camera's recording. */
    double time_offset;
    /* An earlier camera that has the same lens, or belongs to the same stack, or -1. Lens values
     * that equal that camera's are written as links; masks can apply to a lens or a stack. */
    int same_lens_as, same_stack_as;
    bool linear;   /* Rt1: values are proportional to light; otherwise they are taken for sRGB */
    bool disabled; /* it keeps its number and its input, but covers nothing */
} WeftCamera;

/* A `c` line: one spot of the scene in two pictures. The size of this struct is fixed. */
typedef struct WeftControlPoint {
    int cameras[2];
    double x[2], y[2];
    int type; /* 0, or Hugin's number for a line */
} WeftControlPoint;

/* A direction that the seam between two cameras must pass through. Its size is fixed. */
typedef struct WeftPin {
    int cameras[2];
    double direction[3];
} WeftPin;

/* A rig without cameras, whose view is the default one. */
WEFT_API WeftStatus weft_rig_create(WeftRig **rig, WeftError *error);

/* docs/rig-files.md says what is read. */
WEFT_API WeftStatus weft_rig_load(const char *path, WeftRig **rig, WeftError *error);

/* `path`, which may be NULL, names the text in messages and says where its pictures lie. */
WEFT_API WeftStatus weft_rig_parse(const char *text, size_t length, const char *path, WeftRig **rig,
                                   WeftError *error);

/* NULL is fine. */
WEFT_API void weft_rig_destroy(WeftRig *rig);

/* Writes a project that Hugin opens and that loads as exactly the same numbers. Of a rig that was
 * read, all that has not changed stays as it was, comments and unknown fields too. Pictures are
 * named so that they are found from `path`. The file is replaced only once it is whole. A rig needs
 * a camera to be written. */
WEFT_API WeftStatus weft_rig_save(const WeftRig *rig, const char *path, WeftError *error);

/* The text that weft_rig_save would write; release it with free(). With a NULL `path`, the names of
 * pictures stay as they were given. */
WEFT_API WeftStatus weft_rig_format(const WeftRig *rig, const char *path, char **text,
                                    WeftError *error);

/* Cameras */

/* A rectilinear lens of 51 degrees that looks ahead; the width and height are left to set. */
WEFT_API void weft_camera_defaults(WeftCamera *camera, size_t size);

WEFT_API int weft_rig_camera_count(const WeftRig *rig);

/* `path` is the camera's picture or video, as fopen would take it, or NULL. */
WEFT_API WeftStatus weft_rig_add_camera(WeftRig *rig, const WeftCamera *camera, const char *path,
                                        WeftError *error);

/* `size` is sizeof *camera. False if there is no such camera. */
WEFT_API bool weft_rig_get_camera(const WeftRig *rig, int index, WeftCamera *camera, size_t size);

/* Changes this camera alone, even if others were linked to it. */
WEFT_API WeftStatus weft_rig_set_camera(WeftRig *rig, int index, const WeftCamera *camera,
                                        WeftError *error);

/* Where the camera's picture is: at the name that the project gives, taken from the project's
 * folder, or else at the longest tail of that name that exists there. So `C:\pics\a.jpg` is found
 * as `a.jpg` beside the project. If none exists it is the first of these. NULL if the camera names
 * no picture. The string belongs to the rig. */
WEFT_API const char *weft_rig_camera_path(const WeftRig *rig, int index);

/* Cameras that name the same picture, as the two lenses of a dual fisheye do, share a source.
 * Sources are numbered in order of first use. -1 if there is no such camera. */
WEFT_API int weft_rig_source_count(const WeftRig *rig);
WEFT_API int weft_rig_camera_source(const WeftRig *rig, int index);

/* Between a position in the camera's picture and a direction. False where the lens has no answer;
 * the picture's edges, its crop and its masks are no limit. */
WEFT_API bool weft_rig_to_direction(const WeftRig *rig, int index, double x, double y,
                                    double direction[3]);
WEFT_API bool weft_rig_from_direction(const WeftRig *rig, int index, const double direction[3],
                                      double *x, double *y);

/* Whether the direction falls in the camera's picture, inside its crop and outside its masks. */
WEFT_API bool weft_rig_camera_sees(const WeftRig *rig, int index, const double direction[3]);

/* The view */

/* `size` is sizeof *view. */
WEFT_API void weft_rig_get_view(const WeftRig *rig, WeftView *view, size_t size);
WEFT_API WeftStatus weft_rig_set_view(WeftRig *rig, const WeftView *view, WeftError *error);

/* Narrows the view's window to the largest rectangle in it that the cameras cover. A ring that
 * closes keeps its full width. A cube's faces cannot be cropped. */
WEFT_API WeftStatus weft_rig_crop_view(const WeftRig *rig, WeftView *view, WeftError *error);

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
