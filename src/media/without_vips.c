/* This file is linked in place of stills/ when libvips is missing. */
#include "media/backends.h"
#include "media/report.h"

void still_set_verbose(bool verbose) {
    (void)verbose;
}

WeftStatus still_open(Source *source, WeftError *error) {
    return FAIL_WITHOUT(error, source->info.name, "libvips", "stills");
}

WeftStatus still_encode(const Sink *sink, const WeftImage *image, OutputFile *file,
                        WeftError *error) {
    (void)image, (void)file;
    return FAIL_WITHOUT(error, sink->name, "libvips", "stills");
}
