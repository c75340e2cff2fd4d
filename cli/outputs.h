/* What a command writes, and the care that it replaces nothing else. */
#ifndef WEFT_CLI_OUTPUTS_H
#define WEFT_CLI_OUTPUTS_H

#include "inputs.h"

#include <weft/view.h>

/* Refuses, before any work, names for -o, --stats and --dump that cannot work. */
WeftStatus outputs_check_names(const Run *run, WeftError *error);

/* The same for one more output, which must also differ from those. */
WeftStatus outputs_check_further(const Run *run, const char *output, WeftError *error);
WeftStatus outputs_check_distinct(const char *one, const char *other, WeftError *error);

/* Fails if an output, which may be NULL, would replace a file of these open inputs. */
WeftStatus output_spare(const char *output, const Inputs *inputs, WeftError *error);

/* Fails if -o or --stats would replace it. */
WeftStatus outputs_spare_project(const Run *run, const char *project, WeftError *error);

/* From the options and the inputs: rate, sound and metadata. Only the format and codec are set
 * before the inputs are started. */
WeftWriterParams output_params(const Run *run, const Inputs *inputs);

/* The tags for a scaled copy of a panorama. */
WeftView view_at_size(const WeftView *view, int width, int height);

/* A WeftDump whose `user` is the Run: writes NAME.png in the folder of --dump. A failure fails the
 * command once it has ended. */
void dump_picture(void *user, const char *name, const WeftImage *picture);

#endif
