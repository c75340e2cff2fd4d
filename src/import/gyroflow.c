/* Gyroflow's lens profiles. */
#include "import/canvas.h"
#include "import/opencv_lens.h"
#include "import/readers.h"

#include <math.h>
#include <string.h>

static void read_terms(Node root, Node coefficients, WeftIntrinsics *lens) {
    static const struct Named {
        const char *name;
        WeftLensModel model;
    } names[] = {{"opencv_fisheye", WEFT_LENS_MODEL_KANNALA_BRANDT},
                 {"opencv_standard", WEFT_LENS_MODEL_PINHOLE},
                 {"insta360", WEFT_LENS_MODEL_MEI}};
    const Node name = node_get(root, "distortion_model");
    const struct Named *named = name.json ? NODE_CHOOSE(name, names, true) : names;
    if (!named)
        return;
    lens->model = named->model;
    if (lens->model == WEFT_LENS_MODEL_MEI) {
        double k[12] = {0};
        if (node_numbers(coefficients, k, 12) < 6)
            node_fail(coefficients, WEFT_ERROR_DATA, "needs k1, k2, k3, p1, p2 and xi");
        const double terms[] = {k[5], k[0], k[1], k[3], k[4], k[2]};
        memcpy(lens->terms, terms, sizeof terms);
        return;
    }
    opencv_read_terms(coefficients, lens);
    /* To Gyroflow, a fisheye whose terms are all 0 is a pinhole. */
    if (lens->terms[0] == 0 && lens->terms[1] == 0 && lens->terms[2] == 0 && lens->terms[3] == 0)
        lens->model = WEFT_LENS_MODEL_PINHOLE;
}

static bool is_stretched(Node root, const char *key) {
    const double stretch = node_number_or(node_get(root, key), 0);
    return stretch != 0 && stretch != 1;
}

static void check_features(Node root) {
    const Node digital = node_get(root, "digital_lens");
    if (digital.json && *node_text(digital))
        node_fail(digital, WEFT_ERROR_UNSUPPORTED, "is \"%.40s\", a warp that weft cannot undo",
                  node_text(digital));
    const Node superview = node_get(root, "is_superview");
    if (node_flag_or(superview, false))
        node_fail(superview, WEFT_ERROR_UNSUPPORTED, "marks a warp that weft cannot undo");
    if (json_object_size(node_get(root, "interpolations").json))
        import_warn(root.importer, "its `interpolations` for other zoom settings are not applied");
}

/* The time is in milliseconds. Without a direction, a negative one is upwards. */
static void read_readout(Node root, WeftCamera *camera) {
    static const struct Named {
        const char *name;
        int axis, sign;
    } names[] = {{"TopToBottom", 1, 1},
                 {"BottomToTop", 1, -1},
                 {"LeftToRight", 0, 1},
                 {"RightToLeft", 0, -1}};
    const double time = node_number_or(node_get(root, "frame_readout_time"), 0) / 1000;
    const Node name = node_get(root, "frame_readout_direction");
    const struct Named *named = name.json ? NODE_CHOOSE(name, names, true) : &names[time < 0];
    if (named && time)
        camera->readout[named->axis] = named->sign * fabs(time);
}

bool gyroflow_read(Node root) {
    static const WeftImportInfo info = {"gyroflow", .has_size = true};
    const Node numbers = node_get(root, "fisheye_params"), size = node_get(root, "calib_dimension");
    if (!numbers.json)
        return false;
    root.importer->info = &info;
    check_features(root);
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = node_integer(node_get(size, "w"));
    camera.height = node_integer(node_get(size, "h"));
    WeftIntrinsics *lens = &camera.intrinsics;
    opencv_read_matrix(node_get(numbers, "camera_matrix"), lens);
    read_terms(root, node_get(numbers, "distortion_coeffs"), lens);
    if (!node_flag_or(node_get(root, "asymmetrical"), false)) {
        lens->centre[0] = camera.width / 2.0;
        lens->centre[1] = camera.height / 2.0;
    }
    const double crop = node_number_or(node_get(root, "crop"), 1);
    for (int axis = 0; axis < 2 && crop > 0; axis++)
        lens->focal[axis] /= crop;
    /* Gyroflow then scales each side of a frame to the calibration's on its own. */
    if (is_stretched(root, "input_horizontal_stretch") ||
        is_stretched(root, "input_vertical_stretch"))
        camera.input_aspect = (double)camera.width / camera.height;
    read_readout(root, &camera);
    import_add_camera(root.importer, &camera, NULL);
    canvas_choose(root.importer);
    return true;
}
