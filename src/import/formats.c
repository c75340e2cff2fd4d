#include "import/formats.h"

#include "import/readers.h"

/* Projects are read only from JSON, whose tree has no shared parts. */
static bool read_tree(Node root, Syntax syntax) {
    return (syntax == SYNTAX_JSON && (ptgui_json_read(root) || videostitch_read(root))) ||
           basalt_read(root) || kalibr_read(root) || gyroflow_read(root) || opencv_read(root);
}

static void read_structured(Importer *importer, Syntax syntax, char *text) {
    json_t *root = syntax == SYNTAX_JSON   ? tree_from_json(importer, text)
                   : syntax == SYNTAX_YAML ? tree_from_yaml(importer, text)
                                           : tree_from_xml(importer, text);
    if (!import_failed(importer) && !read_tree((Node){.importer = importer, .json = root}, syntax))
        import_fail(importer, WEFT_ERROR_DATA,
                    "it is no calibration that weft reads: it lacks Kalibr's `cam0`, Basalt's "
                    "`value0`, PTGui's `project`, VideoStitch's `pano`, Gyroflow's "
                    "`fisheye_params`, and the `camera_matrix` or `K` of OpenCV and ROS");
    json_decref(root);
}

void formats_import(Importer *importer, Syntax syntax, char *text) {
    if (syntax == SYNTAX_PTGUI)
        ptgui_text_read(importer, text);
    else if (syntax == SYNTAX_OCAMCALIB)
        ocamcalib_read(importer, text);
    else
        read_structured(importer, syntax, text);
}
