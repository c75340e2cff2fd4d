/* A view as the kernels take it. It is a plain value, so each frame in flight keeps its own
 * copy. */
#ifndef WEFT_STITCH_RENDER_VIEW_H
#define WEFT_STITCH_RENDER_VIEW_H

#include "kernels/tiles/args.h"
#include "rig/view_map.h"

#include <weft/seam.h>
#include <weft/view.h>

typedef struct RenderView {
    int width, height, tile_count, face_count;
    float least_step, most_step; /* radians a pixel, where the view is finest and coarsest */
    float altitude;              /* as in ViewMap */
    Face faces[MOST_FACES];
    Shutter shutter;
} RenderView;

/* Takes a caller's view, and validates it. `map` gets the same view. A bird's-eye view is taken
 * from `altitude`, unless that is 0. */
WeftStatus render_view_init(RenderView *result, ViewMap *map, const WeftView *view, float altitude,
                            WeftError *error);

void render_view_of_canvas(RenderView *result, const WeftCanvas *canvas);

/* Returns the view whose output is a window of one face. It reads the same mip levels. */
RenderView render_view_part(const RenderView *view, int face, Box window);

/* Whether two faces of a cube would share a subsampled chroma sample. */
bool render_view_has_odd_faces(const RenderView *view);

/* A bit for each mip level of the camera's frames that the view may read. */
unsigned render_view_levels(const RenderView *view, const Lens *lens);

/* Radians a pixel along a row, at the centre of the view or of a face. */
static inline double render_view_step(const RenderView *view) {
    return view->faces[0].view.scale[0];
}

#endif
