/* OCamCalib's calib_results.txt: five lines of numbers. */
#include "import/canvas.h"
#include "import/lines.h"
#include "import/readers.h"

#include <math.h>

enum { MOST_NUMBERS = 1 + WEFT_MAX_LENS_TERMS };

/* Reads the next line, which has `count` numbers. With a `count` of 0 it is a polynomial, which
 * starts with its own count of terms. */
static void read_line(Importer *importer, TextLine *line, const char *what, int count,
                      double numbers[MOST_NUMBERS]) {
    if (!text_line_next_content(line)) {
        import_fail(importer, WEFT_ERROR_DATA, "it ends before OCamCalib's %s", what);
        return;
    }
    int found = 0;
    for (const char *at = line->start; !strchr("#\r\n", *at); at += strspn(at, " \t")) {
        char *end;
        const double number = strtod(at, &end);
        if (end == at || !strchr("# \t\r\n", *end) || !isfinite(number) || found == MOST_NUMBERS) {
            import_fail(importer, WEFT_ERROR_DATA,
                        "line %d: OCamCalib's %s is not a list of up to %d numbers", line->number,
                        what, MOST_NUMBERS);
            return;
        }
        numbers[found++] = number;
        at = end;
    }
    const double needed = count ? count : numbers[0] + 1;
    if (found != needed)
        import_fail(importer, WEFT_ERROR_DATA,
                    "line %d: OCamCalib's %s has %d numbers, and needs %g", line->number, what,
                    found, needed);
}

void ocamcalib_read(Importer *importer, const char *text) {
    static const WeftImportInfo info = {"ocamcalib", .has_size = true};
    TextLine line = {.next = text};
    double direct[MOST_NUMBERS] = {0}, inverse[MOST_NUMBERS] = {0}, centre[MOST_NUMBERS] = {0},
           affine[MOST_NUMBERS] = {0}, size[MOST_NUMBERS] = {0};
    read_line(importer, &line, "direct polynomial", 0, direct);
    if (!import_failed(importer))
        importer->info = &info;
    read_line(importer, &line, "inverse polynomial", 0, inverse);
    read_line(importer, &line, "centre", 2, centre);
    read_line(importer, &line, "line of affine terms", 3, affine);
    read_line(importer, &line, "picture size", 2, size);
    for (int axis = 0; axis < 2; axis++)
        if (size[axis] != floor(size[axis]) || fabs(size[axis]) > 1e9)
            import_fail(importer, WEFT_ERROR_DATA,
                        "line %d: it is not a height and a width in whole pixels", line.number);
    if (text_line_next_content(&line))
        import_fail(importer, WEFT_ERROR_DATA, "line %d: OCamCalib's five lines end before it",
                    line.number);
    if (import_failed(importer))
        return;
    WeftCamera camera;
    weft_camera_defaults(&camera, sizeof camera);
    camera.height = (int)size[0];
    camera.width = (int)size[1];
    camera.intrinsics = (WeftIntrinsics){.model = WEFT_LENS_MODEL_OCAMCALIB,
                                         .focal = {1, affine[0]},
                                         .centre = {centre[1], centre[0]},
                                         .skew = {affine[2], affine[1]}};
    memcpy(camera.intrinsics.terms, inverse + 1, sizeof camera.intrinsics.terms);
    import_add_camera(importer, &camera, NULL);
    canvas_choose(importer);
}
