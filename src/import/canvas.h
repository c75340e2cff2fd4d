/* Chooses the view of an imported rig, once it has its cameras. */
#ifndef WEFT_IMPORT_CANVAS_H
#define WEFT_IMPORT_CANVAS_H

#include "import/node.h"

/* For a calibration: equirectangular at the cameras' resolution, and cropped to what they see
 * unless that is most of the sphere. */
void canvas_choose(Importer *importer);

/* Reads the name that PTGui or VideoStitch has for a projection. If weft lacks it, this warns,
 * chooses a view, and returns false. */
bool canvas_read_projection(Node name, WeftProjection *projection);

/* Sizes the canvas of a view, which has its projection and `hfov`, at the cameras' resolution. */
void canvas_size(Importer *importer, double vfov, WeftView *view);

/* Gives the rig a view. The crop is left, top, right and bottom, as fractions of the canvas. */
void canvas_set(Importer *importer, WeftView view, const double crop[4]);

#endif
