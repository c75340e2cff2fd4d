/* The view that a reframe starts from, before the job's parameters adjust it. */
#ifndef WEFT_JOB_REFRAME_VIEW_H
#define WEFT_JOB_REFRAME_VIEW_H

#include <weft/job.h>

/* Turns the rig's own view into one of the projection that the parameters ask for. */
WeftStatus reframe_view(WeftView *view, const WeftRig *rig, const WeftJobParams *params,
                        WeftError *error);

#endif
