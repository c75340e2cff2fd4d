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
    .description = "Without a project, the rig is found from the inputs, as by weft calibrate.\n"
                   "Transparent pixels of an input are left out. What no camera covers is black,\n"
                   "and transparent with --pix-fmt rgba.",
    .examples = "weft stitch a.jpg b.jpg c.jpg -o pano.jpg\n"
                "weft stitch --rig dual-fisheye in.mp4 -o pano.mp4\n"
                "weft stitch project.pto -o pano.jpg\n"
                "weft stitch --rig rig.pto a.mp4 b.mp4 -o pano.mp4",
    .tables = STITCH_TABLES,
    .reads = true,
    .writes = true,
    .syncs = true,
    .execute = stitch,
};
