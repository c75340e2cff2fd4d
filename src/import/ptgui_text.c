/* PTGui's projects up to version 10. Their fields and links have Hugin's syntax, so the core parses
 * a copy in which each `o` line is an `i` line, and its numbers are then converted. */
#include "base/util.h"
#include "import/canvas.h"
#include "import/lines.h"
#include "import/panotools.h"
#include "import/readers.h"

#include <math.h>

/* What the comments before an `o` line say. The texts point into the file. */
typedef struct Picture {
    bool is_dummy; /* It only holds the lens that the others link to. */
    long size[2];
    const char *name, *mask;
} Picture;

typedef struct Project {
    Importer *importer;
    Picture pictures[WEFT_MAX_CAMERAS + 1];
    int count;
    TextLine panorama;
    double crop[4];
    bool is_early; /* Up to version 7 of the file, control points do not count the dummy. */
} Project;

/* Reads up to `most` numbers of the rest of a line, and returns their count. */
static int read_numbers(const char *at, double *numbers, int most) {
    int count = 0;
    for (char *end; at && count < most && !strchr("\r\n", at[strspn(at, " \t")]); at = end) {
        const double number = strtod(at, &end);
        if (end == at || isnan(number))
            break;
        numbers[count++] = number;
    }
    return count;
}

static bool is_set(const TextLine *line, const char *word) {
    double numbers[8];
    for (int count = read_numbers(text_line_after(line, word), numbers, 8); count--;)
        if (numbers[count] != 0)
            return true;
    return false;
}

static void warn_of_unread(Importer *importer, const TextLine *line) {
    double first;
    if (is_set(line, "#-viewpoint"))
        import_warn(importer, "its viewpoint correction is not applied");
    if (is_set(line, "#-exposureparams") || is_set(line, "#-vignettingparams"))
        import_warn_of_photometry(importer);
    if (read_numbers(text_line_after(line, "#-imginactive"), &first, 1))
        import_warn(importer, "the pictures that `#-imginactive` switches off are stitched too");
}

static void read_comment(Project *project, const TextLine *line) {
    Picture *next = &project->pictures[project->count];
    const char *rest;
    double numbers[4];
    next->is_dummy |= text_line_after(line, "#-dummyimage") != NULL;
    if ((rest = text_line_after(line, "#-sourcemask")))
        next->mask = rest + strspn(rest, " \t");
    if (read_numbers(text_line_after(line, "#-imgfile"), numbers, 2) == 2) {
        for (int axis = 0; axis < 2; axis++)
            next->size[axis] = (long)CLAMP(numbers[axis], 0, 1e9);
        next->name = memchr(line->start, '"', (size_t)line->length);
    }
    if (read_numbers(text_line_after(line, "#-outputcrop"), numbers, 4) == 4)
        memcpy(project->crop, (double[]){numbers[0], numbers[2], numbers[1], numbers[3]},
               sizeof project->crop);
    if (read_numbers(text_line_after(line, "#-fileversion"), numbers, 1))
        project->is_early = numbers[0] < 8;
    warn_of_unread(project->importer, line);
}

static void copy_picture(Project *project, const TextLine *line, FILE *copy) {
    if (project->count == WEFT_MAX_CAMERAS) {
        import_fail(project->importer, WEFT_ERROR_LIMIT, "a rig has at most %d cameras",
                    WEFT_MAX_CAMERAS);
        return;
    }
    const Picture *picture = &project->pictures[project->count++];
    fputc('i', copy);
    if (picture->size[0])
        fprintf(copy, " w%ld h%ld", picture->size[0], picture->size[1]);
    fprintf(copy, "%.*s", line->length - 1, line->start + 1);
}

/* The copy keeps each line's number, for the core's messages. */
static void copy_lines(Project *project, const char *text, FILE *copy) {
    for (TextLine line = {.next = text}; text_line_next(&line);) {
        if (text_line_after(&line, "o"))
            copy_picture(project, &line, copy);
        else if (text_line_after(&line, "c"))
            fprintf(copy, "%.*s", line.length, line.start);
        else if (text_line_after(&line, "p"))
            project->panorama = line;
        else
            read_comment(project, &line);
        fputc('\n', copy);
    }
}

static WeftRig *parse_copy(Project *project, const char *text) {
    Importer *importer = project->importer;
    char *copy = NULL;
    size_t length;
    FILE *file = import_need_memory(importer, open_memstream(&copy, &length));
    if (!file)
        return NULL;
    copy_lines(project, text, file);
    if (ferror(file) | fclose(file))
        import_need_memory(importer, NULL);
    if (project->count <= project->pictures[0].is_dummy)
        import_fail(importer, WEFT_ERROR_DATA, "it is a PTGui project without pictures");
    WeftRig *rig = NULL;
    WeftError cause;
    /* With an empty name the core's message starts with ": ". */
    if (!import_failed(importer) && weft_rig_parse(copy, length, "", &rig, &cause))
        import_fail(importer, cause.status, "%s", cause.message + 2);
    free(copy);
    return rig;
}

static PanotoolsLens lens_of(Importer *importer, const WeftCamera *read) {
    const WeftRect crop = read->crop.right > read->crop.left
                              ? read->crop
                              : (WeftRect){0, 0, read->width, read->height};
    PanotoolsLens lens = {.is_circular = read->lens == WEFT_LENS_CIRCULAR_FISHEYE,
                          .shift = {read->shift[0], read->shift[1]},
                          .crop = {crop.left, crop.top, crop.right, crop.bottom},
                          .stretch = 1};
    if (read->lens == WEFT_LENS_RECTILINEAR)
        lens.factor = 1;
    else if (read->lens == WEFT_LENS_CYLINDRICAL || read->lens == WEFT_LENS_EQUIRECT)
        lens.panorama = read->lens;
    else if (!lens.is_circular && read->lens != WEFT_LENS_FISHEYE)
        import_fail(importer, WEFT_ERROR_UNSUPPORTED, "camera %d: its lens is none of f0 to f4",
                    weft_rig_camera_count(importer->rig));
    memcpy(lens.distortion, read->distortion, sizeof lens.distortion);
    lens.focal = panotools_focal(&lens, read->hfov);
    panotools_follow_crop(&lens, read);
    if (read->shear[0] != 0 || read->shear[1] != 0)
        import_warn(importer, "its shear is not applied");
    return lens;
}

static void add_camera(Importer *importer, const Picture *picture, const WeftCamera *read) {
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.width = read->width;
    camera.height = read->height;
    camera.yaw = read->yaw;
    camera.pitch = read->pitch;
    camera.roll = read->roll;
    const PanotoolsLens lens = lens_of(importer, read);
    const char *quoted = picture->name ? picture->name + 1 : "";
    char *name = import_need_memory(importer, strndup(quoted, strcspn(quoted, "\"\r\n")));
    panotools_add_camera(importer, camera, &lens, name, picture->mask);
    free(name);
}

static void add_control_points(const Project *project, const WeftRig *read) {
    int count;
    const WeftControlPoint *points = weft_rig_control_points(read, &count);
    for (int index = 0; index < count; index++) {
        WeftControlPoint point = points[index];
        for (int end = 0; end < 2; end++)
            point.cameras[end] -= project->pictures[0].is_dummy && !project->is_early;
        import_add_control_point(project->importer, &point);
    }
}

/* The `p` line is parsed on its own, so that a projection that weft lacks costs only the view. */
static void read_view(const Project *project) {
    Importer *importer = project->importer;
    const TextLine *line = &project->panorama;
    char text[1024];
    WeftRig *rig = NULL;
    if (line->length) {
        snprintf(text, sizeof text, "i w1 h1\n%.*s", line->length, line->start);
        weft_rig_parse(text, strlen(text), NULL, &rig, NULL);
    }
    WeftView view;
    weft_rig_get_view(rig, &view, sizeof view);
    /* Hugin's numbers for Panini's projection are not known to mean that in PTGui. */
    const bool is_known = rig && view.projection != WEFT_PROJECTION_PANINI;
    if (line->length && !is_known)
        import_warn(importer,
                    "line %d: weft cannot make this panorama; the view is equirectangular",
                    line->number);
    if (is_known)
        canvas_set(importer, view, project->crop);
    else
        canvas_choose(importer);
    weft_rig_destroy(rig);
}

void ptgui_text_read(Importer *importer, const char *text) {
    static const WeftImportInfo info = {"ptgui", .has_poses = true, .has_size = true};
    importer->info = &info;
    Project *project = import_need_memory(importer, calloc(1, sizeof *project));
    if (!project)
        return;
    project->importer = importer;
    project->crop[2] = project->crop[3] = 1;
    WeftRig *read = parse_copy(project, text);
    WeftCamera camera;
    for (int index = project->pictures[0].is_dummy;
         weft_rig_get_camera(read, index, &camera, sizeof camera); index++)
        add_camera(importer, &project->pictures[index], &camera);
    add_control_points(project, read);
    read_view(project);
    import_find_pictures(importer);
    weft_rig_destroy(read);
    free(project);
}
