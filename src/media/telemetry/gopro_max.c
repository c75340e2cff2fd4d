/* A GoPro MAX records an equi-angular cube map, with a row of three faces in each of two tracks.
 * The outer faces are split where the lenses meet, and their halves repeat some columns. */
#include "base/cube.h"
#include "base/util.h"
#include "media/telemetry/formats.h"

typedef struct Mode {
    int width, height;
    int repeat; /* the columns of the scene that both halves of a face show */
    int sphere_width;
} Mode;

/* A copy that was scaled keeps the shape of its mode. Returns NULL for any other shape. */
static const Mode *find_mode(const CameraFile *file) {
    static const Mode modes[] = {{2272, 736, 32, 3072}, {4096, 1344, 64, 5376}};
    for (const Mode *mode = modes; mode < modes + COUNT_OF(modes); mode++)
        if (fabs((double)file->width * mode->height / file->height / mode->width - 1) < 0.002)
            return mode;
    return NULL;
}

/* Adds the columns from `left` to `right` of a face that is `width` wide and starts at `start`. */
static void add_part(Findings *findings, const Mode *mode, int face, int start, int width, int left,
                     int right) {
    WeftCamera *camera = findings_add_camera(findings, face / 3);
    const double half[2] = {width / 2.0, mode->height / 2.0};
    camera->width = mode->width;
    camera->height = mode->height;
    camera->crop = (WeftRect){left, 0, right, mode->height};
    cube_face_to_camera(WEFT_PROJECTION_EAC, face,
                        (const double[]){start + half[0] - 0.5, half[1] - 0.5}, half, camera);
}

static void add_track(Findings *findings, const Mode *mode, int track) {
    const int middle = mode->height, outer = (mode->width - middle) / 2;
    add_part(findings, mode, 3 * track + 1, outer, middle, outer, outer + middle);
    for (int side = 0; side < 2; side++) {
        const int face = 3 * track + 2 * side, start = side * (outer + middle);
        const int width = outer - mode->repeat, split = start + outer / 2;
        add_part(findings, mode, face, start, width, start, split);
        add_part(findings, mode, face, start + mode->repeat, width, split, start + outer);
    }
}

void gopro_max_read(Findings *findings) {
    const CameraFile *file = findings->file;
    const int spare = file->width - 3 * file->height;
    if (findings->telemetry.source || !file->has_two_tracks || spare <= 0 ||
        spare > file->height / 5)
        return;
    const Mode guess = {file->width, file->height, spare / 2, 4 * file->height};
    const Mode *known = find_mode(file), *mode = known ? known : &guess;
    if (!known)
        FINDINGS_WARN(
            findings,
            "it is taken for a GoPro MAX's cube map, but weft knows no mode of %dx%d, and guesses "
            "that its split faces repeat %d columns; look at where the lenses meet",
            file->width, file->height, mode->repeat);
    findings->telemetry.source = "GoPro MAX";
    findings->layout = LAYOUT_TWO_TRACKS;
    findings->sphere_width = mode->sphere_width * file->height / mode->height;
    add_track(findings, mode, 0);
    add_track(findings, mode, 1);
}
