/* A job's own copy of its parameters, checked, and with every default spelled out. */
#ifndef WEFT_JOB_SETTINGS_H
#define WEFT_JOB_SETTINGS_H

#include <weft/job.h>

/* The latest start, in seconds. A timeline has the same limit. */
#define LATEST_START 1e7

/* Initialise it to zeros, do not move it, and release it even after a failure. */
typedef struct Settings {
    /* Its `rig` and `offsets` are the caller's, and valid only while the job is being opened. */
    WeftJobParams params;
    bool reframes; /* A reframe is a stitch with other defaults, so `params` has that kind. */
    WeftReaderParams reading;
    bool reads_upright; /* A still's EXIF orientation is applied, although the job has a rig. */
    WeftStitchParams stitch;
    WeftView view; /* what `stitch.view` points to, if that is set */
    WeftDemosaicParams demosaic;
    WeftScaleParams scale;
    WeftEdgesParams edges;
    WeftWriterParams writing;
    const char *profile; /* `writing` gets it only if the frames must be converted to it. */
    int output_count;
    bool splits_faces;  /* The outputs are the six faces of the one picture. */
    struct Text *texts; /* the copies of the strings, and of lists of them */
} Settings;

static inline bool has_rig(const WeftJobParams *params) {
    return params->project || params->rig;
}

WeftStatus settings_read(Settings *settings, const WeftJobParams *given, WeftError *error);
void settings_release(Settings *settings);

/* Checks a list of names from a caller. `kind` is what they name, such as "input". */
WeftStatus settings_check_names(const char *const *names, int count, const char *kind,
                                WeftError *error);

#endif
