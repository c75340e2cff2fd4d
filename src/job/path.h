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

const char *key_value_name(KeyValue which);

/* As weft_path_load, but it warns of a column that it ignores, and gives each key's line. Release
 * those with free(), even after a failure. `log` and `lines` may be NULL. */
WeftStatus path_read(const char *name, Log *log, WeftKeyFrame **keys, int **lines, int *count,
                     WeftError *error);

/* Refuses a key that the view cannot take. Without a view, the limits are the whole sphere's. */
WeftStatus path_check_key(WeftKeyFrame key, const WeftView *view, WeftError *error);

#endif
