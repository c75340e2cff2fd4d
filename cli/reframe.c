#include "motion_options.h"
#include "stitch_options.h"

static const Option lens_options[] = {
    OPTION("--lens", LONE_LENS_CHOICES, parse_choice, Options, job.lens,
           "the input's lens or projection; by default it is detected"),
    OPTION("--fov", "DEGREES", parse_number, Options, job.fov,
           "that lens's field of view, across the picture's width or a fisheye's circle",
           .low = 0.1, .high = 360),
    OPTION("--lens-file", "FILE", parse_text_list, Options, lens_files,
           "the lens's intrinsics, from OpenCV, ROS, OCamCalib or Gyroflow"),
    OPTION("--mask", "FILE", parse_text_list, Options, masks,
           "a picture that is black where the input is not to be used"),
    OPTION("--input-aspect", "RATIO", parse_ratio, Options, job.input_aspect,
           "the true aspect ratio of anamorphic (squeezed) frames, such as 2:1", .low = 0.001,
           .high = 1000),
    {0},
};

static const Option brightness_options[] = {
    OPTION("--ev", "STOPS", parse_number, Options, stitch.ev,
           "make the result brighter, or with a negative number darker", .low = -WEFT_MAX_EV,
           .high = WEFT_MAX_EV),
    {0},
};

static WeftStatus reframe(Run *run, WeftError *error) {
    return stitch_options_run(run, WEFT_JOB_REFRAME, error);
}

const Command reframe_command = {
    .name = "reframe",
    .summary = "turn a finished sphere, or one camera, into any view",
    .usage = "INPUT -o OUTPUT [OPTIONS]",
    .description = "The input is a panorama, a 360 camera's own file, or one camera whose lens is\n"
                   "given. The view is rectilinear by default, and 16:9 for a sphere.\n"
                   "%s in the output's name makes a file for each of a cube's six faces.",
    .examples = "weft reframe pano.jpg --yaw 90 --hfov 70 -o flat.jpg\n"
                "weft reframe pano.mp4 --path keys.csv --size 1920x1080 -o flat.mp4\n"
                "weft reframe pano.jpg --projection stereographic --pitch -90 -o planet.jpg\n"
                "weft reframe pano.jpg --width 1024 -o cube_%s.jpg",
    .common = {"-o", "--yaw", "--pitch", "--hfov", "--size", "--projection", "--path"},
    .tables = {{"View", view_options},
               {NULL, frame_options},
               {NULL, brightness_options},
               {"Motion", level_options},
               {NULL, motion_options},
               {"Lens", lens_options}},
    .more_output = copy_options,
    .more_input = loss_options,
    .reads = true,
    .writes = true,
    .execute = reframe,
};
