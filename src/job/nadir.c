#include "job/nadir.h"

#include "base/h273.h"
#include "base/image.h"
#include "job/color.h"
#include "job/job.h"
#include "job/moments.h"

#include <stdlib.h>
#include <string.h>
#include <weft/convert.h>

/* This hides the legs of a tripod of ordinary height. */
#define DEFAULT_DEGREES 40

enum { CODES = 65536 };

WeftStatus nadir_read(WeftJob *job, WeftError *error) {
    const WeftJobParams *given = &job->settings.params;
    if (!given->nadir)
        return WEFT_OK;
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    params.threads = given->threads;
    params.warn = log_warning;
    params.user = &job->log;
    return weft_reader_open(given->nadir, &params, &job->logo, error);
}

/* The light of each 16-bit code, where 1 is white. HDR has that at BT.2408's reference white. */
static void tabulate_light(int transfer, float *lights) {
    for (int code = 0; code < CODES; code++)
        lights[code] = (float)transfer_to_radiance(transfer, code / (CODES - 1.0));
}

static uint16_t code_of_light(const float *lights, double light) {
    int code = 0;
    for (int step = CODES / 2; step; step /= 2)
        code += lights[code + step] <= light ? step : 0;
    return (uint16_t)code;
}

/* Converts an RGBA64 picture in place. */
static WeftStatus recolor(const WeftImage *logo, WeftColor wanted, WeftError *error) {
    float(*lights)[CODES] = malloc(2 * sizeof *lights);
    if (!lights)
        return FAIL_MEMORY(error);
    tabulate_light(logo->color.transfer, lights[0]);
    tabulate_light(wanted.transfer, lights[1]);
    const Matrix3 gamut = primaries_conversion(logo->color.primaries, wanted.primaries);
    for (int y = 0; y < logo->height; y++) {
        uint16_t *pixel = (uint16_t *)image_row(logo, 0, y);
        for (int x = 0; x < logo->width; x++, pixel += 4) {
            double light[3] = {lights[0][pixel[0]], lights[0][pixel[1]], lights[0][pixel[2]]};
            matrix_apply(&gamut, light, light);
            for (int color = 0; color < 3; color++)
                pixel[color] = code_of_light(lights[1], light[color]);
        }
    }
    free(lights);
    return WEFT_OK;
}

static WeftStatus convert(WeftJob *job, const WeftImage *logo, WeftImage *copy, WeftError *error) {
    *copy = (WeftImage){WEFT_FORMAT_RGBA64, logo->width, logo->height, .color = logo->color};
    TRY(weft_image_alloc(copy, error));
    TRY(weft_convert(job->info.device, logo, copy, error));
    return recolor(copy, job->pictures[0].color, error);
}

/* Returns the name of a colour profile that no codes describe, or an empty one. */
static const char *uncoded_profile(const WeftMediaInfo *info) {
    return info->profile && !info->picture.color.primaries ? info->profile : "";
}

static void warn_of_profiles(WeftJob *job) {
    const char *own = uncoded_profile(weft_reader_info(job->logo));
    const char *other = uncoded_profile(job->inputs.infos[0]);
    if (strcmp(own, other) != 0)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: its colours are not converted %s the ICC profile \"%s\", and may look a "
                 "little off; give it the inputs' profile",
                 job->settings.params.nadir, *own ? "from" : "to", *own ? own : other);
}

WeftStatus nadir_lay(WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (!job->logo)
        return WEFT_OK;
    const WeftImage *logo;
    TRY(moment_read(job->logo, 0, &logo, NULL, error));
    warn_of_profiles(job);
    if (color_is_transparent(logo))
        log_line(&job->log, WEFT_LOG_WARNING, "%s: all of it is transparent, so no logo will show",
                 params->nadir);
    const WeftColor wanted = job->pictures[0].color;
    const bool converts = color_is_radiance(wanted) || !colors_are_alike(logo->color, wanted);
    WeftImage copy = {0};
    WeftStatus status = converts ? convert(job, logo, &copy, error) : WEFT_OK;
    if (!status)
        status = weft_stitcher_set_nadir(
            job->info.stitcher, converts ? &copy : logo,
            params->nadir_degrees ? params->nadir_degrees : DEFAULT_DEGREES, error);
    weft_image_free(&copy);
    /* A GIF is read as a video, and only reading on tells whether it has more than one frame. */
    if (!status && !weft_reader_read(job->logo, &logo, NULL, NULL) && logo)
        log_line(&job->log, WEFT_LOG_WARNING, "%s: only its first frame is laid over the nadir",
                 params->nadir);
    return name_failure(params->nadir, status, error);
}
