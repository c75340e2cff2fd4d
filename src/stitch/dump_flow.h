/* The picture of the field of bends. */
#ifndef WEFT_STITCH_DUMP_FLOW_H
#define WEFT_STITCH_DUMP_FLOW_H

#include "stitch/plan.h"

/* Paints `count` pixels of the panorama in RGB24, from (left, y) on, by how far the flow has moved
 * each. `owners` has their cameras, and `field` is on the host. */
void paint_bends(const Plan *plan, const Bend *field, const ViewGeometry *view, int left, int y,
                 int count, const u16 *owners, u8 *rgb);

#endif
