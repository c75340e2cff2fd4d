/* The files that a rig's name for an input stands for. */
#ifndef WEFT_JOB_NAMED_FILES_H
#define WEFT_JOB_NAMED_FILES_H

#include "job/log.h"

/* Fails unless the name stands only for files that are no playlists, FIFOs and V4L2 cameras, since
 * a project may come from anyone. A camera is named in the log. */
WeftStatus named_files_check(const char *name, const char *rig_name, Log *log, WeftError *error);

/* Returns whether every chapter exists, or at least one numbered picture. */
bool named_files_exist(const char *name);

/* Returns whether two names start with the same file. */
bool named_files_are_same(const char *first, const char *second);

/* The same, except that two streams of one file differ, by what follows a # in their names. */
bool named_inputs_are_same(const char *first, const char *second);

#endif
