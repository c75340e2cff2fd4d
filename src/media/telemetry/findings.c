#include "media/telemetry/findings.h"

#include "base/lens_models.h"
#include "base/util.h"

#include <stdio.h>

/* Logs start a little before the first frame, and end a little after the last. */
#define MARGIN_SECONDS 10.0
#define MAX_SECONDS 1e6
#define MAX_READOUT_SECONDS 0.5

Findings *findings_create(WeftWarn warn, void *user) {
    Findings *findings = calloc(1, sizeof *findings);
    if (findings) {
        findings->own_lens = -1;
        findings->warn = warn;
        findings->user = user;
    }
    return findings;
}

void weft_telemetry_free(WeftTelemetry *telemetry) {
    Findings *findings = (Findings *)telemetry;
    if (!findings)
        return;
    free(findings->rates.readings);
    free(findings->forces.readings);
    free(findings->inputs[0]);
    free(findings->inputs[1]);
    weft_rig_destroy(findings->rig);
    free(findings);
}

/* Where two chapters' logs overlap, each serves its own chapter. */
static void join_log(Findings *findings, Log *log) {
    if (!log_has_grown(log))
        return;
    WeftReading *added = log->readings + log->earlier;
    int count = readings_sort(added, log->count - log->earlier), kept = log->earlier;
    const int sound = log == &findings->rates ? rates_drop_wild(added, count) : count;
    findings->is_log_damaged |= sound < count;
    count = sound;
    const double border = MAX(findings->start, added->time);
    while (kept && log->readings[kept - 1].time >= border)
        kept--;
    /* A log that ends early leaves the rest of its chapter to the next one. */
    const double last = kept ? log->readings[kept - 1].time : -INFINITY;
    for (; count && (kept < log->earlier ? added->time < border : added->time <= last); count--)
        added++;
    memmove(log->readings + kept, added, (size_t)count * sizeof *added);
    log->earlier = log->count = kept + count;
}

void findings_end_chapter(Findings *findings) {
    join_log(findings, &findings->rates);
    join_log(findings, &findings->forces);
    if (findings->is_log_damaged)
        FINDINGS_WARN(findings, "its motion data is damaged; what cannot be read is left out");
    findings->is_log_damaged = false;
    findings->start += findings->file->duration;
    findings->chapter++;
}

static bool make_room(Findings *findings, Log *log) {
    if (log->count < log->room)
        return true;
    findings->is_too_long |= log->count == MAX_READINGS;
    if (findings->is_too_long || findings->lacks_memory)
        return false;
    const int room = MAX(2 * log->room, 256);
    WeftReading *readings = realloc(log->readings, (size_t)room * sizeof *readings);
    findings->lacks_memory = !readings;
    if (readings)
        *log = (Log){readings, log->count, room, log->earlier};
    return readings;
}

void findings_add(Findings *findings, Log *log, double time, const Matrix3 *axes,
                  const double value[3]) {
    const CameraFile *file = findings->file;
    WeftReading reading = {.time = findings->start + time};
    matrix_apply(axes, value, reading.value);
    for (int turn = 0; turn < file->quarter_turns; turn++)
        vector_set(reading.value, -reading.value[1], reading.value[0], reading.value[2]);
    if (!reading_is_possible(&reading)) {
        findings->is_log_damaged = true;
        return;
    }
    const double last = file->duration > 0 ? file->duration + MARGIN_SECONDS : MAX_SECONDS;
    if (time >= -MARGIN_SECONDS && time <= last && make_room(findings, log))
        log->readings[log->count++] = reading;
}

void findings_add_turn(Findings *findings, const Matrix3 *axes, Orientation *last, double time,
                       const Matrix3 *rotation) {
    if (isnan(rotation->rows[0][0]) || (last->is_set && !(time > last->time)))
        return;
    if (last->is_set) {
        double turn[3], rate[3] = {0};
        rotation_between(&last->rotation, rotation, turn);
        vector_add(rate, 1 / (time - last->time), turn);
        findings_add(findings, &findings->rates, (last->time + time) / 2, axes, rate);
    }
    *last = (Orientation){true, time, *rotation};
}

void findings_add_down(Findings *findings, const Matrix3 *axes, const double down[3]) {
    double force[3] = {down[0], down[1], down[2]};
    if (!vector_normalize(force))
        return;
    vector_set(force, -GRAVITY * force[0], -GRAVITY * force[1], -GRAVITY * force[2]);
    findings_add(findings, &findings->forces, 0, axes, force);
}

void findings_read_track(Findings *findings, const char *format, PacketVisitor *visit,
                         void *context) {
    const CameraFile *file = findings->file;
    if (camera_file_has_track(file, format) &&
        !file->read_track(file->path, format, visit, context))
        findings->is_log_damaged = true;
}

void findings_set_readout(Findings *findings, double seconds) {
    static const WeftReadout turned[] = {WEFT_READOUT_DOWNWARDS, WEFT_READOUT_LEFTWARDS,
                                         WEFT_READOUT_UPWARDS, WEFT_READOUT_RIGHTWARDS};
    /* The rows of a cube's faces are not those of a sensor. */
    const bool has_faces = lens_model(findings->cameras[0].intrinsics.model)->is_face;
    if (!has_faces && seconds > 0 && seconds <= MAX_READOUT_SECONDS) {
        findings->telemetry.readout_time = seconds;
        findings->telemetry.readout = turned[findings->file->quarter_turns];
    }
}

WeftCamera *findings_add_camera(Findings *findings, int input) {
    findings->camera_inputs[findings->camera_count] = input;
    WeftCamera *camera = &findings->cameras[findings->camera_count++];
    weft_camera_defaults(camera, sizeof *camera);
    camera->width = findings->file->width;
    camera->height = findings->file->height;
    return camera;
}

static bool name_input(Findings *findings, int input, const char *const names[2]) {
    const Layout layout = findings->layout;
    const char *name = names[layout == LAYOUT_TWO_FILES ? input : 0];
    const bool is_second_track = layout == (input ? LAYOUT_TWO_TRACKS : LAYOUT_REVERSED_TRACKS);
    if (!name || (input && layout == LAYOUT_ONE_FRAME))
        return true;
    if (asprintf(&findings->inputs[input], "%s%s", name, is_second_track ? "#1" : "") >= 0)
        return true;
    findings->inputs[input] = NULL;
    return false;
}

static WeftStatus make_rig(Findings *findings, WeftError *error) {
    TRY(weft_rig_create(&findings->rig, error));
    for (int index = 0; index < findings->camera_count; index++)
        TRY(weft_rig_add_camera(findings->rig, &findings->cameras[index],
                                findings->inputs[findings->camera_inputs[index]], error));
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = ROUND_UP(findings->sphere_width, 4);
    view.height = view.width / 2;
    view.yaw = findings->sphere_yaw;
    return weft_rig_set_view(findings->rig, &view, error);
}

static WeftStatus finish_rig(Findings *findings, const char *name, WeftError *error) {
    WeftError cause;
    const WeftStatus status = make_rig(findings, &cause);
    if (status == WEFT_ERROR_MEMORY)
        return FAIL_MEMORY(error);
    if (status)
        report_warning(findings->warn, findings->user, name,
                       "its stored calibration is damaged, and is left out: %s", cause.message);
    else
        findings->telemetry.rig = findings->rig;
    return WEFT_OK;
}

static void finish_log(const Log *log, bool is_dropped, const WeftReading **readings, int *count) {
    *count = is_dropped ? 0 : log->count;
    *readings = *count ? log->readings : NULL;
}

WeftStatus findings_finish(Findings *findings, const char *const names[2], WeftError *error) {
    WeftTelemetry *telemetry = &findings->telemetry;
    const char *name = names[0] ? names[0] : names[1];
    if (findings->lacks_memory)
        return FAIL_MEMORY(error);
    if (findings->is_too_long)
        report_warning(findings->warn, findings->user, name,
                       "its motion data is past the limit of %d readings, and is left out",
                       MAX_READINGS);
    finish_log(&findings->rates, findings->is_too_long, &telemetry->rates, &telemetry->rate_count);
    finish_log(&findings->forces, findings->is_too_long, &telemetry->forces,
               &telemetry->force_count);
    if (!findings->layout)
        return WEFT_OK;
    if (!name_input(findings, 0, names) || !name_input(findings, 1, names))
        return FAIL_MEMORY(error);
    telemetry->is_unstitched = true;
    telemetry->input_count = !!findings->inputs[0] + !!findings->inputs[1];
    telemetry->inputs = (const char *const *)findings->inputs + !findings->inputs[0];
    return findings->camera_count ? finish_rig(findings, name, error) : WEFT_OK;
}
