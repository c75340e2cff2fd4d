/* The state of a job, which the files of this folder share. Below the public calls, `error` is
 * never NULL. */
#ifndef WEFT_JOB_JOB_H
#define WEFT_JOB_JOB_H

#include "job/aim.h"
#include "job/batch/found_rig.h"
#include "job/filters.h"
#include "job/inputs.h"
#include "job/known_lenses.h"
#include "job/lens_shading.h"
#include "job/log.h"
#include "job/memory.h"
#include "job/own_file.h"
#include "job/settings.h"
#include "job/stitching.h"

/* The frame that the job is at. */
typedef struct Position {
    WeftJobFrame frame;
    WeftImage *images; /* what the frame points to */
    /* A reference to each input's frame, so that its pixels outlast a seek. */
    WeftFrame **retained;
    int *sources; /* which input each image comes from */
    bool is_set;
} Position;

struct WeftJob {
    WeftJobInfo info;
    Settings settings;
    Log log;
    Memory memory;
    Inputs inputs;
    Position position;
    WeftRig *rig;
    bool follows_tag; /* The rig is one sphere, and lies as the input's tag says. */
    /* The rig's view is one that a project or the caller chose, and not weft. With the second, the
     * job's view still has that crop. */
    bool has_project_view, keeps_project_crop;
    KnownLenses lenses;
    WeftTelemetry *telemetry; /* of the first input, or NULL */
    OwnFile own_file;
    const BatchLink *link;    /* It is set only while a batch's job is being opened. */
    LensShading lens_shading; /* It holds something only while the job calibrates. */
    Aim aim;
    Stitching stitching;
    WeftReader *logo;    /* of the picture on the nadir, or NULL */
    WeftImage converted; /* a filter's input, where the decoder gives another layout */
    bool drops_alpha;    /* The output has no alpha, and no loss of it has been reported yet. */

    /* What the outputs are told about their pictures. */
    WeftImage pictures[WEFT_MAX_OUTPUTS];
    WeftView view;
    WeftPlacement placement;
    double pixel_aspect; /* 0 if pixels are square */

    /* The first failure is kept here, since a WeftDump cannot return one. */
    WeftError dump_failure;
};

static inline bool job_is_filter(const WeftJob *job) {
    return job->settings.params.kind >= WEFT_JOB_COPY;
}

#endif
