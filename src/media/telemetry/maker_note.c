#include "media/telemetry/maker_note.h"

enum { TAG_EXIF = 0x8769, TAG_MAKER_NOTE = 0x927c };

Blob maker_note_find(const TiffDirectory *exif) {
    const TiffDirectory child = tiff_child(exif, TAG_EXIF, 0);
    return tiff_find(&child, TAG_MAKER_NOTE).value;
}

TiffDirectory maker_note_directory(const TiffDirectory *exif, Blob note, size_t at) {
    return tiff_directory_at(
        exif,
        note.data ? (size_t)((const char *)note.data - (const char *)exif->file.data) + at : 0);
}

void maker_note_down(double roll, double pitch, double down[3]) {
    const Matrix3 pose = matrix_from_pose(0, pitch, roll);
    matrix_apply(&pose, (const double[]){0, 1, 0}, down);
}
