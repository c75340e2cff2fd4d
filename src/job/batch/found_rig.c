#include "job/batch/found_rig.h"

#include "job/batch/seam_check.h"
#include "job/job.h"

#include <stdlib.h>

void found_rig_keep_message(void *found, WeftLogLevel level, const char *text) {
    Message **end = &((FoundRig *)found)->messages;
    while (*end)
        end = &(*end)->next;
    const size_t bytes = strlen(text) + 1;
    if (!(*end = malloc(sizeof **end + bytes)))
        return;
    **end = (Message){.level = level};
    memcpy((*end)->text, text, bytes);
}

void found_rig_release(FoundRig *found) {
    weft_rig_destroy(found->rig);
    while (found->messages) {
        Message *message = found->messages;
        found->messages = message->next;
        free(message);
    }
    *found = (FoundRig){0};
}

/* The rig names the other shot's files, and has their time offsets. */
static WeftStatus adopt_inputs(WeftJob *job, WeftError *error) {
    const char *paths[WEFT_MAX_CAMERAS];
    WeftCamera camera;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        const int input = weft_rig_camera_source(job->rig, index);
        paths[index] = job->inputs.infos[input]->name;
        camera.time_offset = job->inputs.offsets[input];
        TRY(weft_rig_set_camera(job->rig, index, &camera, error));
    }
    return weft_rig_set_camera_paths(job->rig, paths, error);
}

WeftStatus found_rig_take(WeftJob *job, WeftError *error) {
    const BatchLink *link = job->link;
    const WeftRig *rig = link && link->found ? link->found->rig : NULL;
    if (!rig || weft_rig_source_count(rig) != job->inputs.count)
        return WEFT_OK;
    bool fits = true;
    if (link->checks_seam)
        TRY(seam_check(job, rig, &fits, error));
    if (!fits)
        return FAIL(error, WEFT_ERROR_DATA, "%s: the calibration of %s does not fit it",
                    job->info.name, link->other_shot);
    /* A stitch gives the lines for each camera only if it is verbose, and the summary comes last.
     */
    for (const Message *message = link->found->messages; message; message = message->next) {
        const bool is_summary = !message->next && !link->other_shot;
        log_line(&job->log,
                 message->level == WEFT_LOG_INFO && !is_summary ? WEFT_LOG_VERBOSE : message->level,
                 "%s", message->text);
    }
    TRY(weft_rig_copy(rig, &job->rig, error));
    if (!link->other_shot)
        return WEFT_OK;
    log_line(&job->log, WEFT_LOG_INFO, "%s: it takes the calibration of %s", job->info.name,
             link->other_shot);
    return adopt_inputs(job, error);
}
