/* The stitcher, which is planned again whenever what it was planned for changes. */
#ifndef WEFT_GSTREAMER_STITCHING_H
#define WEFT_GSTREAMER_STITCHING_H

#include "rig.h"

#include <weft/stitch.h>

typedef struct Stitching {
    WeftDevice *device;
    WeftStitcher *stitcher;
    WeftImage *frames; /* One for each camera. */
    /* These are what the stitcher is planned for. */
    Canvas canvas;
    Modes modes;
    GstVideoInfo output;
    Angles angles;   /* These were last asked for. */
    WeftView view;   /* This is shown. */
    bool has_warned; /* The bus has been told that the angles cannot be shown. */
} Stitching;

WeftStatus stitching_open(Stitching *stitching, GstElement *element, const Setup *setup,
                          WeftError *error);
void stitching_close(Stitching *stitching);

/* Plans if that is needed, and aims the view. Some input must have a description. */
WeftStatus stitching_prepare(Stitching *stitching, const Rig *rig, Inputs *inputs,
                             const Settings *settings, const GstVideoInfo *output,
                             WeftError *error);

/* Stitches the mapped inputs into the buffer. */
WeftStatus stitching_run(Stitching *stitching, const Rig *rig, const Inputs *inputs,
                         GstBuffer *panorama, WeftError *error);

#endif
