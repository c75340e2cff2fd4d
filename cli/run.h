/* The calls that carry out a command. What they open is closed when the command ends. */
#ifndef WEFT_CLI_RUN_H
#define WEFT_CLI_RUN_H

#include "command.h"

WeftStatus run_open_device(Run *run, WeftError *error);

/* Returns the options as a job's parameters, with the run's device, log and progress. */
WeftJobParams run_job_params(Run *run, WeftJobKind kind);

/* Opens the device, and a job of this kind with the run's names and options. */
WeftStatus run_open_job(Run *run, WeftJobKind kind, WeftError *error);

/* The same, and then writes the outputs and the pictures for --dump. */
WeftStatus run_job(Run *run, WeftJobKind kind, WeftError *error);

#endif
