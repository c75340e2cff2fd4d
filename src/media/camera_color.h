/* The colour of camera raw files: their white balance, and the primaries that they are developed
 * to. */
#ifndef WEFT_MEDIA_CAMERA_COLOR_H
#define WEFT_MEDIA_CAMERA_COLOR_H

#include <weft/demosaic.h>
#include <weft/media.h>

/* The `sensor` of a source's info always points to the start of one of these. */
typedef struct CameraSensor {
    WeftSensor sensor;
    int colors[4];      /* Red, green or blue, for each site of the sensor's arrays. */
    int primaries;      /* The H.273 code of those that the matrix leads to. */
    double daylight[3]; /* The gains that make daylight white. */
} CameraSensor;

static inline bool gives_white_balance(const WeftReaderParams *params) {
    return params->white_balance[0] || params->white_balance[1] || params->white_balance[2];
}

/* Gives a sensor the white balance, the exposure and the primaries that the caller asks for. */
WeftStatus camera_color_adjust(CameraSensor *camera, const WeftReaderParams *params,
                               WeftError *error);

/* Balances up to WEFT_MAX_CAMERAS sensors for one light. That is the light of `anchor`, or if that
 * is NULL, the median of them all. */
void camera_color_match(CameraSensor *const *cameras, int count, CameraSensor *anchor);

#endif
