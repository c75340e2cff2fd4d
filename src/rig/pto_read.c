/* Reads a project in three passes: its images, their #weft lines, and what refers to cameras. */
#include "base/error.h"
#include "base/util.h"
#include "rig/kinds.h"
#include "rig/panini.h"
#include "rig/paths.h"
#include "rig/pto_camera.h"
#include "rig/pto_keys.h"
#include "rig/pto_syntax.h"
#include "rig/rig.h"

#include <string.h>
#include <strings.h>

enum { NO_LINK = -1 };

/* An `i` line, before its links are followed. */
typedef struct Image {
    WeftCamera camera;
    int links[CAMERA_NUMBERS], stack_link;
    double stack_number;
    int line, vignetting_mode, escaped;
    Span name;
} Image;

typedef struct Reader {
    WeftRig *rig;
    Image *images;
    int image_count;
    int line; /* The current line, for messages, or 0 for the whole file. */
    Line panorama, weft_view;
    bool next_is_disabled;
} Reader;

typedef WeftStatus LineReader(Reader *reader, const Line *line, WeftError *error);

static WeftStatus read_lens(const Line *line, WeftLens *lens, WeftError *error) {
    int number = 0;
    TRY(field_integer(line, "f", &number, error));
    for (*lens = 0; lens_kind(*lens); ++*lens)
        if (lens_kind(*lens)->pto_number == number)
            return WEFT_OK;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "f%d is not a lens; they are f0 to f4, f8, f10, f20 (Thoby) and f21 (equisolid)",
                number);
}

static WeftStatus read_image(Reader *reader, const Line *line, WeftError *error) {
    if (reader->image_count == WEFT_MAX_CAMERAS)
        return FAIL(error, WEFT_ERROR_LIMIT, "a rig has at most %d cameras", WEFT_MAX_CAMERAS);
    if (!array_grow(&reader->images, reader->image_count, sizeof(Image)))
        return FAIL_MEMORY(error);
    Image *image = &reader->images[reader->image_count++];
    *image = (Image){.line = line->number, .stack_link = NO_LINK, .name = {"", NULL}};
    image->name.end = image->name.start;
    WeftCamera *camera = &image->camera;
    weft_camera_defaults(camera, sizeof *camera);
    camera->disabled = reader->next_is_disabled;
    reader->next_is_disabled = false;

    image->stack_number = -1;
    int response = 0;
    TRY(field_string(line, "n", &image->name, error));
    TRY(field_integer(line, "w", &camera->width, error));
    TRY(field_integer(line, "h", &camera->height, error));
    TRY(read_lens(line, &camera->lens, error));
    TRY(field_rect(line, "C", &camera->crop, error));
    TRY(field_rect(line, "S", &camera->crop, error));
    TRY(field_integer(line, "Vm", &image->vignetting_mode, error));
    TRY(field_integer(line, "Rt", &response, error));
    camera->linear = response == 1;
    for (int key = 0; key < CAMERA_NUMBERS; key++) {
        image->links[key] = NO_LINK;
        TRY(field_number_or_link(line, camera_keys[key].name, camera_number_at(camera, key),
                                 &image->links[key], error));
    }
    return field_number_or_link(line, "j", &image->stack_number, &image->stack_link, error);
}

static WeftStatus keep_only_line(Line *kept, const Line *line, WeftError *error) {
    if (kept->number)
        return FAIL(error, WEFT_ERROR_DATA, "line %d describes the panorama already; remove one",
                    kept->number);
    *kept = *line;
    return WEFT_OK;
}

/* A later release raises the version only if this release would misread its lines. */
static WeftStatus check_version(const Line *line, WeftError *error) {
    int version = FORMAT_VERSION;
    TRY(field_integer(line, "version", &version, error));
    if (version > FORMAT_VERSION)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "its #weft lines are of version %d, and this weft reads %d; use a newer weft",
                    version, FORMAT_VERSION);
    return WEFT_OK;
}

static WeftStatus first_pass(Reader *reader, const Line *line, WeftError *error) {
    switch (line->kind) {
    case LINE_IMAGE:
        return read_image(reader, line, error);
    case LINE_PANORAMA:
        return keep_only_line(&reader->panorama, line, error);
    case LINE_WEFT_FORMAT:
        return check_version(line, error);
    case LINE_WEFT_VIEW:
        return keep_only_line(&reader->weft_view, line, error);
    case LINE_HUGIN_OPTIONS:
        reader->next_is_disabled |= line_disabled_word(line).key.start != NULL;
        return WEFT_OK;
    default:
        return WEFT_OK;
    }
}

static WeftStatus need_image(const Reader *reader, int index, WeftError *error) {
    if (index >= 0 && index < reader->image_count)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_DATA, "there is no image %d; the project has images 0 to %d",
                index, reader->image_count - 1);
}

/* Records in the later of two images that they share a lens or a stack. */
static void join_images(Reader *reader, int a, int b, bool by_lens) {
    WeftCamera *later = &reader->images[MAX(a, b)].camera;
    int *same_as = by_lens ? &later->same_lens_as : &later->same_stack_as;
    if (a != b && *same_as < 0)
        *same_as = MIN(a, b);
}

static WeftStatus follow_links(Reader *reader, int index, WeftError *error) {
    Image *image = &reader->images[index];
    for (int key = 0; key < CAMERA_NUMBERS; key++) {
        int owner = index;
        for (int steps = 0; reader->images[owner].links[key] != NO_LINK; steps++) {
            if (steps == reader->image_count)
                return FAIL(error, WEFT_ERROR_DATA,
                            "the link `%s=%d` leads round in a cycle; give one image a number",
                            camera_keys[key].name, image->links[key]);
            reader->line = reader->images[owner].line;
            owner = reader->images[owner].links[key];
            TRY(need_image(reader, owner, error));
            reader->line = image->line;
        }
        *camera_number_at(&image->camera, key) = camera_number(&reader->images[owner].camera, key);
        if (owner != index && camera_keys[key].group != KEY_OF_SHOT)
            join_images(reader, index, image->links[key], true);
    }
    reader->line = image->line;
    if (image->stack_link != NO_LINK) {
        TRY(need_image(reader, image->stack_link, error));
        join_images(reader, index, image->stack_link, false);
    }
    return WEFT_OK;
}

static WeftStatus second_pass(Reader *reader, const Line *line, WeftError *error) {
    int index = -1;
    if (line->kind != LINE_WEFT_CAMERA)
        return WEFT_OK;
    TRY(field_integer(line, "i", &index, error));
    TRY(need_image(reader, index, error));
    Image *image = &reader->images[index];
    TRY(field_number(line, "aspect", &image->camera.input_aspect, error));
    TRY(field_number(line, "offset", &image->camera.time_offset, error));
    TRY(pto_camera_read(line, &image->camera, error));
    return field_integer(line, "escaped", &image->escaped, error);
}

static void unescape(char *name) {
    for (const char *from = name; (*name = *from); name++, from++) {
        if (*from == '%' && strspn(from + 1, "0123456789ABCDEF") >= 2) {
            *name = (char)strtol((char[]){from[1], from[2], 0}, NULL, 16);
            from += 2;
        }
    }
}

static WeftStatus add_camera(Reader *reader, const Image *image, WeftError *error) {
    WeftCamera camera = image->camera;
    reader->line = image->line;
    if (image->vignetting_mode != 5)
        memcpy(camera.vignetting, (double[4]){1}, sizeof camera.vignetting);
    char *name = strndup(image->name.start, image->name.end - image->name.start);
    if (name && image->escaped)
        unescape(name);
    char *path = name ? path_find_picture(reader->rig, name) : NULL;
    const WeftStatus status =
        path ? rig_add_camera(reader->rig, &camera, name, path, error) : FAIL_MEMORY(error);
    free(name);
    free(path);
    if (!status)
        reader->rig->cameras[reader->rig->camera_count - 1].stack_number =
            (int)CLAMP(image->stack_number, -1, INT32_MAX);
    return status;
}

static WeftStatus read_mask(Reader *reader, const Line *line, WeftError *error) {
    WeftRig *rig = reader->rig;
    int camera = -1, type = 0;
    Span rest = {line->next, line->next};
    TRY(field_integer(line, "i", &camera, error));
    TRY(field_integer(line, "t", &type, error));
    TRY(field_string(line, "p", &rest, error));
    TRY(need_image(reader, camera, error));
    if (type < MASK_EXCLUDE || type > MASK_EXCLUDE_IN_LENS)
        return FAIL(error, WEFT_ERROR_DATA, "t%d is not a type of mask; they are t0 to t4", type);
    if (!array_grow(&rig->masks, rig->mask_count, sizeof(RigMask)))
        return FAIL_MEMORY(error);
    RigMask *mask = &rig->masks[rig->mask_count++];
    *mask = (RigMask){.camera = camera, .type = type};
    bool valid = true;
    for (Span x, y; valid && span_next(&rest, " \t", &x); mask->count++) {
        if (!array_grow(&mask->points, mask->count, sizeof *mask->points))
            return FAIL_MEMORY(error);
        double *point = mask->points[mask->count];
        valid = span_next(&rest, " \t", &y) && span_number(x, &point[0]) &&
                span_number(y, &point[1]) && MAX(fabs(point[0]), fabs(point[1])) <= 1e9;
    }
    if (!valid || mask->count < 3)
        return FAIL(error, WEFT_ERROR_DATA, "a mask is three or more pairs of numbers in p\"...\"");
    return WEFT_OK;
}

/* A control point has no effect on the panorama, so an invalid one is ignored. */
static WeftStatus read_control_point(WeftRig *rig, const Line *line, WeftError *error) {
    WeftControlPoint point = {.cameras = {-1, -1}};
    if (field_integer(line, "n", &point.cameras[0], NULL) ||
        field_integer(line, "N", &point.cameras[1], NULL) ||
        field_number(line, "x", &point.x[0], NULL) || field_number(line, "y", &point.y[0], NULL) ||
        field_number(line, "X", &point.x[1], NULL) || field_number(line, "Y", &point.y[1], NULL) ||
        field_integer(line, "t", &point.type, NULL))
        return WEFT_OK;
    const WeftStatus status = weft_rig_add_control_point(rig, &point, NULL);
    return status == WEFT_ERROR_MEMORY ? FAIL_MEMORY(error) : WEFT_OK;
}

static WeftStatus read_weft_stitch(WeftRig *rig, const Line *line, WeftError *error) {
    Span mode = {0};
    TRY(field_number(line, "distance", &rig->distance_as_read, error));
    TRY(weft_rig_set_distance(rig, rig->distance_as_read, error));
    TRY(field_number(line, "ground", &rig->ground_as_read, error));
    TRY(weft_rig_set_ground(rig, rig->ground_as_read, error));
    TRY(field_string(line, "parallax", &mode, error));
    if (!mode.start)
        return WEFT_OK;
    if (!span_is(mode, "flow") && !span_is(mode, "none"))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "parallax is not \"flow\" or \"none\"");
    rig->parallax = rig->parallax_as_read =
        span_is(mode, "flow") ? WEFT_PARALLAX_FLOW : WEFT_PARALLAX_NONE;
    return WEFT_OK;
}

static WeftStatus third_pass(Reader *reader, const Line *line, WeftError *error) {
    WeftPin pin;
    int camera = 0;
    switch (line->kind) {
    case LINE_WEFT_CAMERA:
        TRY(field_integer(line, "i", &camera, error));
        return pto_mask_read(line, &reader->rig->cameras[camera].mask, error);
    case LINE_MASK:
        return read_mask(reader, line, error);
    case LINE_CONTROL_POINT:
        return read_control_point(reader->rig, line, error);
    case LINE_WEFT_PIN:
        TRY(line_pin(line, &pin, error));
        return weft_rig_add_pin(reader->rig, &pin, error);
    case LINE_WEFT_STITCH:
        return read_weft_stitch(reader->rig, line, error);
    default:
        return WEFT_OK;
    }
}

/* Reads a `#weft view` line, which may replace the projection by one that Hugin lacks. */
static WeftStatus read_weft_view(const Line *line, WeftView *view, int *odd, WeftError *error) {
    Span name = {0};
    TRY(field_number(line, "y", &view->yaw, error));
    TRY(field_number(line, "p", &view->pitch, error));
    TRY(field_number(line, "r", &view->roll, error));
    TRY(field_number(line, "stretch", &view->stretch, error));
    TRY(field_integer(line, "odd", odd, error));
    TRY(field_number(line, "extent", &view->extent, error));
    TRY(field_string(line, "projection", &name, error));
    if (!name.start)
        return WEFT_OK;
    for (view->projection = 0; projection_kind(view->projection); view->projection++)
        if (projection_is_wefts(view->projection) &&
            span_is(name, weft_projection_name(view->projection)))
            return WEFT_OK;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "the projection is not \"cubemap\", \"eac\" or \"ground\"");
}

/* The parameters are the compression, and how much the top and the bottom are squeezed. */
static WeftStatus read_general_panini(const Line *line, WeftView *view, WeftError *error) {
    Span rest = {line->next, line->next}, word;
    double sliders[3] = {100, 0, 0};
    TRY(field_string(line, "P", &rest, error));
    for (int index = 0; span_next(&rest, " \t", &word); index++)
        if (index == COUNT_OF(sliders) || !span_number(word, &sliders[index]) || sliders[0] < 0 ||
            sliders[0] > 150)
            return FAIL(error, WEFT_ERROR_DATA,
                        "P of projection f19 is three numbers, of which the first is 0 to 150");
    if (sliders[1] || sliders[2])
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "weft does not squeeze Panini's top and bottom; set Tops and Bots to 0, as in "
                    "P\"%g 0 0\"",
                    sliders[0]);
    view->projection = WEFT_PROJECTION_PANINI;
    view->compression = panini_from_hugin(sliders[0]);
    view->hfov = MIN(view->hfov, panini_max_hfov(view->compression));
    return WEFT_OK;
}

static WeftStatus read_panorama(WeftRig *rig, const Line *line, WeftView *view, WeftError *error) {
    int number = 2, range = 0;
    view->width = view->height = 0;
    TRY(field_integer(line, "f", &number, error));
    TRY(field_integer(line, "w", &view->width, error));
    TRY(field_integer(line, "h", &view->height, error));
    TRY(field_number(line, "v", &view->hfov, error));
    TRY(field_rect(line, "S", &view->window, error));
    TRY(field_number(line, "E", &rig->output_exposure, error));
    TRY(field_integer(line, "R", &range, error));
    rig->output_linear = range == 1;
    rig->output_exposure_as_read = rig->output_exposure;
    if (fabs(rig->output_exposure) > 100)
        return FAIL(error, WEFT_ERROR_DATA, "E is %g, and must be from -100 to 100",
                    rig->output_exposure);
    if (number == PTO_GENERAL_PANINI)
        return read_general_panini(line, view, error);
    for (view->projection = 0; projection_kind(view->projection); view->projection++) {
        const ProjectionKind *kind = projection_kind(view->projection);
        if (kind->pto_number == number) {
            view->hfov = MIN(view->hfov, kind->max_hfov);
            return WEFT_OK;
        }
    }
    return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                "weft does not make projection f%d; choose f0 to f5, f14, f15, f20, or for "
                "Panini's f16 or f19",
                number);
}

static WeftStatus read_view(Reader *reader, WeftError *error) {
    WeftRig *rig = reader->rig;
    WeftView view = rig->view;
    int odd = 0;
    if ((reader->line = reader->panorama.number))
        TRY(read_panorama(rig, &reader->panorama, &view, error));
    if ((reader->line = reader->weft_view.number))
        TRY(read_weft_view(&reader->weft_view, &view, &odd, error));
    reader->line = reader->panorama.number;
    /* Like Hugin, this rounds an equirectangular width up to even, and clips the window to the
     * canvas. */
    if (view.projection == WEFT_PROJECTION_EQUIRECT && !odd && view.width < WEFT_MAX_CANVAS_SIDE)
        view.width += view.width & 1;
    const WeftRect window = view.window;
    view.window = (WeftRect){MAX(window.left, 0), MAX(window.top, 0), MIN(window.right, view.width),
                             MIN(window.bottom, view.height)};
    TRY(weft_rig_set_view(rig, &view, error));
    rig->view_as_read = rig->view;
    return WEFT_OK;
}

static WeftStatus read_lines(Reader *reader, LineReader *read, WeftError *error) {
    for (Line line = {.next = reader->rig->text}; line_next(&line);) {
        reader->line = line.number;
        TRY(read(reader, &line, error));
    }
    reader->line = 0;
    return WEFT_OK;
}

static WeftStatus read_project(Reader *reader, WeftError *error) {
    TRY(read_lines(reader, first_pass, error));
    if (!reader->image_count)
        return FAIL(error, WEFT_ERROR_DATA, "it has no `i` lines, so it is not a Hugin project");
    for (int index = 0; index < reader->image_count; index++)
        TRY(follow_links(reader, index, error));
    TRY(read_lines(reader, second_pass, error));
    for (int index = 0; index < reader->image_count; index++)
        TRY(add_camera(reader, &reader->images[index], error));
    TRY(read_lines(reader, third_pass, error));
    reader->rig->cameras_read = reader->rig->camera_count;
    reader->rig->points_read = reader->rig->point_count;
    TRY(read_view(reader, error));
    reader->rig->version_as_read = pto_needed_version(reader->rig);
    return WEFT_OK;
}

/* Old PTGui projects look much like Hugin's, but their fields mean something else. New ones are
 * JSON. */
static bool is_ptgui(const char *text) {
    static const char mark[] = "# ptGui project file";
    text += strspn(text, BYTE_ORDER_MARK " \t\r\n");
    return !strncasecmp(text, mark, sizeof mark - 1) || (*text == '{' && strcasestr(text, "ptgui"));
}

static WeftStatus read_text(Reader *reader, const char *text, size_t length, const char *path,
                            WeftError *error) {
    if (length > WEFT_MAX_RIG_BYTES)
        return FAIL(error, WEFT_ERROR_LIMIT, "it is past the limit of %d MiB for a project",
                    WEFT_MAX_RIG_BYTES >> 20);
    if (!length)
        return FAIL(error, WEFT_ERROR_DATA, "it is empty");
    if (memchr(text, 0, length))
        return FAIL(error, WEFT_ERROR_DATA, "it is not a Hugin project, which is text in UTF-8");
    TRY(weft_rig_create(&reader->rig, error));
    WeftRig *rig = reader->rig;
    if (!(rig->text = strndup(text, length)) || !(rig->folder = path_folder(path)))
        return FAIL_MEMORY(error);
    if (is_ptgui(rig->text))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "it is a PTGui project, and this call reads Hugin's; use weft_import");
    locale_t previous;
    TRY(c_locale_enter(&previous, error));
    const WeftStatus status = read_project(reader, error);
    c_locale_leave(previous);
    return status;
}

WeftStatus weft_rig_parse(const char *text, size_t length, const char *path, WeftRig **rig,
                          WeftError *error) {
    if (rig)
        *rig = NULL;
    if (!rig || (length && !text))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a text and a place for the rig are needed");
    Reader reader = {0};
    WeftError cause;
    WeftStatus status = read_text(&reader, text, length, path, &cause);
    free(reader.images);
    *rig = status == WEFT_OK ? reader.rig : NULL;
    if (status == WEFT_OK)
        return WEFT_OK;
    weft_rig_destroy(reader.rig);
    if (status == WEFT_ERROR_ARGUMENT)
        status = WEFT_ERROR_DATA;
    if (!path)
        path = "the project";
    return reader.line ? FAIL(error, status, "%s: line %d: %s", path, reader.line, cause.message)
                       : FAIL(error, status, "%s: %s", path, cause.message);
}
