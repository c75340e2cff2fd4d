#include "base/vector.h"
#include "job/describe.h"

#include <weft/telemetry.h>

static void describe_log(Printer *printer, const char *key, const WeftReading *readings,
                         int count) {
    if (!count)
        return;
    const double start = readings[0].time, end = readings[count - 1].time;
    printer_open_group(printer, key);
    printer_number(printer, "readings", count);
    if (count > 1) {
        printer_number(printer, "rate", (count - 1) / (end - start));
        printer_number(printer, "start", start);
        printer_number(printer, "end", end);
    }
    printer_close(printer);
}

/* Shows the mean of the forces, in the axes of the upright camera. */
static void describe_down(Printer *printer, const WeftTelemetry *telemetry) {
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
        printer_numbers(printer, "down", down, 3);
}

static void describe_stored(Printer *printer, const WeftTelemetry *telemetry) {
    static const char *const readouts[] = {"downwards", "upwards", "rightwards", "leftwards"};
    printer_text(printer, "source", telemetry->source);
    printer_flag(printer, "unstitched", telemetry->is_unstitched);
    if (telemetry->input_count) {
        printer_open_list(printer, "inputs");
        for (int index = 0; index < telemetry->input_count; index++)
            printer_text(printer, NULL, telemetry->inputs[index]);
        printer_close(printer);
    }
    if (telemetry->rig)
        describe_cameras(printer, telemetry->rig);
    printer_known(printer, "roll", telemetry->roll);
    describe_log(printer, "gyro", telemetry->rates, telemetry->rate_count);
    describe_log(printer, "accelerometer", telemetry->forces, telemetry->force_count);
    describe_down(printer, telemetry);
    printer_known(printer, "readout_time", telemetry->readout_time);
    if (telemetry->readout_time > 0)
        printer_text(printer, "readout", readouts[telemetry->readout]);
    printer_flag(printer, "stabilised", telemetry->is_stabilised);
}

/* A file whose partner is missing can still be described, with that as a warning. */
static void warn_of_missing_partner(const char *name, Warnings *warnings) {
    WeftTelemetry *telemetry;
    WeftError error;
    if (weft_telemetry_read(name, false, NULL, NULL, &telemetry, &error))
        warnings_keep(warnings, error.message);
    weft_telemetry_free(telemetry);
}

WeftStatus describe_telemetry(Printer *printer, const char *name, const WeftReaderParams *params,
                              WeftError *error) {
    Warnings warnings = {.params = params};
    WeftTelemetry *telemetry;
    const WeftStatus status =
        weft_telemetry_read(name, true, warnings_keep, &warnings, &telemetry, error);
    if (telemetry) {
        printer_open_group(printer, "telemetry");
        describe_stored(printer, telemetry);
        printer_close(printer);
        if (telemetry->input_count == 1)
            warn_of_missing_partner(name, &warnings);
    }
    describe_warnings(printer, &warnings);
    weft_telemetry_free(telemetry);
    return status;
}
