/* An equirectangular picture is so stretched round a pole that patches copied within it would be
 * pinched. So a small gap there, such as a tripod's, is filled in a cap: a rectilinear view of the
 * pole, from which the gap's pixels are then sampled. */
#ifndef WEFT_STITCH_FILL_CAP_H
#define WEFT_STITCH_FILL_CAP_H

#include "stitch/fill_outline.h"
#include "stitch/fill_sketch.h"

/* A larger gap is filled at less than the output's resolution. */
enum { MOST_CAP_SIDE = 1536 };

typedef struct Cap {
    int top, bottom; /* The cap serves these rows of the sphere; none if they are equal. */
    RenderView view;
    WeftRect middle;   /* the part of the view that holds the gap */
    WeftImage picture; /* of that part, filled */
    SampleLayout layout;
    Planes planes;
} Cap;

/* Plans the cap of the top or the bottom pole, if the sphere's sketch shows a small gap there. */
void cap_plan(Cap *cap, const RenderView *sphere, const Sketch *sketch, bool is_bottom);

/* Finds the colour of one of the sphere's pixels, on the 16-bit scale. */
void cap_color(const Cap *cap, const RenderView *sphere, int x, int y, int color[3]);

#endif
