/* The lenses that a job is given in files. */
#ifndef WEFT_JOB_KNOWN_LENSES_H
#define WEFT_JOB_KNOWN_LENSES_H

#include <weft/import.h>
#include <weft/job.h>

typedef struct KnownLens {
    WeftCamera camera;
    const char *file;
    bool has_size;
} KnownLens;

/* A file may hold several lenses. Start from zeros, and free `items`. */
typedef struct KnownLenses {
    KnownLens *items;
    int count;
} KnownLenses;

/* Reads a project or a lens file, and logs its warnings. */
WeftStatus known_import(WeftJob *job, const char *name, WeftRig **rig, const WeftImportInfo **info,
                        WeftError *error);

/* Gives the cameras of a rig whose file has no sizes those of their inputs. */
WeftStatus known_rig_take_sizes(WeftJob *job, WeftError *error);

/* Reads the job's lens files. */
WeftStatus known_lenses_read(WeftJob *job, WeftError *error);

/* Gives `camera` the lens of camera `index`, of `count`, whose frames come from `input`. The camera
 * keeps its size, unless it has none: it then takes that of the frames. */
WeftStatus known_lens_apply(WeftJob *job, int index, int count, const WeftMediaInfo *input,
                            WeftCamera *camera, WeftError *error);

#endif
