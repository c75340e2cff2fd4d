#include "job/own_file.h"

#include "base/input_name.h"
#include "job/job.h"
#include "job/known_masks.h"
#include "job/named_files.h"

#include <math.h>

static bool is_unstitched(const WeftTelemetry *telemetry) {
    return telemetry && telemetry->is_unstitched;
}

static bool has_two_inputs(const WeftTelemetry *telemetry) {
    return is_unstitched(telemetry) && telemetry->input_count == 2;
}

static bool has_two_tracks(const WeftTelemetry *telemetry) {
    return has_two_inputs(telemetry) &&
           named_files_are_same(telemetry->inputs[0], telemetry->inputs[1]);
}

static WeftStatus read_telemetry(WeftJob *job, const char *name, bool alone, WeftError *error) {
    job->own_file.is_read = true;
    return weft_telemetry_read(name, alone, log_warning, &job->log, &job->telemetry, error);
}

WeftStatus own_file_read_telemetry(WeftJob *job, WeftError *error) {
    if (job->own_file.is_read || !job->inputs.count)
        return WEFT_OK;
    return read_telemetry(job, job->inputs.infos[0]->name, true, error);
}

/* Returns which of two lenses the name stands for, by its own telemetry, or else -1. */
static int lens_of(const char *name) {
    WeftTelemetry *telemetry = NULL;
    weft_telemetry_read(name, true, NULL, NULL, &telemetry, NULL);
    int lens = -1;
    if (has_two_inputs(telemetry))
        lens = !named_inputs_are_same(name, telemetry->inputs[0]);
    else if (is_unstitched(telemetry) && telemetry->rig &&
             weft_rig_source_count(telemetry->rig) == 2)
        lens = !weft_rig_camera_path(telemetry->rig, 0);
    weft_telemetry_free(telemetry);
    return lens;
}

static bool are_reversed(const char *const names[2]) {
    const int first = lens_of(names[0]), second = lens_of(names[1]);
    return first != second && (first == 1 || second == 0);
}

static bool are_its_inputs(const WeftTelemetry *telemetry, const char *const names[2]) {
    if (!has_two_inputs(telemetry))
        return false;
    const int first = !named_inputs_are_same(names[0], telemetry->inputs[0]);
    return named_inputs_are_same(names[0], telemetry->inputs[first]) &&
           named_inputs_are_same(names[1], telemetry->inputs[!first]);
}

static void swap_names(const char *names[2]) {
    const char *first = names[0];
    names[0] = names[1];
    names[1] = first;
}

/* What the caller gave for each of the two inputs goes with it. */
static void swap_inputs(WeftJob *job, const char *names[2]) {
    WeftJobParams *params = &job->settings.params;
    swap_names(names);
    if (params->sound == 1 || params->sound == 2)
        params->sound = 3 - params->sound;
    if (known_mask_count(job) == 2)
        swap_names((const char **)params->masks);
    if (params->offsets && params->offset_count == 2) {
        job->own_file.offsets[0] = params->offsets[1];
        job->own_file.offsets[1] = params->offsets[0];
        params->offsets = job->own_file.offsets;
    }
}

/* The lenses stop recording a frame or two apart, which is no loss to warn of. */
static void end_together(WeftJob *job) {
    const WeftMediaInfo *const *infos = job->inputs.infos;
    if (job->inputs.count == 2 && !infos[0]->still && is_unstitched(job->telemetry) &&
        fabs(infos[0]->duration - infos[1]->duration) * infos[0]->rate.frames <
            2.5 * infos[0]->rate.seconds)
        job->settings.params.until = WEFT_UNTIL_SHORTEST;
}

/* With another hint, or with one lens from a file, a name stands for no more than its own file. */
static bool takes_whole_camera(const WeftJob *job) {
    const WeftLensHint lens = job->settings.params.lens;
    return lens == WEFT_LENS_HINT_DUAL_FISHEYE || (!lens && job->lenses.count != 1);
}

static WeftStatus open_one_name(WeftJob *job, const char *name, WeftError *error) {
    const bool is_whole = takes_whole_camera(job);
    TRY(read_telemetry(job, name, !is_whole, error));
    const WeftTelemetry *telemetry = job->telemetry;
    job->own_file.gives_lenses = is_unstitched(telemetry);
    const bool names_track = !path_is_file(name) && name[input_name_length(name)];
    if (is_whole ? has_two_inputs(telemetry) : has_two_tracks(telemetry) && !names_track)
        return inputs_open(job, telemetry->inputs, 2, error);
    return inputs_open_lenses(job, &name, 1, error);
}

/* The lenses of a lens file are in the order of the names. */
static WeftStatus open_two_names(WeftJob *job, const char *const *given, WeftError *error) {
    const char *names[2] = {given[0], given[1]};
    if (!job->lenses.count && are_reversed(names))
        swap_inputs(job, names);
    TRY(read_telemetry(job, names[0], true, error));
    job->own_file.gives_lenses = has_two_inputs(job->telemetry)
                                     ? are_its_inputs(job->telemetry, names)
                                     : is_unstitched(job->telemetry);
    return inputs_open(job, names, 2, error);
}

/* Several shots that have both lenses in one frame may be a bracket. */
static WeftStatus open_many_names(WeftJob *job, const char *const *names, int count,
                                  WeftError *error) {
    TRY(inputs_open(job, names, count, error));
    TRY(own_file_read_telemetry(job, error));
    job->own_file.gives_lenses = is_unstitched(job->telemetry) && !has_two_inputs(job->telemetry);
    return WEFT_OK;
}

WeftStatus own_file_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    TRY(count == 1   ? open_one_name(job, names[0], error)
        : count == 2 ? open_two_names(job, names, error)
                     : open_many_names(job, names, count, error));
    job->own_file.gives_lenses &= takes_whole_camera(job) && !job->lenses.count;
    end_together(job);
    return WEFT_OK;
}

/* Finds the first letters in which two files' names differ. In those of a camera's two files or
 * tracks, they tell the lens. */
static void find_difference(const char *const paths[2], int letters[2]) {
    const char *names[2];
    for (int side = 0; side < 2; side++) {
        const char *slash = strrchr(paths[side], '/');
        names[side] = slash ? slash + 1 : paths[side];
    }
    size_t at = 0;
    while (names[0][at] && names[0][at] == names[1][at])
        at++;
    for (int side = 0; side < 2; side++)
        letters[side] = toupper((unsigned char)names[side][at]);
}

static bool rig_has_other_order(const WeftRig *rig, const char *const names[2]) {
    const char *paths[2] = {0};
    for (int camera = 0; camera < weft_rig_camera_count(rig); camera++)
        paths[weft_rig_camera_source(rig, camera)] = weft_rig_camera_path(rig, camera);
    if (!paths[0] || !paths[1])
        return false;
    int saved[2], given[2];
    find_difference(paths, saved);
    find_difference(names, given);
    return saved[0] != saved[1] && saved[0] == given[1] && saved[1] == given[0];
}

WeftStatus own_file_open_for_rig(WeftJob *job, const char *const *given, int count,
                                 WeftError *error) {
    TRY(read_telemetry(job, given[0], count == 2, error));
    const WeftTelemetry *telemetry = job->telemetry;
    if (count == 2 ? !are_its_inputs(telemetry, given) : !has_two_inputs(telemetry))
        return inputs_open_lenses(job, given, count, error);
    const char *const *pair = count == 2 ? given : telemetry->inputs;
    const char *names[2] = {pair[0], pair[1]};
    /* Unless the rig says otherwise, tracks are in the file's order, as those of any video are. */
    if (count == 1 && has_two_tracks(telemetry) && strlen(names[0]) > strlen(names[1]))
        swap_names(names);
    if (rig_has_other_order(job->rig, names)) {
        if (count == 2)
            swap_inputs(job, names);
        else
            swap_names(names);
    }
    TRY(inputs_open(job, names, 2, error));
    end_together(job);
    return WEFT_OK;
}

const char *own_file_name(const WeftJob *job) {
    const char *first = job->inputs.infos[0]->name;
    const char *last = job->inputs.infos[job->inputs.count - 1]->name;
    return has_two_tracks(job->telemetry) && strlen(last) < strlen(first) ? last : first;
}

/* A field of view that is given asks for calibration from the pictures alone. */
const WeftRig *own_file_stored_rig(const WeftJob *job) {
    return job->own_file.gives_lenses && !job->settings.params.fov ? job->telemetry->rig : NULL;
}

void own_file_hint(const WeftJob *job, WeftCalibrateParams *params) {
    if (!job->own_file.gives_lenses)
        return;
    const WeftTelemetry *telemetry = job->telemetry;
    const WeftImage *picture = &job->inputs.pictures[0];
    const bool has_one_circle = 2 * picture->width < 3 * picture->height;
    if (job->inputs.count == 1 || (job->inputs.count == 2 && has_one_circle))
        params->lens = WEFT_LENS_HINT_DUAL_FISHEYE;
    params->stored = own_file_stored_rig(job);
    /* A file that has lost all of its data has no roll either. */
    if (!telemetry->rig && (telemetry->roll || telemetry->force_count))
        params->roll = telemetry->roll;
    WeftCamera first;
    if (telemetry->rig && weft_rig_get_camera(telemetry->rig, 0, &first, sizeof first))
        params->roll = first.roll;
}
