/* The one place that decides whether a job may write to a name. */
#ifndef WEFT_JOB_OUTPUTS_H
#define WEFT_JOB_OUTPUTS_H

#include <weft/job.h>

/* Creates a folder, and those above it, unless they exist. */
WeftStatus outputs_make_folders(const char *path, WeftError *error);

/* Before anything is opened: refuses outputs that cannot be created or written as asked, that occur
 * twice, or that are the project's. It also creates the dump folder. */
WeftStatus outputs_check_names(const WeftJob *job, WeftError *error);

/* Once the inputs are open: refuses outputs that would replace one of them, or that cannot hold
 * their frames. */
WeftStatus outputs_check_against_inputs(const WeftJob *job, WeftError *error);

/* Refuses one more name if it would replace an input. */
WeftStatus output_spares_inputs(const WeftJob *job, const char *name, WeftError *error);

/* Whether the job has a main output, and that is a still. */
bool outputs_hold_one_picture(const WeftJob *job);

/* Whether an output of this name, which may be NULL, is a web page. */
bool output_is_page(const char *name);

/* Whether any of the job's outputs stores radiance. */
bool outputs_hold_radiance(const WeftJob *job);

/* Returns an output's parameters. A further output is a pyramid only if it is a TIFF. */
WeftWriterParams output_writing(const WeftJob *job, int output);

/* Describes the frames that an output gets. The job has been planned. */
WeftImage output_picture(const WeftJob *job, int output);

#endif
