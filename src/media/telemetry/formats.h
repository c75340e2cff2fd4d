/* The parsers of the cameras' formats. Each looks at `findings->file`, and does nothing if that is
 * not of its kind. None opens another file. */
#ifndef WEFT_MEDIA_TELEMETRY_FORMATS_H
#define WEFT_MEDIA_TELEMETRY_FORMATS_H

#include "media/telemetry/findings.h"

/* Runs them all on the next chapter of a recording. */
void formats_read(Findings *findings, const CameraFile *file);

void insta360_read(Findings *findings);

/* Tells whether the file has Insta360's trailer or one of its extensions. */
bool insta360_is_own(const CameraFile *file);

#endif
