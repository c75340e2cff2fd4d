#include "view.h"

#include "motion_options.h"
#include "stitch_options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Option window_options[] = {
    OPTION("--window", "WxH", parse_size, Options, window, "the window's size; by default 1280x720",
           .low = 16, .high = 16384),
    OPTION("--flat", NULL, parse_flag, Options, flat,
           "show a sphere flat at first, and not in perspective"),
    OPTION("--paused", NULL, parse_flag, Options, paused, "wait at a video's first frame"),
    {0},
};

void launch_viewer(int count, char **words) {
    char own[PATH_MAX], path[PATH_MAX + 16];
    char **arguments = (char **)calloc((size_t)count + 2, sizeof *arguments);
    if (arguments && realpath("/proc/self/exe", own)) {
        snprintf(path, sizeof path, "%.*s/weft-view", (int)(strrchr(own, '/') - own), own);
        arguments[0] = path;
        memcpy((void *)(arguments + 1), (void *)words, (size_t)count * sizeof *words);
        execv(path, arguments);
    }
    free((void *)arguments);
}

static WeftStatus refuse(Run *run, WeftError *error) {
    (void)run;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "weft-view: it cannot be started from weft's folder; build weft with SDL2 and "
                "OpenGL, or write a file with weft stitch INPUT... -o pano.jpg");
}

const Command view_command = {
    .name = "view",
    .summary = "look around a panorama, level it, set key frames and move seams",
    .usage = "PICTURE|VIDEO [OPTIONS]\n"
             "INPUT INPUT... [OPTIONS]\n"
             "PROJECT.pto [INPUT...] [OPTIONS]",
    .description =
        "One input is shown as it is, or level and steady if options ask for that.\n"
        "Several, a project, a 360 camera's own file, or one with --rig, --lens or --fov\n"
        "are stitched live, as by weft stitch. --path names the key frames to edit. In\n"
        "the window, H lists the keys.",
    .examples = "weft view pano.jpg\n"
                "weft view project.pto\n"
                "weft view --rig rig.pto a.mp4 b.mp4\n"
                "weft view --rig dual-fisheye in.mp4",
    .common = {"--rig", "--path", "--window", "--flat", "--paused"},
    .tables = {{"Window", window_options}, STITCH_TABLES},
    .more_input = loss_options,
    .reads = true,
    .syncs = true,
    .execute = refuse,
};
