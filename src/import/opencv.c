/* OpenCV's FileStorage, whose keys are each program's own, and ROS's camera_info. */
#include "base/util.h"
#include "import/canvas.h"
#include "import/opencv_lens.h"
#include "import/pose.h"
#include "import/readers.h"

#include <ctype.h>
#include <string.h>

/* Names are in lower case, without underscores, and between spaces. */
#define MATRIX_NAMES " cameramatrix k m mtx cammatrix intrinsicmatrix intrinsic intrinsics "
#define TERM_NAMES                                                                                 \
    " distortioncoefficients distortioncoeffs distcoeffs distcoeff distcoefs distortion dist d "

/* A stereo pair's `T` is in the unit of its chessboard. A longer one is not in metres. */
#define LONGEST_BASELINE 2.0

/* The keys of a stereo pair's cameras start or end with one of their marks. */
static const char *const no_marks[] = {"", NULL};
static const char *const stereo_marks[2][4] = {{"1", "left", "l"}, {"2", "right", "r"}};

static bool is_among(const char *word, size_t length, const char *names) {
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)length, word);
    return strstr(names, spaced);
}

static bool key_matches(const char *key, const char *names, const char *const *marks) {
    char word[48];
    size_t length = 0;
    for (; *key && length < sizeof word; key++)
        if (isalnum((unsigned char)*key))
            word[length++] = (char)tolower((unsigned char)*key);
    for (; *marks; marks++) {
        const size_t mark = strlen(*marks), rest = length - mark;
        if (length > mark && ((!memcmp(word + rest, *marks, mark) && is_among(word, rest, names)) ||
                              (!memcmp(word, *marks, mark) && is_among(word + mark, rest, names))))
            return true;
    }
    return false;
}

static Node find_marked(Node root, const char *names, const char *const *marks) {
    Node found = {.importer = root.importer};
    for (void *at = json_object_iter(root.json); at; at = json_object_iter_next(root.json, at)) {
        if (!key_matches(json_object_iter_key(at), names, marks))
            continue;
        const Node node = node_get(root, json_object_iter_key(at));
        if (found.json && node.json)
            node_fail(found, WEFT_ERROR_DATA, "and `%s` are two names for one thing; remove one",
                      node.path);
        found = node_or(found, node);
    }
    return found;
}

static Node find(Node root, const char *names) {
    return find_marked(root, names, no_marks);
}

static int guess_side(double centre) {
    return (int)CLAMP(round(2 * centre + 1), 1, WEFT_MAX_SIDE);
}

/* Returns false if the size is only a guess from the lens's centre. */
static bool read_size(Node root, WeftCamera *camera) {
    const Node width = node_or(find(root, " imagewidth imgwidth "), find(root, " width "));
    const Node height = node_or(find(root, " imageheight imgheight "), find(root, " height "));
    const Node both =
        find(root, " resolution imagesize imgsize imageresolution cameraresolution dim ");
    if (both.json) {
        node_size(both, camera);
    } else if (width.json && height.json) {
        camera->width = node_integer(width);
        camera->height = node_integer(height);
    } else {
        camera->width = guess_side(camera->intrinsics.centre[0]);
        camera->height = guess_side(camera->intrinsics.centre[1]);
        return false;
    }
    return true;
}

static WeftLensModel read_model(Node root, Node coefficients, const WeftCamera *camera) {
    static const struct Named {
        const char *name;
        WeftLensModel model;
    } names[] = {{"plumb_bob", WEFT_LENS_MODEL_PINHOLE},
                 {"rational_polynomial", WEFT_LENS_MODEL_PINHOLE},
                 {"radtan", WEFT_LENS_MODEL_PINHOLE},
                 {"equidistant", WEFT_LENS_MODEL_KANNALA_BRANDT},
                 {"fisheye", WEFT_LENS_MODEL_KANNALA_BRANDT}};
    /* OpenCV's calibration tutorial writes `fisheye_model`. */
    const Node name = find(root, " distortionmodel "), flag = find(root, " fisheyemodel ");
    if (flag.json)
        return node_flag_or(flag, false) ? WEFT_LENS_MODEL_KANNALA_BRANDT : WEFT_LENS_MODEL_PINHOLE;
    if (!name.json)
        return opencv_find_model(coefficients, camera);
    const struct Named *named = NODE_CHOOSE(name, names, true);
    return named ? named->model : WEFT_LENS_MODEL_PINHOLE;
}

/* Returns whether the file gives the size. */
static bool read_camera(Node root, const char *const *marks, WeftCamera *camera) {
    weft_camera_defaults(camera, sizeof *camera);
    WeftIntrinsics *lens = &camera->intrinsics;
    const Node matrix = find_marked(root, MATRIX_NAMES, marks);
    const Node coefficients = find_marked(root, TERM_NAMES, marks);
    const Node xi = find_marked(root, " xi ", marks);
    opencv_read_matrix(matrix, lens);
    const bool has_size = read_size(root, camera);
    if (!coefficients.json)
        node_fail(matrix, WEFT_ERROR_DATA,
                  "has no `distortion_coefficients`, `dist_coeffs` or `D` beside it");
    if (xi.json)
        node_exact_numbers(xi, lens->terms, 1);
    if (!import_failed(root.importer))
        lens->model = xi.json ? WEFT_LENS_MODEL_MEI : read_model(root, coefficients, camera);
    opencv_read_terms(coefficients, lens);
    return has_size;
}

static void warn_of_unread(Node root) {
    const Node homography = find(root, " projectmatrix homography ");
    if (homography.json)
        import_warn(root.importer,
                    "its ground homography `%s` is not applied; only the lens is read",
                    homography.path);
    if (node_number_or(node_get(root, "binning_x"), 0) > 1 ||
        node_number_or(node_get(root, "binning_y"), 0) > 1 ||
        node_any_differs(node_get(root, "roi"), (const char *[]){"x_offset", "y_offset", NULL}, 0))
        import_warn(root.importer, "its binning and `roi` are not applied; the lens is that of the "
                                   "whole sensor");
}

/* R and T take a point from the first camera's axes to the second's. */
static Pose read_second_pose(Node rotation, Node shift) {
    Pose pose = pose_inverse(pose_read_rotation_and_shift(rotation, shift));
    const double baseline = sqrt(vector_dot(pose.shift, pose.shift));
    import_warn(shift.importer, "it gives no unit for the baseline `%s` of %g, which is %s",
                shift.path, baseline,
                baseline > LONGEST_BASELINE ? "too long for metres and is left out"
                                            : "taken for metres");
    if (baseline > LONGEST_BASELINE)
        vector_set(pose.shift, 0, 0, 0);
    return pose;
}

static void read_stereo(Node root, const WeftImportInfo infos[2][2]) {
    Importer *importer = root.importer;
    WeftCamera cameras[2];
    read_camera(root, stereo_marks[0], &cameras[0]);
    const bool has_size = read_camera(root, stereo_marks[1], &cameras[1]);
    const Node rotation = find(root, " r rotation rotationmatrix ");
    const Node shift = find(root, " t translation translationvector ");
    const bool has_poses = rotation.json && shift.json;
    importer->info = &infos[has_poses][has_size];
    if (has_poses)
        pose_give(importer, read_second_pose(rotation, shift), &cameras[1]);
    for (int side = 0; side < 2; side++)
        import_add_camera(importer, &cameras[side], NULL);
    pose_centre_rig(importer);
}

bool opencv_read(Node root) {
    static const WeftImportInfo ros = {"ros", .has_size = true};
    static const WeftImportInfo infos[2][2] = {
        {{"opencv", .has_size = false}, {"opencv", .has_size = true}},
        {{"opencv", .has_poses = true}, {"opencv", .has_poses = true, .has_size = true}}};
    Importer *importer = root.importer;
    if (find_marked(root, MATRIX_NAMES, stereo_marks[0]).json &&
        find_marked(root, MATRIX_NAMES, stereo_marks[1]).json) {
        read_stereo(root, infos);
    } else if (find(root, MATRIX_NAMES).json) {
        WeftCamera camera;
        const bool has_size = read_camera(root, no_marks, &camera);
        const bool is_ros = has_size && node_get(root, "distortion_model").json;
        importer->info = is_ros ? &ros : &infos[false][has_size];
        import_add_camera(importer, &camera, NULL);
    } else {
        return false;
    }
    warn_of_unread(root);
    canvas_choose(importer);
    return true;
}
