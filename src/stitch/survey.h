/* A survey samples the whole of each picture, to find its highlights. */
#ifndef WEFT_STITCH_SURVEY_H
#define WEFT_STITCH_SURVEY_H

#include "stitch/color_gain.h"

/* Whether a camera shows a clipped area that is large enough for its edge to be seen, from 0 to 1.
 */
typedef struct Clipping {
    double seen, followed; /* in the last survey, and over time */
} Clipping;

typedef struct Survey {
    const Plan *plan;
    const bool *absent; /* for each camera, in the frame that was measured last */
    int *starts; /* Each camera's first probe, and then the number of all. NULL without a survey. */
    Probe *host_probes;
    i16 (*host_colors)[4];
    DeviceRef probes, colors;
    double white;       /* the luma at which the cameras clip */
    Clipping *clipping; /* for each camera */
    int wait;           /* the frames until the next survey of a video */
    bool is_pending;
} Survey;

typedef struct Highlights {
    double clipped; /* the share of the picture that is white */
    double top;     /* After the gain, all but a hundredth of the rest is darker than this. */
} Highlights;

void survey_plan(Survey *survey, Plan *plan, const bool *absent);

/* Queues the probes and their download, and waits for nothing. Unless it starts `afresh`, it passes
 * over most frames. */
void survey_measure(Survey *survey, DeviceRef frames, DeviceRef cameras, bool afresh);

/* Takes in a frame, once its measurement has finished. */
void survey_update(Survey *survey, bool afresh);

/* It is for stills, after the update. */
Highlights survey_highlights(const Survey *survey, int camera, const ColorGain *gain);

#endif
