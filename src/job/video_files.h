/* Opening a video decodes its first picture twice: FFmpeg probes it, and the reader describes it.
 * So a rig's files are opened side by side. */
#ifndef WEFT_JOB_VIDEO_FILES_H
#define WEFT_JOB_VIDEO_FILES_H

#include <weft/media.h>

/* Opens the readers if every name is that of a video file, and otherwise none. A failure is that of
 * the first name that fails. Close the readers even then. */
WeftStatus video_files_open(const char *const *names, int count, const WeftReaderParams *params,
                            WeftReader **readers, WeftError *error);

#endif
