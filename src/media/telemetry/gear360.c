/* Samsung's Gear 360 puts two upright circles in one frame, and stores no calibration. */
#include "media/telemetry/formats.h"
#include "media/telemetry/maker_note.h"

enum { TAG_MODEL = 272, TAG_TILT = 0x11 };

/* A guess at a smaller tilt than this many degrees does no harm that is worth a warning. */
#define SMALL_TILT 1.0

static bool names_model(Blob text) {
    return blob_contains(text, BLOB("SM-C200")) || blob_contains(text, BLOB("SM-R210"));
}

/* A video is known by Samsung's own boxes, since other programs copy the usual tag of the model. */
static bool is_gear360(const CameraFile *file, const TiffDirectory *exif) {
    return (names_model(tiff_find(exif, TAG_MODEL).value) ||
            camera_file_user_data(file, "vrot").data ||
            names_model(camera_file_user_data(file, "smta"))) &&
           camera_file_has_aspect(file, 2) && !camera_file_is_sphere(file);
}

/* The tag holds a yaw of 0, and the rear lens's pitch and roll. */
static bool find_rear_down(const TiffDirectory *note, double down[3]) {
    const TiffEntry tilt = tiff_find(note, TAG_TILT);
    const double pitch = tiff_signed_ratio(tilt, 1), roll = tiff_signed_ratio(tilt, 2);
    maker_note_down(roll, pitch, down);
    return tiff_signed_ratio(tilt, 0) == 0 && fabs(pitch) <= 360 && fabs(roll) <= 360;
}

static void read_tilt(Findings *findings, const TiffDirectory *exif) {
    const Blob bytes = maker_note_find(exif);
    const TiffDirectory note = maker_note_directory(exif, bytes, 0);
    /* Samsung's offsets count from the TIFF header in some cameras, and from the note in others. */
    TiffDirectory relative = note;
    relative.file = bytes;
    double down[3];
    if (!find_rear_down(&relative, down) && !find_rear_down(&note, down))
        return;
    const Matrix3 from_rear = matrix_from_pose(180, 0, 0);
    findings_add_down(findings, &from_rear, down);
    const double tilt = DEGREES(exact_acos(down[1]));
    if (tilt > SMALL_TILT)
        FINDINGS_WARN(
            findings,
            "notes a tilt of %.0f degrees, which is read on the guess that the left circle "
            "is the front lens's; check the horizon",
            tilt);
}

void gear360_read(Findings *findings) {
    const TiffDirectory exif = camera_file_exif(findings->file);
    if (findings->telemetry.source || !is_gear360(findings->file, &exif))
        return;
    findings->telemetry.source = "Samsung Gear 360";
    findings->layout = LAYOUT_ONE_FRAME;
    read_tilt(findings, &exif);
}
