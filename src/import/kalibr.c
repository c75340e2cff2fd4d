/* Kalibr's camchain, which OpenVINS and others also use. */
#include "import/canvas.h"
#include "import/pose.h"
#include "import/readers.h"

#include <string.h>

/* Two poses of a camera that differ by more than this contradict each other. */
#define TOLERATED_DEGREES 1.0
#define TOLERATED_METRES 0.02
/* Clocks that differ by more than this many seconds are not those of synchronised cameras. */
#define TOLERATED_SECONDS 0.005

typedef struct Model {
    const char *name;
    WeftLensModel model;
    int leading_terms; /* These come before the focal lengths. */
} Model;

typedef enum Distortion { DISTORTION_NONE, DISTORTION_RADTAN, DISTORTION_EQUIDISTANT } Distortion;

static Distortion read_distortion(Node camera) {
    static const struct Named {
        const char *name;
        Distortion distortion;
    } names[] = {{"none", DISTORTION_NONE},
                 {"radtan", DISTORTION_RADTAN},
                 {"radial-tangential", DISTORTION_RADTAN},
                 {"plumb_bob", DISTORTION_RADTAN},
                 {"equidistant", DISTORTION_EQUIDISTANT},
                 {"equi", DISTORTION_EQUIDISTANT}};
    const Node name = node_get(camera, "distortion_model");
    if (!name.json && !node_count(node_get(camera, "distortion_coeffs")))
        return DISTORTION_NONE;
    const struct Named *named = NODE_CHOOSE(name, names, true);
    return named ? named->distortion : DISTORTION_NONE;
}

static void read_lens(Node camera, WeftIntrinsics *lens) {
    static const Model models[] = {{"pinhole", WEFT_LENS_MODEL_PINHOLE, 0},
                                   {"omni", WEFT_LENS_MODEL_MEI, 1},
                                   {"ds", WEFT_LENS_MODEL_DOUBLE_SPHERE, 2},
                                   {"eucm", WEFT_LENS_MODEL_EUCM, 2}};
    const Model *model = NODE_CHOOSE(node_get(camera, "camera_model"), models, true);
    if (!model)
        return;
    double numbers[6];
    const int leading = model->leading_terms;
    node_exact_numbers(node_get(camera, "intrinsics"), numbers, leading + 4);
    lens->model = model->model;
    memcpy(lens->terms, numbers, (size_t)leading * sizeof *numbers);
    memcpy(lens->focal, numbers + leading, sizeof lens->focal);
    memcpy(lens->centre, numbers + leading + 2, sizeof lens->centre);

    const Distortion distortion = read_distortion(camera);
    if (distortion == DISTORTION_NONE)
        return;
    if (leading > (distortion == DISTORTION_RADTAN))
        node_fail(node_get(camera, "distortion_model"), WEFT_ERROR_UNSUPPORTED,
                  "does not go with the camera model \"%s\"", model->name);
    if (distortion == DISTORTION_EQUIDISTANT)
        lens->model = WEFT_LENS_MODEL_KANNALA_BRANDT;
    /* Files that were converted from OpenCV's may have k3 too. */
    const Node terms = node_get(camera, "distortion_coeffs");
    const int count =
        node_numbers(terms, lens->terms + leading, distortion == DISTORTION_RADTAN ? 5 : 4);
    if (count < 4)
        node_fail(terms, WEFT_ERROR_DATA, "has %d numbers, and needs 4", count);
}

static bool is_camera_key(const char *key) {
    return !strncmp(key, "cam", 3) && key[3] && !key[3 + strspn(key + 3, "0123456789")];
}

static Node camera_at(Node root, int index) {
    char key[16];
    snprintf(key, sizeof key, "cam%d", index);
    return node_get(root, key);
}

static bool has_imu(Node camera) {
    return node_get(camera, "T_cam_imu").json || node_get(camera, "T_imu_cam").json;
}

static Pose read_to_imu(Node camera) {
    const Node from_imu = node_get(camera, "T_cam_imu");
    return from_imu.json ? pose_inverse(pose_read_matrix(from_imu))
                         : pose_read_matrix(node_get(camera, "T_imu_cam"));
}

static bool poses_agree(Pose one, Pose other) {
    const Pose difference = pose_product(pose_inverse(one), other);
    const double(*rows)[3] = difference.rotation.rows;
    const double angle = exact_acos((rows[0][0] + rows[1][1] + rows[2][2] - 1) / 2);
    return DEGREES(angle) <= TOLERATED_DEGREES &&
           sqrt(vector_dot(difference.shift, difference.shift)) <= TOLERATED_METRES;
}

/* Returns the pose from a camera's axes to those of the one before. The chain is what the cameras'
 * own calibration measured, so it counts before the poses to the IMU. */
static Pose read_to_previous(Node camera, Node previous) {
    const Node link = node_get(camera, "T_cn_cnm1");
    if (!has_imu(camera) || !has_imu(previous))
        return pose_inverse(pose_read_matrix(link));
    const Pose by_imu = pose_product(pose_inverse(read_to_imu(previous)), read_to_imu(camera));
    if (!link.json)
        return by_imu;
    const Pose by_chain = pose_inverse(pose_read_matrix(link));
    if (!poses_agree(by_chain, by_imu))
        import_warn(camera.importer, "its poses to the IMU contradict its chain of `T_cn_cnm1`; "
                                     "the chain is used");
    return by_chain;
}

static bool has_poses(Node root, int count) {
    for (int index = 1; index < count; index++) {
        const Node camera = camera_at(root, index);
        if (has_imu(camera) || node_get(camera, "T_cn_cnm1").json)
            return true;
    }
    return count == 1;
}

/* A shift relates a camera's timestamps to the IMU's, and says nothing of when a file starts. */
static void check_clocks(Node root, int count) {
    double low = INFINITY, high = -INFINITY;
    for (int index = 0; index < count; index++) {
        const double shift =
            node_number_or(node_get(camera_at(root, index), "timeshift_cam_imu"), NAN);
        low = fmin(low, shift);
        high = fmax(high, shift);
    }
    if (high - low > TOLERATED_SECONDS)
        import_warn(root.importer,
                    "its cameras' `timeshift_cam_imu` differ by %.3g s, which is not applied",
                    high - low);
}

bool kalibr_read(Node root) {
    static const WeftImportInfo infos[] = {{"kalibr", .has_size = true},
                                           {"kalibr", .has_poses = true, .has_size = true}};
    Importer *importer = root.importer;
    int count = 0;
    for (void *at = json_object_iter(root.json); at; at = json_object_iter_next(root.json, at))
        count += is_camera_key(json_object_iter_key(at));
    if (!count)
        return false;
    importer->info = &infos[has_poses(root, count)];
    Pose to_first = {.rotation = IDENTITY};
    for (int index = 0; index < count && !import_failed(importer); index++) {
        const Node node = camera_at(root, index);
        if (!node.json)
            node_fail(node, WEFT_ERROR_DATA, "is missing; cameras count from cam0, without gaps");
        WeftCamera camera;
        weft_camera_defaults(&camera, sizeof camera);
        read_lens(node, &camera.intrinsics);
        node_size(node_get(node, "resolution"), &camera);
        if (index && importer->info->has_poses)
            to_first = pose_product(to_first, read_to_previous(node, camera_at(root, index - 1)));
        pose_give(importer, to_first, &camera);
        import_add_camera(importer, &camera, NULL);
    }
    check_clocks(root, count);
    pose_centre_rig(importer);
    canvas_choose(importer);
    return true;
}
