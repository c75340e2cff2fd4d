/* The parts of weft_describe. Each adds fields to the open group, even if it then fails. */
#ifndef WEFT_JOB_DESCRIBE_H
#define WEFT_JOB_DESCRIBE_H

#include "job/printer.h"

#include <weft/describe.h>
#include <weft/rig.h>

WeftStatus describe_input(Printer *printer, const char *name, WeftReaderParams params,
                          WeftError *error);

/* Adds what a camera has stored beside the input's pictures, if anything. */
WeftStatus describe_telemetry(Printer *printer, const char *name, const WeftReaderParams *params,
                              WeftError *error);

/* Returns false, and adds nothing, unless `name` is a project or a calibration. */
bool describe_project(Printer *printer, const char *name, const WeftReaderParams *params,
                      WeftStatus *status, WeftError *error);
void describe_view(Printer *printer, const char *key, const WeftView *view);
void describe_cameras(Printer *printer, const WeftRig *rig);

/* The warnings are kept as well as passed on, so that a report of a problem has them. */
typedef struct Warnings {
    const WeftReaderParams *params;
    char *texts[32];
    int count;
} Warnings;

/* This is a WeftWarn, whose user is a Warnings. */
void warnings_keep(void *user, const char *message);

/* Adds those that there are, and frees them. */
void describe_warnings(Printer *printer, Warnings *warnings);

#endif
