/* The correction of a rolling shutter. It warps the rig's sphere as a whole, so that the cameras
 * still agree wherever the rig model has made them agree. */
#ifndef WEFT_STITCH_SHUTTER_H
#define WEFT_STITCH_SHUTTER_H

#include "kernels/tiles/args.h"

/* Turns a unit ray of the rig into the one that the renderer moves there, in place. */
void shutter_undo(const Shutter *shutter, double ray[3]);

#endif
