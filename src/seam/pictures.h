/* Draws a seam finder's state as pictures of the grid's size. */
#ifndef WEFT_SEAM_PICTURES_H
#define WEFT_SEAM_PICTURES_H

#include "seam/finder.h"

/* Returns a GRAY16 picture that points at the finder's labels, without a copy. */
WeftImage seam_finder_label_picture(const SeamFinder *finder);

/* Queues the kernel that paints one layer's part of a picture on the device. `mode` is one of the
 * PAINT_ modes. `skipped` is the number of the source's columns and rows that lie before the
 * layer's ROI. */
void seam_finder_paint(const SeamFinder *finder, int layer, int mode, DeviceRef field,
                       const WeftImage *source, const int skipped[2], const WeftImage *target);

/* Draws the step costs of the overlaps into a grey picture on the host, as 4 times their square
 * root. Call seam_finder_prepare first. */
void seam_finder_draw_costs(const SeamFinder *finder, const WeftImage *target);

/* Passes these pictures to `dump`: "coverage", "borders", "cost", "labels" and, for each layer,
 * "featherN". */
WeftStatus seam_finder_dump(SeamFinder *finder, WeftDump dump, void *user, WeftError *error);

#endif
