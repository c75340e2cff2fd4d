/* Basalt's calibration.json. */
#include "import/canvas.h"
#include "import/pose.h"
#include "import/readers.h"

#include <string.h>

typedef struct Model {
    const char *name;
    WeftLensModel model;
    const char *terms[9];
} Model;

static void read_lens(Node entry, WeftIntrinsics *lens) {
    static const Model models[] = {
        {"ds", WEFT_LENS_MODEL_DOUBLE_SPHERE, {"xi", "alpha"}},
        {"eucm", WEFT_LENS_MODEL_EUCM, {"alpha", "beta"}},
        {"ucm", WEFT_LENS_MODEL_EUCM, {"alpha"}},
        {"kb4", WEFT_LENS_MODEL_KANNALA_BRANDT, {"k1", "k2", "k3", "k4"}},
        {"pinhole", WEFT_LENS_MODEL_PINHOLE, {NULL}},
        {"pinhole-radtan8",
         WEFT_LENS_MODEL_PINHOLE,
         {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}}};
    const Model *model = NODE_CHOOSE(node_get(entry, "camera_type"), models, true);
    if (!model)
        return;
    const Node numbers = node_get(entry, "intrinsics");
    lens->model = model->model;
    for (int axis = 0; axis < 2; axis++) {
        lens->focal[axis] = node_number(node_get(numbers, axis ? "fy" : "fx"));
        lens->centre[axis] = node_number(node_get(numbers, axis ? "cy" : "cx"));
    }
    for (int term = 0; model->terms[term]; term++)
        lens->terms[term] = node_number(node_get(numbers, model->terms[term]));
    if (!strcmp(model->name, "ucm"))
        lens->terms[1] = 1;
    /* This is the largest valid radius of a pinhole, before its distortion. */
    const double limit = node_number_or(node_get(numbers, "rpmax"), 0);
    if (limit > 0)
        lens->max_angle = DEGREES(exact_atan(limit));
}

static Pose read_to_imu(Node entry) {
    static const char *const turns[] = {"qw", "qx", "qy", "qz"}, *const shifts[] = {"px", "py",
                                                                                    "pz"};
    double quaternion[4];
    for (int part = 0; part < 4; part++)
        quaternion[part] = node_number(node_get(entry, turns[part]));
    Pose pose = pose_from_quaternion(entry, quaternion);
    for (int axis = 0; axis < 3; axis++)
        pose.shift[axis] = node_number(node_get(entry, shifts[axis]));
    return pose;
}

/* The knots of a spline are all 1 until its vignetting is calibrated. */
static bool has_vignetting(Node spline) {
    const json_t *knots = node_get(spline, "value2").json;
    for (size_t knot = 0; knot < json_array_size(knots); knot++)
        if (json_number_value(json_array_get(json_array_get(knots, knot), 0)) != 1)
            return true;
    return false;
}

bool basalt_read(Node root) {
    static const WeftImportInfo info = {"basalt", .has_poses = true, .has_size = true};
    Importer *importer = root.importer;
    const Node calibration = node_get(root, "value0");
    if (!calibration.json)
        return false;
    importer->info = &info;
    const Node lenses = node_get(calibration, "intrinsics"),
               poses = node_get(calibration, "T_imu_cam"),
               sizes = node_get(calibration, "resolution");
    const int count = node_count(lenses);
    if (!count || node_count(poses) != count || node_count(sizes) != count)
        node_fail(calibration, WEFT_ERROR_DATA,
                  "has %d `intrinsics`, %d `T_imu_cam` and %d `resolution`, and needs one of each "
                  "for every camera",
                  count, node_count(poses), node_count(sizes));
    const Pose imu_to_first = pose_inverse(read_to_imu(node_at(poses, 0)));
    for (int index = 0; index < count && !import_failed(importer); index++) {
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        read_lens(node_at(lenses, index), &camera.intrinsics);
        node_size(node_at(sizes, index), &camera);
        if (index)
            pose_give(importer, pose_product(imu_to_first, read_to_imu(node_at(poses, index))),
                      &camera);
        import_add_camera(importer, &camera, NULL);
        if (has_vignetting(node_at(node_get(calibration, "vignette"), index)))
            import_warn_of_photometry(importer);
    }
    pose_centre_rig(importer);
    canvas_choose(importer);
    return true;
}
