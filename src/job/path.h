/* Paths, as the job uses them. weft/path.h has the rest. */
#ifndef WEFT_JOB_PATH_H
#define WEFT_JOB_PATH_H

#include "job/log.h"

#include <weft/path.h>

/* What a key frame may set. */
typedef enum KeyValue { KEY_YAW, KEY_PITCH, KEY_ROLL, KEY_HFOV, KEY_VALUES } KeyValue;

static inline double key_value(const WeftKeyFrame *key, KeyValue which) {
    return (const double[]){key->yaw, key->pitch, key->roll, key->hfov}[which];
}

/* As weft_path_load, but it refuses a key that `view` cannot take, and warns of what it ignores.
 * `view` and `log` may be NULL. */
WeftStatus path_read(const char *name, const WeftView *view, Log *log, WeftKeyFrame **keys,
                     int *count, WeftError *error);

#endif
