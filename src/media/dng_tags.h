/* What is read from a DNG's own tags, since releases of LibRaw differ in what they tell of it. */
#ifndef WEFT_MEDIA_DNG_TAGS_H
#define WEFT_MEDIA_DNG_TAGS_H

#include <weft/view.h>

/* Returns a DNG's DefaultCrop, counted from the corner of all its stored pixels. It is empty if the
 * file has none, and may reach past the picture. */
WeftRect dng_default_crop(const char *name);

bool dng_holds_floats(const char *name);

#endif
