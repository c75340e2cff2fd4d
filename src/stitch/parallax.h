/* How the stitcher sets up the flow, and the probes that follow it. */
#ifndef WEFT_STITCH_PARALLAX_H
#define WEFT_STITCH_PARALLAX_H

#include "flow/flow.h"
#include "seam/finder.h"
#include "stitch/overlaps.h"

/* Leaves the flow as zeros unless the plan has it. */
void parallax_plan(Flow *flow, Plan *plan, const SeamFinder *finder);

/* Puts `count` probes on the device, and takes ownership of the list. The first `bent_count` follow
 * the flow. Each of those stands for the cell `cells[probe.cell]` of the overlaps, or for
 * `probe.cell` if `cells` is NULL. */
BentProbes parallax_upload_probes(Plan *plan, const Overlaps *overlaps, Probe *list, int count,
                                  int bent_count, const u32 *cells);

#endif
