/* A survey samples the whole of each picture of a still, to find its highlights. */
#ifndef WEFT_STITCH_SURVEY_H
#define WEFT_STITCH_SURVEY_H

#include "stitch/color_gain.h"

typedef struct Survey {
    const Plan *plan;
    int *starts; /* Each camera's first probe, and then the number of all. NULL without a survey. */
    Probe *host_probes;
    i16 (*host_colors)[4];
    DeviceRef probes, colors;
    double white; /* the luma at which the cameras clip */
} Survey;

typedef struct Highlights {
    double clipped; /* the share of the picture that is white */
    double top;     /* After the gain, all but a hundredth of the rest is darker than this. */
} Highlights;

void survey_plan(Survey *survey, Plan *plan);

/* Queues the probes and their download, and waits for nothing. */
void survey_measure(const Survey *survey, DeviceRef frames, DeviceRef cameras);

/* Sets `white` once the probes have been read. Some cameras clip well under full scale. Without a
 * plan it is 1. */
void survey_find_white(Survey *survey);

/* The measurement must have finished. */
Highlights survey_highlights(const Survey *survey, int camera, const ColorGain *gain);

#endif
