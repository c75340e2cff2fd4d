/* What weft/telemetry.h promises of readings, from any source. */
#ifndef WEFT_TESTS_FUZZ_READINGS_H
#define WEFT_TESTS_FUZZ_READINGS_H

#include <math.h>
#include <weft/telemetry.h>

static inline bool log_is_sound(const WeftReading *readings, int count) {
    for (int index = 0; index < count; index++) {
        const double *value = readings[index].value;
        if (!isfinite(readings[index].time + value[0] + value[1] + value[2]) ||
            (index && readings[index].time <= readings[index - 1].time))
            return false;
    }
    return true;
}

static inline bool readings_are_sound(const WeftTelemetry *telemetry) {
    return log_is_sound(telemetry->rates, telemetry->rate_count) &&
           log_is_sound(telemetry->forces, telemetry->force_count) &&
           telemetry->readout_time >= 0 && telemetry->readout_time < 1 &&
           telemetry->readout <= WEFT_READOUT_LEFTWARDS;
}

#endif
