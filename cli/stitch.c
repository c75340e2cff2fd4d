#include "motion_options.h"
#include "run.h"
#include "stitch_options.h"

static WeftStatus parse_copy(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    Options *options = field;
    int *factors = options->stitch.copy_factors, count = 0;
    while (count < WEFT_MAX_COPIES && factors[count])
        count++;
    if (count == WEFT_MAX_COPIES)
        return FAIL_USAGE(error, "it can be given %d times at most", WEFT_MAX_COPIES);
    if (!take_int(&text, 1, WEFT_MAX_SCALE_FACTOR, &factors[count]) || text[0] != ':' || !text[1])
        return FAIL_USAGE(error, "expected N:FILE with N from 1 to %d, such as 4:small.jpg",
                          WEFT_MAX_SCALE_FACTOR);
    options->job.outputs[1 + count] = text + 1;
    return WEFT_OK;
}

static const Option copy_options[] = {
    COMPOUND_OPTION("--also", "N:FILE", parse_copy,
                    "a further output, N times smaller; may be repeated"),
    OPTION("--dry-run", NULL, parse_flag, Options, dry_run, "check and plan, but write nothing"),
    {0},
};

static WeftStatus stitch(Run *run, WeftError *error) {
    TRY(stitch_options_translate(run, error));
    if (run->options.dry_run)
        return run_open_job(run, WEFT_JOB_STITCH, error);
    return run_job(run, WEFT_JOB_STITCH, error);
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
    .tables = {{"Rig", rig_options},
               {NULL, calibration_options},
               {NULL, geometry_options},
               {"Panorama", view_options},
               {NULL, frame_options},
               {NULL, copy_options},
               {"Level and motion", level_options},
               {NULL, motion_options},
               {"Overlaps", overlap_options},
               {"Bayer inputs", mosaic_options},
               {NULL, balance_options}},
    .reads = true,
    .writes = true,
    .syncs = true,
    .execute = stitch,
};
