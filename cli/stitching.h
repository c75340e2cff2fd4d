/* What stitch and blend share: the options for overlaps, and a stitcher as the frame loop's work.
 */
#ifndef WEFT_CLI_STITCHING_H
#define WEFT_CLI_STITCHING_H

#include "frame_loop.h"

/* Fills a WeftStitchParams. */
extern const Option overlap_options[];

typedef struct Stitching {
    Run *run;
    WeftStitcher *stitcher;
    int camera_count;
    int *sources;      /* which input each camera takes */
    WeftImage *frames; /* room for a frame of each camera */
} Stitching;

/* Camera N takes input N, until `sources` is changed. The stitcher is left to create. */
WeftStatus stitching_init(Stitching *stitching, Run *run, int camera_count, WeftError *error);
void stitching_close(Stitching *stitching);

/* From a frame for each input to one for each camera, valid until the next call. */
const WeftImage *stitching_frames(Stitching *stitching, const WeftImage *input_frames);

/* Sets the format and colour to what -o will store, so that no conversion follows the stitch, and
 * `still` and `progress` too. */
WeftStatus stitching_suit_output(const Run *run, const Inputs *inputs, Size size,
                                 WeftStitchParams *params, WeftError *error);

/* How many frames before --start are stitched and dropped, so that seams and gains settle. */
int stitching_lead_in(const WeftStitchParams *params);

Work stitching_work(Stitching *stitching);

#endif
