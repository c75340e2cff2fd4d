#include "settings.h"

#include <math.h>
#include <weft/calibrate.h>
#include <weft/stitch.h>

enum { MOST_PROJECTIONS = 64 };

static const GEnumValue lenses[] = {
    {WEFT_LENS_HINT_AUTO, "The pictures decide", "auto"},
    {WEFT_LENS_HINT_RECTILINEAR, "Ordinary lenses", "rectilinear"},
    {WEFT_LENS_HINT_FISHEYE, "Fisheye lenses", "fisheye"},
    {WEFT_LENS_HINT_DUAL_FISHEYE, "Two fisheyes back to back, on one pad or two", "dual-fisheye"},
    {WEFT_LENS_HINT_FLAT, "Pictures of a flat subject", "flat"},
    {0}};
static const GEnumValue seams[] = {{WEFT_SEAM_AUTO, "Follow the content", "auto"},
                                   {WEFT_SEAM_HOLD, "Find them once, and keep them", "hold"},
                                   {WEFT_SEAM_CENTRE, "By geometry alone", "centre"},
                                   {0}};
static const GEnumValue blends[] = {{WEFT_BLEND_MULTIBAND, "Multiband blending", "multiband"},
                                    {WEFT_BLEND_FEATHER, "A fade across the seam", "feather"},
                                    {WEFT_BLEND_NONE, "A hard cut", "none"},
                                    {0}};
static const GEnumValue exposures[] = {{WEFT_EXPOSURE_AUTO, "From the overlaps", "auto"},
                                       {WEFT_EXPOSURE_RIG, "As the rig says", "rig"},
                                       {WEFT_EXPOSURE_NONE, "Not at all", "none"},
                                       {0}};
static const GEnumValue parallaxes[] = {
    {WEFT_PARALLAX_DEFAULT, "As the rig says; flow for one that is found or imported", "rig"},
    {WEFT_PARALLAX_FLOW, "Optical flow lines up near things", "flow"},
    {WEFT_PARALLAX_NONE, "Only the seams go round near things", "none"},
    {0}};
static const GEnumValue interps[] = {
    {WEFT_INTERP_BILINEAR, "Bilinear", "bilinear"}, {WEFT_INTERP_CUBIC, "Cubic", "cubic"}, {0}};
static const GEnumValue losses[] = {{ON_LOSS_HOLD, "It keeps its last frame", "hold"},
                                    {ON_LOSS_EXCLUDE, "Its neighbours take over", "exclude"},
                                    {0}};
/* The library names the others. */
static GEnumValue projections[MOST_PROJECTIONS + 2] = {
    {PROJECTION_OF_RIG, "The rig's own projection", "rig"}};

typedef struct Property {
    const char *name, *nick, *blurb;
    size_t offset;
    GType type;
    double least, most;
    const char *enum_name;
    const GEnumValue *choices; /* The first is the default. */
    const char *text;          /* A string's default. */
} Property;

#define AT(field) offsetof(Settings, field)
#define CHOICE(name, values) G_TYPE_ENUM, .enum_name = "GstWeft" name, .choices = values
#define RANGE(of, from, to) .type = of, .least = from, .most = to

static const Property properties[] = {
    {"rig", "Rig",
     "A project or calibration of Hugin, PTGui, VideoStitch, Kalibr or Basalt, or dual-fisheye; "
     "without one, the rig is found from the first frames",
     AT(setup.rig), .type = G_TYPE_STRING},
    {"save-rig", "Save the rig", "The .pto file to which a rig that is found is written",
     AT(setup.save_rig), .type = G_TYPE_STRING},
    {"lens", "Lens", "A hint for finding the rig: the kind of lens", AT(setup.lens),
     CHOICE("Lens", lenses)},
    {"fov", "Lens's field of view",
     "A hint for finding the rig: the degrees across a picture or a fisheye's circle (0 = unknown)",
     AT(setup.fov), RANGE(G_TYPE_DOUBLE, 0, 360)},
    {"device", "Device",
     "Where to stitch: auto, cpu, cuda[:N], opencl[:N], or as weft devices lists", AT(setup.device),
     G_TYPE_STRING, .text = "auto"},
    {"threads", "Threads", "The number of threads (0 = one for each core)", AT(setup.threads),
     RANGE(G_TYPE_INT, 0, WEFT_MAX_THREADS)},
    {"width", "Width", "The panorama's width (0 = as the rig, the height or downstream say)",
     AT(canvas.width), RANGE(G_TYPE_INT, 0, WEFT_MAX_SIDE)},
    {"height", "Height", "The panorama's height (0 = as the rig, the width or downstream say)",
     AT(canvas.height), RANGE(G_TYPE_INT, 0, WEFT_MAX_SIDE)},
    {"projection", "Projection", "The panorama's projection", AT(canvas.projection),
     CHOICE("Projection", projections)},
    {"extent", "Extent", "How many metres of ground a bird's-eye view shows, as WxH",
     AT(canvas.extent), .type = G_TYPE_STRING},
    {"yaw", "Yaw", "Degrees to look to the right; the rig's until it is set", AT(angles.yaw),
     RANGE(G_TYPE_DOUBLE, -360, 360)},
    {"pitch", "Pitch", "Degrees to look up; the rig's until it is set", AT(angles.pitch),
     RANGE(G_TYPE_DOUBLE, -360, 360)},
    {"roll", "Roll", "Degrees to lean clockwise; the rig's until it is set", AT(angles.roll),
     RANGE(G_TYPE_DOUBLE, -360, 360)},
    {"hfov", "Field of view", "Degrees across the canvas (0 = the rig's)", AT(angles.hfov),
     RANGE(G_TYPE_DOUBLE, 0, 360)},
    {"seam", "Seams", "How the seams are placed", AT(modes.seam), CHOICE("Seam", seams)},
    {"blend", "Blending", "How the two sides of a seam are mixed", AT(modes.blend),
     CHOICE("Blend", blends)},
    {"exposure", "Exposure", "How the cameras' brightness and colour are matched",
     AT(modes.exposure), CHOICE("Exposure", exposures)},
    {"parallax", "Parallax", "What is done about parallax", AT(modes.parallax),
     CHOICE("Parallax", parallaxes)},
    {"interp", "Interpolation", "How the cameras' frames are sampled", AT(modes.interp),
     CHOICE("Interp", interps)},
    {"on-loss", "On loss", "What stands in for a camera that is late or has ended", AT(on_loss),
     CHOICE("OnLoss", losses)},
};

#define IS_IN(property, group) ((property)->offset - AT(group) < sizeof((Settings){0}).group)

static GParamSpec *specify(const Property *property) {
    const char *name = property->name, *nick = property->nick, *blurb = property->blurb;
    const GParamFlags flags =
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
        (IS_IN(property, setup) ? GST_PARAM_MUTABLE_READY : GST_PARAM_MUTABLE_PLAYING) |
        (IS_IN(property, angles) ? GST_PARAM_CONTROLLABLE : 0);
    switch (property->type) {
    case G_TYPE_STRING:
        return g_param_spec_string(name, nick, blurb, property->text, flags);
    case G_TYPE_INT:
        return g_param_spec_int(name, nick, blurb, property->least, property->most, 0, flags);
    case G_TYPE_DOUBLE:
        return g_param_spec_double(name, nick, blurb, property->least, property->most, 0, flags);
    default:
        return g_param_spec_enum(name, nick, blurb,
                                 g_enum_register_static(property->enum_name, property->choices),
                                 property->choices->value, flags);
    }
}

void settings_install(GObjectClass *class) {
    const char *name;
    for (int index = 0; index < MOST_PROJECTIONS && (name = weft_projection_name(index)); index++)
        projections[index + 1] = (GEnumValue){index, name, name};
    for (guint index = 0; index < G_N_ELEMENTS(properties); index++)
        g_object_class_install_property(class, index + 1, specify(&properties[index]));
}

void settings_init(Settings *settings) {
    *settings = (Settings){.angles = {NAN, NAN, NAN, 0}};
    for (guint index = 0; index < G_N_ELEMENTS(properties); index++) {
        const Property *property = &properties[index];
        void *field = (char *)settings + property->offset;
        if (property->choices)
            *(int *)field = property->choices->value;
        else if (property->text)
            *(const char **)field = property->text;
    }
}

bool settings_set(Settings *settings, guint id, const GValue *value) {
    const Property *property = &properties[id - 1];
    void *field = (char *)settings + property->offset;
    if (property->type == G_TYPE_STRING) {
        const char *text = g_value_get_string(value);
        *(const char **)field = text && *text ? g_intern_string(text) : property->text;
    } else if (property->type == G_TYPE_DOUBLE) {
        *(double *)field = g_value_get_double(value);
    } else {
        *(int *)field = property->choices ? g_value_get_enum(value) : g_value_get_int(value);
    }
    return IS_IN(property, canvas);
}

void settings_get(const Settings *settings, const Angles *shown, guint id, GValue *value) {
    const Property *property = &properties[id - 1];
    const void *field = (const char *)settings + property->offset;
    if (IS_IN(property, angles) && (isnan(*(const double *)field) ||
                                    (field == &settings->angles.hfov && !settings->angles.hfov)))
        field = (const char *)shown + (property->offset - AT(angles));
    if (property->type == G_TYPE_STRING)
        g_value_set_string(value, *(const char *const *)field);
    else if (property->type == G_TYPE_DOUBLE)
        g_value_set_double(value, *(const double *)field);
    else if (property->choices)
        g_value_set_enum(value, *(const int *)field);
    else
        g_value_set_int(value, *(const int *)field);
}
