/* Insta360's calibration strings. Their pixels are those of a canvas with both circles side by
 * side, of which a frame shows a window. */
#include "base/util.h"
#include "media/telemetry/circles.h"
#include "media/telemetry/insta360.h"
#include "media/telemetry/protobuf.h"

enum { MAX_NUMBERS = 56, TYPE_X5 = 113 };
enum { ACCESSORY_NONE = 0, ACCESSORY_PREMIUM_GUARD = 5, ACCESSORY_AUTOMATIC = 6 };

/* Lenses of unknown types are mostly behind guards and housings, which leave at least this. */
#define LEAST_FIELD_DEGREES 190.0
#define USUAL_FIELD_DEGREES 200.0
#define GUARDED_FIELD_DEGREES 195.0
#define MAX_BASELINE_METRES 0.2

/* A string has the count of lenses, the values of each, and an ending. */
typedef struct Kind {
    int version, field;
    const char *key;
    int lens_values, ending_values;
    int centre_at; /* The three angles follow the centre, and from v2 on a translation. */
    WeftLensModel model;
} Kind;

/* The newest comes first. */
static const Kind kinds[] = {
    {6, 111, "offset_v6", 27, 1, 3, WEFT_LENS_MODEL_EXTENDED_MEI},
    {3, 54, "offset_v3", 19, 1, 3, WEFT_LENS_MODEL_MEI},
    {2, 53, "offset_v2", 16, 1, 1, WEFT_LENS_MODEL_POLYNOMIAL},
    {1, 5, "offset", 6, 3, 1, WEFT_LENS_MODEL_POLYNOMIAL},
};

/* A bare lens. A v1 string relies on its polynomial, which is in degrees. */
typedef struct LensType {
    int number;
    double field, terms[4];
} LensType;

static const LensType lens_types[] = {
    {2, 210, {0.0192, -7.897e-6, -1.045e-7, -2.494e-9}},      /* Nano */
    {13, 210, {0.024317, -5.045e-5, 1.1095e-6, -8.8568e-9}},  /* ONE */
    {19, 200, {0.024134, -7.4557e-5, 2.0846e-6, -1.4576e-8}}, /* ONE X */
    {33, 200, {0.024134, -7.4557e-5, 2.0846e-6, -1.4576e-8}}, /* ONE R */
    {41, 200, {0.024134, -7.4557e-5, 2.0846e-6, -1.4576e-8}}, /* ONE X2 */
    {62, 200, {0.04216, -4.022e-5, 1.604e-6, -1.5e-8}},       /* ONE RS */
    {70, 200, {0.02235, -5.382e-5, 2.001e-6, -1.392e-8}},     /* X3 */
    {71, 200, {0.02249, -5.79e-5, 1.932e-6, -1.295e-8}},      /* X3 and X4 */
    {TYPE_X5, 200, {0.03159, -8.415e-5, 2.201e-6, -1.284e-8}},
    {131, 200, {0}}, /* These are of the X4 Air and the X6, which have newer strings. */
    {142, 200, {0}},
    {193, 200, {0}},
};

typedef struct Lens {
    WeftIntrinsics intrinsics; /* on this lens's half of the canvas */
    double width, height;      /* of that half */
    double angles[3], translation[3];
    int type_number;
    const LensType *type; /* NULL if it is unknown */
    bool is_guessed;
} Lens;

static const LensType *find_type(int number) {
    for (int index = 0; index < COUNT_OF(lens_types); index++)
        if (lens_types[index].number == number)
            return &lens_types[index];
    return NULL;
}

static double quartic(const double terms[4], double angle) {
    return (((terms[3] * angle + terms[2]) * angle + terms[1]) * angle + terms[0]) * angle;
}

/* `radius` is that of the rim, and `terms` take an angle in this many units to the radian. */
static void set_polynomial(Lens *lens, double radius, const double terms[4], double unit) {
    WeftIntrinsics *intrinsics = &lens->intrinsics;
    const double field = lens->type ? lens->type->field : USUAL_FIELD_DEGREES;
    double power = 1;
    for (int index = 0; index < 4; index++) {
        intrinsics->terms[index] = terms[index] * power / terms[0];
        power *= unit;
    }
    intrinsics->focal[0] = intrinsics->focal[1] =
        radius / quartic(intrinsics->terms, RADIANS(field / 2));
}

static void set_law(Lens *lens, const Kind *kind, const double *values) {
    WeftIntrinsics *intrinsics = &lens->intrinsics;
    if (kind->version == 1) {
        lens->is_guessed = !lens->type || !lens->type->terms[0];
        set_polynomial(lens, values[0],
                       find_type(lens->is_guessed ? TYPE_X5 : lens->type_number)->terms,
                       DEGREES(1));
    } else if (kind->version == 2) {
        lens->is_guessed = !lens->type;
        set_polynomial(lens, values[0], values + 9, 1);
    } else {
        const double *k = values + 11;
        intrinsics->terms[0] = values[0];
        memcpy(intrinsics->focal, values + 1, sizeof intrinsics->focal);
        if (kind->version == 3)
            memcpy(intrinsics->terms + 1, (double[]){k[0], k[1], k[3], k[4], k[2]}, 5 * sizeof *k);
        else
            memcpy(intrinsics->terms + 1, k, 13 * sizeof *k);
    }
}

static bool read_lens(const Kind *kind, const double *numbers, int index, Lens *lens) {
    const double *values = numbers + 1 + index * kind->lens_values,
                 *centre = values + kind->centre_at;
    /* The canvas's size and the lens's type end each lens, but in v1 the whole string. */
    const double *canvas = kind->version == 1 ? numbers + 13 : values + kind->lens_values - 3;
    if (canvas[0] < 2 || canvas[1] < 1 || canvas[2] < 0 || canvas[2] > UINT32_MAX)
        return false;
    const uint32_t type = (uint32_t)canvas[2];
    *lens = (Lens){.intrinsics = {.model = kind->model,
                                  .centre = {centre[0] - index * canvas[0] / 2, centre[1]}},
                   .width = canvas[0] / 2,
                   .height = canvas[1],
                   .angles = {centre[2], centre[3], centre[4]},
                   .type_number = (int)(type & (kind->version == 1 ? 0xff : 0xffff))};
    lens->type = find_type(lens->type_number);
    lens->intrinsics.max_angle =
        (lens->type ? lens->type->field : LEAST_FIELD_DEGREES) / 2 - RIM_DEGREES;
    if (kind->version > 1)
        memcpy(lens->translation, centre + 5, sizeof lens->translation);
    set_law(lens, kind, values);
    return vector_dot(lens->angles, lens->angles) <= 3 * 360 * 360 &&
           intrinsics_are_plausible(&lens->intrinsics, lens->width, lens->height);
}

static bool read_string(const Kind *kind, Blob text, Lens lenses[2]) {
    double numbers[MAX_NUMBERS];
    const int count = trailer_numbers(text, numbers, MAX_NUMBERS);
    if (count != 1 + 2 * kind->lens_values + kind->ending_values || numbers[0] != 2)
        return false;
    for (int index = 0; index < 2; index++)
        if (!read_lens(kind, numbers, index, &lenses[index]))
            return false;
    return true;
}

int insta360_lens_count(const Trailer *trailer) {
    for (int index = 0; index < COUNT_OF(kinds); index++) {
        const Blob text = trailer_text(trailer, kinds[index].field, kinds[index].key);
        if (blob_starts(text, BLOB("1_")) || blob_starts(text, BLOB("2_")))
            return blob_starts(text, BLOB("1_")) ? 1 : 2;
    }
    return 0;
}

/* An X5's strings describe its bare lenses. The guarded lens has a known projection, whose size
 * follows from how the bare lens compares with its type's polynomial. */
static void add_premium_guard(Lens *lens) {
    static const double guarded[] = {2, 0.270123, 1.213890, 1.572669, -10.020504, 0};
    WeftIntrinsics *intrinsics = &lens->intrinsics;
    intrinsics->max_angle = 0;
    double products = 0, squares = 0;
    for (int degrees = 2; degrees <= 100; degrees += 2) {
        const double typical = quartic(lens->type->terms, degrees);
        const double radius = intrinsics_radius(intrinsics, degrees);
        products += isnan(radius) ? 0 : typical * radius;
        squares += isnan(radius) ? 0 : typical * typical;
    }
    double *terms = intrinsics->terms;
    /* Mei's p1 and p2 change places in the extended model. */
    if (intrinsics->model == WEFT_LENS_MODEL_MEI)
        memcpy(terms + 6, (double[]){terms[4], terms[3]}, 2 * sizeof *terms);
    memcpy(terms, guarded, sizeof guarded);
    intrinsics->model = WEFT_LENS_MODEL_EXTENDED_MEI;
    intrinsics->focal[0] = intrinsics->focal[1] = 5.327692 * products / squares;
    intrinsics->max_angle = GUARDED_FIELD_DEGREES / 2 - RIM_DEGREES;
}

/* Cameras that allow for an accessory themselves give the lens another type. */
static void allow_for_accessory(Findings *findings, double accessory, Lens lenses[2]) {
    if (accessory == ACCESSORY_NONE || accessory == ACCESSORY_AUTOMATIC || !lenses[0].type)
        return;
    if (accessory == ACCESSORY_PREMIUM_GUARD && lenses[0].type_number == TYPE_X5 &&
        lenses[1].type_number == TYPE_X5) {
        add_premium_guard(&lenses[0]);
        add_premium_guard(&lenses[1]);
    } else {
        FINDINGS_WARN(findings,
                      "was taken through a lens guard, a filter or a dive case (accessory %.0f) "
                      "that its stored calibration does not allow for; check the seam",
                      accessory);
    }
}

/* Returns the rotation from the upright camera's axes to the lens's. */
static Matrix3 lens_rotation(const Lens *lens, int index) {
    double x = lens->angles[0], y = lens->angles[1], z = lens->angles[2];
    /* Older cameras count the half turn between the lenses among the angles. */
    if (fabs(x) > 90) {
        x -= 180;
        y = 180 - y;
        z += 180;
    }
    const Matrix3 first = matrix_from_pose(180 * index, -x, 0);
    const Matrix3 second = matrix_from_pose(-y, 0, z - 90);
    return matrix_product(&second, &first);
}

/* Finds by how much the window enlarges the canvas, across and down. */
static void read_window(Findings *findings, Blob window, double zoom[2]) {
    bool is_doubtful = false;
    for (int axis = 0; axis < 2; axis++) {
        const double source = protobuf_number(window, 1 + axis, 0);
        const double shown = protobuf_number(window, 3 + axis, 0);
        zoom[axis] = source > 0 && shown > 0 ? source / shown : 1;
        is_doubtful |= protobuf_number(window, 5 + axis, 0) != 0;
    }
    if (is_doubtful)
        FINDINGS_WARN(findings, "its frames are cut off-centre from the sensor, which its stored "
                                "calibration does not allow for; check the seam");
}

static void add_camera(Findings *findings, const Lens *lens, int index, const double zoom[2]) {
    const bool shares_frame = findings->layout == LAYOUT_ONE_FRAME;
    WeftCamera *camera = findings_add_camera(findings, shares_frame ? 0 : index);
    const double size[2] = {camera->width / (shares_frame ? 2.0 : 1.0), camera->height};
    const double canvas[2] = {lens->width, lens->height};
    WeftIntrinsics *intrinsics = &camera->intrinsics;
    *intrinsics = lens->intrinsics;
    for (int axis = 0; axis < 2; axis++) {
        const double scale = zoom[axis] * size[axis] / canvas[axis];
        intrinsics->focal[axis] *= scale;
        intrinsics->centre[axis] =
            (intrinsics->centre[axis] - (canvas[axis] - 1) / 2) * scale + (size[axis] - 1) / 2;
    }
    if (shares_frame) {
        intrinsics->centre[0] += index * size[0];
        camera->crop = (WeftRect){index * camera->width / 2, 0, (index + 1) * camera->width / 2,
                                  camera->height};
    }
    const Matrix3 rotation = lens_rotation(lens, index);
    matrix_to_pose(&rotation, &camera->yaw, &camera->pitch, &camera->roll);
    findings->sphere_width = (int)(2 * size[0]);
}

/* The lenses lie back to back. The axes of the translation's two small parts are not known. */
static void place_lenses(Findings *findings, const Lens lenses[2]) {
    const double baseline = fabs(lenses[1].translation[2] - lenses[0].translation[2]);
    if (baseline > 0 && baseline < MAX_BASELINE_METRES) {
        findings->cameras[0].position[2] = baseline / 2;
        findings->cameras[1].position[2] = -baseline / 2;
    }
}

static bool read_newest_string(Findings *findings, const Trailer *trailer, Lens lenses[2]) {
    bool is_damaged = false, is_found = false;
    for (int index = 0; index < COUNT_OF(kinds) && !is_found; index++) {
        const Blob text = trailer_text(trailer, kinds[index].field, kinds[index].key);
        is_found = read_string(&kinds[index], text, lenses);
        is_damaged |= text.bytes && !is_found;
    }
    if (!is_found)
        FINDINGS_WARN(findings, "its stored calibration is %s",
                      is_damaged ? "damaged, and is left out" : "missing");
    else if (is_damaged)
        FINDINGS_WARN(findings, "its newest stored calibration is damaged; an older one is used");
    return is_found;
}

void insta360_read_lenses(Findings *findings, const Trailer *trailer) {
    Lens lenses[2];
    if (!read_newest_string(findings, trailer, lenses))
        return;
    if (lenses[0].is_guessed)
        FINDINGS_WARN(findings,
                      "its lens is of the unknown type %d, so its field of view is a guess; check "
                      "the seam",
                      lenses[0].type_number);
    allow_for_accessory(findings, protobuf_number(trailer->message, FIELD_ACCESSORY, 0), lenses);
    double zoom[2];
    read_window(findings, protobuf_bytes(trailer->message, FIELD_WINDOW), zoom);
    for (int index = 0; index < 2; index++)
        add_camera(findings, &lenses[index], index, zoom);
    place_lenses(findings, lenses);
    /* Insta360 Studio puts the second lens, on the screen's side, in the middle. */
    findings->sphere_yaw = 180;
}
