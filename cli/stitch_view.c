/* The options that say what the panorama shows. */
#include "stitch_job.h"

#include <math.h>
#include <strings.h>

enum { CROP_AUTO = 1, CROP_NONE };

static WeftStatus parse_projection(const Option *option, const char *text, void *field,
                                   WeftError *error) {
    (void)option;
    set_failure(error, WRONG_USAGE, "expected one of");
    for (WeftProjection projection = 0; weft_projection_name(projection); projection++) {
        if (!strcasecmp(text, weft_projection_name(projection))) {
            *(int *)field = (int)projection;
            return WEFT_OK;
        }
        set_failure(error, WRONG_USAGE, "%s %s", error->message, weft_projection_name(projection));
    }
    return WRONG_USAGE;
}

const Option view_options[] = {
    OPTION("--size", "WxH", parse_size, StitchOptions, size, "of the canvas; by default the rig's",
           .low = 1, .high = WEFT_MAX_SIDE),
    OPTION("--width", "W", parse_int, StitchOptions, width, "of the output, which keeps its shape",
           .low = 1, .high = WEFT_MAX_SIDE),
    OPTION("--projection", "P", parse_projection, StitchOptions, projection,
           "equirect, rectilinear, cylindrical, stereographic, fisheye, cubemap, eac, mercator, "
           "orthographic, equisolid or thoby; by default the rig's"),
    OPTION("--hfov", "DEGREES", parse_number, StitchOptions, hfov, "across the canvas",
           .low = 0.001, .high = 360),
    OPTION("--yaw", "DEGREES", parse_number, StitchOptions, yaw, "look to the right", .low = -360,
           .high = 360),
    OPTION("--pitch", "DEGREES", parse_number, StitchOptions, pitch, "look up", .low = -360,
           .high = 360),
    OPTION("--roll", "DEGREES", parse_number, StitchOptions, roll, "lean clockwise", .low = -360,
           .high = 360),
    OPTION("--crop", "auto|none", parse_choice, StitchOptions, crop,
           "to the largest rectangle that the cameras cover, or not at all; by default as the rig "
           "says",
           .low = CROP_AUTO),
    OPTION("--interp", "bilinear|cubic", parse_choice, StitchOptions, params.interp,
           "by default cubic for a still and bilinear for video", .low = WEFT_INTERP_BILINEAR),
    {0},
};

static void override(double *value, double given) {
    if (!isnan(given))
        *value = given;
}

WeftStatus choose_view(const WeftRig *rig, const StitchOptions *options, WeftView *view,
                       WeftError *error) {
    weft_rig_get_view(rig, view, sizeof *view);
    if (options->projection >= 0)
        TRY(weft_view_set_projection(view, (WeftProjection)options->projection, error));
    /* The rig's window was drawn round what another view showed. */
    const bool moved = !isnan(options->hfov) || !isnan(options->yaw) || !isnan(options->pitch) ||
                       !isnan(options->roll);
    if (options->crop == CROP_NONE || (options->crop == CROP_AUTO && moved))
        view->window = (WeftRect){0};
    override(&view->hfov, options->hfov);
    override(&view->yaw, options->yaw);
    override(&view->pitch, options->pitch);
    override(&view->roll, options->roll);
    if (options->size.width)
        TRY(weft_view_resize(view, options->size.width, options->size.height, error));
    if (options->crop == CROP_AUTO)
        TRY(weft_rig_crop_view(rig, view, error));
    if (options->width)
        TRY(weft_view_resize(view, options->width, 0, error));
    return weft_view_check(view, error);
}
