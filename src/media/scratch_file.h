/* Some encoders go back in their file, or need a file of their own on the way. */
#ifndef WEFT_MEDIA_SCRATCH_FILE_H
#define WEFT_MEDIA_SCRATCH_FILE_H

#include "base/output_file.h"

/* Opens a file without a name beside the output, or in TMPDIR if that is a pipe or a device. Close
 * it with output_file_close. */
WeftStatus scratch_file_open(OutputFile *scratch, const OutputFile *output, WeftError *error);

typedef WeftStatus FileEncoder(void *context, OutputFile *file, WeftError *error);

/* Gives the encoder a file in which it can seek and read. That is the output itself, or for a pipe
 * or a device a scratch file, which is then copied to it. */
WeftStatus file_encode_seeking(OutputFile *output, FileEncoder *encode, void *context,
                               WeftError *error);

/* These are for such a file, or a scratch file. Writing moves its position, and reading does not.
 */
WeftStatus file_write_at(OutputFile *file, uint64_t at, const void *data, size_t bytes,
                         WeftError *error);
WeftStatus file_read_at(const OutputFile *file, uint64_t at, void *data, size_t bytes,
                        WeftError *error);

#endif
