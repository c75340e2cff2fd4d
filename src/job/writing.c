#include "job/writing.h"

#include "job/cube_faces.h"
#include "job/job.h"
#include "job/view.h"

#include <string.h>

/* Returns an input's own time at the next frame. */
static double time_in_input(const Inputs *inputs, int index) {
    if (inputs->infos[index]->still)
        return 0;
    return weft_timeline_info(inputs->timeline)->origins[index] +
           (double)inputs_passed(inputs) * inputs_period(inputs);
}

/* Returns the input whose sound is written, or -1 if there is none. */
static int choose_sound(const WeftJob *job) {
    const int wanted = job->settings.params.sound;
    for (int index = 0; index < job->inputs.count; index++)
        if (wanted ? index + 1 == wanted : job->inputs.infos[index]->has_sound)
            return index;
    return -1;
}

/* Many files have a comment and nothing else, so that counts for less. */
static int rank_tags(const WeftMediaInfo *info) {
    const char *const *tags = info->metadata;
    return !tags || !*tags ? 0 : !tags[1] && strstr(*tags, "comment=") == *tags ? 1 : 2;
}

/* Returns the first input that has tags. HDR's levels come with the tags, so a later input counts
 * only if it has the transfer of the first, as the output does. */
static int choose_tags(const Inputs *inputs) {
    enum { TRANSFER_PQ = 16, TRANSFER_HLG = 18 };
    const int transfer = inputs->infos[0]->picture.color.transfer;
    const bool is_hdr = transfer == TRANSFER_PQ || transfer == TRANSFER_HLG;
    int chosen = 0;
    for (int index = 1; index < inputs->count; index++)
        if (rank_tags(inputs->infos[index]) > rank_tags(inputs->infos[chosen]) &&
            (!is_hdr || inputs->infos[index]->picture.color.transfer == transfer))
            chosen = index;
    return chosen;
}

/* Gives the directions, in the rig, of the front, the left and the top of a pose. */
static void axes_of_pose(double yaw, double pitch, double roll, double axes[3][3]) {
    WeftView sphere;
    weft_view_defaults(&sphere, sizeof sphere);
    sphere.yaw = yaw;
    sphere.pitch = pitch;
    sphere.roll = roll;
    const double horizon = sphere.height / 2.0 - 0.5, *front = axes[0], *left = axes[1];
    weft_view_to_direction(&sphere, sphere.width / 2.0 - 0.5, horizon, axes[0]);
    weft_view_to_direction(&sphere, sphere.width / 4.0 - 0.5, horizon, axes[1]);
    for (int axis = 0; axis < 3; axis++)
        axes[2][axis] = front[(axis + 1) % 3] * left[(axis + 2) % 3] -
                        front[(axis + 2) % 3] * left[(axis + 1) % 3];
}

/* The sound of a finished sphere is aligned with that picture. Any other is taken to be aligned
 * with the rig, since a lens's pose includes how its sensor is mounted. */
static void find_sound_rotation(const WeftJob *job, int input, double rotation[9]) {
    WeftCamera carrier = {0};
    for (int index = 0; index < weft_rig_camera_count(job->rig); index++) {
        WeftCamera camera;
        weft_rig_get_camera(job->rig, index, &camera, sizeof camera);
        if (job->position.sources[index] == input && camera.lens == WEFT_LENS_EQUIRECT)
            carrier = camera;
    }
    double heard[3][3], shown[3][3];
    axes_of_pose(carrier.yaw, carrier.pitch, carrier.roll, heard);
    axes_of_pose(job->view.yaw, job->view.pitch, job->view.roll, shown);
    for (int entry = 0; entry < 9; entry++) {
        const double *row = shown[entry / 3], *column = heard[entry % 3];
        rotation[entry] = row[0] * column[0] + row[1] * column[1] + row[2] * column[2];
    }
}

/* The tags can say that a video is only a part of a sphere, but VLC and others ignore that and
 * stretch it over the whole. So a part that does not go all the way round is better left flat. */
static bool should_tag(WeftJob *job, const char *name, const WeftView *view) {
    const WeftTagging tagging = job->settings.params.tagging;
    const bool has_tag =
        view->projection == WEFT_PROJECTION_EQUIRECT ||
        (view->projection == WEFT_PROJECTION_CUBEMAP && weft_writer_is_video(name));
    if (tagging == WEFT_TAGGING_ALWAYS && !has_tag) {
        log_line(&job->log, WEFT_LOG_WARNING, "%s: there is no tag for %s here; try equirect", name,
                 weft_projection_name(view->projection));
        return false;
    }
    if (tagging != WEFT_TAGGING_AUTO || !job->rig || view->projection != WEFT_PROJECTION_EQUIRECT ||
        !weft_writer_is_video(name))
        return tagging != WEFT_TAGGING_NONE;
    const WeftRect window = weft_view_window(view);
    const double across = view->hfov * (window.right - window.left) / view->width;
    const double down = view->hfov * (window.bottom - window.top) / view->width / view->stretch;
    if (across < 359)
        log_line(&job->log, WEFT_LOG_VERBOSE,
                 "%s: it covers only %.0f degrees, so it is left for players to show flat; for "
                 "those that can show a part of a sphere, ask for the tag",
                 name, across);
    else if (down < 170)
        log_line(&job->log, WEFT_LOG_INFO,
                 "%s: it is %.0f degrees high, and some players will stretch it to the poles; "
                 "for those, leave the tag off",
                 name, down);
    return across >= 359;
}

WeftStatus writing_open(WeftJob *job, int output, bool settles, WeftWriter **writer,
                        WeftError *error) {
    const char *name = job->settings.params.outputs[output];
    const bool is_face = job->settings.splits_faces;
    const WeftImage face = cube_face(job->pictures, 0);
    const WeftImage *picture = is_face ? &face : &job->pictures[output];
    WeftWriterParams params = job->settings.writing;
    params.rate = job->info.rate;
    const int tagged = choose_tags(&job->inputs);
    params.metadata = job->inputs.readers[tagged];
    params.metadata_start = time_in_input(&job->inputs, tagged);
    const int sound = choose_sound(job);
    double rotation[9];
    if (sound >= 0) {
        params.sound = job->inputs.readers[sound];
        params.sound_start = time_in_input(&job->inputs, sound);
    }
    WeftView view;
    params.view = job->info.view;
    if (job->rig) {
        view = view_at_size(&job->view, picture->width, picture->height);
        params.view = &view;
        find_sound_rotation(job, sound, rotation);
        params.sound_rotation = rotation;
    }
    if (is_face || (params.view && !should_tag(job, name, params.view)))
        params.view = NULL;
    if (output == 0)
        params.placement = job->placement;
    if (job->pixel_aspect > 0)
        params.pixel_aspect = job->pixel_aspect;
    params.device = job->info.device;
    params.lends_on_device = true;
    params.settles = settles;
    params.warn = log_warning;
    params.stop = log_should_stop;
    params.user = &job->log;
    return weft_writer_open(name, picture, &params, writer, error);
}
