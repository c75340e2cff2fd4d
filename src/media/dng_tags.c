#include "media/dng_tags.h"

#include "media/tiff_directory.h"

#include <math.h>

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_PHOTOMETRIC = 262,
    TAG_SUB_DIRECTORIES = 330,
    TAG_SAMPLE_FORMAT = 339,
    TAG_CROP_ORIGIN = 50719,
    TAG_CROP_SIZE = 50720,
    TAG_ACTIVE_AREA = 50829,
};

static bool holds_sensor(const TiffDirectory *directory) {
    enum { MOSAIC = 32803, LINEAR_RAW = 34892 };
    const double kind = tiff_number(directory, TAG_PHOTOMETRIC);
    return !tiff_number(directory, TAG_SUBFILE_TYPE) && (kind == MOSAIC || kind == LINEAR_RAW);
}

static TiffDirectory find_sensor_directory(Blob file) {
    const TiffDirectory first = tiff_first_directory(file);
    const size_t children = tiff_find(&first, TAG_SUB_DIRECTORIES).count;
    TiffDirectory found = first;
    for (size_t index = 0; index < children && !holds_sensor(&found); index++)
        found = tiff_child(&first, TAG_SUB_DIRECTORIES, index);
    return holds_sensor(&found) ? found : (TiffDirectory){0};
}

static int whole_value(const TiffDirectory *directory, int tag, size_t index) {
    return (int)lround(fmin(tiff_value(tiff_find(directory, tag), index), WEFT_MAX_SIDE));
}

WeftRect dng_default_crop(const char *name) {
    const Blob file = blob_map(name);
    const TiffDirectory tags = find_sensor_directory(file);
    const int left =
        whole_value(&tags, TAG_ACTIVE_AREA, 1) + whole_value(&tags, TAG_CROP_ORIGIN, 0);
    const int top = whole_value(&tags, TAG_ACTIVE_AREA, 0) + whole_value(&tags, TAG_CROP_ORIGIN, 1);
    const WeftRect crop = {left, top, left + whole_value(&tags, TAG_CROP_SIZE, 0),
                           top + whole_value(&tags, TAG_CROP_SIZE, 1)};
    blob_unmap(file);
    return crop;
}

bool dng_holds_floats(const char *name) {
    enum { FLOATS = 3 };
    const Blob file = blob_map(name);
    const TiffDirectory tags = find_sensor_directory(file);
    const bool holds = tiff_number(&tags, TAG_SAMPLE_FORMAT) == FLOATS;
    blob_unmap(file);
    return holds;
}
