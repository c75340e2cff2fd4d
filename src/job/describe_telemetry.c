#include "base/vector.h"
#include "job/describe.h"

#include <weft/telemetry.h>

static void describe_log(Facts *facts, const char *key, const WeftReading *readings, int count) {
    if (!count)
        return;
    const double start = readings[0].time, end = readings[count - 1].time;
    facts_open_group(facts, key);
    facts_number(facts, "readings", count);
    if (count > 1) {
        facts_number(facts, "rate", (count - 1) / (end - start));
        facts_number(facts, "start", start);
        facts_number(facts, "end", end);
    }
    facts_close(facts);
}

/* Shows the mean of the forces, in the axes of the upright camera. */
static void describe_down(Facts *facts, const WeftTelemetry *telemetry) {
    double down[3] = {0};
    for (int index = 0; index < telemetry->force_count; index++)
        for (int axis = 0; axis < 3; axis++)
            down[axis] -= telemetry->forces[index].value[axis];
    WeftCamera first = {.roll = telemetry->roll};
    if (telemetry->rig)
        weft_rig_get_camera(telemetry->rig, 0, &first, sizeof first);
    const Matrix3 pose = matrix_from_pose(first.yaw, first.pitch, first.roll);
    matrix_undo(&pose, down, down);
    if (vector_normalize(down))
        facts_numbers(facts, "down", down, 3);
}

static void describe_stored(Facts *facts, const WeftTelemetry *telemetry) {
    static const char *const readouts[] = {"downwards", "upwards", "rightwards", "leftwards"};
    facts_text(facts, "source", telemetry->source);
    facts_flag(facts, "unstitched", telemetry->is_unstitched);
    if (telemetry->input_count) {
        facts_open_list(facts, "inputs");
        for (int index = 0; index < telemetry->input_count; index++)
            facts_text(facts, NULL, telemetry->inputs[index]);
        facts_close(facts);
    }
    if (telemetry->rig)
        describe_cameras(facts, telemetry->rig);
    facts_known(facts, "roll", telemetry->roll);
    describe_log(facts, "gyro", telemetry->rates, telemetry->rate_count);
    describe_log(facts, "accelerometer", telemetry->forces, telemetry->force_count);
    describe_down(facts, telemetry);
    facts_known(facts, "readout_time", telemetry->readout_time);
    if (telemetry->readout_time > 0)
        facts_text(facts, "readout", readouts[telemetry->readout]);
    facts_flag(facts, "stabilised", telemetry->is_stabilised);
}

/* A file whose partner is missing can still be described, with that as a warning. */
static void warn_of_missing_partner(const char *name, Warnings *warnings) {
    WeftTelemetry *telemetry;
    WeftError error;
    if (weft_telemetry_read(name, false, NULL, NULL, &telemetry, &error))
        warnings_keep(warnings, error.message);
    weft_telemetry_free(telemetry);
}

WeftStatus describe_telemetry(Facts *facts, const char *name, const WeftReaderParams *params,
                              WeftError *error) {
    Warnings warnings = {.params = params};
    WeftTelemetry *telemetry;
    const WeftStatus status =
        weft_telemetry_read(name, true, warnings_keep, &warnings, &telemetry, error);
    if (telemetry) {
        facts_open_group(facts, "telemetry");
        describe_stored(facts, telemetry);
        facts_close(facts);
        if (telemetry->input_count == 1)
            warn_of_missing_partner(name, &warnings);
    }
    describe_warnings(facts, &warnings);
    weft_telemetry_free(telemetry);
    return status;
}
