#include "media/video/camera_boxes.h"

#include "base/error.h"
#include "base/util.h"
#include "media/telemetry/gpmf.h"
#include "media/tiff_directory.h"

#include <string.h>

/* Adds a name that is padded with spaces or zeros. Any other bytes than ASCII's printable ones show
 * that the box holds something else. */
static WeftStatus add_name(Metadata *metadata, const char *key, Blob text, WeftError *error) {
    char name[80];
    size_t length = 0;
    for (uint64_t letter; (letter = blob_big_endian(text, length, 1)); length++) {
        if (letter < ' ' || letter > '~' || length + 1 == sizeof name)
            return WEFT_OK;
        name[length] = (char)letter;
    }
    while (length && name[length - 1] == ' ')
        length--;
    name[length] = 0;
    return metadata_add(metadata, key, name, error);
}

/* Text may follow 3GPP's version and language, or QuickTime's length and language. */
static Blob text_of_box(Blob body) {
    return blob_from(body, !blob_big_endian(body, 0, 4) ? 6 : !blob_big_endian(body, 0, 1) ? 4 : 0);
}

static WeftStatus list_user_data(Blob boxes, Metadata *metadata, WeftError *error) {
    enum { TIFF_MAKE = 271, TIFF_MODEL = 272 };
    static const char *const texts[][2] = {{"@mak", "make"},     {"manu", "make"},
                                           {"@mod", "model"},    {"modl", "model"},
                                           {"\251mdl", "model"}, {"CNMN", "model"}};
    for (int index = 0; index < COUNT_OF(texts); index++)
        TRY(add_name(metadata, texts[index][1], text_of_box(box_find(boxes, texts[index][0])),
                     error));
    const TiffDirectory ricoh = tiff_first_directory(box_find(boxes, "RMKN"));
    TRY(add_name(metadata, "make", tiff_find(&ricoh, TIFF_MAKE).value, error));
    TRY(add_name(metadata, "model", tiff_find(&ricoh, TIFF_MODEL).value, error));
    /* A GoPro does not write its make, but these boxes of its firmware and serial are its own. */
    if (box_find(boxes, "FIRM").data && box_find(boxes, "CAME").data)
        TRY(metadata_add(metadata, "make", "GoPro", error));
    return add_name(metadata, "model", gpmf_find(box_find(boxes, "GPMF"), "MINF").data, error);
}

WeftStatus camera_boxes_list(const char *name, Metadata *metadata, WeftError *error) {
    const Blob file = blob_map(name);
    Blob rest = box_find(file, "moov");
    WeftStatus status = WEFT_OK;
    for (Chunk box; !status && chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "udta"))
            status = list_user_data(box.body, metadata, error);
    blob_unmap(file);
    return status;
}
