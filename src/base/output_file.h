/* An output file is written under a temporary name, and renamed once it is complete. */
#ifndef WEFT_BASE_OUTPUT_FILE_H
#define WEFT_BASE_OUTPUT_FILE_H

#include <stdatomic.h>
#include <weft/core.h>

/* A run that is stopped still completes its output, so only a pipe that has taken nothing for this
 * many seconds is given up. */
enum { PIPE_STALL_SECONDS = 5 };

/* Initialise it to zeros. */
typedef struct OutputFile {
    bool (*stop)(void *user); /* If this is set, it can end a wait for a named pipe. */
    void *user;
    atomic_bool is_abandoned; /* Any thread may set this. Writes then fail, and do not wait. */
    /* Set this if an incomplete file is of use. Its temporary name is then "NAME.partial.EXT", or
     * "NAME.partial-2.EXT" and so on if that is taken, so that it is found after a crash. */
    bool is_recording;
    const char *name; /* The name as the user gave it. */
    char *path;       /* The name with symbolic links resolved. */
    char *temporary;  /* It is NULL for a pipe or a device, which is written directly. */
    char *partial;
    int descriptor;
    bool is_open;
} OutputFile;

/* Fails as output_file_open would, but leaves nothing behind, and opens no pipe or device. */
WeftStatus output_file_check(const char *name, WeftError *error);

/* "-" is standard output. `name` must outlive the file. Close the file even after a failure. */
WeftStatus output_file_open(OutputFile *file, const char *name, WeftError *error);
WeftStatus output_file_write(OutputFile *file, const void *data, size_t bytes, WeftError *error);

/* Renames the file to its final name. */
WeftStatus output_file_commit(OutputFile *file, WeftError *error);

/* Leaves a recording under its temporary name, and returns that name. It is NULL for a pipe. */
const char *output_file_keep_partial(OutputFile *file);

/* Removes a file that is still temporary. */
void output_file_close(OutputFile *file);

/* Does all of the above for a whole text. Here "-" is a file's name like any other. */
WeftStatus output_file_save_text(const char *name, const char *text, WeftError *error);

/* Returns the folder for large temporary files. */
const char *temporary_folder(void);

/* Makes a file that has no name, so that nothing can leave it behind. Its folder is the first
 * `length` bytes of `folder`, or the current one if that is 0. Returns as open() does. */
int open_nameless_file(const char *folder, size_t length);

#endif
