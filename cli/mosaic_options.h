/* The options for Bayer inputs, which demosaic and stitch share. */
#ifndef WEFT_CLI_MOSAIC_OPTIONS_H
#define WEFT_CLI_MOSAIC_OPTIONS_H

#include "command.h"

#include <weft/demosaic.h>

typedef struct MosaicOptions {
    WeftPattern pattern;
    int bits;
    WeftDemosaicParams params;
} MosaicOptions;

/* Fills a MosaicOptions. */
extern const Option mosaic_options[];

void mosaic_options_defaults(MosaicOptions *options);

/* Makes the inputs that the run opens from here on give mosaics as they are. */
void mosaic_options_set_reading(const MosaicOptions *options, Run *run);

#endif
