#include "job/sound.h"

#include "job/flight.h"
#include "job/job.h"

#include <string.h>

int sound_input(const WeftJob *job) {
    const int wanted = job->settings.params.sound;
    for (int index = 0; index < job->inputs.count; index++)
        if (wanted ? index + 1 == wanted : job->inputs.infos[index]->has_sound)
            return index;
    return -1;
}

/* The sound of a finished sphere is aligned with that picture. Any other is taken to be aligned
 * with the rig as it was before levelling, since a lens's pose includes how its sensor is mounted.
 */
static Matrix3 microphone_to_rig(const WeftJob *job) {
    const int input = sound_input(job);
    Matrix3 to_rig = job->aim.level;
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++)
        if (job->position.sources[index] == input && camera.lens == WEFT_LENS_EQUIRECT) {
            const Matrix3 from_rig = matrix_from_pose(camera.yaw, camera.pitch, camera.roll);
            to_rig = matrix_transpose(&from_rig);
        }
    return to_rig;
}

void sound_rotation(const WeftJob *job, const WeftJobFrame *frame, double rotation[9]) {
    /* The axes of sound point to the front, to the left and up. */
    const Matrix3 to_sound = {{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}};
    const WeftView *view = frame ? frame->view : &job->view;
    Matrix3 to_rig = IDENTITY;
    if (frame)
        memcpy(to_rig.rows, frame->to_rig, sizeof to_rig.rows);
    const Matrix3 steps[] = {microphone_to_rig(job), matrix_transpose(&to_rig),
                             matrix_from_pose(view->yaw, view->pitch, view->roll), to_sound};
    Matrix3 turn = matrix_transpose(&to_sound);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
        turn = matrix_product(&steps[step], &turn);
    memcpy(rotation, turn.rows, sizeof turn.rows);
}

/* Players show any other projection flat, and take ambisonic channels for loudspeakers then. */
static bool is_played_as_sphere(WeftProjection projection) {
    return projection == WEFT_PROJECTION_EQUIRECT || projection == WEFT_PROJECTION_CUBEMAP ||
           projection == WEFT_PROJECTION_EAC;
}

uint64_t sound_flags(const WeftJob *job) {
    const bool is_flat_clip =
        (job->settings.reframes || job->settings.params.path) &&
        (!is_played_as_sphere(job->view.projection) || flight_zooms_sphere(job));
    return (aim_is_moving(job) ? WEFT_SOUND_MOVES : 0) | (is_flat_clip ? WEFT_SOUND_STEREO : 0);
}
