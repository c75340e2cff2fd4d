#include "mosaic_options.h"

const Option mosaic_options[] = {
    OPTION("--pattern", "rggb|bggr|grbg|gbrg", parse_choice, MosaicOptions, pattern,
           "the input is a mosaic whose top-left 2x2 block has these colours, row by row",
           .low = WEFT_PATTERN_RGGB),
    OPTION("--bits", "N", parse_int, MosaicOptions, bits,
           "a sample fills only this many low bits of its word: 10, 12, 14, ...", .low = 8,
           .high = 16),
    OPTION("--method", "ahd|bilinear|fine", parse_choice, MosaicOptions, params.method,
           "adaptive homogeneity-directed; fast, for previews; or with the fewest errors"),
    OPTION("--radius", "1|2", parse_choice, MosaicOptions, params.radius,
           "of AHD's homogeneity test", .low = 1),
    OPTION("--median", "N", parse_int, MosaicOptions, params.median,
           "passes against colour fringes, up to 8; by default 1 for ahd, and otherwise 0",
           .high = WEFT_MAX_MEDIAN_PASSES),
    {0},
};

void mosaic_options_defaults(MosaicOptions *options) {
    *options = (MosaicOptions){0};
    weft_demosaic_defaults(&options->params, sizeof options->params);
}

void mosaic_options_set_reading(const MosaicOptions *options, Run *run) {
    run->options.reading.undeveloped = true;
    run->options.reading.pattern = options->pattern;
    run->options.reading.bits = options->bits;
}
