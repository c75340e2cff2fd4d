/* Reads a gyro's log that is a file of its own: Gyroflow's .gcsv, or plain CSV under the heading
 * t,gx,gy,gz with or without ax,ay,az. docs/telemetry.md describes both. */
#ifndef WEFT_JOB_MOTION_FILE_H
#define WEFT_JOB_MOTION_FILE_H

#include <weft/telemetry.h>

typedef struct MotionFile {
    /* It has a source, readings and perhaps a readout. Times are on the log's own clock. */
    WeftTelemetry telemetry;
    /* Plain CSV is in the rig's axes. A .gcsv is in those of the first camera's picture. */
    bool is_in_rig_axes;
    int wild_count; /* This many turning rates have been left out. */
    WeftReading *storage;
} MotionFile;

/* Messages name the file and the line. Call motion_file_free, also after a failure. */
WeftStatus motion_file_read(const char *path, MotionFile *file, WeftError *error);

/* Parses `length` bytes, which a NUL must follow. It may change the text. */
WeftStatus motion_file_parse(char *text, size_t length, MotionFile *file, WeftError *error);

void motion_file_free(MotionFile *file);

#endif
