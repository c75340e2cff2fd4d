/* Ricoh and Samsung note a 360 camera's tilt in the maker note of its EXIF. */
#ifndef WEFT_MEDIA_TELEMETRY_MAKER_NOTE_H
#define WEFT_MEDIA_TELEMETRY_MAKER_NOTE_H

#include "media/telemetry/findings.h"

/* Returns the note's bytes, or an empty blob. `exif` is the first directory. */
Blob maker_note_find(const TiffDirectory *exif);

/* Returns the directory that starts so many bytes into the note. */
TiffDirectory maker_note_directory(const TiffDirectory *exif, Blob note, size_t at);

/* Finds down in the axes of a lens that is rolled clockwise and pitched up by these degrees. */
void maker_note_down(double roll, double pitch, double down[3]);

#endif
