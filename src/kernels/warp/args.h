/* How the kernels find the cameras' frames and match their colours, and the two kernels that read
 * those frames for the rig model. Colour is computed on a 16-bit scale, whatever the depth: a code
 * value is shifted to the top. */
#ifndef WEFT_KERNELS_WARP_ARGS_H
#define WEFT_KERNELS_WARP_ARGS_H

#include "kernels/common.h"

enum {
    PHASE_BITS = 7, /* Source coordinates are in 128ths of a sample. */
    PHASES = 1 << PHASE_BITS,
    CUBIC_BITS = 11, /* A cubic weight has this many fraction bits. */
    COLOR_BITS = 12, /* A gain or a matrix entry has this many fraction bits. */
    GAIN_STEPS = 64,
    LEVEL_STEPS = 16, /* A camera's map of local levels has this many steps along each side. */
    MIP_LEVELS = 7,   /* Level n is the frame scaled down by 2^n. */
    NO_INDEX = -1,
};

/* Part of a plane or of the grid. On a grid that wraps, x + width may pass the join. */
typedef struct Box {
    i32 x, y, width, height;
} Box;

#define MOST_GAIN 8.0f
#define SHOULDER_STEP 8.0f

/* How a camera's colours become the panorama's; color.h has the arithmetic. Lengths are on the
 * target's 16-bit scale. */
typedef struct CameraColor {
    /* By squared radius: the gain, the casts of red and of blue, and what a seam pays there. */
    i16 radial[GAIN_STEPS + 2][4];
    /* The local level, at even steps over the frame. It is read only with `has_levels`. */
    i16 levels[LEVEL_STEPS + 2][LEVEL_STEPS + 2];
    ALIGNED_16 i32 has_levels;
    i32 has_casts, is_rgb;
    i32 is_plain; /* Colours only get their bands, which a device may take as a shortcut. */
    i32 converts; /* YUV has another range or matrix than the target. */
    float gain, rolloff, cast_rolloff; /* The last is the rolloff over white. */
    float shoulder, most_excess;       /* These are upper limits of the fields. */
    float black;                       /* White and the other lengths are measured from this. */
    float white, inverse_white, white_start, white_steepness;
    /* Luma, grey and each of RGB are multiplied by `scale`. The matrix adds to that, and makes
     * chroma, from the second sample, the third, and 1. */
    float scale, matrix[3][3];
    float to_difference[2], from_difference[2]; /* between chroma and blue, or red, less luma */
    float to_luma[2];                           /* the weights of blue and of red */
    float to_green[2];                          /* green less luma, from chroma */
} CameraColor;

/* One mip level of a camera's frame.
 *
 * A table of these starts with each camera at the level that is probed. Each camera at level 0
 * follows, then each at level 1, and so on. */
typedef struct WarpCamera {
    i64 components[3]; /* where each starts, from the `frames` buffer */
    i32 strides[3];
    i32 widths[2], heights[2]; /* in luma and in chroma samples */
    i32 wraps;
    CameraColor color;
} WarpCamera;

/* What all cameras' frames have in common. */
typedef struct SourceLayout {
    i32 components; /* 1 or 3 */
    i32 bits;       /* up to the top of the value: 8 in bytes, else in words */
    i32 shift_x, shift_y;
    i32 steps[2]; /* bytes from one sample to the next, for luma and for chroma */
} SourceLayout;

enum { LARGEST_PROBE_LOG2 = 4 };

/* A probe takes the mean of a square of one camera's frame, for one grid cell. */
typedef struct Probe {
    i32 x, y;
    u32 cell;
    u16 camera, radius;
    u8 size_log2; /* at most LARGEST_PROBE_LOG2, and at least the chroma shifts */
    u8 depth;     /* in cells, from the camera's border with the others; or BENT_OUT */
    u16 group;    /* The first probe of a grid cell says how many it has. Others say 0. */
} Probe;

/* This marks a probe whose cell the flow has bent out of the picture, where seams pay the most. */
enum { BENT_OUT = 255, MOST_PENALTY = 127 };

enum { PROBE_FRAMES, PROBE_CAMERAS, PROBE_LIST, PROBE_COLORS, PROBE_CELLS, PROBE_BUFFERS };

/* Each probe writes four words to its cell of the colours, of which three are the components,
 * halved. Unless `raw`, they are corrected first, and the seam finder's four bytes are written too.
 * The fourth word's low byte is then the brightest channel that the camera showed, where 255 is
 * white, and its high byte is the gain there, in units of 1 / PROBED_GAIN_ONE. */
enum { PROBED_GAIN_ONE = 64 };

typedef struct ProbeArgs {
    SourceLayout source;
    i32 count, raw;
} ProbeArgs;

enum { CURVE_BITS = 12, CURVE_STEPS = 1 << CURVE_BITS, LIGHT_BITS = 24, VIGNETTE_STEPS = 256 };

/* The tables from value to light and back, and the gains in light by squared radius, which have 16
 * fraction bits. */
typedef struct Curves {
    u32 to_light[CURVE_STEPS + 2], to_value[CURVE_STEPS + 2];
    u32 gains[3][VIGNETTE_STEPS + 2];
} Curves;

enum { RELIGHT_SOURCE, RELIGHT_TARGET, RELIGHT_CURVES, RELIGHT_BUFFERS };

typedef struct RelightArgs {
    i32 width, height, source_stride, target_stride;
    i32 components, step, offsets[3], bits;
    i32 centre[2]; /* in quarter pixels */
    u32 squeeze;   /* a pixel's height over its width, with 16 fraction bits */
    /* (squared distance >> radius_shift) * radius_scale >> 24 is 65535 at the farthest pixel. */
    i32 radius_shift;
    u32 radius_scale;
} RelightArgs;

#endif
