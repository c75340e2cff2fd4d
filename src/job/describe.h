/* The parts of weft_describe. Each adds facts to the open group, even if it then fails. */
#ifndef WEFT_JOB_DESCRIBE_H
#define WEFT_JOB_DESCRIBE_H

#include "job/facts.h"

#include <weft/describe.h>
#include <weft/view.h>

WeftStatus describe_input(Facts *facts, const char *name, WeftReaderParams params,
                          WeftError *error);

/* Returns false, and adds nothing, unless `name` is a project or a calibration. */
bool describe_project(Facts *facts, const char *name, const WeftReaderParams *params,
                      WeftStatus *status, WeftError *error);
void describe_view(Facts *facts, const char *key, const WeftView *view);

#endif
