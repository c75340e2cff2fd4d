#include "rig/pto_camera.h"

#include "base/error.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

enum { KNOTS = WEFT_SHADING_STEPS + 1 };

/* A field that holds numbers between quotes. It is absent if they are all 0, and the zeros at its
 * end are left out down to the `fewest`. */
typedef struct List {
    const char *key, *meaning;
    size_t offset;
    int fewest, most;
} List;

#define AT(member) offsetof(WeftCamera, member)

static const List lists[CAMERA_LISTS] = {
    {"focal", "the focal lengths", AT(intrinsics.focal), 2, 2},
    {"centre", "the lens's centre", AT(intrinsics.centre), 2, 2},
    {"skew", "the lens's skew", AT(intrinsics.skew), 2, 2},
    {"terms", "the lens's distortion", AT(intrinsics.terms), 0, WEFT_MAX_LENS_TERMS},
    {"position", "a position", AT(position), 3, 3},
    {"readout", "a readout time", AT(readout), 2, 2},
    {"red", "a lens's shading", AT(shading[0]), KNOTS, KNOTS},
    {"green", "a lens's shading", AT(shading[1]), KNOTS, KNOTS},
    {"blue", "a lens's shading", AT(shading[2]), KNOTS, KNOTS},
};

static bool read_list(Span rest, const List *list, double *numbers) {
    int count = 0;
    memset(numbers, 0, list->most * sizeof *numbers);
    for (Span word; span_next(&rest, " \t", &word); count++)
        if (count == list->most || !span_number(word, &numbers[count]))
            return false;
    return count >= list->fewest;
}

static WeftStatus read_model(const Line *line, WeftLensModel *model, WeftError *error) {
    Span name = {0};
    TRY(field_string(line, "model", &name, error));
    if (!name.start)
        return WEFT_OK;
    for (*model = 0; weft_lens_model_name(*model); ++*model)
        if (span_is(name, weft_lens_model_name(*model)))
            return WEFT_OK;
    return FAIL(error, WEFT_ERROR_UNSUPPORTED, "there is no lens model \"%.*s\"",
                (int)MIN(name.end - name.start, 40), name.start);
}

WeftStatus pto_camera_read(const Line *line, WeftCamera *camera, WeftError *error) {
    TRY(read_model(line, &camera->intrinsics.model, error));
    TRY(field_number(line, "limit", &camera->intrinsics.max_angle, error));
    for (const List *list = lists; list < lists + CAMERA_LISTS; list++) {
        Span numbers = {0};
        TRY(field_string(line, list->key, &numbers, error));
        if (numbers.start && !read_list(numbers, list, (double *)((char *)camera + list->offset)))
            return FAIL(error, WEFT_ERROR_DATA, "%s is %s%d numbers in %s\"...\"", list->meaning,
                        list->fewest < list->most ? "up to " : "", list->most, list->key);
    }
    return WEFT_OK;
}

static bool take_count(Span *rest, double most, uint32_t *count) {
    Span word;
    double number;
    if (!span_next(rest, " \t", &word) || !span_number(word, &number) ||
        !(number >= 0 && number <= most) || number != floor(number))
        return false;
    *count = (uint32_t)number;
    return true;
}

WeftStatus pto_mask_read(const Line *line, MaskPicture *mask, WeftError *error) {
    Span rest = {0}, word;
    TRY(field_string(line, "mask", &rest, error));
    if (!rest.start)
        return WEFT_OK;
    uint32_t width = 0, height = 0, end = 0, run;
    bool is_valid = take_count(&rest, WEFT_MAX_SIDE, &width) &&
                    take_count(&rest, WEFT_MAX_SIDE, &height) && width && height &&
                    (int64_t)width * height <= WEFT_MAX_PIXELS;
    free(mask->ends);
    *mask = (MaskPicture){(int)width, (int)height, 0, NULL};
    while (is_valid && end < width * height) {
        is_valid = take_count(&rest, width * height - end, &run);
        if (is_valid && !mask_picture_add(mask, end += run))
            return FAIL_MEMORY(error);
    }
    if (!is_valid || span_next(&rest, " \t", &word))
        return FAIL(error, WEFT_ERROR_DATA,
                    "mask\"...\" is a width, a height, and runs of pixels that fill that size");
    return WEFT_OK;
}

static const double *numbers_of(const WeftCamera *camera, const List *list) {
    return (const double *)((const char *)camera + list->offset);
}

static void edit_list(Edits *edits, const List *list, const double *numbers, const double *before,
                      char *text) {
    int count = 0;
    bool has_changed = false;
    for (int at = 0; at < list->most; at++) {
        has_changed |= numbers[at] != before[at];
        count = numbers[at] != 0 ? MAX(at + 1, list->fewest) : count;
    }
    if (!has_changed)
        return;
    char *end = text;
    for (int at = 0; at < count; at++) {
        if (at)
            *end++ = ' ';
        format_number(end, numbers[at]);
        end += strlen(end);
    }
    if (count)
        edit_string(edits, list->key, text);
    else
        edit_remove(edits, list->key);
}

static void edit_mask(Edits *edits, const MaskPicture *mask, Text *text) {
    char number[NUMBER_BYTES];
    snprintf(number, sizeof number, "%d %d", mask->width, mask->height);
    text_add_string(text, number);
    for (int run = 0; run < mask->count; run++) {
        snprintf(number, sizeof number, " %u", mask->ends[run] - (run ? mask->ends[run - 1] : 0));
        text_add_string(text, number);
    }
    if (!text->failed)
        edit_string(edits, "mask", text->data);
}

void pto_camera_edit(Edits *edits, const RigCamera *camera, bool is_new, CameraText *text) {
    static const WeftCamera none;
    const WeftCamera *current = &camera->current, *before = is_new ? &none : &camera->as_read;
    const WeftIntrinsics *lens = &current->intrinsics;
    if (lens->model != before->intrinsics.model)
        edit_string(edits, "model", weft_lens_model_name(lens->model));
    if (lens->max_angle != before->intrinsics.max_angle)
        edit_number(edits, "limit", lens->max_angle);
    for (int index = 0; index < CAMERA_LISTS; index++)
        edit_list(edits, &lists[index], numbers_of(current, &lists[index]),
                  numbers_of(before, &lists[index]), text->lists[index]);
    if (camera->mask.count && (is_new || camera->has_new_mask))
        edit_mask(edits, &camera->mask, &text->mask);
    else if (camera->has_new_mask && !is_new)
        edit_remove(edits, "mask");
}

int pto_needed_version(const WeftRig *rig) {
    bool is_new = rig->view.projection == WEFT_PROJECTION_GROUND;
    for (const RigCamera *camera = rig->cameras; camera < rig->cameras + rig->camera_count;
         camera++)
        is_new |= camera->current.intrinsics.model || camera->mask.count || camera->map.displaced;
    return is_new ? FORMAT_VERSION : 1;
}
