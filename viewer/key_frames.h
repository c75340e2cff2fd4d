/* The key frames that are being edited, and their file. */
#ifndef WEFT_VIEWER_KEY_FRAMES_H
#define WEFT_VIEWER_KEY_FRAMES_H

#include "footage.h"

#include <limits.h>
#include <sys/stat.h>
#include <weft/path.h>

/* Start from zeros, and release it even after a failure. */
typedef struct KeyFrames {
    WeftKeyFrame *items; /* in the order of time, and in the viewport's level */
    int count;
    double period;    /* of the footage's frames */
    WeftKeyFrame own; /* stands in for a column that the file leaves out */
    bool is_unsaved;
    char file[PATH_MAX]; /* empty if there is none yet */
    struct stat seen;    /* of the file as it was last read or written; zeros if it was not there */
    bool file_has_more;  /* such as comments or other columns, which saving would drop */
} KeyFrames;

/* A file that does not exist is left to be created by saving. */
WeftStatus key_frames_load(KeyFrames *keys, const char *name, WeftError *error);
void key_frames_release(KeyFrames *keys);

/* Whether saving would replace anything but what was last read or written here. */
bool key_frames_file_has_changed(const KeyFrames *keys);

/* Writes the keys, which are in the level `from`, as they are in the level `to`. */
WeftStatus key_frames_save(KeyFrames *keys, const double from[3], const double to[3],
                           WeftError *error);

/* The frame that is nearest to a key. */
int64_t key_frames_index(const KeyFrames *keys, int key);

/* Returns a key at this frame, or with a `direction` of -1 or 1 the nearest before or after it.
 * Returns -1 if there is none. */
int key_frames_find(const KeyFrames *keys, int64_t frame, int direction);

/* Adds a key, in place of any that this frame has. The others go on showing what they showed. */
WeftStatus key_frames_set(KeyFrames *keys, int64_t frame, WeftKeyFrame look, WeftError *error);

/* False if this frame has no key. */
bool key_frames_remove(KeyFrames *keys, int64_t frame);

/* Where the path looks at this time. */
WeftKeyFrame key_frames_look(const KeyFrames *keys, double time);

/* The keys go on showing what they showed. */
WeftStatus key_frames_change_level(KeyFrames *keys, const double from[3], const double to[3],
                                   WeftError *error);

#endif
