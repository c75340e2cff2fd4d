#ifndef WEFT_OPS_EDGES_H
#define WEFT_OPS_EDGES_H

#include <weft/edges.h>

/* Queues the kernel of weft_edges, for images that are validated and in the device's memory. */
void edges_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool blur,
                 bool sobel, WeftBorder border);

#endif
