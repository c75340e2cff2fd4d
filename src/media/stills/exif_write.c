/* Builds blocks of EXIF, and changes existing ones in place. */
#include "base/util.h"
#include "media/stills/tiff_builder.h"

#include <math.h>
#include <time.h>

static Blob write_block(Builder *builder) {
    if (!builder->main.count && !builder->photo.count && !builder->gps.count)
        return (Blob){0};
    GByteArray *block = arena_bytes(builder->arena);
    bytes_add(block, BLOB("II*\0\0\0\0\0"));
    builder_add_number(builder, &builder->main, TIFFTAG_ORIENTATION, TYPE_SHORT, 1);
    const uint64_t start = builder_write(builder, block, 0, 4);
    store_number(block->data + 4, start, 4, false);
    return blob_of(block);
}

Blob exif_copy(const Exif *exif, Arena *arena) {
    Builder builder = {.arena = arena};
    builder_copy_exif(&builder, exif);
    return write_block(&builder);
}

static bool is_blank(Field field) {
    const char *text = field.value.data;
    for (size_t at = 0; at < field.value.bytes && text[at]; at++)
        if (text[at] != ' ' && text[at] != ':')
            return false;
    return field.type == TYPE_ASCII;
}

static void drop_blank_texts(Directory *directory) {
    int kept = 0;
    for (int index = 0; index < directory->count; index++)
        if (!is_blank(directory->fields[index]))
            directory->fields[kept++] = directory->fields[index];
    directory->count = kept;
}

Blob exif_of_developed(const Exif *exif, bool is_jpeg, Arena *arena) {
    Builder builder = {.arena = arena};
    Directory *photo = &builder.photo;
    builder_copy_exif(&builder, exif);
    drop_blank_texts(&builder.main);
    drop_blank_texts(photo);
    field_add(photo, (Field){EXIFTAG_EXIFVERSION, TIFF_UNDEFINED, 4, BLOB("0231")});
    field_add(photo, (Field){EXIFTAG_FLASHPIXVERSION, TIFF_UNDEFINED, 4, BLOB("0100")});
    builder_add_number(&builder, photo, EXIFTAG_COLORSPACE, TYPE_SHORT, EXIF_UNCALIBRATED);
    if (is_jpeg) {
        field_add(photo,
                  (Field){EXIFTAG_COMPONENTSCONFIGURATION, TIFF_UNDEFINED, 4, BLOB("\1\2\3\0")});
        builder_add_number(&builder, photo, EXIFTAG_PIXELXDIMENSION, TYPE_SHORT, 0);
        builder_add_number(&builder, photo, EXIFTAG_PIXELYDIMENSION, TYPE_SHORT, 0);
        builder_add_number(&builder, &builder.main, TIFFTAG_YCBCRPOSITIONING, TYPE_SHORT,
                           YCBCRPOSITION_CENTERED);
        builder_add_resolution(&builder);
    }
    return write_block(&builder);
}

static void add_date(Builder *builder, const Date *date) {
    Directory *photo = &builder->photo;
    const time_t whole = date->microseconds / G_USEC_PER_SEC;
    const int fraction = (int)(date->microseconds % G_USEC_PER_SEC), zone = abs(date->zone_minutes);
    char text[DATE_TEXT_BYTES];
    struct tm fields;
    field_add(photo, (Field){EXIFTAG_EXIFVERSION, TIFF_UNDEFINED, 4, BLOB("0231")});
    strftime(text, sizeof text, "%Y:%m:%d %T", gmtime_r(&whole, &fields));
    builder_add_text(builder, photo, EXIFTAG_DATETIMEORIGINAL, text);
    builder_add_text(builder, photo, EXIFTAG_DATETIMEDIGITIZED, text);
    g_snprintf(text, sizeof text, "%06d", fraction);
    builder_add_text(builder, photo, EXIFTAG_SUBSECTIMEORIGINAL, fraction ? text : NULL);
    builder_add_text(builder, photo, EXIFTAG_SUBSECTIMEDIGITIZED, fraction ? text : NULL);
    g_snprintf(text, sizeof text, "%c%02d:%02d", date->zone_minutes < 0 ? '-' : '+', zone / 60,
               zone % 60);
    builder_add_text(builder, photo, EXIFTAG_OFFSETTIMEORIGINAL, date->has_zone ? text : NULL);
    builder_add_text(builder, photo, EXIFTAG_OFFSETTIMEDIGITIZED, date->has_zone ? text : NULL);
}

static void add_degrees(Builder *builder, int tag, double degrees) {
    const uint64_t second = 10000, parts = (uint64_t)llround(fabs(degrees) * 3600 * (double)second);
    builder_add_numbers(builder, &builder->gps, tag, TYPE_RATIONAL, 3,
                        (const uint64_t[]){parts / second / 3600, 1, parts / second / 60 % 60, 1,
                                           parts % (60 * second), second});
}

static void add_place(Builder *builder, const double place[3]) {
    Directory *gps = &builder->gps;
    field_add(gps, (Field){GPSTAG_VERSIONID, TYPE_BYTE, 4, BLOB("\2\3\0\0")});
    builder_add_text(builder, gps, GPSTAG_LATITUDEREF, place[0] < 0 ? "S" : "N");
    add_degrees(builder, GPSTAG_LATITUDE, place[0]);
    builder_add_text(builder, gps, GPSTAG_LONGITUDEREF, place[1] < 0 ? "W" : "E");
    add_degrees(builder, GPSTAG_LONGITUDE, place[1]);
    if (!(fabs(place[2]) < 1e6))
        return;
    builder_add_number(builder, gps, GPSTAG_ALTITUDEREF, TYPE_BYTE, place[2] < 0);
    builder_add_numbers(builder, gps, GPSTAG_ALTITUDE, TYPE_RATIONAL, 1,
                        (const uint64_t[]){(uint64_t)llround(fabs(place[2]) * 1000), 1000});
}

Blob exif_from_list(const Metadata *metadata, const Date *date, Arena *arena) {
    Builder builder = {.arena = arena};
    Directory *main = &builder.main;
    double place[3];
    if (date)
        add_date(&builder, date);
    if (place_parse(metadata_get(metadata, "location"), place))
        add_place(&builder, place);
    builder_add_text(&builder, main, TIFFTAG_MAKE, metadata_get(metadata, "make"));
    builder_add_text(&builder, main, TIFFTAG_MODEL, metadata_get(metadata, "model"));
    builder_add_text(&builder, main, TIFFTAG_ARTIST, metadata_get(metadata, "artist"));
    builder_add_text(&builder, main, TIFFTAG_COPYRIGHT, metadata_get(metadata, "copyright"));
    builder_add_text(&builder, main, TIFFTAG_IMAGEDESCRIPTION,
                     metadata_get(metadata, "description"));
    return write_block(&builder);
}

/* Changes a whole number if the directory has it. An entry has room for 32 bits of any type. */
static void set_number(const TiffDirectory *directory, int tag, int number, bool is_long) {
    const TiffEntry entry = tiff_find(directory, tag);
    if (entry.count != 1 || (entry.type != TYPE_SHORT && entry.type != TYPE_LONG))
        return;
    const int type = is_long ? TYPE_LONG : entry.type;
    store_number((const char *)entry.whole.data + 2, (uint64_t)type, 2, entry.is_big_endian);
    store_number(entry.value.data, (uint64_t)number, tiff_number_bytes(type), entry.is_big_endian);
}

static void scale_ratio(const TiffDirectory *directory, int tag, double factor) {
    const TiffEntry entry = tiff_find(directory, tag);
    const double thousandths = tiff_value(entry, 0) * factor * 1000;
    if (!entry.count || entry.type != TYPE_RATIONAL || thousandths > UINT32_MAX)
        return;
    store_number(entry.value.data, (uint64_t)llround(thousandths), 4, entry.is_big_endian);
    store_number((const char *)entry.value.data + 4, 1000, 4, entry.is_big_endian);
}

/* The input's thumbnail would show the wrong picture. Returns the block without it. */
static Blob remove_thumbnail(Blob block, const TiffDirectory *main) {
    const TiffDirectory next = tiff_next_directory(main);
    if (!next.count)
        return block;
    const uint64_t at = (uint32_t)fmin(tiff_number(&next, TIFFTAG_JPEGIFOFFSET), UINT32_MAX);
    const Blob thumbnail = blob_part(
        block, at, (uint32_t)fmin(tiff_number(&next, TIFFTAG_JPEGIFBYTECOUNT), UINT32_MAX));
    store_number((const char *)main->entries.data + main->entries.bytes, 0, main->word, false);
    if (!blob_starts(thumbnail, BLOB("\xff\xd8")))
        return block;
    memset((void *)thumbnail.data, 0, thumbnail.bytes);
    for (size_t index = at + thumbnail.bytes; index < block.bytes; index++)
        if (((const uint8_t *)block.data)[index])
            return block;
    return blob_part(block, 0, at);
}

Blob exif_update(Blob block, int width, int height, int color_space, Arena *arena) {
    block = arena_copy(arena, block);
    const Exif exif = exif_open(block);
    const double side = fmax(tiff_number(&exif.photo, EXIFTAG_PIXELXDIMENSION),
                             tiff_number(&exif.photo, EXIFTAG_PIXELYDIMENSION));
    /* The size and the focal plane resolution together give the sensor's size, which stays. */
    if (side > 0 && side != MAX(width, height)) {
        scale_ratio(&exif.photo, EXIFTAG_FOCALPLANEXRESOLUTION, MAX(width, height) / side);
        scale_ratio(&exif.photo, EXIFTAG_FOCALPLANEYRESOLUTION, MAX(width, height) / side);
    }
    /* libtiff warns if the two sides differ in their type. */
    const bool is_long = MAX(width, height) > UINT16_MAX;
    set_number(&exif.main, TIFFTAG_ORIENTATION, 1, false);
    set_number(&exif.main, TIFFTAG_IMAGEWIDTH, width, is_long);
    set_number(&exif.main, TIFFTAG_IMAGELENGTH, height, is_long);
    set_number(&exif.photo, EXIFTAG_PIXELXDIMENSION, width, is_long);
    set_number(&exif.photo, EXIFTAG_PIXELYDIMENSION, height, is_long);
    if (color_space)
        set_number(&exif.photo, EXIFTAG_COLORSPACE, color_space, false);
    return remove_thumbnail(block, &exif.main);
}
