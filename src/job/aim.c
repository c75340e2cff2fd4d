#include "job/aim.h"

#include "job/job.h"

#include <stdlib.h>
#include <string.h>

WeftStatus aim_read_files(WeftJob *job, WeftError *error) {
    (void)job, (void)error;
    return WEFT_OK;
}

WeftStatus aim_level(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (params->level != WEFT_LEVEL_GIVEN)
        return WEFT_OK;
    job->aim.level = matrix_from_pose(0, params->level_pitch, params->level_roll);
    return weft_rig_rotate(job->rig, 0, params->level_pitch, params->level_roll, error);
}

bool aim_is_moving(const WeftJob *job) {
    return job->aim.key_count || job->aim.stabiliser;
}

WeftStatus aim_frame(WeftJob *job, WeftError *error) {
    Aim *aim = &job->aim;
    WeftJobFrame *frame = &job->position.frame;
    const Matrix3 to_rig = IDENTITY;
    aim->view = job->view;
    frame->view = job->info.view ? &aim->view : NULL;
    memcpy(frame->to_rig, to_rig.rows, sizeof frame->to_rig);
    return aim_is_moving(job) ? weft_stitcher_set_view(job->info.stitcher, &aim->view, error)
                              : WEFT_OK;
}

void aim_release(Aim *aim) {
    free(aim->keys);
}
