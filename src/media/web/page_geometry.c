#include "media/web/page_geometry.h"

#include "base/exact_math.h"
#include "media/sphere.h"

/* In these projections x is the longitude. The page shows any other as a flat picture. */
static bool is_looked_round(const WeftView *view) {
    return view && (view->projection == WEFT_PROJECTION_EQUIRECT ||
                    view->projection == WEFT_PROJECTION_CYLINDRICAL ||
                    view->projection == WEFT_PROJECTION_MERCATOR);
}

bool page_wraps(const Sink *sink) {
    const WeftView *view = sink->params.view;
    const WeftRect window = weft_view_window(view);
    return is_looked_round(view) && view->hfov == 360 && window.right - window.left == view->width;
}

/* printf would follow the locale, whose decimal point may be a comma. */
static void append_number(GString *text, const char *before, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, before);
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.6f", number));
}

static void append_pair(GString *text, const char *name, double first, double second) {
    g_string_append_printf(text, " data-%s=", name);
    append_number(text, "\"", first);
    append_number(text, " ", second);
    g_string_append_c(text, '"');
}

/* A sphere's tags may say how it is tilted, and where a player starts. */
static void append_pose(GString *text, const Sink *sink) {
    enum { HEADING, PITCH, ROLL, HFOV };
    const SpherePose pose = sphere_pose_of_sink(sink);
    const SphereBearings *bearings = &pose.bearings;
    append_pair(text, "tilt", pose.pitch, pose.roll);
    g_string_append(text, " data-start=\"");
    if (bearings->has_initial[HEADING])
        append_number(text, "&amp;yaw=", bearings->initial[HEADING] - bearings->heading);
    if (bearings->has_initial[PITCH])
        append_number(text, "&amp;pitch=", bearings->initial[PITCH]);
    if (bearings->has_initial[HFOV])
        append_number(text, "&amp;hfov=", bearings->initial[HFOV]);
    g_string_append_c(text, '"');
}

void page_append_geometry(GString *text, const Sink *sink) {
    const WeftView *view = sink->params.view;
    const int width = sink->picture.width, height = sink->picture.height;
    g_string_append_printf(text, "style=\"aspect-ratio:%d/%d;max-width:calc(100vh*%d/%d)\"", width,
                           height, width, height);
    g_string_append_printf(text, " data-size=\"%d %d\" data-projection=\"%s\"", width, height,
                           is_looked_round(view) ? weft_projection_name(view->projection) : "flat");
    if (!is_looked_round(view))
        return;
    /* The picture may show the view's window at any scale. */
    const WeftRect window = weft_view_window(view);
    const double across = (double)width / (window.right - window.left);
    const double down = (double)height / (window.bottom - window.top);
    const double pixels_per_radian = view->width / RADIANS(view->hfov);
    append_pair(text, "centre", (view->width / 2.0 - window.left) * across,
                (view->height / 2.0 - window.top) * down);
    append_pair(text, "scale", pixels_per_radian * across,
                pixels_per_radian * view->stretch * down);
    append_pose(text, sink);
    if (page_wraps(sink))
        g_string_append(text, " data-wraps");
}
