/* The element's properties. Their strings are interned, so that a plain copy is a snapshot. */
#ifndef WEFT_GSTREAMER_SETTINGS_H
#define WEFT_GSTREAMER_SETTINGS_H

#include <gst/gst.h>
#include <stdbool.h>

enum { PROJECTION_OF_RIG = -1 };
enum { ON_LOSS_HOLD, ON_LOSS_EXCLUDE };

/* These are read when the element starts. */
typedef struct Setup {
    const char *rig, *save_rig, *device;
    int threads, lens;
    double fov;
} Setup;

/* These decide the output's size, so they are read when its caps are negotiated. */
typedef struct Canvas {
    int width, height, projection;
    const char *extent;
} Canvas;

/* NAN stands for the rig's own angle, and so does a field of view of 0. */
typedef struct Angles {
    double yaw, pitch, roll, hfov;
} Angles;

/* The stitcher is planned for these. */
typedef struct Modes {
    int seam, blend, exposure, parallax, interp;
} Modes;

typedef struct Settings {
    Setup setup;
    Canvas canvas;
    Angles angles;
    Modes modes;
    int on_loss;
} Settings;

void settings_install(GObjectClass *class);
void settings_init(Settings *settings);

/* Returns whether the output's caps must be negotiated again. */
bool settings_set(Settings *settings, guint id, const GValue *value);

/* An angle that has not been set reads as the one that is `shown`. */
void settings_get(const Settings *settings, const Angles *shown, guint id, GValue *value);

#endif
