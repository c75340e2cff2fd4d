#include "stitch_options.h"

#include "run.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

const Option rig_options[] = {
    OPTION("--rig", "FILE|dual-fisheye", parse_text, Options, rig,
           "a project or calibration of Hugin, PTGui, VideoStitch, Kalibr or Basalt, with an input "
           "for each camera, in order; or a dual fisheye, in one input or two"),
    OPTION("--input-aspect", "RATIO", parse_ratio, Options, job.input_aspect,
           "the true aspect ratio of anamorphic (squeezed) frames, such as 2:1", .low = 0.001,
           .high = 1000),
    {0},
};

static WeftStatus parse_distance(const Option *option, const char *text, void *field,
                                 WeftError *error) {
    if (!strcasecmp(text, "inf")) {
        *(double *)field = INFINITY;
        return WEFT_OK;
    }
    if (parse_number(option, text, field, error))
        return FAIL_USAGE(error, "expected inf, or metres from %g to %g", option->low,
                          option->high);
    return WEFT_OK;
}

static WeftStatus parse_extent(const Option *option, const char *text, void *field,
                               WeftError *error) {
    double *extent = field;
    if (!take_number(&text, option->low, option->high, &extent[0]) || (*text++ | ' ') != 'x' ||
        !take_number(&text, option->low, option->high, &extent[1]) || *text)
        return FAIL_USAGE(error, "expected a width and a height in metres, such as 12x16.5");
    return WEFT_OK;
}

const Option geometry_options[] = {
    OPTION("--lens-file", "FILE", parse_text_list, Options, lens_files,
           "a lens's intrinsics, from OpenCV, ROS, OCamCalib or Gyroflow; give it once for all "
           "cameras, or once for each"),
    OPTION("--refine-lenses", NULL, parse_flag, Options, job.refines_lenses,
           "let calibration adjust those intrinsics, and not only find the poses"),
    OPTION("--mask", "FILE", parse_text_list, Options, masks,
           "a picture that is black where a camera is not to be used; give it once for all "
           "cameras, or once for each"),
    OPTION("--ground-points", "FILE", parse_text, Options, job.ground_points,
           "solve the poses from marks on the ground: CSV under the heading camera,u,v,x,y, in "
           "pixels and metres"),
    OPTION("--extent", "WxH", parse_extent, Options, job.extent,
           "how many metres of ground a bird's-eye view shows", .low = 0.001, .high = 1e5),
    OPTION("--distance", "inf|METRES", parse_distance, Options, job.distance,
           "the distance at which cameras that have positions line up; by default as the rig says",
           .low = 0.001, .high = 1e9),
    {0},
};

/* A file that has the very name comes first, so its own name may have a colon. */
static WeftStatus parse_nadir(const Option *option, const char *text, void *field,
                              WeftError *error) {
    Options *options = field;
    const char *colon = access(text, F_OK) ? strrchr(text, ':') : NULL,
               *rest = colon ? colon + 1 : "";
    double degrees = 0;
    const bool has_degrees = take_number(&rest, -INFINITY, INFINITY, &degrees) && !*rest;
    const size_t length = has_degrees ? (size_t)(colon - text) : strlen(text);
    if (!length || length >= sizeof options->nadir ||
        (has_degrees && !(degrees >= option->low && degrees <= option->high)))
        return FAIL_USAGE(error,
                          "expected a picture's name, and perhaps a colon and %g to %g degrees",
                          option->low, option->high);
    snprintf(options->nadir, sizeof options->nadir, "%.*s", (int)length, text);
    options->job.nadir = options->nadir;
    options->job.nadir_degrees = has_degrees ? degrees : 0;
    return WEFT_OK;
}

const Option frame_options[] = {
    COMPOUND_OPTION("--nadir", "FILE[:DEGREES]", parse_nadir,
                    "lay a logo over the tripod; it spans 40 degrees by default",
                    .low = WEFT_MIN_NADIR_DEGREES, .high = WEFT_MAX_NADIR_DEGREES),
    OPTION("--fill", NULL, parse_flag, Options, stitch.fills,
           "inpaint what no camera saw, and crop nothing away"),
    OPTION("--interp", "bilinear|cubic", parse_choice, Options, stitch.interp,
           "the interpolation; by default cubic for a still and bilinear for video",
           .low = WEFT_INTERP_BILINEAR),
    {0},
};

const Option loss_options[] = {
    OPTION("--on-loss", "hold|exclude", parse_choice, Options, job.on_loss,
           "if a camera stalls or ends, hold (the default) repeats its last frame, and with "
           "exclude its neighbours take over"),
    {0},
};

const Option calibration_options[] = {
    OPTION("--lens", LENS_CHOICES, parse_choice, Options, job.lens,
           "the lens type, or flat for scans; by default it is detected"),
    OPTION("--fov", "DEGREES", parse_number, Options, job.fov,
           "a hint: the field of view across a picture's width, or across a fisheye's circle",
           .low = 0.1, .high = 360),
    {0},
};

const Option parallax_options[] = {
    OPTION("--parallax", "flow|none", parse_choice, Options, stitch.parallax,
           "whether optical flow lines up near things; by default flow for a rig that weft finds "
           "or imports, and otherwise as the project says",
           .low = WEFT_PARALLAX_FLOW),
    {0},
};

static WeftStatus parse_projection(const Option *option, const char *text, void *field,
                                   WeftError *error) {
    (void)option;
    set_failure(error, WEFT_ERROR_USAGE, "expected one of");
    for (WeftProjection projection = 0; weft_projection_name(projection); projection++) {
        if (!strcasecmp(text, weft_projection_name(projection))) {
            *(int *)field = (int)projection;
            return WEFT_OK;
        }
        set_failure(error, WEFT_ERROR_USAGE, "%s %s", error->message,
                    weft_projection_name(projection));
    }
    return WEFT_ERROR_USAGE;
}

static WeftStatus parse_crop(const Option *option, const char *text, void *field,
                             WeftError *error) {
    (void)option;
    static const Option named = {.value = "auto|none|bounds", .low = WEFT_CROP_AUTO};
    WeftJobParams *job = field;
    if (!parse_choice(&named, text, &job->crop, error))
        return WEFT_OK;
    WeftRect *rect = &job->crop_rect;
    int *const edges[] = {&rect->left, &rect->top, &rect->right, &rect->bottom};
    for (int edge = 0; edge < 4; edge++)
        if (!take_int(&text, 0, WEFT_MAX_CANVAS_SIDE, edges[edge]) ||
            *text++ != (edge < 3 ? ',' : 0))
            return FAIL_USAGE(error,
                              "expected auto, bounds, none, or LEFT,TOP,RIGHT,BOTTOM in whole "
                              "pixels of the canvas, such as 100,50,4100,2050");
    job->crop = WEFT_CROP_GIVEN;
    return WEFT_OK;
}

const Option view_options[] = {
    OPTION("--size", "WxH", parse_size, Options, size,
           "the size of the whole canvas; by default the rig's, or one that suits the input",
           .low = 1, .high = WEFT_MAX_SIDE),
    OPTION("--width", "W", parse_int, Options, job.width, "scale the output to this width",
           .low = 1, .high = WEFT_MAX_SIDE),
    OPTION(
        "--projection", "P", parse_projection, Options, job.projection,
        "equirect, rectilinear, cylindrical, stereographic, fisheye, cubemap, eac, mercator, "
        "orthographic, equisolid, thoby, panini for architecture, or ground for a bird's-eye view; "
        "by default the rig's, and in a reframe rectilinear"),
    OPTION("--hfov", "DEGREES", parse_number, Options, job.hfov, "the horizontal field of view",
           .low = 0.001, .high = 360),
    OPTION("--yaw", "DEGREES", parse_number, Options, job.yaw, "turn the view to the right",
           .low = -360, .high = 360),
    OPTION("--pitch", "DEGREES", parse_number, Options, job.pitch, "turn the view up", .low = -360,
           .high = 360),
    OPTION("--roll", "DEGREES", parse_number, Options, job.roll, "roll the view clockwise",
           .low = -360, .high = 360),
    OPTION(
        "--crop", "auto|bounds|none|L,T,R,B", parse_crop, Options, job,
        "auto leaves no gaps; bounds keeps all that the cameras see; or give LEFT,TOP,RIGHT,BOTTOM "
        "in pixels of the canvas, with the last two excluded; by default as the rig says"),
    {0},
};

static WeftStatus parse_seam(const Option *option, const char *text, void *field,
                             WeftError *error) {
    return parse_choice(option, strcasecmp(text, "center") ? text : "centre", field, error);
}

const Option overlap_options[] = {
    OPTION("--seam", "auto|hold|centre", parse_seam, Options, stitch.seam,
           "auto (the default) moves seams round subjects, hold keeps those of the first frame, "
           "and centre puts them in the middle of each overlap"),
    OPTION("--blend", "multiband|feather|none", parse_choice, Options, stitch.blend,
           "how the two sides of a seam are mixed; by default multiband"),
    OPTION("--exposure", "auto|rig|none", parse_choice, Options, stitch.exposure,
           "exposure compensation: auto (the default) finds it from the overlaps, and rig takes "
           "the project's"),
    OPTION("--ev", "STOPS", parse_number, Options, stitch.ev,
           "make the result brighter, or with a negative number darker", .low = -WEFT_MAX_EV,
           .high = WEFT_MAX_EV),
    OPTION("--anchor", "N", parse_int, Options, stitch.anchor,
           "the Nth camera keeps its brightness and colour, and the others are matched to it",
           .low = 1, .high = WEFT_MAX_CAMERAS),
    OPTION("--stacks", "fuse|none", parse_choice, Options, stitch.stacks,
           "fuse (the default) merges the bracketed shots of each view, and none treats each as a "
           "camera"),
    {0},
};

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

const Option copy_options[] = {
    COMPOUND_OPTION("--also", "N:FILE", parse_copy,
                    "also write a copy that is N times smaller; may be repeated"),
    OPTION("--memory", "MB", parse_int, Options, memory_mb,
           "a limit on the host's memory, and on a GPU's; stills then go through a temporary file, "
           "with the same result",
           .low = 1, .high = INT_MAX),
    OPTION("--dry-run", NULL, parse_flag, Options, dry_run, "check and plan, but write nothing"),
    {0},
};

bool is_project_name(const char *name) {
    static const char *const known[] = {".pto", ".pts", ".ptv", ".yaml", ".yml", ".json", NULL};
    const char *extension = strrchr(name, '.');
    for (const char *const *one = known; extension && *one && !strstr(name, "://"); one++)
        if (!strcasecmp(extension, *one))
            return true;
    return false;
}

bool is_dual_fisheye(const char *rig) {
    return rig && !strcasecmp(rig, "dual-fisheye");
}

WeftStatus stitch_options_translate(Run *run, WeftError *error) {
    const Options *options = &run->options;
    WeftJobParams *job = &run->options.job;
    if (options->size.width && job->width)
        return FAIL_USAGE(error, "--size and --width: give one of them");
    job->lens_files = options->lens_files.items;
    job->memory_limit = (uint64_t)options->memory_mb << 20;
    job->masks = options->masks.items;
    job->canvas_width = options->size.width;
    job->canvas_height = options->size.height;

    if (!is_dual_fisheye(options->rig))
        job->project = options->rig;
    else if (job->lens == WEFT_LENS_HINT_RECTILINEAR || job->lens >= WEFT_LENS_HINT_EQUIRECT)
        return FAIL_USAGE(error, "--rig dual-fisheye and --lens %s: give one of them",
                          job->lens == WEFT_LENS_HINT_RECTILINEAR ? "rectilinear"
                          : job->lens == WEFT_LENS_HINT_EQUIRECT  ? "equirect"
                          : job->lens == WEFT_LENS_HINT_FLAT      ? "flat"
                          : job->lens == WEFT_LENS_HINT_EAC       ? "eac"
                                                                  : "cubemap");
    else
        job->lens = WEFT_LENS_HINT_DUAL_FISHEYE;

    int kept = 0;
    for (int index = 0; index < run->name_count; index++) {
        char *name = run->names[index];
        if (!is_project_name(name))
            run->names[kept++] = name;
        else if (job->project)
            return FAIL_USAGE(error, "%s: a second project after %s; give one", name, job->project);
        else
            job->project = name;
    }
    run->name_count = kept;
    return WEFT_OK;
}

WeftStatus stitch_options_run(Run *run, WeftJobKind kind, WeftError *error) {
    TRY(stitch_options_translate(run, error));
    return (run->options.dry_run ? run_open_job : run_job)(run, kind, error);
}
