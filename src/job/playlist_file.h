/* Knows the files that make FFmpeg open further files. FFmpeg cannot be asked, since it opens those
 * as it reads the header. */
#ifndef WEFT_JOB_PLAYLIST_FILE_H
#define WEFT_JOB_PLAYLIST_FILE_H

#include <stdbool.h>

/* Judges a regular file by its content, whatever its name. */
bool playlist_file_is(const char *path);

#endif
