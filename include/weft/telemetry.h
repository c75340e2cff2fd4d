/* What a camera stores beside its pictures: its lenses' calibration and its sensors' readings.
 *
 * This is part of libweft-media. docs/telemetry.md says what is read from each camera. */
#ifndef WEFT_TELEMETRY_H
#define WEFT_TELEMETRY_H

#include <weft/stitch.h>

/* `time` is in seconds, from the middle of the exposure of the first frame's middle row. `value` is
 * in the axes of the first lens's picture as it is stored: x is right, y is down and z is ahead.
 * The size of this struct is fixed. */
typedef struct WeftReading {
    double time, value[3];
} WeftReading;

/* What the file lacks is 0 or NULL. Later releases append fields. */
typedef struct WeftTelemetry {
    const char *source; /* the kind of data, such as "Insta360" or "GPMF" */

    /* Whether this is a 360 camera's own, unstitched file. If so, these name what
     * weft_reader_open must open to get all of its pictures, with the first lens's first: the file
     * itself, a further track, or a partner file. */
    bool is_unstitched;
    int input_count;
    const char *const *inputs;
    /* The stored calibration, with the camera upright. Its sources are those inputs. */
    const WeftRig *rig;
    /* Where no calibration is stored, the first lens has this roll if the camera is upright. */
    double roll;

    /* Both are in the order of time. Turning rates are right-handed, in radians a second. Specific
     * force is in m/s^2, and points up at rest. */
    int rate_count, force_count;
    const WeftReading *rates, *forces;

    double readout_time; /* seconds from a frame's first row to its last */
    WeftReadout readout;
    bool is_stabilised; /* The camera stabilised the pictures, and the gyro does not fit them. */
} WeftTelemetry;

/* Reads the telemetry of an input that is named as for weft_reader_open. If it has none, as a pipe
 * has none, `telemetry` becomes NULL. Damaged data is left out, with a warning. It is an error if a
 * partner file is missing, unless `alone` is set, which says that the caller names the inputs.
 * `inputs` then lacks the partner, and the rig's camera for it has no path. `warn` may be NULL. */
WEFT_API WeftStatus weft_telemetry_read(const char *name, bool alone, WeftWarn warn, void *user,
                                        WeftTelemetry **telemetry, WeftError *error);

/* NULL is fine. */
WEFT_API void weft_telemetry_free(WeftTelemetry *telemetry);

#endif
