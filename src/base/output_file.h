/* A file that is written under a temporary name, and gets its own when it is whole. */
#ifndef WEFT_BASE_OUTPUT_FILE_H
#define WEFT_BASE_OUTPUT_FILE_H

#include <weft/core.h>

/* Start from zeros. */
typedef struct OutputFile {
    const char *name; /* as the user gave it */
    char *path;       /* with links followed */
    char *temporary;  /* NULL for a pipe or a device, which is written directly */
    char *partial;
    int descriptor;
    bool is_open;
} OutputFile;

/* "-" is standard output. `name` must outlive the file, which is to be closed even on failure. */
WeftStatus output_file_open(OutputFile *file, const char *name, WeftError *error);
WeftStatus output_file_write(OutputFile *file, const void *data, size_t bytes, WeftError *error);

/* Gives the file its name. */
WeftStatus output_file_commit(OutputFile *file, WeftError *error);

/* Names it "NAME.partial.EXT" instead, and returns that; NULL if it cannot. */
const char *output_file_keep_partial(OutputFile *file);

/* Removes a file that is still temporary. */
void output_file_close(OutputFile *file);

#endif
