/* The real numbers of an `i` line, which can be links, and where a camera keeps them. */
#ifndef WEFT_RIG_PTO_KEYS_H
#define WEFT_RIG_PTO_KEYS_H

#include <weft/rig.h>

enum { CAMERA_NUMBERS = 25 };

typedef enum KeyGroup {
    KEY_OF_SHOT,
    KEY_OF_LENS,       /* a link says that two cameras have one lens */
    KEY_OF_VIGNETTING, /* likewise, and it counts only beside Vm5 */
} KeyGroup;

typedef struct CameraKey {
    const char *name;
    size_t offset;
    KeyGroup group;
    double least, most;
} CameraKey;

extern const CameraKey camera_keys[CAMERA_NUMBERS];

static inline double *camera_number_at(WeftCamera *camera, int key) {
    return (double *)((char *)camera + camera_keys[key].offset);
}

static inline double camera_number(const WeftCamera *camera, int key) {
    return *(const double *)((const char *)camera + camera_keys[key].offset);
}

#endif
