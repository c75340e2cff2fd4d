#include "job/sensor.h"

#include "job/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static WeftStatus read_log_beside(WeftJob *job, WeftError *error) {
    Sensor *sensor = &job->aim.sensor;
    const char *video = own_file_name(job), *dot = strrchr(video, '.');
    char *name;
    if (!dot || strchr(dot, '/') || job->inputs.still)
        return WEFT_OK;
    if (asprintf(&name, "%.*s.gcsv", (int)(dot - video), video) < 0)
        return FAIL_MEMORY(error);
    sensor->beside = name;
    if (access(name, F_OK))
        memcpy(name + (dot - video), ".GCSV", sizeof ".GCSV");
    if (access(name, F_OK))
        return WEFT_OK;
    sensor->name = name;
    return motion_file_read(name, &sensor->file, error);
}

/* A picture that is already a sphere, or part of one, no longer has the sensor's rows. */
static bool has_sensor_rows(const WeftCamera *camera) {
    const WeftLensModel model = camera->intrinsics.model;
    return model ? model <= WEFT_LENS_MODEL_EXTENDED_MEI
                 : camera->lens != WEFT_LENS_EQUIRECT && camera->lens != WEFT_LENS_CYLINDRICAL;
}

static void take_readout(const WeftCamera *camera, WeftTelemetry *log) {
    const double *time = camera->readout;
    log->readout_time = fabs(time[0] + time[1]);
    log->readout = time[0] > 0   ? WEFT_READOUT_RIGHTWARDS
                   : time[0] < 0 ? WEFT_READOUT_LEFTWARDS
                   : time[1] < 0 ? WEFT_READOUT_UPWARDS
                                 : WEFT_READOUT_DOWNWARDS;
}

WeftStatus sensor_choose(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    Sensor *sensor = &job->aim.sensor;
    sensor->name = params->motion == WEFT_MOTION_FILE ? params->motion_file : own_file_name(job);
    if (job->telemetry)
        sensor->log = *job->telemetry;
    if (params->motion <= WEFT_MOTION_AUTO && !sensor->log.rate_count)
        TRY(read_log_beside(job, error));
    if (sensor->file.telemetry.source) {
        if (sensor->file.wild_count)
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: its gyro has wild readings, which are left out: %d", sensor->name,
                     sensor->file.wild_count);
        const WeftTelemetry own = sensor->log;
        sensor->log = sensor->file.telemetry;
        if (!sensor->log.readout_time && !own.is_stabilised) {
            sensor->log.readout_time = own.readout_time;
            sensor->log.readout = own.readout;
        }
    }
    if (params->motion == WEFT_MOTION_PICTURES)
        sensor->log.rate_count = sensor->log.force_count = 0;
    if (sensor->log.is_stabilised && sensor->log.rate_count) {
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: the camera has steadied its pictures, which no longer follow its gyro; the "
                 "pictures are used instead",
                 sensor->name);
        sensor->log.rate_count = 0;
    }
    WeftCamera first;
    weft_rig_get_camera(job->rig, 0, &first, sizeof first);
    if (!sensor->log.readout_time)
        take_readout(job->lenses.count ? &job->lenses.items->camera : &first, &sensor->log);
    if (sensor->log.is_stabilised || !has_sensor_rows(&first))
        sensor->log.readout_time = 0;
    const Matrix3 to_first = matrix_from_pose(first.yaw, first.pitch, first.roll);
    sensor->gyro =
        (Gyro){.log = &sensor->log,
               .to_rig = sensor->file.is_in_rig_axes ? job->aim.level : matrix_transpose(&to_first),
               .offset = isnan(params->motion_offset) ? 0 : params->motion_offset};
    /* A logger that has no accelerometer may write zeros in its place. */
    const Force force = gyro_force(&sensor->gyro, -INFINITY, INFINITY);
    if (!force.scatter && !vector_dot(force.mean, force.mean))
        sensor->log.force_count = 0;
    return WEFT_OK;
}

void sensor_release(Sensor *sensor) {
    motion_file_free(&sensor->file);
    free(sensor->bridges);
    free(sensor->beside);
}
