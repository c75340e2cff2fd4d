#include "job/cube_faces.h"

#include "base/error.h"

#include <stdio.h>

enum { COLUMNS = 3, ROWS = 2 };

const char *cube_face_field(const char *name) {
    return name ? strstr(name, "%s") : NULL;
}

char *cube_face_name(const char *pattern, int face) {
    static const char *const faces[CUBE_FACES] = {"right", "left", "up", "down", "front", "back"};
    const char *field = cube_face_field(pattern);
    char *name;
    return asprintf(&name, "%.*s%s%s", (int)(field - pattern), pattern, faces[face], field + 2) < 0
               ? NULL
               : name;
}

WeftImage cube_face(const WeftImage *cube, int face) {
    WeftImage image = *cube;
    image.width /= COLUMNS;
    image.height /= ROWS;
    for (int plane = 0; plane < WEFT_MAX_PLANES && cube->planes[plane].data; plane++)
        image.planes[plane].offset +=
            face % COLUMNS * weft_image_row_bytes(&image, plane) +
            (size_t)(face / COLUMNS * weft_image_rows(&image, plane)) * cube->planes[plane].stride;
    return image;
}

WeftStatus cube_faces_check(const WeftImage *cube, const char *name, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(cube->format);
    if (cube->width % (COLUMNS << info->chroma_shift_x) ||
        cube->height % (ROWS << info->chroma_shift_y))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: faces of %gx%g cannot be cut apart in %s; give them an even size", name,
                    (double)cube->width / COLUMNS, (double)cube->height / ROWS, info->name);
    return WEFT_OK;
}
