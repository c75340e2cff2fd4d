/* --sync: how several videos are put in step. */
#include "inputs.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static const double farthest = 1e7;

/* Counts the numbers in a list, and stores as many as there is room for. -1 if it is no list. */
static int read_offsets(const char *text, double *offsets, int room) {
    for (int count = 1;; count++) {
        double offset;
        if (!take_number(&text, -farthest, farthest, &offset))
            return -1;
        if (count <= room)
            offsets[count - 1] = offset;
        if (*text++ != ',')
            return text[-1] ? -1 : count;
    }
}

static WeftStatus parse_sync(const Option *option, const char *text, void *field,
                             WeftError *error) {
    if (strcasecmp(text, "timestamps") != 0 && strcasecmp(text, "audio") != 0 &&
        read_offsets(text, NULL, 0) < 0)
        return FAIL_USAGE(error, "expected timestamps, audio, or seconds such as 0,2.37");
    return parse_text(option, text, field, error);
}

const Option sync_options[] = {
    OPTION("--sync", "timestamps|audio|S1,S2,...", parse_sync, CommonOptions, sync,
           "the videos start together; their sound says how they lie; or each one's time, in "
           "seconds, at one and the same moment"),
    {0},
};

static WeftStatus sync_by_sound(Inputs *inputs, WeftError *error) {
    double *confidences = calloc((size_t)inputs->count, sizeof *confidences);
    if (!confidences)
        return FAIL_MEMORY(error);
    const WeftStatus status =
        weft_sync_by_sound(inputs->readers, inputs->count, inputs->offsets, confidences, error);
    for (int index = 0; index < inputs->count && !status; index++)
        if (confidences[index] > 0 && isfinite(confidences[index]))
            say(TALK_NORMAL,
                "%s: offset %.4f s by its sound, with a confidence of %.1f times the "
                "next best match",
                inputs_info(inputs, index)->name, inputs->offsets[index], confidences[index]);
    free(confidences);
    return status;
}

WeftStatus inputs_sync(const Run *run, Inputs *inputs, WeftError *error) {
    const char *how = run->options.sync;
    if (!how)
        return WEFT_OK;
    if (!strcasecmp(how, "audio"))
        return sync_by_sound(inputs, error);
    for (int index = 0; index < inputs->count; index++)
        inputs->offsets[index] = 0;
    const int count = read_offsets(how, inputs->offsets, inputs->count);
    if (count >= 0 && count != inputs->count)
        return FAIL_USAGE(error, "--sync %.200s: expected a time for each of the %d inputs, not %d",
                          how, inputs->count, count);
    return WEFT_OK;
}
