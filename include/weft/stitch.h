/* The stitcher is planned once for a rig, and then turns each set of frames into a panorama.
 *
 * It has two parts. The rig model learns parallax, exposure, seams and blending from the cameras'
 * overlaps, on the rig's own sphere. The renderer draws that in a view. So the view can change from
 * frame to frame, and one frame can be drawn in several views. */
#ifndef WEFT_STITCH_H
#define WEFT_STITCH_H

#include <weft/demosaic.h>
#include <weft/rig.h>
#include <weft/seam.h>
#include <weft/spool.h>

#define WEFT_MAX_COPIES 8
#define WEFT_MAX_IN_FLIGHT 3
#define WEFT_MIN_NADIR_DEGREES 1
#define WEFT_MAX_NADIR_DEGREES 170

typedef struct WeftStitcher WeftStitcher;

typedef enum WeftInterp {
    WEFT_INTERP_DEFAULT = 0, /* cubic for a still, bilinear for video */
    WEFT_INTERP_BILINEAR = 1,
    WEFT_INTERP_CUBIC = 2,
} WeftInterp;

typedef enum WeftBlendMode {
    WEFT_BLEND_MULTIBAND = 0,
    WEFT_BLEND_FEATHER = 1,
    WEFT_BLEND_NONE = 2,
} WeftBlendMode;

typedef enum WeftExposureMode {
    WEFT_EXPOSURE_AUTO = 0, /* gain, white balance and vignetting, solved from the overlaps */
    WEFT_EXPOSURE_RIG = 1,  /* the rig's photometry */
    WEFT_EXPOSURE_NONE = 2,
} WeftExposureMode;

/* A stack is a bracket: pictures of nearly one pose and different exposure. */
typedef enum WeftStacks {
    WEFT_STACKS_FUSE =
        0, /* in a still, each stack becomes one picture with the light of them all */
    WEFT_STACKS_NONE = 1, /* every picture is a camera of its own */
} WeftStacks;

/* The way in which a rolling shutter passes over a camera's frames. */
typedef enum WeftReadout {
    WEFT_READOUT_DOWNWARDS = 0,
    WEFT_READOUT_UPWARDS = 1,
    WEFT_READOUT_RIGHTWARDS = 2,
    WEFT_READOUT_LEFTWARDS = 3,
} WeftReadout;

typedef struct WeftStitchParams {
    size_t size;
    const WeftView *view; /* of the panorama; by default the rig's */
    /* By default the inputs' format, the richest if they differ, and RGB for a mosaic. In a format
     * with alpha, that is coverage; pixels that no camera covers are black. */
    WeftFormat format;
    /* Fields left at their default follow the first input. The output's matrix stays
     * WEFT_MATRIX_DEFAULT, which means untagged, if that is so in every YUV input. */
    WeftColor color;
    bool still; /* each frame stands alone, and quality counts for more than time */
    WeftInterp interp;
    WeftSeamMode seam;
    WeftBlendMode blend;
    WeftExposureMode exposure;
    /* For each input, how it is demosaiced if it is a mosaic. NULL, in place of the array or in it,
     * means the defaults. A sensor's orientation, `keep_values`, `memory_limit` and `dump` have no
     * effect. RGB48 radiance with a sensor has been developed from it, and keeps its level. */
    const WeftDemosaicParams *const *demosaic;
    /* Further outputs, each as weft_scale_down makes it by its factor. A 0 ends the list. */
    int copy_factors[WEFT_MAX_COPIES];
    WeftProgress progress; /* of planning */
    void *user;
    /* Each frame's own transparent pixels are left out, and not those of the frames that the
     * stitcher was created with. Alpha is read only in host memory; a frame elsewhere keeps that of
     * the frame before. When other pixels become transparent, the overlaps are planned again, which
     * takes time and allocates memory. Exposure and pins carry on, and seams are found afresh. */
    bool follows_alpha;
    /* The panorama is made this many stops brighter, up to WEFT_MAX_EV either way. */
    double ev;
    /* For each input, the exposure value that it was taken with, as EXIF gives it: the higher, the
     * darker. NAN is unknown. NULL, the default, means those of the rig. */
    const double *exposure_values;
    /* With WEFT_EXPOSURE_AUTO, this input keeps its brightness and colour, and the others are
     * matched to it. It is counted from 1; 0, the default, leaves the level to the stitcher. */
    int anchor;
    WeftStacks stacks;
    WeftParallax parallax; /* A stitcher for layers ignores it. */
    /* What no camera sees is painted from its surroundings, and is not left black. A still's
     * outputs get texture; video and weft_stitcher_render get a smooth fill. */
    bool fills;

    /* The stitcher is for a `still` that is drawn in strips, which may have more than
     * WEFT_MAX_PIXELS. No format may be subsampled, and `copy_factors` only describe outputs. */
    bool in_strips;
    /* Such a stitcher keeps its own copies of the inputs in this spool, and trims it as it goes. So
     * inputs that lie there take memory only while they are read. */
    WeftSpool *spool;
    /* The most bytes that it may take of a GPU's memory, and of the host's. There, what it reads of
     * the spool counts too, and so does what the caller takes: `memory_taken` throughout, and
     * `memory_for_rows` more once rows are drawn. The pixels depend on none of them. A limit that
     * cannot be kept gives WEFT_ERROR_LIMIT when the stitcher is created. 0, the default, means
     * none. */
    uint64_t memory_limit, memory_taken, memory_for_rows;
} WeftStitchParams;

WEFT_API void weft_stitch_defaults(WeftStitchParams *params, size_t size);

/* `inputs` describes each camera's frames, in the rig's order: format, size and colour. Planes are
 * optional. If an input has alpha and planes in host memory, its transparent pixels are left out
 * of every frame, unless `follows_alpha` is set. The stitcher keeps nothing that it is passed but a
 * reference to the device. Some camera must see some of this first view, which sets the detail of
 * the analysis. */
WEFT_API WeftStatus weft_stitcher_create(WeftDevice *device, const WeftRig *rig,
                                         const WeftImage *inputs, int input_count,
                                         const WeftStitchParams *params, WeftStitcher **stitcher,
                                         WeftError *error);

/* A stitcher whose inputs are layers, placed as they are; `view` and `interp` have no effect. */
WEFT_API WeftStatus weft_stitcher_create_for_layers(WeftDevice *device, const WeftCanvas *canvas,
                                                    const WeftImage *inputs, int input_count,
                                                    const WeftStitchParams *params,
                                                    WeftStitcher **stitcher, WeftError *error);

/* Waits for frames in flight. NULL is fine. */
WEFT_API void weft_stitcher_destroy(WeftStitcher *stitcher);

/* The format, size and colour of output 0, the panorama, or of a copy; NULL past the last. The
 * description has no planes, and lasts as long as the stitcher. */
WEFT_API const WeftImage *weft_stitcher_output(const WeftStitcher *stitcher, int index);

/* Returns the input that stands for this one's stack, in seams and pins: its reference shot. That
 * is the input itself if it is in no stack. Returns -1 if there is no such input, or if it was left
 * out of the last frame because it could not be aligned with its stack. */
WEFT_API int weft_stitcher_stack_of(const WeftStitcher *stitcher, int input);

/* Stitches one frame. `inputs` and `outputs` are arrays that match the descriptions, each image in
 * host memory or the device's; their colour is taken to be as described. Outputs overlap no input.
 * Memory is allocated only by the first frames that need it: for images in another kind of memory
 * than before, or for a view that needs more scaled-down copies of the inputs. Only stacks,
 * radiance and raw stills, which are prepared on the host, need working memory in every frame.
 *
 * An input whose first plane has no data, such as an image of all zeros, is absent from this frame.
 * Its neighbours take over as far as they see its part, with no new plan, and what nobody sees is
 * black. It takes no part in flow, exposure, seams or blending until it is back. A stack is absent
 * if any of its shots is. */
WEFT_API WeftStatus weft_stitcher_run(WeftStitcher *stitcher, const WeftImage *inputs,
                                      const WeftImage *outputs, WeftError *error);

/* The same in two steps, so that copies and the seam search overlap a GPU's work. Up to
 * WEFT_MAX_IN_FLIGHT frames may be submitted; each wait ends the oldest. Until then, leave that
 * frame's pixels alone. WEFT_ERROR_ARGUMENT changes nothing; after any other failure, no frame is
 * in flight. */
WEFT_API WeftStatus weft_stitcher_submit(WeftStitcher *stitcher, const WeftImage *inputs,
                                         const WeftImage *outputs, WeftError *error);
WEFT_API WeftStatus weft_stitcher_wait(WeftStitcher *stitcher, WeftError *error);

/* For a stitcher that works `in_strips`. The first call does all of weft_stitcher_run but the
 * drawing. `inputs` lie in host memory, and their pixels must stay until the last strip is drawn.
 *
 * The second draws the rows of output 0 from `top` on into `rows`, which is as wide as that and
 * lies in host memory. Strips may have any height and order, and have the bytes of
 * weft_stitcher_run. They are fastest if they start and end at multiples of 32. */
WEFT_API WeftStatus weft_stitcher_analyse(WeftStitcher *stitcher, const WeftImage *inputs,
                                          WeftError *error);
WEFT_API WeftStatus weft_stitcher_draw_rows(WeftStitcher *stitcher, int top, const WeftImage *rows,
                                            WeftError *error);

/* Changes the view from the next submitted frame on, also while frames are in flight. Its window
 * must have the size of output 0. Seams and exposure carry on as they were, and what no camera sees
 * is black. A stitcher for layers has no view.
 *
 * With subsampled chroma, a cube map whose faces start on odd pixels is WEFT_ERROR_UNSUPPORTED,
 * unless the stitcher was made for one. An EAC's faces do at most sizes, because of its padding.
 * The same holds for weft_stitcher_render. */
WEFT_API WeftStatus weft_stitcher_set_view(WeftStitcher *stitcher, const WeftView *view,
                                           WeftError *error);

/* Corrects a rolling shutter in every view, from the next submitted frame on. `turns` is two
 * rotation vectors in the rig's axes, in radians and right-handed: how the rig has turned, from its
 * pose in the middle of the readout, at the readout's start and at its end. NULL turns the
 * correction off. All cameras are taken to be read in the same direction and at the same time. */
WEFT_API WeftStatus weft_stitcher_set_shutter(WeftStitcher *stitcher, WeftReadout readout,
                                              const double turns[6], WeftError *error);

/* Draws `inputs`, the frame that was stitched last, in another view of any size, with the same
 * seams, exposure and blending. `output` has the format of output 0 and the size of the view's
 * window. Windows of one canvas have the same bytes where they overlap, if their corners are
 * multiples of 32 pixels apart; otherwise their samples may lie a fraction of a pixel apart.
 *
 * No frame may be in flight. Inputs in host memory are copied to a GPU again in each call. An input
 * that was absent from that frame stays so, and no other may be. */
WEFT_API WeftStatus weft_stitcher_render(WeftStitcher *stitcher, const WeftImage *inputs,
                                         const WeftView *view, const WeftImage *output,
                                         WeftError *error);

/* Lays a picture, such as a logo, over the nadir of every output and of every further view. It lies
 * flat, with its top ahead, and its longer side spans `degrees`. Its alpha is not premultiplied,
 * and its values are taken to have the output's transfer and primaries. It is copied, and NULL
 * removes it. No frame may be in flight, and a stitcher for layers has no nadir. */
WEFT_API WeftStatus weft_stitcher_set_nadir(WeftStitcher *stitcher, const WeftImage *picture,
                                            double degrees, WeftError *error);

/* Says where that picture lies if the rig is not level, from the next submitted frame on, also
 * while frames are in flight. The rotation takes a direction of the level world to the rig's axes,
 * and is given row by row. It is the identity at first. */
WEFT_API WeftStatus weft_stitcher_aim_nadir(WeftStitcher *stitcher, const double to_rig[9],
                                            WeftError *error);

/* Forgets all frames so far, as is right after a seek or a cut: the next frame is stitched as a new
 * stitcher would stitch it. The view and the pins stay. No frame may be in flight. */
WEFT_API WeftStatus weft_stitcher_reset(WeftStitcher *stitcher, WeftError *error);

/* Turns the flow on or off. If that is a change, the overlaps are planned again, which takes time
 * and allocates memory. Exposure and pins carry on, and seams are found afresh. No frame may be in
 * flight, and the next must be stitched before any is drawn again. */
WEFT_API WeftStatus weft_stitcher_set_parallax(WeftStitcher *stitcher, WeftParallax parallax,
                                               WeftError *error);

/* Gives a camera's lens shading, as WeftCamera holds it: what the rig had, and what the frames so
 * far show beyond that. It needs a rig, WEFT_EXPOSURE_AUTO and a finished frame. No frame may be in
 * flight. */
WEFT_API WeftStatus weft_stitcher_get_shading(WeftStitcher *stitcher, int camera,
                                              double shading[3][WEFT_SHADING_STEPS + 1],
                                              WeftError *error);

/* The seams, on the grid where they are sought, in host memory. Later releases append fields. */
typedef struct WeftSeamMap {
    const WeftView *view; /* which direction each cell shows; NULL for layers */
    /* GRAY16: the camera that owns each cell, or WEFT_NO_LAYER. An absent camera owns none. */
    WeftImage labels;
    /* GRAY, as last asked for: brighter where a seam costs more. Held seams keep the costs of the
     * frame in which they were found. */
    WeftImage cost;
} WeftSeamMap;

/* The map belongs to the stitcher, and is valid until its next call. No frame may be in flight. */
WEFT_API WeftStatus weft_stitcher_seams(WeftStitcher *stitcher, bool with_cost,
                                        const WeftSeamMap **map, WeftError *error);

/* Replaces all pins, which are the rig's at first, in every seam mode. The map shows the result at
 * once, by the last frame's costs, and the next frame is blended with it. No frame may be in
 * flight, and a stitcher for layers takes no pins. A pin between cameras that have no seam
 * has no effect. In a video from more than eight cameras, the first pin has the seams found afresh
 * in the next frame, and only then can it lie far from the middle of its overlap. */
WEFT_API WeftStatus weft_stitcher_set_pins(WeftStitcher *stitcher, const WeftPin *pins, int count,
                                           WeftError *error);

/* ---- Pixels both ways ----
 *
 * These follow the seams and the flow of the frame that was stitched last, in the stitcher's
 * present view. No frame may be in flight. A point is an x and a y, in output 0 or in a camera's
 * frames as they are given. One that has no counterpart becomes (-1, -1). */

/* Finds the camera that has the most weight at each point of the panorama, or -1 if none has any,
 * and the point of its frame that is shown there. */
WEFT_API WeftStatus weft_stitcher_to_source(WeftStitcher *stitcher, const float *points, int count,
                                            int *cameras, float *pixels, WeftError *error);

/* Finds where points of a camera's frame lie in the panorama, also where a seam hides them. */
WEFT_API WeftStatus weft_stitcher_from_source(WeftStitcher *stitcher, int camera,
                                              const float *pixels, int count, float *points,
                                              WeftError *error);

/* Fills in a camera's maps, as cv2.remap takes them. For each pixel of output 0, row by row, `map`
 * gets the point of the camera's frame, wherever the camera sees it. `weights` gets the camera's
 * share of the pixel, out of 255. Either may be NULL. */
WEFT_API WeftStatus weft_stitcher_maps(WeftStitcher *stitcher, int camera, float *map,
                                       uint8_t *weights, WeftError *error);

/* Hands over the intermediate pictures for `inputs`, the frame that was stitched last. No frame may
 * be in flight. Absent inputs are as for weft_stitcher_render, and their layers are black. */
WEFT_API WeftStatus weft_stitcher_dump(WeftStitcher *stitcher, const WeftImage *inputs,
                                       WeftDump dump, void *user, WeftError *error);

#endif
