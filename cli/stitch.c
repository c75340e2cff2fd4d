#include "motion_options.h"
#include "stitch_options.h"

static WeftStatus stitch(Run *run, WeftError *error) {
    return stitch_options_run(run, WEFT_JOB_STITCH, error);
}

const Command stitch_command = {
    .name = "stitch",
    .summary = "join photos or videos into a panorama",
    .usage = "INPUT... -o OUTPUT [OPTIONS]\n"
             "PROJECT.pto -o OUTPUT [OPTIONS]\n"
             "--rig PROJECT.pto INPUT... -o OUTPUT [OPTIONS]",
    .description = "Without a project, the cameras are calibrated from the inputs first. A 360\n"
                   "camera's own file needs no option. What no camera covers is black, or\n"
                   "transparent with --pix-fmt rgba.",
    .examples = "weft stitch a.jpg b.jpg c.jpg -o pano.jpg\n"
                "weft stitch VID_001.insv -o pano.mp4\n"
                "weft stitch project.pto -o pano.jpg\n"
                "weft stitch --rig rig.pto a.mp4 b.mp4 -o pano.mp4",
    .common = {"-o", "--rig", "--width", "--crop", "--fill", "--sync", "--stabilise"},
    .tables = {STITCH_TABLES},
    .more_output = copy_options,
    .more_input = loss_options,
    .reads = true,
    .writes = true,
    .syncs = true,
    .execute = stitch,
};
