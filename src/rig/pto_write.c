/* Writes a project: first the text that was read, with the changes edited in, and then the new
 * lines. A new line is made by editing a line that has no fields. */
#include "base/error.h"
#include "base/util.h"
#include "rig/kinds.h"
#include "rig/panini.h"
#include "rig/paths.h"
#include "rig/pto_camera.h"
#include "rig/pto_keys.h"

#include <stdio.h>
#include <string.h>

#define UNQUOTABLE "\"\r\n"

typedef struct Writer {
    const WeftRig *rig;
    const char *path, *ending;
    Text text;
    bool cameras_changed;
    /* These record what has been written so far. */
    int cameras, pins;
    bool panorama, weft_view, weft_stitch, weft_format, hugin_options,
        weft_camera[WEFT_MAX_CAMERAS];
} Writer;

static void add_line(Writer *writer, const char *start, const Edits *edits) {
    const Text *text = &writer->text;
    if (text->data && text->length && !strchr("\r\n", text->data[text->length - 1]))
        text_add_string(&writer->text, writer->ending);
    Line line = {.next = start};
    line_next(&line);
    text_add_edited(&writer->text, &line, edits);
    text_add_string(&writer->text, writer->ending);
}

static void edit_if_changed(Edits *edits, const char *key, double current, double before) {
    if (current != before)
        edit_number(edits, key, current);
}

static bool same_rect(WeftRect a, WeftRect b) {
    return a.left == b.left && a.top == b.top && a.right == b.right && a.bottom == b.bottom;
}

static bool is_general_panini(const WeftView *view) {
    return view->projection == WEFT_PROJECTION_PANINI && view->compression != 1;
}

static void edit_projection(const WeftView *current, const WeftView *before, Edits *edits) {
    if (!is_general_panini(current)) {
        edit_number(edits, "f", projection_kind(current->projection)->pto_number);
        if (is_general_panini(before))
            edit_remove(edits, "P");
        return;
    }
    edit_number(edits, "f", PTO_GENERAL_PANINI);
    /* Rounding gives a slider's whole number back. */
    const double slider = round(CLAMP(panini_to_hugin(current->compression), 0, 150) * 1e6) / 1e6;
    char sliders[NUMBER_BYTES];
    snprintf(sliders, sizeof sliders, "\"%.9g 0 0\"", slider);
    edit_text(edits, "P", sliders);
}

static void edit_panorama(const WeftRig *rig, bool is_new, Edits *edits) {
    const WeftView *current = &rig->view, *before = &rig->view_as_read;
    if (!is_new)
        edit_if_changed(edits, "E", rig->output_exposure, rig->output_exposure_as_read);
    /* The reader adjusts these to each other, so they are replaced together. */
    if (!is_new && current->projection == before->projection && current->width == before->width &&
        current->height == before->height && current->hfov == before->hfov &&
        current->compression == before->compression && same_rect(current->window, before->window))
        return;
    edit_projection(current, before, edits);
    edit_number(edits, "w", current->width);
    edit_number(edits, "h", current->height);
    edit_number(edits, "v", current->hfov);
    edit_rect(edits, "S", current->window);
    if (is_new) {
        edit_number(edits, "E", rig->output_exposure);
        edit_number(edits, "R", 0);
        edit_string(edits, "n", "TIFF_m c:LZW r:CROP");
    }
}

static bool has_odd_width(const WeftView *view) {
    return view->projection == WEFT_PROJECTION_EQUIRECT && view->width % 2;
}

static void edit_weft_view(const WeftRig *rig, Edits *edits) {
    const WeftView *current = &rig->view, *before = &rig->view_as_read;
    if (current->projection != before->projection && projection_is_wefts(current->projection))
        edit_string(edits, "projection", weft_projection_name(current->projection));
    else if (current->projection != before->projection && projection_is_wefts(before->projection))
        edit_remove(edits, "projection");
    edit_if_changed(edits, "y", current->yaw, before->yaw);
    edit_if_changed(edits, "p", current->pitch, before->pitch);
    edit_if_changed(edits, "r", current->roll, before->roll);
    edit_if_changed(edits, "stretch", current->stretch, before->stretch);
    edit_if_changed(edits, "extent", current->extent, before->extent);
    edit_if_changed(edits, "odd", has_odd_width(current), has_odd_width(before));
}

/* The field is absent unless its number is finite. */
static void edit_if_finite(Edits *edits, const char *key, double current, double before) {
    if (isfinite(current))
        edit_if_changed(edits, key, current, before);
    else if (isfinite(before))
        edit_remove(edits, key);
}

static void edit_weft_stitch(const WeftRig *rig, Edits *edits) {
    edit_if_finite(edits, "distance", rig->distance, rig->distance_as_read);
    edit_if_finite(edits, "ground", rig->ground, rig->ground_as_read);
    if (rig->parallax == rig->parallax_as_read)
        return;
    if (rig->parallax)
        edit_string(edits, "parallax", rig->parallax == WEFT_PARALLAX_FLOW ? "flow" : "none");
    else
        edit_remove(edits, "parallax");
}

/* A file that has not changed keeps its text, even if that names too low a version. */
static bool needs_higher_version(const WeftRig *rig) {
    return pto_needed_version(rig) > MAX(rig->version_as_read, 1);
}

static void edit_weft_format(const WeftRig *rig, const Line *line, Edits *edits) {
    int version = 1;
    field_integer(line, "version", &version, NULL);
    if (version < FORMAT_VERSION && needs_higher_version(rig))
        edit_number(edits, "version", pto_needed_version(rig));
}

/* Beside a model, the file's own lens was not read. */
static bool model_changed(const RigCamera *camera) {
    return camera->current.intrinsics.model != camera->as_read.intrinsics.model;
}

/* Without Vm5 the file's vignetting terms were not read, so all four change together. */
static bool number_changed(const RigCamera *camera, int key) {
    if (camera_keys[key].group == KEY_OF_LENS && model_changed(camera))
        return true;
    if (camera_keys[key].group != KEY_OF_VIGNETTING)
        return camera_number(&camera->current, key) != camera_number(&camera->as_read, key);
    for (int term = 0; term < 4; term++)
        if (camera->current.vignetting[term] != camera->as_read.vignetting[term])
            return true;
    return false;
}

static bool link_holds(const Writer *writer, int index, int key, int target) {
    const RigCamera *camera = &writer->rig->cameras[index], *other = &writer->rig->cameras[target];
    /* New links point to earlier cameras, so keeping one that points to a later camera could make a
     * cycle. */
    if (target > index)
        return !writer->cameras_changed;
    return number_changed(other, key)
               ? camera_number(&camera->current, key) == camera_number(&other->current, key)
               : !number_changed(camera, key);
}

/* `line` is NULL for a new camera. */
static void edit_numbers(const Writer *writer, int index, const Line *line, Edits *edits) {
    const RigCamera *camera = &writer->rig->cameras[index];
    const int lens = camera->current.same_lens_as;
    bool vignetting_changed = !line;
    for (int key = 0; key < CAMERA_NUMBERS; key++) {
        const char *name = camera_keys[key].name;
        const KeyGroup group = camera_keys[key].group;
        const double value = camera_number(&camera->current, key);
        const bool relink = group != KEY_OF_SHOT && (!line || lens != camera->as_read.same_lens_as);
        double written;
        int link = -1;
        if (line)
            field_number_or_link(line, name, &written, &link, NULL);
        vignetting_changed |= group == KEY_OF_VIGNETTING && number_changed(camera, key);
        if (relink && lens >= 0 &&
            value == camera_number(&writer->rig->cameras[lens].current, key) &&
            (group != KEY_OF_VIGNETTING || lens >= writer->rig->cameras_read))
            edit_link(edits, name, lens);
        else if (!line || relink ||
                 (link < 0 ? number_changed(camera, key) : !link_holds(writer, index, key, link)))
            edit_number(edits, name, value);
    }
    if (vignetting_changed)
        edit_number(edits, "Vm", 5);
}

/* Cameras of nearly one pose get one stack number, since two would forbid fusing them. A rig
 * that names its stacks needs no such guess. */
static int first_of_pose(const WeftRig *rig, int index) {
    const double near = 10;
    for (int camera = 0; camera < rig->camera_count; camera++)
        if (rig->cameras[camera].current.same_stack_as >= 0)
            return index;
    const WeftCamera *own = &rig->cameras[index].current;
    for (int earlier = 0; earlier < index; earlier++) {
        const WeftCamera *other = &rig->cameras[earlier].current;
        const double yaw = fabs(own->yaw - other->yaw);
        if (fabs(own->pitch - other->pitch) < near && fmin(yaw, fabs(360 - yaw)) < near)
            return first_of_pose(rig, earlier);
    }
    return index;
}

/* Returns the picture's name, escaped so that it can stand between quotes, or NULL if memory ran
 * out. */
static char *quotable_name(const Writer *writer, int index, bool *escaped) {
    const bool named = writer->rig->cameras[index].name;
    char *name = named ? path_name_picture(writer->rig, index, writer->path) : strdup("");
    *escaped = name && strpbrk(name, UNQUOTABLE);
    if (!*escaped)
        return name;
    char *safe = malloc(3 * strlen(name) + 1), *end = safe;
    for (const char *at = name; safe && *at; at++)
        end += sprintf(end, strchr(UNQUOTABLE "%", *at) ? "%%%02X" : "%c", *at);
    free(name);
    return safe;
}

static bool name_changed(Writer *writer, int index) {
    const char *given = writer->rig->cameras[index].name;
    if (writer->rig->cameras[index].is_renamed)
        return true;
    if (!given || index >= writer->rig->cameras_read)
        return given;
    char *name = path_name_picture(writer->rig, index, writer->path);
    const bool changed = name && strcmp(name, given) != 0;
    writer->text.failed |= !name;
    free(name);
    return changed;
}

static void write_image(Writer *writer, const Line *line) {
    const int index = writer->cameras++;
    const WeftCamera *current = &writer->rig->cameras[index].current;
    const WeftCamera *before = &writer->rig->cameras[index].as_read;
    Edits edits = {0};
    if (current->disabled && !writer->hugin_options)
        add_line(writer, "#-hugin  cropFactor=1 disabled", &edits);
    writer->hugin_options = false;

    edit_if_changed(&edits, "w", current->width, line ? before->width : 0);
    edit_if_changed(&edits, "h", current->height, line ? before->height : 0);
    if (!line || current->lens != before->lens || model_changed(&writer->rig->cameras[index]))
        edit_number(&edits, "f", lens_kind(current->lens)->pto_number);
    edit_numbers(writer, index, line, &edits);
    edit_if_changed(&edits, "Rt", current->linear, line && before->linear);
    if (!line || !same_rect(current->crop, before->crop)) {
        edit_remove(&edits, "C");
        edit_rect(&edits, "S", current->crop);
    }
    if (!line || current->same_stack_as != before->same_stack_as) {
        if (current->same_stack_as < 0)
            edit_number(&edits, "j", line ? index : first_of_pose(writer->rig, index));
        else
            edit_link(&edits, "j", current->same_stack_as);
    }
    bool escaped;
    char *name = quotable_name(writer, index, &escaped);
    writer->text.failed |= !name;
    if (!line || name_changed(writer, index))
        edit_string(&edits, "n", name);
    if (line)
        text_add_edited(&writer->text, line, &edits);
    else
        add_line(writer, "i", &edits);
    free(name);
}

/* `line` is NULL if the camera has no `#weft camera` line yet. It gets one only if a field needs
 * it. */
static void write_weft_camera(Writer *writer, int index, const Line *line) {
    const RigCamera *camera = &writer->rig->cameras[index];
    Edits edits = {0};
    edit_if_changed(&edits, "aspect", camera->current.input_aspect,
                    line ? camera->as_read.input_aspect : 0);
    edit_if_changed(&edits, "offset", camera->current.time_offset,
                    line ? camera->as_read.time_offset : 0);
    if (name_changed(writer, index)) {
        bool escaped;
        char *name = quotable_name(writer, index, &escaped);
        writer->text.failed |= !name;
        free(name);
        if (escaped)
            edit_number(&edits, "escaped", 1);
        else if (line)
            edit_remove(&edits, "escaped");
    }
    CameraText text = {0};
    pto_camera_edit(&edits, camera, !line, &text);
    writer->weft_camera[index] = true;
    char start[32];
    snprintf(start, sizeof start, "#weft camera i%d", index);
    if (line)
        text_add_edited(&writer->text, line, &edits);
    else if (edits.count)
        add_line(writer, start, &edits);
    writer->text.failed |= text.mask.failed;
    free(text.mask.data);
}

static void write_hugin_options(Writer *writer, const Line *line) {
    const WeftRig *rig = writer->rig;
    const RigCamera *camera =
        writer->cameras < rig->cameras_read ? &rig->cameras[writer->cameras] : NULL;
    Edits edits = {0};
    if (camera ? !camera->current.disabled && line_disabled_word(line).key.start
               : rig->camera_count > rig->cameras_read)
        edit_remove(&edits, "disabled");
    Line head = *line;
    if (camera && camera->current.disabled && !camera->as_read.disabled) {
        text_add(&writer->text, (Span){line->text.start, line->fields.start});
        text_add_string(&writer->text, " disabled");
        head.text.start = line->fields.start;
    }
    text_add_edited(&writer->text, &head, &edits);
    writer->hugin_options = camera;
}

/* A `#weft pin` line is kept if it describes the rig's next pin. */
static bool keeps_pin_line(Writer *writer, const Line *line) {
    WeftPin pin;
    if (writer->pins == writer->rig->pin_count || line_pin(line, &pin, NULL) != WEFT_OK ||
        !direction_read(pin.direction, pin.direction))
        return false;
    const WeftPin *next = &writer->rig->pins[writer->pins];
    bool same = pin.cameras[0] == next->cameras[0] && pin.cameras[1] == next->cameras[1];
    for (int axis = 0; axis < 3; axis++)
        same &= pin.direction[axis] == next->direction[axis];
    writer->pins += same;
    return same;
}

static void write_old_line(Writer *writer, const Line *line) {
    Edits edits;
    edits.count = 0;
    int camera = 0;
    if (line->kind == LINE_WEFT_PIN && !keeps_pin_line(writer, line))
        return;
    if (line->kind == LINE_PANORAMA) {
        edit_panorama(writer->rig, false, &edits);
        writer->panorama = true;
    } else if (line->kind == LINE_WEFT_VIEW) {
        edit_weft_view(writer->rig, &edits);
        writer->weft_view = true;
    } else if (line->kind == LINE_WEFT_STITCH) {
        edit_weft_stitch(writer->rig, &edits);
        writer->weft_stitch = true;
    } else if (line->kind == LINE_WEFT_FORMAT) {
        edit_weft_format(writer->rig, line, &edits);
        writer->weft_format = true;
    }
    if (line->kind == LINE_IMAGE)
        write_image(writer, line);
    else if (line->kind == LINE_HUGIN_OPTIONS)
        write_hugin_options(writer, line);
    else if (line->kind == LINE_WEFT_CAMERA && field_integer(line, "i", &camera, NULL) == WEFT_OK)
        write_weft_camera(writer, camera, line);
    else
        text_add_edited(&writer->text, line, &edits);
    text_add(&writer->text, (Span){line->text.end, line->next});
}

static void write_control_point(Writer *writer, const WeftControlPoint *point) {
    Edits edits = {0};
    edit_number(&edits, "n", point->cameras[0]);
    edit_number(&edits, "N", point->cameras[1]);
    edit_number(&edits, "x", point->x[0]);
    edit_number(&edits, "y", point->y[0]);
    edit_number(&edits, "X", point->x[1]);
    edit_number(&edits, "Y", point->y[1]);
    edit_number(&edits, "t", point->type);
    add_line(writer, "c", &edits);
}

static void write_pin(Writer *writer, const WeftPin *pin) {
    Edits edits = {0};
    edit_number(&edits, "n", pin->cameras[0]);
    edit_number(&edits, "N", pin->cameras[1]);
    edit_number(&edits, "x", pin->direction[0]);
    edit_number(&edits, "y", pin->direction[1]);
    edit_number(&edits, "z", pin->direction[2]);
    add_line(writer, "#weft pin", &edits);
}

static void write_new_lines(Writer *writer) {
    const WeftRig *rig = writer->rig;
    Edits panorama = {0}, view = {0}, stitch = {0};
    if (!writer->panorama)
        edit_panorama(rig, !rig->text, &panorama);
    if (panorama.count)
        add_line(writer, "p", &panorama);
    if (!rig->text)
        add_line(writer, "m i0", &view);
    while (writer->cameras < rig->camera_count)
        write_image(writer, NULL);
    for (int index = rig->points_read; index < rig->point_count; index++)
        write_control_point(writer, &rig->points[index]);
    edit_weft_view(rig, &view);
    if (!writer->weft_view && view.count)
        add_line(writer, "#weft view", &view);
    edit_weft_stitch(rig, &stitch);
    if (!writer->weft_stitch && stitch.count)
        add_line(writer, "#weft stitch", &stitch);
    for (int index = 0; index < rig->camera_count; index++)
        if (!writer->weft_camera[index])
            write_weft_camera(writer, index, NULL);
    while (writer->pins < rig->pin_count)
        write_pin(writer, &rig->pins[writer->pins++]);
}

static bool any_camera_changed(const WeftRig *rig) {
    for (int index = 0; index < rig->cameras_read; index++) {
        const RigCamera *camera = &rig->cameras[index];
        if (camera->current.same_lens_as != camera->as_read.same_lens_as)
            return true;
        for (int key = 0; key < CAMERA_NUMBERS; key++)
            if (number_changed(camera, key))
                return true;
    }
    return false;
}

WeftStatus weft_rig_format(const WeftRig *rig, const char *path, char **text, WeftError *error) {
    if (!rig || !text)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a rig and a place for the text are needed");
    *text = NULL;
    if (!rig->camera_count)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the rig has no cameras, so no program could read it");
    const char *old = rig->text ? rig->text : "# hugin project file\n#hugin_ptoversion 2\n";
    Writer writer = {.rig = rig,
                     .path = path,
                     .ending = strstr(old, "\r\n") ? "\r\n" : "\n",
                     .cameras_changed = any_camera_changed(rig)};
    locale_t previous;
    TRY(c_locale_enter(&previous, error));
    for (Line line = {.next = old}; line_next(&line);)
        write_old_line(&writer, &line);
    write_new_lines(&writer);
    const bool has_additions = !writer.text.failed && writer.text.data &&
                               memmem(writer.text.data, writer.text.length, "#weft ", 6);
    Edits format = {0};
    edit_number(&format, "version", pto_needed_version(rig));
    if (!writer.weft_format &&
        (!rig->text || needs_higher_version(rig) || (has_additions && !strstr(old, "#weft "))))
        add_line(&writer, "#weft format", &format);
    c_locale_leave(previous);
    if (writer.text.failed) {
        free(writer.text.data);
        return FAIL_MEMORY(error);
    }
    *text = writer.text.data;
    return WEFT_OK;
}
