#include "job/filters.h"

#include "base/util.h"
#include "base/view_size.h"
#include "job/color.h"
#include "job/job.h"
#include "job/outputs.h"
#include "job/position.h"

#include <weft/convert.h>

static bool is_mosaic(const WeftImage *picture) {
    return weft_format_info(picture->format)->model == WEFT_MODEL_BAYER;
}

static bool demosaics(const WeftJob *job) {
    const WeftJobKind kind = job->settings.params.kind;
    return kind == WEFT_JOB_DEMOSAIC || (kind == WEFT_JOB_COPY && is_mosaic(job->inputs.pictures));
}

/* The demosaicer rounds to the depth that the output stores, so that nothing is rounded twice. */
static WeftStatus describe_demosaiced(WeftJob *job, WeftImage *picture, WeftError *error) {
    Settings *settings = &job->settings;
    WeftDemosaicParams *params = &settings->demosaic;
    const bool may_keep_values = params->keep_values;
    params->keep_values = false;
    params->sensor = job->inputs.infos[0]->sensor;
    TRY(weft_demosaic_describe(&job->inputs.infos[0]->picture, params, picture, error));
    if (params->sensor && outputs_hold_radiance(job))
        picture->color.transfer = WEFT_TRANSFER_RADIANCE;
    WeftImage stored = *picture;
    if (settings->params.kind == WEFT_JOB_COPY)
        stored.format = WEFT_FORMAT_RGB24;
    else if (settings->output_count)
        TRY(weft_writer_choose_format(settings->params.outputs[0], &settings->writing, &stored,
                                      error));
    const WeftFormatInfo *format = weft_format_info(stored.format);
    if (format->depth == 8 && picture->color.transfer != WEFT_TRANSFER_RADIANCE)
        picture->format = WEFT_FORMAT_RGB24;
    params->keep_values = may_keep_values && format->depth == 16 &&
                          format->model == WEFT_MODEL_RGB && !settings->profile &&
                          !outputs_hold_radiance(job);
    return WEFT_OK;
}

static WeftStatus describe(WeftJob *job, WeftImage *picture, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    const WeftView *view = job->inputs.infos[0]->view;
    *picture = job->inputs.pictures[0];
    picture->memory = WEFT_MEMORY_HOST;
    if (demosaics(job))
        return describe_demosaiced(job, picture, error);
    if (params->kind == WEFT_JOB_EDGES) {
        *picture = (WeftImage){
            .format = WEFT_FORMAT_GRAY, .width = picture->width, .height = picture->height};
        job->info.view = view;
        return WEFT_OK;
    }
    if (params->kind == WEFT_JOB_SCALE_UP) {
        picture->width *= 2;
        picture->height *= 2;
    } else if (params->kind == WEFT_JOB_SCALE_DOWN) {
        picture->width = DIVIDE_UP(picture->width, params->factor);
        picture->height = DIVIDE_UP(picture->height, params->factor);
    }
    if (view) {
        job->view = view_at_size(view, picture->width, picture->height);
        job->info.view = weft_view_check(&job->view, NULL) ? NULL : &job->view;
    }
    return WEFT_OK;
}

WeftStatus filter_open(WeftJob *job, const char *const *names, int count, WeftError *error) {
    if (count > 1)
        return FAIL(error, WEFT_ERROR_USAGE, "%s: too many inputs: a filter takes one", names[1]);
    TRY(inputs_open(job, names, count, error));
    job->info.name = job->inputs.infos[0]->name;
    job->pixel_aspect = job->inputs.infos[0]->pixel_aspect;
    job->info.picture_count = 1;
    TRY(position_init(job, count, error));
    TRY(inputs_start(job, job->settings.params.start, 0, error));
    return name_failure(job->info.name, describe(job, job->pictures, error), error);
}

/* Scaling and copying keep a picture's format. A GPU's decoder lays out the same samples in
 * another way than a software decoder, so its frames are rearranged first. */
static WeftStatus in_software_format(WeftJob *job, const WeftImage **source, WeftError *error) {
    if ((*source)->format == job->inputs.pictures[0].format)
        return WEFT_OK;
    if (!job->converted.planes[0].data) {
        job->converted = job->inputs.pictures[0];
        job->converted.memory = (*source)->memory;
        TRY(weft_device_alloc_image(job->info.device, &job->converted, error));
    }
    TRY(weft_convert(job->info.device, *source, &job->converted, error));
    *source = &job->converted;
    return WEFT_OK;
}

static WeftStatus apply(WeftJob *job, const WeftImage *target, WeftDump dump, WeftError *error) {
    const Settings *settings = &job->settings;
    const WeftImage *source = job->position.images;
    WeftDevice *device = job->info.device;
    if (demosaics(job)) {
        WeftDemosaicParams params = settings->demosaic;
        params.dump = dump;
        params.user = job;
        return weft_demosaic(device, source, target, &params, error);
    }
    if (settings->params.kind == WEFT_JOB_EDGES) {
        WeftEdgesParams params = settings->edges;
        params.dump = dump;
        params.user = job;
        return weft_edges(device, source, target, &params, error);
    }
    TRY(in_software_format(job, &source, error));
    color_check_alpha(job, source);
    if (settings->params.kind == WEFT_JOB_SCALE_UP)
        return weft_scale_up(device, source, target, &settings->scale, error);
    if (settings->params.kind == WEFT_JOB_SCALE_DOWN)
        return weft_scale_down(device, source, target, settings->params.factor, &settings->scale,
                               error);
    return weft_device_copy_image(device, source, target, error);
}

WeftStatus filter_apply(WeftJob *job, const WeftImage *target, WeftDump dump, WeftError *error) {
    TRY(name_failure(job->info.name, apply(job, target, dump, error), error));
    /* An asynchronous device may still be reading the frame, which the next step gives back. */
    return name_failure(job->info.name, weft_device_finish(job->info.device, error), error);
}

WeftStatus filter_dump(WeftJob *job, WeftDump dump, WeftError *error) {
    if (!demosaics(job) && job->settings.params.kind != WEFT_JOB_EDGES)
        return WEFT_OK;
    WeftImage target = job->pictures[0];
    if (demosaics(job))
        TRY(weft_demosaic_describe(job->position.images, &job->settings.demosaic, &target, error));
    TRY(name_failure(job->info.name, weft_image_alloc(&target, error), error));
    const WeftStatus status = filter_apply(job, &target, dump, error);
    weft_image_free(&target);
    return status;
}
