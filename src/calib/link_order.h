/* Orders the pictures so that those with a used link lie close together, which keeps the envelope
 * of the normal equations narrow in any order of the inputs. */
#ifndef WEFT_CALIB_LINK_ORDER_H
#define WEFT_CALIB_LINK_ORDER_H

#include "calib/calibration.h"

/* Lists every picture in reverse Cuthill-McKee order. Returns false if memory ran out. */
bool link_order_find(const Calibration *calib, const Solution *solution, int *order);

#endif
