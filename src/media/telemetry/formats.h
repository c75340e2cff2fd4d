/* The parsers of the cameras' formats. Each looks at `findings->file`, and does nothing if that is
 * not of its kind. None opens another file. */
#ifndef WEFT_MEDIA_TELEMETRY_FORMATS_H
#define WEFT_MEDIA_TELEMETRY_FORMATS_H

#include "media/telemetry/findings.h"

/* Runs them all on the next chapter of a recording. */
void formats_read(Findings *findings, const CameraFile *file);

void insta360_read(Findings *findings);
void fusion_read(Findings *findings);
void gopro_max_read(Findings *findings);
/* It must follow the parsers of GoPro's 360 cameras, which find the layout. */
void gopro_read(Findings *findings);
void theta_read(Findings *findings);
void gear360_read(Findings *findings);
void dji_read(Findings *findings);
/* It gives way to any log that a maker's own format has given. */
void camm_read(Findings *findings);

/* Returns the rotation from Ricoh's axes, which its CAMM has too, to the first lens's. */
Matrix3 theta_axes(const Findings *findings);

/* Tells whether the file has Insta360's trailer, a remnant of it, or one of its extensions. */
bool insta360_is_own(const CameraFile *file);

#endif
