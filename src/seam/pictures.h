/* What a seamer knows, as pictures of its canvas. */
#ifndef WEFT_SEAM_PICTURES_H
#define WEFT_SEAM_PICTURES_H

#include "seam/seamer.h"

/* The seamer's own labels, as GRAY16. */
WeftImage seamer_label_picture(const Seamer *seamer);

/* Queues one layer's part of a picture on the device, in one of the modes of PaintArgs. `skipped`
 * is how many of the source's columns and rows lie before the layer's window. */
void seamer_paint(const Seamer *seamer, int layer, int mode, DeviceRef field,
                  const WeftImage *source, const int skipped[2], const WeftImage *target);

/* A grey picture on the host: in each overlap, the square root of the cost of the steps by a cell,
 * times four. The seamer has been prepared. */
void seamer_draw_costs(const Seamer *seamer, const WeftImage *target);

/* Hands over "coverage", "borders", "cost", "labels" and, for each layer, "featherN". */
WeftStatus seamer_dump(Seamer *seamer, WeftDump dump, void *user, WeftError *error);

#endif
