/* The floating-point fields of an `i` line, which can be links such as `v=0`, and where a
 * WeftCamera stores them. */
#ifndef WEFT_RIG_PTO_KEYS_H
#define WEFT_RIG_PTO_KEYS_H

#include <weft/rig.h>

enum { CAMERA_NUMBERS = 25 };

typedef enum KeyGroup {
    KEY_OF_SHOT,
    KEY_OF_LENS,       /* A link means that two cameras share a lens. */
    KEY_OF_VIGNETTING, /* The same, but the field counts only with Vm5. */
} KeyGroup;

typedef struct CameraKey {
    const char *name;
    size_t offset;
    KeyGroup group;
    double min, max;
} CameraKey;

extern const CameraKey camera_keys[CAMERA_NUMBERS];

static inline double *camera_number_at(WeftCamera *camera, int key) {
    return (double *)((char *)camera + camera_keys[key].offset);
}

static inline double camera_number(const WeftCamera *camera, int key) {
    return *(const double *)((const char *)camera + camera_keys[key].offset);
}

#endif
