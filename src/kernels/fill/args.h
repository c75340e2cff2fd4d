/* Finds the pixels of a view that no camera sees, and paints them smoothly.
 *
 * A gap's colour is a weighted mean of samples along the outline of what the cameras see, much as
 * with mean value coordinates. The weights depend on rays alone, so every projection shows the same
 * colours, and neither a pole nor the join is a special case. */
#ifndef WEFT_KERNELS_FILL_ARGS_H
#define WEFT_KERNELS_FILL_ARGS_H

#include "kernels/tiles/args.h"

/* Bit x of word y stands for the tile's pixel (x, y). A pixel outside the projection's range is
 * neither seen nor a gap. */
typedef struct TileCoverage {
    u32 seen[TILE], gaps[TILE];
} TileCoverage;

typedef enum PixelKind { PIXEL_OUTSIDE, PIXEL_SEEN, PIXEL_GAP } PixelKind;

/* The arguments of this kernel are a RenderArgs. */
enum { COVERAGE_LENSES, COVERAGE_TILES, COVERAGE_PATCHES, COVERAGE_FOUND, COVERAGE_BUFFERS };

enum { SAMPLE_LANES = 8 };

/* Samples of the outline. A normal points into the gap. An unused lane has no weight. */
typedef struct SampleGroup {
    float points[3][SAMPLE_LANES], normals[3][SAMPLE_LANES], weights[SAMPLE_LANES];
    float colors[3][SAMPLE_LANES];                        /* integers on the 16-bit scale */
    float lengths[SAMPLE_LANES], contrasts[SAMPLE_LANES]; /* The weight follows from these. */
    /* A sample is the mean of this part of the list of pixels. */
    i32 first[SAMPLE_LANES], counts[SAMPLE_LANES];
} SampleGroup;

/* A pixel of the outline, and its neighbour on the side away from the gap. */
typedef struct OutlinePixel {
    u16 x, y, inner_x, inner_y;
} OutlinePixel;

/* Layers lie on a plane, which is rolled up if it wraps. */
enum { SURFACE_RAYS, SURFACE_PLANE, SURFACE_CYLINDER, SURFACE_SPHERE };

/* How rays become the points between which distances are measured. */
typedef struct FillSurface {
    i32 kind;
    float middle, radians; /* For layers: the middle row, and the angle of a pixel. */
    float scale;           /* It makes the distance between samples about 1. */
} FillSurface;

/* Where a picture's samples lie in the planes of its first three components. Alpha lies in the
 * first plane. */
typedef struct SampleLayout {
    i32 components, has_alpha, depth, value_shift, shift_x, shift_y;
    i32 offsets[4], steps[3], strides[3];
} SampleLayout;

/* Colours are found on a lattice of pixel corners, and are bilinear between. */
enum {
    FILL_SPACING = 16,
    FILL_SIDE = TILE / FILL_SPACING + 1,
    FILL_POINTS = FILL_SIDE * FILL_SIDE,
};

typedef struct TileColors {
    i32 of[3][FILL_POINTS];
} TileColors;

enum {
    FILL_GATHER, /* takes the samples' colours from the picture */
    FILL_MIX,    /* finds the colours on the lattice of each tile that has a gap */
    FILL_PAINT,  /* writes the gaps of the picture */
};

enum {
    FILL_SAMPLES,
    FILL_PIXELS,
    FILL_TILES,
    FILL_COVERAGE,
    FILL_COLORS,
    FILL_PICTURE, /* the plane of each of three components */
    FILL_BUFFERS = FILL_PICTURE + 3,
};

typedef struct FillArgs {
    i32 stage, group_count, tile_count;
    i32 has_history; /* The samples hold the colours of the frame before. */
    FillSurface surface;
    SampleLayout layout;
} FillArgs;

#endif
