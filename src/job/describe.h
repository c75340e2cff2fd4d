/* The parts of weft_describe. Each adds facts to the open group, even if it then fails. */
#ifndef WEFT_JOB_DESCRIBE_H
#define WEFT_JOB_DESCRIBE_H

#include "job/facts.h"

#include <weft/describe.h>
#include <weft/rig.h>

WeftStatus describe_input(Facts *facts, const char *name, WeftReaderParams params,
                          WeftError *error);

/* Adds what a camera has stored beside the input's pictures, if anything. */
WeftStatus describe_telemetry(Facts *facts, const char *name, const WeftReaderParams *params,
                              WeftError *error);

/* Returns false, and adds nothing, unless `name` is a project or a calibration. */
bool describe_project(Facts *facts, const char *name, const WeftReaderParams *params,
                      WeftStatus *status, WeftError *error);
void describe_view(Facts *facts, const char *key, const WeftView *view);
void describe_cameras(Facts *facts, const WeftRig *rig);

/* The warnings are kept as well as passed on, so that a report of a problem has them. */
typedef struct Warnings {
    const WeftReaderParams *params;
    char *texts[32];
    int count;
} Warnings;

/* This is a WeftWarn, whose user is a Warnings. */
void warnings_keep(void *user, const char *message);

/* Adds those that there are, and frees them. */
void describe_warnings(Facts *facts, Warnings *warnings);

#endif
