/* PTGui's projects from version 11. Each image of a group is a camera, and they form a stack. */
#include "base/util.h"
#include "import/canvas.h"
#include "import/panotools.h"
#include "import/readers.h"

#include <math.h>
#include <string.h>

typedef struct Project {
    Node root, project;
    int first_cameras[WEFT_MAX_CAMERAS + 1]; /* for each group, and for the end */
    int group_count;
} Project;

static Node params_of(Node node) {
    return node_or(node_get(node, "params"), node);
}

/* Returns a part of the group's own lens, or else of the lens that it shares. */
static Node lens_part(const Project *project, Node group, const char *own, const char *shared) {
    const Node individual = node_get(group, own);
    if (individual.json)
        return params_of(individual);
    const int index = node_integer_or(node_get(group, "globallens"), -1);
    return params_of(node_get(node_at(node_get(project->project, "globallenses"), index), shared));
}

/* Reads fractions of the diagonal along the sensor's sides, as pixels right and down. */
static void read_offset(const Project *project, Node node, const WeftCamera *camera,
                        double diagonal, double offset[2]) {
    const double along = diagonal * node_number_or(node_get(node, "longside"), 0);
    const double across = diagonal * node_number_or(node_get(node, "shortside"), 0);
    offset[0] = along;
    offset[1] = across;
    if (camera->width >= camera->height || (along == 0 && across == 0))
        return;
    const Node turn = node_get(project->project, "portraitcameraorientation");
    const int sign = turn.json && !strcmp(node_text(turn), "counterclockwise") ? 1 : -1;
    offset[0] = sign * across;
    offset[1] = -sign * along;
    import_warn(node.importer, "the direction of a lens's shift in portrait pictures is a guess");
}

static void read_kind(Node params, PanotoolsLens *lens) {
    static const struct Named {
        const char *name;
        WeftLens lens;
    } names[] = {{"rectilinear", WEFT_LENS_RECTILINEAR},
                 {"circularfisheye", WEFT_LENS_CIRCULAR_FISHEYE},
                 {"fullframefisheye", WEFT_LENS_FISHEYE},
                 {"cylindrical", WEFT_LENS_CYLINDRICAL},
                 {"equirectangular", WEFT_LENS_EQUIRECT}};
    const struct Named *named = NODE_CHOOSE(node_get(params, "projection"), names, true);
    if (!named || named->lens == WEFT_LENS_RECTILINEAR) {
        lens->factor = 1;
    } else if (named->lens == WEFT_LENS_CYLINDRICAL || named->lens == WEFT_LENS_EQUIRECT) {
        lens->panorama = named->lens;
    } else {
        lens->factor = node_number_or(node_get(params, "fisheyefactor"), 0);
        lens->is_circular = named->lens == WEFT_LENS_CIRCULAR_FISHEYE &&
                            node_number_or(node_get(params, "cropcircleradius"), 0) > 0;
    }
}

static PanotoolsLens read_lens(const Project *project, Node group, const WeftCamera *camera) {
    const Node params = lens_part(project, group, "individuallens", "lens");
    const double size[2] = {camera->width, camera->height};
    const double diagonal = sqrt(size[0] * size[0] + size[1] * size[1]);
    PanotoolsLens lens = {
        .unit = MIN(size[0], size[1]) / 2, .crop = {0, 0, size[0], size[1]}, .stretch = 1};
    read_kind(params, &lens);
    const double per_mm = diagonal / node_number(node_get(params, "sensordiagonal"));
    lens.focal = per_mm * node_number(node_get(params, "focallength"));
    for (int term = 0; term < 3; term++)
        lens.distortion[term] = node_number_or(node_get(params, (char[]){"abc"[term], 0}), 0);
    if (lens.is_circular)
        lens.unit = per_mm * node_number(node_get(params, "cropcircleradius"));

    double circle[2];
    const Node own_centre = params_of(node_get(group, "individualcropcenter"));
    read_offset(project, node_or(own_centre, node_get(params, "cropcenteroffset")), camera,
                diagonal, circle);
    read_offset(project, lens_part(project, group, "individualshift", "shift"), camera, diagonal,
                lens.shift);
    for (int axis = 0; axis < 2; axis++) {
        lens.shift[axis] += circle[axis];
        if (lens.is_circular) {
            lens.crop[axis] = size[axis] / 2 + circle[axis] - lens.unit;
            lens.crop[axis + 2] = size[axis] / 2 + circle[axis] + lens.unit;
        }
    }
    if (node_flag_or(node_get(params, "mirrored"), false))
        import_warn(group.importer, "its `mirrored` pictures are not mirrored");
    if (node_any_differs(lens_part(project, group, "individualshear", "shear"),
                         (const char *[]){"hshear", "vshear", NULL}, 0))
        import_warn(group.importer, "its shear is not applied");
    return lens;
}

/* An image that is not linked to its group has its own position and mask. */
static Node linked(Node group, Node image, const char *key) {
    const Node own = node_get(image, "linkable");
    if (own.json)
        return node_get(own, key);
    return node_or(node_get(group, key), node_get(node_get(group, "linkable"), key));
}

static const char *find_mask(const Project *project, Node id) {
    if (!id.json)
        return NULL;
    const Node assets = node_get(project->root, "assets");
    for (int index = 0; index < node_count(assets); index++)
        if (json_equal(json_object_get(json_array_get(assets.json, (size_t)index), "id"), id.json))
            return node_text(node_get(node_at(assets, index), "data"));
    node_fail(id, WEFT_ERROR_DATA, "names none of the `assets`");
    return NULL;
}

static void warn_of_unread(const Project *project, Node group, Node image, Node pose) {
    const Node light = node_get(image, "photometric");
    const Node shared = node_at(node_get(project->project, "globallenses"),
                                node_integer_or(node_get(group, "globallens"), -1));
    if (node_any_differs(pose, (const char *[]){"vpx", "vpy", "vpd", "vppan", "vptilt", NULL}, 0))
        import_warn(group.importer, "its viewpoint correction is not applied");
    if (node_any_differs(light, (const char *[]){"flare", "exposureoffset", NULL}, 0) ||
        node_count(node_get(node_get(shared, "photometric"), "vignettingcoefficients")))
        import_warn_of_photometry(group.importer);
    if (node_number_or(node_get(group, "blendweight"), 100) != 100)
        import_warn(group.importer, "its blend priorities are not applied");
}

static void read_group(const Project *project, Node group) {
    Importer *importer = group.importer;
    const int first = weft_rig_camera_count(importer->rig);
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    node_size(node_get(group, "size"), &camera);
    const PanotoolsLens lens = read_lens(project, group, &camera);
    const Node images = node_get(group, "images");
    if (!node_count(images))
        node_fail(images, WEFT_ERROR_DATA, "is missing or empty");
    for (int index = 0; index < node_count(images) && !import_failed(importer); index++) {
        const Node image = node_at(images, index), name = node_get(image, "filename");
        const Node pose = params_of(linked(group, image, "position"));
        camera.yaw = node_number(node_get(pose, "yaw"));
        camera.pitch = node_number(node_get(pose, "pitch"));
        camera.roll = node_number(node_get(pose, "roll"));
        camera.disabled = !node_flag_or(node_get(image, "include"), true);
        camera.same_stack_as = index ? first : -1;
        warn_of_unread(project, group, image, pose);
        panotools_add_camera(importer, camera, &lens, name.json ? node_text(name) : NULL,
                             find_mask(project, linked(group, image, "maskbitmap")));
    }
}

/* An end of a control point is its group, its image in that group, x and y. */
static void read_control_point(const Project *project, Node entry) {
    WeftControlPoint point = {.type = node_integer_or(node_get(entry, "t"), 0)};
    for (int end = 0; end < 2; end++) {
        const Node place = node_get(entry, end ? "1" : "0");
        if (json_array_size(place.json) != 4)
            return;
        const int group = node_integer(node_at(place, 0)), image = node_integer(node_at(place, 1));
        if (group < 0 || group >= project->group_count || image < 0 ||
            project->first_cameras[group] + image >= project->first_cameras[group + 1])
            return;
        point.cameras[end] = project->first_cameras[group] + image;
        point.x[end] = node_number(node_at(place, 2));
        point.y[end] = node_number(node_at(place, 3));
    }
    import_add_control_point(entry.importer, &point);
}

static bool is_compressed(Node amounts, WeftProjection projection) {
    switch (projection) {
    case WEFT_PROJECTION_RECTILINEAR:
        return node_any_differs(amounts, (const char *[]){"rectilinearx", "rectilineary", NULL}, 0);
    case WEFT_PROJECTION_CYLINDRICAL:
        return node_number_or(node_get(amounts, "cylindricaly"), 0) != 0;
    case WEFT_PROJECTION_STEREOGRAPHIC:
        return node_number_or(node_get(amounts, "stereographic"), 1) != 1;
    case WEFT_PROJECTION_PANINI:
        return node_number_or(node_get(amounts, "vedutismox"), 1) != 1;
    default:
        return false;
    }
}

/* The file's size is only a fraction of an optimum that it does not state. */
static void read_view(Node panorama) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    if (!canvas_read_projection(node_get(panorama, "projection"), &view.projection))
        return;
    if (is_compressed(node_get(panorama, "projectioncompression"), view.projection))
        import_warn(panorama.importer, "its projection's compression is not applied");
    view.hfov = node_number(node_get(panorama, "hfov"));
    canvas_size(panorama.importer, node_number(node_get(panorama, "vfov")), &view);
    double crop[4] = {0, 0, 1, 1};
    if (node_get(panorama, "outputcrop").json)
        node_exact_numbers(node_get(panorama, "outputcrop"), crop, 4);
    canvas_set(panorama.importer, view, crop);
}

bool ptgui_json_read(Node root) {
    static const WeftImportInfo info = {"ptgui", .has_poses = true, .has_size = true};
    Importer *importer = root.importer;
    Project project = {.root = root, .project = node_get(root, "project")};
    const Node groups = node_get(project.project, "imagegroups");
    if (!groups.json)
        return false;
    importer->info = &info;
    if (!node_count(groups))
        node_fail(groups, WEFT_ERROR_DATA, "is empty, so the project has no pictures");
    for (int index = 0; index < node_count(groups); index++) {
        read_group(&project, node_at(groups, index));
        if (import_failed(importer))
            return true;
        project.first_cameras[++project.group_count] = weft_rig_camera_count(importer->rig);
    }
    const Node points = node_get(project.project, "controlpoints");
    for (int index = 0; index < node_count(points); index++)
        read_control_point(&project, node_at(points, index));
    read_view(node_get(project.project, "panoramaparams"));
    import_find_pictures(importer);
    return true;
}
