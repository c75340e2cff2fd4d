#include "rig/pto_shading.h"

#include "base/error.h"

#include <string.h>

enum { KNOTS = WEFT_SHADING_STEPS + 1 };

static const char *const keys[3] = {"red", "green", "blue"};

static bool read_losses(Span rest, double losses[KNOTS]) {
    Span word;
    for (int knot = 0; knot < KNOTS; knot++)
        if (!span_next(&rest, " \t", &word) || !span_number(word, &losses[knot]))
            return false;
    return !span_next(&rest, " \t", &word);
}

WeftStatus pto_shading_read(const Line *line, WeftCamera *camera, WeftError *error) {
    for (int color = 0; color < 3; color++) {
        Span losses = {0};
        TRY(field_string(line, keys[color], &losses, error));
        if (losses.start && !read_losses(losses, camera->shading[color]))
            return FAIL(error, WEFT_ERROR_DATA, "a lens's shading is %d numbers in %s\"...\"",
                        KNOTS, keys[color]);
    }
    return WEFT_OK;
}

static bool are_equal(const double a[KNOTS], const double b[KNOTS]) {
    for (int knot = 0; knot < KNOTS; knot++)
        if (a[knot] != b[knot])
            return false;
    return true;
}

static const char *format_losses(char *text, const double losses[KNOTS]) {
    char *end = text;
    for (int knot = 0; knot < KNOTS; knot++) {
        if (knot)
            *end++ = ' ';
        format_number(end, losses[knot]);
        end += strlen(end);
    }
    return text;
}

void pto_shading_edit(Edits *edits, const WeftCamera *camera, const WeftCamera *before,
                      ShadingText *text) {
    static const double none[KNOTS];
    for (int color = 0; color < 3; color++) {
        const double *losses = camera->shading[color];
        if (are_equal(losses, before ? before->shading[color] : none))
            continue;
        if (are_equal(losses, none))
            edit_remove(edits, keys[color]);
        else
            edit_string(edits, keys[color], format_losses(text->colors[color], losses));
    }
}
