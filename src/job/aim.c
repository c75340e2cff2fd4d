#include "job/aim.h"

#include "job/flight.h"
#include "job/job.h"
#include "job/level.h"
#include "job/path.h"
#include "job/stabiliser.h"

#include <stdlib.h>
#include <string.h>

static bool has_motion_by_default(const WeftJob *job) {
    const WeftTelemetry *own = job->telemetry;
    const WeftJobParams *params = &job->settings.params;
    /* A project that is made from a video serves other recordings too, with other tilts. */
    const bool is_one_use = params->kind != WEFT_JOB_CALIBRATE || job->inputs.still;
    return params->motion || (own && own->is_unstitched && own->rate_count + own->force_count &&
                              !has_rig(params) && is_one_use);
}

static WeftStabilise choose_stabilising(const WeftJob *job) {
    const WeftStabilise given = job->settings.params.stabilise;
    return given ? given : has_motion_by_default(job) ? WEFT_STABILISE_FOLLOW : WEFT_STABILISE_NONE;
}

static WeftLevel choose_level(const WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    if (params->level)
        return params->level;
    const bool is_wanted =
        has_motion_by_default(job) || choose_stabilising(job) != WEFT_STABILISE_NONE;
    return is_wanted && isnan(params->roll) ? WEFT_LEVEL_AUTO : WEFT_LEVEL_NONE;
}

static bool stabilises(const WeftJob *job) {
    return choose_stabilising(job) != WEFT_STABILISE_NONE && !job->inputs.still &&
           job->settings.params.kind != WEFT_JOB_CALIBRATE;
}

WeftStatus aim_read_log(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if ((params->motion == WEFT_MOTION_FILE) != (params->motion_file != NULL))
        return FAIL(error, WEFT_ERROR_USAGE, "a motion file and WEFT_MOTION_FILE go together");
    if (!params->motion_file)
        return WEFT_OK;
    return motion_file_read(params->motion_file, &job->aim.sensor.file, error);
}

static bool looks_at_ground(const WeftJob *job) {
    const Settings *settings = &job->settings;
    WeftView view = settings->view;
    if (!settings->stitch.view)
        weft_rig_get_view(job->rig, &view, sizeof view);
    const int given = settings->params.projection;
    return (given == -1 ? (int)view.projection : given) == WEFT_PROJECTION_GROUND;
}

static void note_unsteadied(WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    if (!isnan(params->motion_offset))
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it is neither levelled nor stabilised, so the motion's offset has no effect",
                 job->info.name);
    if (job->own_file.gives_lenses && !job->inputs.still && !params->stabilise &&
        params->kind != WEFT_JOB_CALIBRATE)
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: it has no motion data; to level and steady it by its pictures, ask for that",
                 job->info.name);
}

WeftStatus aim_level(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const WeftLevel level = choose_level(job);
    if (level == WEFT_LEVEL_GIVEN) {
        job->aim.level = matrix_from_pose(0, params->level_pitch, params->level_roll);
        TRY(weft_rig_rotate(job->rig, 0, params->level_pitch, params->level_roll, error));
    }
    if (level != WEFT_LEVEL_AUTO && !stabilises(job)) {
        note_unsteadied(job);
        return WEFT_OK;
    }
    if (!job->inputs.count)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: name its inputs, whose pictures give the level",
                    job->info.name);
    if (looks_at_ground(job))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: a bird's-eye view is tied to the rig's ground, so it can be neither "
                    "levelled nor stabilised",
                    job->info.name);
    TRY(sensor_choose(job, error));
    return stabilises(job) ? WEFT_OK : level_rig(job, error);
}

bool aim_has_turned_rig(const WeftJob *job) {
    return job->aim.level.rows[1][1] < 1;
}

WeftStatus aim_open(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    Aim *aim = &job->aim;
    matrix_to_pose(&aim->level, &job->info.level[0], &job->info.level[1], &job->info.level[2]);
    job->info.stabilises = stabilises(job);
    TRY(flight_check_view(job, error));
    if (job->inputs.timeline)
        TRY(inputs_time_stills(job, params->start, error));
    if (!stabilises(job))
        return WEFT_OK;
    const double start = monotonic_seconds();
    TRY(stabiliser_create(job, choose_stabilising(job) == WEFT_STABILISE_LOCK,
                          choose_level(job) == WEFT_LEVEL_AUTO, &aim->stabiliser, error));
    job->info.stabilises_in_order = stabiliser_needs_past(aim->stabiliser);
    job->info.setup_seconds += monotonic_seconds() - start;
    return WEFT_OK;
}

bool aim_is_moving(const WeftJob *job) {
    return job->aim.key_count || job->aim.stabiliser;
}

WeftStatus aim_frame(WeftJob *job, WeftError *error) {
    Aim *aim = &job->aim;
    WeftJobFrame *frame = &job->position.frame;
    Steadied steadied = {.to_world = IDENTITY};
    aim->view = job->view;
    weft_path_view(aim->keys, aim->key_count, frame->time, &aim->view);
    WeftView in_rig = aim->view;
    if (aim->stabiliser) {
        TRY(stabiliser_step(aim->stabiliser, &steadied, error));
        Matrix3 pose = matrix_from_pose(in_rig.yaw, in_rig.pitch, in_rig.roll);
        pose = matrix_product(&pose, &steadied.to_world);
        matrix_to_pose(&pose, &in_rig.yaw, &in_rig.pitch, &in_rig.roll);
        TRY(weft_stitcher_set_shutter(job->info.stitcher, aim->sensor.log.readout,
                                      steadied.rolls ? steadied.shutter : NULL, error));
    }
    frame->view = job->info.view ? &aim->view : NULL;
    const Matrix3 to_rig = matrix_transpose(&steadied.to_world);
    memcpy(frame->to_rig, to_rig.rows, sizeof frame->to_rig);
    if (job->logo)
        TRY(weft_stitcher_aim_nadir(job->info.stitcher, frame->to_rig, error));
    return aim_is_moving(job) ? weft_stitcher_set_view(job->info.stitcher, &in_rig, error)
                              : WEFT_OK;
}

void aim_release(Aim *aim) {
    stabiliser_destroy(aim->stabiliser);
    sensor_release(&aim->sensor);
    free(aim->keys);
    free(aim->key_lines);
}
