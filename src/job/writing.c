#include "job/writing.h"

#include "base/view_size.h"
#include "job/flight.h"
#include "job/job.h"
#include "job/outputs.h"
#include "job/sound.h"

#include <string.h>

/* Returns an input's own time at the next frame. */
static double time_in_input(const Inputs *inputs, int index) {
    if (inputs->infos[index]->still)
        return 0;
    return weft_timeline_info(inputs->timeline)->origins[index] +
           (double)inputs_passed(inputs) * inputs_period(inputs);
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

/* The tags can say that a video is only a part of a sphere, but VLC and others ignore that and
 * stretch it over the whole. So a part that does not go all the way round is better left flat. */
static bool should_tag(WeftJob *job, const char *name, const WeftView *view) {
    const WeftTagging tagging = job->settings.params.tagging;
    /* A page has no tag, and needs the view to show the picture at all. */
    if (output_is_page(name))
        return true;
    const bool has_tag =
        view->projection == WEFT_PROJECTION_EQUIRECT ||
        (view->projection == WEFT_PROJECTION_CUBEMAP && weft_writer_is_video(name));
    if (tagging == WEFT_TAGGING_ALWAYS && !has_tag) {
        log_line(&job->log, WEFT_LOG_WARNING, "%s: there is no tag for %s here; try equirect", name,
                 weft_projection_name(view->projection));
        return false;
    }
    if (tagging != WEFT_TAGGING_NONE && flight_zooms_sphere(job)) {
        log_line(&job->log, tagging == WEFT_TAGGING_ALWAYS ? WEFT_LOG_WARNING : WEFT_LOG_INFO,
                 "%s: the path zooms it, so it is not tagged as a sphere", name);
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

/* A filter turns nothing. A sphere that is turned only about the vertical, and only once, still has
 * a heading. */
static bool keeps_pose(const WeftJob *job) {
    return job_is_filter(job) || (job->follows_tag && !job->view.pitch && !job->view.roll &&
                                  !aim_has_turned_rig(job) && !aim_is_moving(job));
}

WeftStatus writing_open(WeftJob *job, int output, bool settles, WeftWriter **writer,
                        WeftError *error) {
    const char *name = job->settings.params.outputs[output];
    const WeftImage picture = output_picture(job, output);
    WeftWriterParams params = output_writing(job, output);
    params.rate = job->info.rate;
    const int tagged = choose_tags(&job->inputs);
    params.metadata = job->inputs.readers[tagged];
    params.metadata_start = time_in_input(&job->inputs, tagged);
    const int sound = sound_input(job);
    double rotation[9];
    if (sound >= 0) {
        params.sound = job->inputs.readers[sound];
        params.sound_start = time_in_input(&job->inputs, sound);
    }
    WeftView view;
    params.view = job->info.view;
    if (job->rig) {
        view = view_at_size(&job->view, picture.width, picture.height);
        params.view = &view;
        sound_rotation(job, NULL, rotation);
        params.sound_rotation = rotation;
        params.sound_flags = sound_flags(job);
    }
    if (job->settings.splits_faces || (params.view && !should_tag(job, name, params.view)))
        params.view = NULL;
    params.keeps_pose = keeps_pose(job);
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
    return weft_writer_open(name, &picture, &params, writer, error);
}
