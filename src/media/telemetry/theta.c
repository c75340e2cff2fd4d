/* Ricoh's Theta. Its angles and axes are those of the front lens, which a stitched sphere has in
 * its middle. Of two fisheyes the left one, which is the first lens, faces the other way. */
#include "base/util.h"
#include "media/telemetry/formats.h"
#include "media/telemetry/maker_note.h"
#include "media/telemetry/numbers.h"

enum { TAG_THETA = 0x4001, TAG_CONTENT = 1, TAG_TILT = 3, TAG_IS_LEVELLED = 7 };
enum { CONTENT_SPHERE = 1, CONTENT_FISHEYES = 2, CONTENT_UPRIGHT_FISHEYES = 3 };
enum { HEADER_BYTES = 16, READING_BYTES = 24, TIME_BYTES = 8 };

/* One of the boxes RDTA, RDTB and RDTG. Each sample ends in a time in nanoseconds. */
typedef struct Table {
    Blob samples;
    size_t size, count;
    uint64_t (*number)(Blob, uint64_t at, size_t bytes);
} Table;

static Table find_table(Findings *findings, const char *type, size_t size) {
    const Blob box = camera_file_user_data(findings->file, type);
    /* The header's own byte order is not documented, and its marks read the same in either. */
    const uint64_t mark = blob_big_endian(box, 8, 2);
    const bool is_little = mark == 0x0123 || mark == 0x2301;
    const bool is_sound =
        (is_little || mark == 0x3210 || mark == 0x1032) &&
        (blob_big_endian(box, 6, 2) == size || blob_little_endian(box, 6, 2) == size);
    Table table = {blob_from(box, HEADER_BYTES), size, 0,
                   is_little ? blob_little_endian : blob_big_endian};
    const uint64_t stated =
        (blob_big_endian(box, 6, 2) == size ? blob_big_endian : blob_little_endian)(box, 0, 4);
    table.count = is_sound ? MIN(table.samples.bytes / size, stated) : 0;
    findings->is_log_damaged |= box.bytes && (!is_sound || table.count < stated);
    return table;
}

static double sample_time(const Table *table, size_t index) {
    return (double)table->number(table->samples, (index + 1) * table->size - TIME_BYTES,
                                 TIME_BYTES) /
           1e9;
}

/* Returns the camera's seconds for each of the video's. */
static double clock_pace(const CameraFile *file, const Table *frames) {
    LineFit fit = {0};
    for (size_t index = 0; index < MIN(frames->count, (size_t)file->frame_count); index++)
        line_fit_add(&fit, (double)index * file->duration / (double)file->frame_count,
                     sample_time(frames, index));
    return fabs(line_fit_slope(&fit) - 1) < MAX_DRIFT ? line_fit_slope(&fit) : 1;
}

static Matrix3 from_front_lens(const Findings *findings) {
    return matrix_from_pose(findings->layout ? 180 : 0, 0, findings->telemetry.roll);
}

/* Ricoh's X is right, Y ahead and Z up. */
Matrix3 theta_axes(const Findings *findings) {
    const Matrix3 from_front = from_front_lens(findings);
    Matrix3 to_front;
    matrix_from_letters("XzY", &to_front);
    return matrix_product(&from_front, &to_front);
}

/* Without the frames' times, the log starts with the video. */
static void read_table(Findings *findings, const char *type, Log *log) {
    const Matrix3 axes = theta_axes(findings);
    const Table table = find_table(findings, type, READING_BYTES);
    const Table frames = find_table(findings, "RDTG", TIME_BYTES);
    const double origin = sample_time(frames.count ? &frames : &table, 0);
    const double pace = clock_pace(findings->file, &frames);
    for (size_t index = 0; index < table.count; index++) {
        double v[3];
        for (size_t axis = 0; axis < 3; axis++)
            v[axis] =
                float_from_bits(table.number(table.samples, index * table.size + 4 * axis, 4));
        findings_add(findings, log, (sample_time(&table, index) - origin) / pace, &axes, v);
    }
}

/* The Theta S logs its accelerometer by a clock that is not known. */
static void read_untimed_forces(Findings *findings, const Matrix3 *from_front) {
    enum { FIRST = 48, SIZE = 12, UNITS_TO_A_G = 16384 };
    const Blob box = camera_file_user_data(findings->file, "RDT5"), samples = blob_from(box, FIRST);
    const size_t count = MIN(samples.bytes / SIZE, blob_big_endian(box, 0, 4));
    for (size_t index = 0; index < count; index++) {
        double v[3];
        for (size_t axis = 0; axis < 3; axis++)
            v[axis] = (int16_t)blob_big_endian(samples, index * SIZE + 2 * axis, 2) * GRAVITY /
                      UNITS_TO_A_G;
        findings_add(findings, &findings->forces,
                     findings->file->duration * (double)index / (double)count, from_front,
                     (const double[]){-v[0], v[1], -v[2]});
    }
}

static bool states_tilt(Blob xmp, Blob key) {
    const char *found = xmp.data ? memmem(xmp.data, xmp.bytes, key.data, key.bytes) : NULL;
    size_t at = found ? (size_t)(found - (const char *)xmp.data) + key.bytes : xmp.bytes;
    while (at < xmp.bytes && strchr(" =>\"'+-0.", (int)blob_big_endian(xmp, at, 1)))
        at++;
    return blob_big_endian(xmp, at, 1) >= '1' && blob_big_endian(xmp, at, 1) <= '9';
}

/* Programs copy the maker note to what they make of a picture, where it no longer holds. A sphere
 * from the camera repeats its tilt in its panorama tags. */
static bool is_original(const CameraFile *file, double content) {
    if (content != CONTENT_SPHERE)
        return !camera_file_is_sphere(file) &&
               (file->has_two_tracks || camera_file_has_aspect(file, 2) ||
                camera_file_has_aspect(file, 16.0 / 9));
    const Blob xmp = camera_file_xmp(file);
    return camera_file_has_aspect(file, 2) && (!file->is_still || !camera_file_is_sphere(file) ||
                                               states_tilt(xmp, BLOB("PosePitchDegrees")) ||
                                               states_tilt(xmp, BLOB("PoseRollDegrees")));
}

static void read_motion(Findings *findings, TiffEntry tilt) {
    const Matrix3 from_front = from_front_lens(findings);
    read_table(findings, "RDTB", &findings->rates);
    read_table(findings, "RDTA", &findings->forces);
    if (!log_has_grown(&findings->forces))
        read_untimed_forces(findings, &from_front);
    if (log_has_grown(&findings->forces))
        return;
    double down[3];
    maker_note_down(tiff_signed_ratio(tilt, 0), tiff_signed_ratio(tilt, 1), down);
    findings_add_down(findings, &from_front, down);
}

void theta_read(Findings *findings) {
    const CameraFile *file = findings->file;
    const TiffDirectory exif = file->is_still
                                   ? camera_file_exif(file)
                                   : tiff_first_directory(camera_file_user_data(file, "RMKN"));
    const Blob note = maker_note_find(&exif), signature = BLOB("Ricoh\0\0\0");
    const TiffDirectory ricoh = maker_note_directory(&exif, note, signature.bytes);
    const TiffDirectory theta = tiff_child(&ricoh, TAG_THETA, 0);
    /* The first models stitch every photo, and do not say so. */
    const double content = MAX(tiff_number(&theta, TAG_CONTENT), CONTENT_SPHERE);
    if (!blob_starts(note, signature) || !theta.count || content > CONTENT_UPRIGHT_FISHEYES ||
        !is_original(file, content))
        return;
    findings->telemetry.source = "Ricoh Theta";
    if (content != CONTENT_SPHERE && !findings->chapter) {
        findings->layout = file->has_two_tracks ? LAYOUT_TWO_TRACKS : LAYOUT_ONE_FRAME;
        findings->telemetry.roll = content == CONTENT_FISHEYES ? 90 : 0;
    }
    if (tiff_number(&theta, TAG_IS_LEVELLED) == 1 && !findings->layout)
        findings->telemetry.is_stabilised = true;
    else
        read_motion(findings, tiff_find(&theta, TAG_TILT));
}
