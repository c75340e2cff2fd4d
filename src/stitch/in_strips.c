/* The public calls for a still that is analysed once, and then drawn in strips. */
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/image.h"

static WeftStatus analyse(WeftStitcher *stitcher, WeftError *error) {
    TRY(windows_measure(stitcher, error));
    TRY(device_finish(stitcher->plan.device, error));
    weft_spool_trim(stitcher->plan.params.spool);
    return model_blend(&stitcher->model, &stitcher->plan, error);
}

WeftStatus weft_stitcher_analyse(WeftStitcher *stitcher, const WeftImage *inputs,
                                 WeftError *error) {
    if (!stitcher || !stitcher->plan.params.in_strips || stitcher->in_flight)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "this needs a stitcher that works in strips, and has no frame in flight");
    TRY(check_inputs(stitcher, inputs, error));
    for (int camera = 0; camera < stitcher->plan.scene.count; camera++)
        if (inputs[camera].memory != WEFT_MEMORY_HOST)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "input %d is not in host memory", camera);
    TRY(stitcher_take_frame(stitcher, inputs, error));
    roll_call_frames(&stitcher->roll, &stitcher->fusion, &stitcher->plan, stitcher->model.blank);
    TRY(stitcher_finish(stitcher, analyse(stitcher, error), error));
    stitcher->is_analysed = true;
    return WEFT_OK;
}

static WeftStatus draw(WeftStitcher *stitcher, WeftRect rect, const WeftImage *rows,
                       WeftError *error) {
    TRY(stitcher_draw_plain(stitcher, &stitcher->view, rect, rows, error));
    TRY(fill_paint(stitcher, rect, rows, error));
    return stitcher_draw_nadir(stitcher, &stitcher->view, rect, rows, error);
}

WeftStatus weft_stitcher_draw_rows(WeftStitcher *stitcher, int top, const WeftImage *rows,
                                   WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if (!stitcher->is_analysed || !stitcher->model.has_frame)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "no frame has been analysed");
    TRY(image_check(rows, "the rows", error));
    const WeftImage *whole = stitcher->outputs;
    if (rows->format != whole->format || rows->width != whole->width || top < 0 ||
        top > whole->height - rows->height || rows->memory != WEFT_MEMORY_HOST)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the rows are not those of a picture of %s:%dx%d, in host memory",
                    weft_format_info(whole->format)->name, whole->width, whole->height);
    const WeftRect rect = {0, top, rows->width, top + rows->height};
    return stitcher_finish(stitcher, draw(stitcher, rect, rows, error), error);
}
