/* VideoStitch's .ptv projects. */
#include "import/canvas.h"
#include "import/panotools.h"
#include "import/pose.h"
#include "import/readers.h"

#include <string.h>

#define ASSUMED_RATE 30.0

/* An input that has only sound is no camera. */
typedef struct Input {
    int camera;     /* or -1 */
    double stretch; /* its camera's height over that of its frames */
} Input;

/* A value that may change with time is plain, or a list of triples: a kind, a frame and a value. */
static bool is_curve(Node node) {
    return json_array_size(node.json) && json_array_size(node.json) % 3 == 0;
}

static Node first_value(Node node) {
    if (!is_curve(node))
        return node;
    const Node first = node_at(node, 2);
    for (size_t index = 5; index < json_array_size(node.json); index += 3)
        if (!json_equal(json_array_get(node.json, index), first.json)) {
            import_warn(node.importer, "`%s` changes with time, and only its first value is used",
                        node.path);
            break;
        }
    return first;
}

static bool ever_differs(Node node, double neutral) {
    if (!is_curve(node))
        return json_is_number(node.json) && json_number_value(node.json) != neutral;
    for (size_t index = 2; index < json_array_size(node.json); index += 3)
        if (json_number_value(json_array_get(node.json, index)) != neutral)
            return true;
    return false;
}

static Pose read_turn(Node pano, const char *key) {
    const Node node = first_value(node_get(pano, key));
    double quaternion[4] = {1};
    if (node.json)
        node_exact_numbers(node, quaternion, 4);
    return pose_from_quaternion(node, quaternion);
}

/* Old files have no `geometries`, and keep its values in the input under other names. */
typedef struct Geometry {
    Node values;
    bool is_old;
} Geometry;

static double geometry_number(const Geometry *geometry, const char *key, const char *old_key) {
    return node_number_or(node_get(geometry->values, geometry->is_old ? old_key : key), 0);
}

static void read_kind_and_crop(Node input, const WeftCamera *camera, PanotoolsLens *lens) {
    static const struct Named {
        const char *name;
        PanotoolsLens lens;
    } names[] = {{"rectilinear", {.factor = 1}},
                 {"circular_fisheye", {.is_circular = true}},
                 {"ff_fisheye", {.factor = 0}},
                 {"circular_fisheye_opt", {.factor = 0.5, .is_circular = true}},
                 {"ff_fisheye_opt", {.factor = 0.5}},
                 {"equirectangular", {.panorama = WEFT_LENS_EQUIRECT}}};
    const struct Named *named = NODE_CHOOSE(node_get(input, "proj"), names, true);
    *lens = (named ? named : names)->lens;
    lens->crop[0] = node_number_or(node_get(input, "crop_left"), 0);
    lens->crop[1] = node_number_or(node_get(input, "crop_top"), 0);
    lens->crop[2] = node_number_or(node_get(input, "crop_right"), camera->width);
    lens->crop[3] = node_number_or(node_get(input, "crop_bottom"), camera->height);
}

static PanotoolsLens read_lens(Node input, const Geometry *geometry, const WeftCamera *camera) {
    PanotoolsLens lens;
    read_kind_and_crop(input, camera, &lens);
    lens.distortion[0] = geometry_number(geometry, "distort_a", "lens_dist_a");
    lens.distortion[1] = geometry_number(geometry, "distort_b", "lens_dist_b");
    lens.distortion[2] = geometry_number(geometry, "distort_c", "lens_dist_c");
    lens.shift[0] = geometry_number(geometry, "center_x", "dist_center_x");
    lens.shift[1] = geometry_number(geometry, "center_y", "dist_center_y");
    panotools_follow_crop(&lens, camera);

    /* The radius of VideoStitch's stereographic lens is tan(theta / 2), which is half of weft's. */
    const double scale = lens.factor == 0.5 ? 2 : 1;
    const Node focal = node_get(geometry->values, "horizontalFocal");
    const Node hfov = node_get(geometry->values, geometry->is_old ? "hfov" : "horizontalFov");
    const double horizontal = hfov.json && !focal.json
                                  ? scale * panotools_focal(&lens, node_number(hfov))
                                  : node_number(focal);
    lens.focal = horizontal / scale;
    lens.stretch =
        horizontal / node_number_or(node_get(geometry->values, "verticalFocal"), horizontal);
    if (node_flag_or(node_get(input, "useMeterDistortion"), false))
        lens.unit = horizontal;
    return lens;
}

/* The file's pose takes a point from the rig's axes to the camera's. */
static Pose read_from_rig(const Geometry *geometry) {
    const Node values = geometry->values;
    Pose pose = {.rotation = matrix_from_pose(node_number(node_get(values, "yaw")),
                                              node_number(node_get(values, "pitch")),
                                              node_number(node_get(values, "roll")))};
    static const char *const keys[] = {"translation_x", "translation_y", "translation_z", NULL};
    for (int axis = 0; axis < 3 && !geometry->is_old; axis++)
        pose.shift[axis] = node_number_or(node_get(values, keys[axis]), 0);
    if (geometry->is_old && node_any_differs(values, keys, 0))
        import_warn(values.importer, "its viewpoint correction is not applied");
    return pose;
}

static void warn_of_unread_input(Node input, const Geometry *geometry) {
    static const char *const terms[] = {"distort_p1",   "distort_p2",   "distort_s1",
                                        "distort_s2",   "distort_s3",   "distort_s4",
                                        "distort_tau1", "distort_tau2", NULL};
    if (node_any_differs(geometry->values, terms, 0))
        import_warn(input.importer, "its tangential, prism and tilt terms (`distort_p1` to "
                                    "`distort_tau2`) are not applied");
    if (ever_differs(node_get(input, "ev"), 0) || ever_differs(node_get(input, "red_corr"), 1) ||
        ever_differs(node_get(input, "blue_corr"), 1) ||
        node_any_differs(input, (const char *[]){"vign_b", "vign_c", "vign_d", NULL}, 0))
        import_warn_of_photometry(input.importer);
    if (json_array_size(node_get(input, "preprocessors").json))
        import_warn(input.importer, "its `preprocessors` are not applied");
}

static const char *read_mask(Node input) {
    const Node node = node_get(input, "mask_data");
    const char *mask = node.json ? node_text(node) : "";
    if (strncmp(mask, "file:", 5) != 0)
        return mask;
    import_warn(input.importer, "the mask in another file, \"%s\", is not read", mask + 5);
    return NULL;
}

static Input read_input(Node input, Pose from_panorama) {
    static const WeftImportInfo with_offsets = {"videostitch", .has_poses = true, .has_size = true,
                                                .offset_rate = ASSUMED_RATE};
    Importer *importer = input.importer;
    if (!node_flag_or(node_get(input, "video_enabled"), true))
        return (Input){.camera = -1};
    const Node geometries = first_value(node_get(input, "geometries"));
    const Geometry geometry = {geometries.json ? geometries : input, .is_old = !geometries.json};
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    const int height = camera.height = node_integer(node_get(input, "height"));
    camera.width = node_integer(node_get(input, "width"));
    camera.disabled = !node_flag_or(node_get(input, "enabled"), true);
    camera.time_offset = node_number_or(node_get(input, "frame_offset"), 0) / ASSUMED_RATE;
    if (camera.time_offset != 0)
        importer->info = &with_offsets;
    const PanotoolsLens lens = read_lens(input, &geometry, &camera);
    pose_give(importer, pose_inverse(pose_product(read_from_rig(&geometry), from_panorama)),
              &camera);
    warn_of_unread_input(input, &geometry);
    /* A capture card's configuration is no name, and leaves the camera without a picture. */
    const Node name = node_or(node_get(input, "reader_config"), node_get(input, "filename"));
    panotools_add_camera(importer, camera, &lens, json_string_value(name.json), read_mask(input));
    const int index = weft_rig_camera_count(importer->rig) - 1;
    weft_rig_get_camera(importer->rig, index, &camera, sizeof camera);
    return (Input){index, (double)camera.height / height};
}

static void read_control_point(Node entry, const Input *inputs, int count) {
    WeftControlPoint point = {0};
    for (int end = 0; end < 2; end++) {
        const int input = node_integer(node_get(entry, end ? "input_index1" : "input_index0"));
        if (input < 0 || input >= count)
            return;
        point.cameras[end] = inputs[input].camera;
        point.x[end] = node_number(node_get(entry, end ? "x1" : "x0"));
        point.y[end] =
            (node_number(node_get(entry, end ? "y1" : "y0")) + 0.5) * inputs[input].stretch - 0.5;
    }
    import_add_control_point(entry.importer, &point);
}

static void read_view(Node pano) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    if (!canvas_read_projection(node_get(pano, "proj"), &view.projection))
        return;
    view.width = node_integer(node_get(pano, "width"));
    view.height = node_integer(node_get(pano, "height"));
    view.hfov = node_number(node_get(pano, "hfov"));
    canvas_set(pano.importer, view, (double[]){0, 0, 1, 1});
}

/* Cameras that have translations meet on a sphere, whose radius is 1 metre by default. */
static void read_distance(Node pano) {
    WeftRig *rig = pano.importer->rig;
    WeftCamera camera;
    bool is_moved = false;
    for (int index = 0; weft_rig_get_camera(rig, index, &camera, sizeof camera); index++)
        is_moved |= vector_dot(camera.position, camera.position) > 0;
    const double radius = node_number_or(node_get(pano, "spherescale"), 1);
    if (is_moved && weft_rig_set_distance(rig, radius, NULL))
        import_warn(pano.importer,
                    "its sphere of %g m does not hold its cameras, so they meet at infinity",
                    radius);
}

static void warn_of_unread(Node pano) {
    if (ever_differs(node_get(pano, "global_yaw"), 0) ||
        ever_differs(node_get(pano, "global_pitch"), 0) ||
        ever_differs(node_get(pano, "global_roll"), 0))
        import_warn(pano.importer,
                    "its `global_yaw`, `global_pitch` and `global_roll` are not applied");
    if (json_array_size(node_get(pano, "overlays").json))
        import_warn(pano.importer, "its `overlays` are not drawn");
    if (node_flag_or(node_get(node_get(pano, "merger_mask"), "enable"), false))
        import_warn(pano.importer, "its `merger_mask` is not applied; weft finds its own seams");
    if (ever_differs(node_get(pano, "ev"), 0))
        import_warn_of_photometry(pano.importer);
}

bool videostitch_read(Node root) {
    static const WeftImportInfo info = {"videostitch", .has_poses = true, .has_size = true};
    Importer *importer = root.importer;
    const Node pano = node_or(node_get(root, "pano"), root), list = node_get(pano, "inputs");
    if (!list.json)
        return false;
    importer->info = &info;
    const Pose from_panorama =
        pose_product(read_turn(pano, "stabilization"), read_turn(pano, "global_orientation"));
    Input inputs[WEFT_MAX_CAMERAS];
    const int count = node_count(list);
    if (count > WEFT_MAX_CAMERAS)
        node_fail(list, WEFT_ERROR_LIMIT, "is past the limit of %d cameras", WEFT_MAX_CAMERAS);
    for (int index = 0; index < count && !import_failed(importer); index++)
        inputs[index] = read_input(node_at(list, index), from_panorama);
    if (!weft_rig_camera_count(importer->rig))
        node_fail(list, WEFT_ERROR_DATA, "has no video");
    const Node points =
        node_get(node_get(pano, "calibration_control_points"), "matched_control_points");
    for (int index = 0; index < node_count(points) && !import_failed(importer); index++)
        read_control_point(node_at(points, index), inputs, count);
    warn_of_unread(pano);
    read_view(pano);
    read_distance(pano);
    import_find_pictures(importer);
    return true;
}
