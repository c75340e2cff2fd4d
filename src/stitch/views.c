/* Changing a stitcher's view, and drawing its last frame in further views. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"
#include "ops/staging.h"

static WeftStatus read_view(const WeftStitcher *stitcher, const WeftView *view, RenderView *result,
                            ViewMap *map, WeftError *error) {
    if (!stitcher || !view)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher or the view is NULL");
    if (!stitcher->plan.scene.is_rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a stitcher for layers has no view");
    TRY(render_view_init(result, map, view, stitcher->view.altitude, error));
    result->shutter = stitcher->view.shutter;
    if (result->altitude != stitcher->plan.scene.altitude)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "the cameras of one stitcher meet either on the ground or on a sphere; make "
                    "another stitcher for this view");
    if (stitcher->plan.formats.layout.shift_x && render_view_has_odd_faces(result))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "the faces of a %dx%d cube map would share chroma samples; make a stitcher "
                    "with this view, or with a format that is not subsampled",
                    result->width, result->height);
    return WEFT_OK;
}

WeftStatus weft_stitcher_set_view(WeftStitcher *stitcher, const WeftView *view, WeftError *error) {
    RenderView next;
    ViewMap map;
    TRY(read_view(stitcher, view, &next, &map, error));
    if (next.width != stitcher->view.width || next.height != stitcher->view.height)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the view's window is %dx%d, but the output is %dx%d", next.width, next.height,
                    stitcher->view.width, stitcher->view.height);
    stitcher->view = next;
    stitcher->view_map = map;
    return WEFT_OK;
}

static WeftStatus draw(WeftStitcher *stitcher, const FrameSet *set, const RenderView *view,
                       const WeftImage *output, WeftError *error) {
    const Plan *plan = &stitcher->plan;
    TRY(renderer_reserve(&stitcher->extra_renderer, plan, view->width, view->height, error));
    Staging staging = {.device = plan->device};
    WeftImage described = *output, staged;
    described.color = stitcher->outputs[0].color;
    staging_output(&staging, &described, &staged);
    if (!staging.failure.status) {
        renderer_draw(&stitcher->extra_renderer, plan, &stitcher->model, set, view, NO_INDEX,
                      &staged);
        staging.failure.status =
            fill_further_view(&stitcher->fill, plan, &stitcher->model, set,
                              &stitcher->extra_renderer, &staged, &staging.failure);
        nadir_draw(&stitcher->nadir, plan, view, &stitcher->world_to_rig, false, &staged);
    }
    return staging_finish(&staging, error);
}

WeftStatus weft_stitcher_render(WeftStitcher *stitcher, const WeftImage *inputs,
                                const WeftView *view, const WeftImage *output, WeftError *error) {
    RenderView wanted;
    ViewMap map;
    TRY(read_view(stitcher, view, &wanted, &map, error));
    const WeftImage shape = {
        .format = stitcher->outputs[0].format, .width = wanted.width, .height = wanted.height};
    TRY(check_images(stitcher->plan.device, output, &shape, 1, "output", error));
    for (int camera = 0; inputs && camera < stitcher->plan.scene.count; camera++)
        TRY(image_check_apart(&inputs[camera], output, error));
    const FrameSet *set = NULL;
    TRY(stitcher_reload(stitcher, inputs, &wanted, &set, error));
    return stitcher_finish(stitcher, draw(stitcher, set, &wanted, output, error), error);
}
