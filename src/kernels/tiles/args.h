/* The output is cut into tiles, and a patch is one camera's part in one tile. This kernel finds the
 * cameras that each tile needs, and fits a mesh for each. It keeps the meshes while the view stays.
 *
 * A position is in the pixels of a camera's frames as they are given. A source coordinate is in the
 * samples of one plane of one mip level, in fixed point. */
#ifndef WEFT_KERNELS_TILES_ARGS_H
#define WEFT_KERNELS_TILES_ARGS_H

#include "kernels/bands/args.h"

enum {
    TILE = 32,
    TILE_PIXELS = TILE * TILE,
    TILE_SLOTS = 4, /* A tile keeps at most this many patches. */
    MESH_BITS = 22, /* A mesh's coefficients have this many fraction bits. */
    RADIAL_STEPS = 64,
    MOST_FACES = 6,
    GRID_POINT_BITS = 4,
    SHUTTER_TERMS = 16,
};

/* For layers, the "ray" of a pixel is simply its x and y on their plane. */
enum {
    VIEW_PLANE,
    VIEW_EQUIRECT,
    VIEW_CYLINDRICAL,
    VIEW_MERCATOR,
    VIEW_RECTILINEAR,
    VIEW_EQUIANGULAR,
    VIEW_PANINI,
    VIEW_STEREOGRAPHIC,
    VIEW_EQUIDISTANT,
    VIEW_ORTHOGRAPHIC,
    VIEW_EQUISOLID,
    VIEW_THOBY,
};

/* Pixel p lies at (p + origin) * scale on the projection's plane. */
typedef struct ViewGeometry {
    i32 projection;
    float origin[2], scale[2];
    float to_rig[3][3];
    float compression; /* of Panini's projection */
} ViewGeometry;

/* A rolling shutter sees each ray at a phase from -1 to 1, which is a cubic in the ray. By then the
 * rig has turned from its pose at phase 0 by the rotation vector linear * phase + square * phase^2.
 */
typedef struct Shutter {
    i32 is_rolling;
    float phase[SHUTTER_TERMS], linear[3], square[3];
} Shutter;

/* A face of a cube map, or all of any other view. */
typedef struct Face {
    Box pixels;
    i32 first_tile;
    ViewGeometry view;
} Face;

/* Every lens model is one of these projections, followed by a table of radial factors and perhaps
 * by tangential distortion. */
enum {
    LENS_PLANE,
    LENS_PERSPECTIVE,
    LENS_UNIFIED,
    LENS_EQUIDISTANT,
    LENS_CYLINDRICAL,
    LENS_EQUIRECT,
    LENS_EQUIANGULAR
};

/* All that the kernels know of a camera's geometry. It does not depend on the view. */
typedef struct Lens {
    /* The bit mask of excluded pixels starts this many bytes after this struct's start, or it is 0.
     * No sample is taken within `mask_margin` samples of such a pixel. */
    i64 mask_offset;
    i32 mask_words; /* in each row */
    float mask_margin;
    i32 projection, width, height;
    /* A cube's face is cut out of its frame. Its positions and its size are then those of the part
     * that starts at `corner`, and only the mask still spans the frame. */
    i32 is_face, corner[2];
    i32 top_level; /* the coarsest mip level that its frames can have */
    float from_rig[3][3];
    i32 is_displaced, has_tangential;
    float displacement[3];  /* It is added to a unit ray in the camera's own space. */
    float position[3];      /* in metres */
    float xi, least_cosine; /* The unified projection ends at the angle with that cosine. */
    float tangential[2][4]; /* as in Optics */
    float front[3];         /* A ray that points away from this has no position. */
    float max_radius; /* Past this distance on the projection's plane, a ray has no position. */
    float to_frame[2][3];
    float period;        /* x is known only modulo this, unless it is 0. */
    float axis[3], cone; /* Every ray that the camera sees is within `cone` of `axis`, by chord. */
    float pixels_per_radian;
    float most_pixels_per_radian; /* Over the ground, it is higher than the typical figure. */
    float crop_low[2], crop_high[2];
    float crop_centre[2], crop_radius[2]; /* of an ellipse; the radii are 0 without one */
    float vignette_centre[2], vignette_scale[2];
    float chroma_offset[2]; /* of the first chroma sample, in luma samples */
    float demosaic_reach;   /* Demosaicing mixes pixels from this far away into each pixel. */
    float radial_scale;     /* from a distance on the projection's plane to a step of the table */
    float radial[RADIAL_STEPS][4]; /* a cubic for each step, by rising powers */
} Lens;

/* A ray lies at (angle - origin) * scale on the grid, by its longitude and latitude. */
typedef struct GridGeometry {
    Level level;
    i32 on_sphere;
    float origin[2], scale[2];
    float period; /* the number of cells in a whole turn, or 0 */
} GridGeometry;

/* A bend is how far optical flow moves a ray's position in a camera's frame. The field of bends has
 * one for each camera and each cell of a coarser copy of the grid. It starts with each camera's
 * Roi, whose `first` counts bends from that same start. Past an ROI's edge, the bend is that at the
 * edge. */
typedef struct Bend {
    float x, y;
} Bend;

typedef struct BendGeometry {
    Level level;
    float scale; /* from grid coordinates to the field's; 0 if there is no field */
} BendGeometry;

/* What planning and composing the tiles both need. */
typedef struct RenderArgs {
    SourceLayout source;
    i32 taps; /* 2 for bilinear, 4 for cubic */
    i32 camera_count, tile_count;
    float chroma_offset[2];      /* of the output's first chroma sample, in pixels */
    float least_step, most_step; /* radians a pixel, which bound the mip levels that are made */
    GridGeometry grid;
    BendGeometry field;
} RenderArgs;

/* A biquadratic that stands for a smooth map over one tile. With u and v counted from the tile's
 * middle, coordinate k is base[k] + the sum of terms[k][3 * n + m] u^m v^n. Each base is an
 * integer. */
typedef struct ALIGNED_16 Fit {
    float base[2], terms[2][9];
} Fit;

/* A fit in integers, for the luma or the chroma samples of a tile. With u and v counted from the
 * middle sample, coordinate k is origin[k] + the sum of terms[k][3 * n + m] u^m v^n, modulo 2^32
 * and shifted from MESH_BITS to PHASE_BITS. */
typedef struct ALIGNED_16 Mesh {
    Box source; /* holds every tap of every subsample, so that loads need no check */
    i32 origin[2];
    i32 terms[2][9];
    i32 offsets[2][2]; /* of coordinate k, for the subsamples along u and along v */
} Mesh;

/* The level of detail. Along an axis whose offset is not 0, a pixel is the mean of two subsamples,
 * which lie that many pixels to each side of its centre. */
typedef struct Detail {
    i32 level;
    float offsets[2];
} Detail;

enum {
    PATCH_UNSEEN, /* The camera sees none of the tile. */
    PATCH_MESH,   /* It sees all of the tile, and the meshes serve. */
    PATCH_FITTED, /* The fit serves, but each sample must be tested against the crop and mask. */
    PATCH_EXACT,  /* No fit is close enough, so each sample's ray goes through the lens. */
};

typedef struct Patch {
    i32 kind;
    i32 inside; /* A word can be read at every tap of the meshes without leaving the plane. */
    Detail detail;
    Fit fit;
    Mesh meshes[2];
    /* The kind and the fit without the bend. They alone say which pixels the camera covers. */
    i32 rest_kind, is_bent;
    Fit rest_fit;
} Patch;

enum {
    TILE_SINGLE,  /* One patch supplies every pixel, with meshes that are inside the frame. */
    TILE_SEAM,    /* Several patches have weights, and each has such meshes. */
    TILE_MIXED,   /* The tile has any other patches, or none. */
    TILE_CROWDED, /* It needs more patches than it has slots, so every camera is taken as exact. */
};

typedef struct Tile {
    Box pixels;
    i32 kind, patch_count;
    /* The first patches have blend weights here. The rest only fill what those leave uncovered. */
    i32 weighted_count;
    i32 has_grid_fit;
    i32 cameras[TILE_SLOTS]; /* whose patch each slot holds, or NO_INDEX */
    Fit grid_fit;            /* from pixels to the grid */
    Box cells;               /* holds the grid cells that the tile's weights come from */
    u64 unseen;              /* Bit n is set once camera n is known to see none of the tile. */
    float centre[3], reach;  /* Each ray is within `reach` of `centre`, by chord. */
    float steps[2];          /* radians a pixel, but at least those of the view's centre */
    ViewGeometry view;       /* for pixels counted from the tile's corner */
    Shutter shutter;         /* Its other fields are set only if it is rolling. */
} Tile;

/* Slot s of tile t is patch s * tile_count + t, so that the unused slots are never touched. */
enum {
    TILES_TILES,
    TILES_PATCHES,
    TILES_LENSES,
    TILES_ROIS,
    TILES_WEIGHTS,
    TILES_FIELD,
    TILES_ABSENT, /* a byte for each camera, which is 1 if the frame lacks it */
    TILES_BUFFERS
};

typedef struct TilesArgs {
    RenderArgs render;
    i32 is_new_view; /* The tiles hold nothing of this view yet. */
    i32 only_camera; /* Unless this is NO_INDEX, that camera gets all that it sees. */
    /* A mesh may miss the bend by this many pixels. With 0 it serves however far it misses. */
    float bend_tolerance;
    i32 face_count;
    Face faces[MOST_FACES];
    Shutter shutter;
} TilesArgs;

#endif
