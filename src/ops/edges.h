#ifndef WEFT_OPS_EDGES_H
#define WEFT_OPS_EDGES_H

#include <weft/edges.h>

/* weft_edges for validated images in the device's memory: it only queues a kernel. */
void edges_queue(WeftDevice *device, const WeftImage *source, const WeftImage *target, bool blur,
                 bool sobel, WeftBorder border);

#endif
