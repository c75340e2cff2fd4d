/* All of libweft. Start with core.h for the conventions. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <weft/convert.h>
#include <weft/core.h>
#include <weft/demosaic.h>
#include <weft/device.h>
#include <weft/edges.h>
#include <weft/image.h>
#include <weft/lens.h>
#include <weft/rig.h>
#include <weft/scale.h>
#include <weft/seam.h>
#include <weft/spool.h>
#include <weft/stitch.h>
#include <weft/view.h>

#endif
