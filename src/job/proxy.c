#include "job/proxy.h"

#include "base/h273.h"
#include "base/host_device.h"
#include "base/util.h"
#include "job/in_strips.h"
#include "job/job.h"
#include "job/view.h"

#include <stdlib.h>
#include <string.h>

enum { SPHERE_WIDTH = 512, BLOCK = 4 };

/* A block of pixels counts as seen if all of its corners are. */
static WeftStatus find_seen(const WeftRig *rig, const WeftView *view, WeftImage *seen,
                            WeftError *error) {
    *seen = (WeftImage){.format = WEFT_FORMAT_GRAY, .width = view->width, .height = view->height};
    TRY(weft_image_alloc(seen, error));
    uint8_t *pixels = seen->planes[0].data;
    const ptrdiff_t stride = seen->planes[0].stride;
    memset(pixels, 255, (size_t)stride * seen->height);
    int likely = 0;
    for (int y = 0; y < seen->height + BLOCK; y += BLOCK)
        for (int x = 0; x < seen->width + BLOCK; x += BLOCK) {
            if (view_is_seen_at(rig, view, MIN(x, seen->width - 1), MIN(y, seen->height - 1),
                                &likely))
                continue;
            const int left = MAX(x - BLOCK, 0), right = MIN(x + BLOCK, seen->width);
            for (int row = MAX(y - BLOCK, 0); row < MIN(y + BLOCK, seen->height); row++)
                memset(pixels + row * stride + left, 0, (size_t)(right - left));
        }
    return WEFT_OK;
}

static WeftStatus choose_view(Proxy *proxy, const WeftRig *rig, WeftError *error) {
    WeftView sphere;
    weft_view_defaults(&sphere, sizeof sphere);
    TRY(weft_view_resize(&sphere, SPHERE_WIDTH, 0, error));
    TRY(find_seen(rig, &sphere, &proxy->seen, error));
    proxy->view = proxy->choose_view(&proxy->seen);
    weft_image_free(&proxy->seen);
    return find_seen(rig, &proxy->view, &proxy->seen, error);
}

/* Frames in host memory are drawn there, since a GPU would first have to be sent all of them. */
static WeftStatus open_device(const WeftJob *job, WeftDevice **device, WeftError *error) {
    bool uses_own = job->info.device && !weft_device_info(job->info.device)->is_gpu;
    for (int index = 0; index < job->inputs.count; index++)
        uses_own |= job->inputs.infos[index]->software_format != 0;
    if (uses_own) {
        *device = weft_device_retain(job->info.device);
        return WEFT_OK;
    }
    return host_device_open(job->settings.params.threads, device, error);
}

static WeftStatus open_proxy(Proxy *proxy, const WeftJob *job, const WeftImage *frames,
                             WeftError *error) {
    TRY(choose_view(proxy, job->rig, error));
    WeftStitchParams params;
    weft_stitch_defaults(&params, sizeof params);
    params.view = &proxy->view;
    params.format = WEFT_FORMAT_GRAY;
    params.color.transfer = frames->color.transfer == WEFT_TRANSFER_RADIANCE ? TRANSFER_SRGB : 0;
    params.seam = WEFT_SEAM_CENTRE;
    /* A step in brightness along a seam would pass for an upright edge. */
    params.blend = WEFT_BLEND_FEATHER;
    params.exposure = WEFT_EXPOSURE_NONE;
    params.stacks = WEFT_STACKS_NONE;
    params.interp = WEFT_INTERP_BILINEAR;
    params.still = params.in_strips = in_strips_can_draw(job);
    params.spool = params.in_strips ? job->memory.spool : NULL;
    TRY(open_device(job, &proxy->device, error));
    const WeftStatus status =
        weft_stitcher_create(proxy->device, job->rig, frames, weft_rig_camera_count(job->rig),
                             &params, &proxy->stitcher, error);
    TRY(name_failure(job->info.name, status, error));
    proxy->picture = *weft_stitcher_output(proxy->stitcher, 0);
    return weft_image_alloc(&proxy->picture, error);
}

static WeftStatus stitch(Proxy *proxy, const WeftJob *job, const WeftImage *frames,
                         const double *turns, WeftError *error) {
    const int count = weft_rig_camera_count(job->rig);
    if (!proxy->stitcher)
        TRY(open_proxy(proxy, job, frames, error));
    TRY(weft_stitcher_set_shutter(proxy->stitcher, job->aim.sensor.log.readout, turns, error));
    if (in_strips_can_draw(job)) {
        TRY(weft_stitcher_analyse(proxy->stitcher, frames, error));
        return weft_stitcher_draw_rows(proxy->stitcher, 0, &proxy->picture, error);
    }
    TRY(weft_stitcher_submit(proxy->stitcher, frames, &proxy->picture, error));
    TRY(weft_stitcher_wait(proxy->stitcher, error));
    if (!proxy->is_busy || turns || !remap_takes(frames, count))
        return WEFT_OK;
    return remap_create(proxy->stitcher, frames, job->position.sources, count, &proxy->remap,
                        error);
}

WeftStatus proxy_draw(Proxy *proxy, const WeftJob *job, const WeftImage *frames,
                      const double *turns, WeftError *error) {
    const WeftStatus status =
        proxy->remap && !turns ? WEFT_OK : stitch(proxy, job, frames, turns, error);
    if (status)
        proxy_close(proxy);
    if (!proxy->remap || turns)
        return status;
    return remap_draw(proxy->remap, proxy->device, frames, &proxy->picture, error);
}

void proxy_close(Proxy *proxy) {
    remap_destroy(proxy->remap);
    weft_stitcher_destroy(proxy->stitcher);
    weft_device_close(proxy->device);
    weft_image_free(&proxy->picture);
    weft_image_free(&proxy->seen);
    *proxy = (Proxy){.choose_view = proxy->choose_view, .is_busy = proxy->is_busy};
}
