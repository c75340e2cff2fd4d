/* Builds little-endian TIFF directories, and changes existing ones in place. */
#include "base/util.h"
#include "media/stills/exif.h"

#include <math.h>
#include <time.h>

enum { MAX_FIELDS = 160, MAX_COPIED_BYTES = 56000 };

typedef struct Field {
    int tag, type;
    size_t count;
    Blob value;
} Field;

typedef struct Directory {
    Field fields[MAX_FIELDS];
    int count;
} Directory;

typedef struct Builder {
    Directory main, photo, gps;
    Arena *arena;
    size_t copied_bytes;
} Builder;

/* Adds a field in the order of tags, unless the directory has that tag already. */
static void add(Directory *directory, Field field) {
    int at = 0;
    while (at < directory->count && directory->fields[at].tag < field.tag)
        at++;
    if (directory->count == MAX_FIELDS ||
        (at < directory->count && directory->fields[at].tag == field.tag))
        return;
    memmove(directory->fields + at + 1, directory->fields + at,
            (size_t)(directory->count++ - at) * sizeof field);
    directory->fields[at] = field;
}

static void add_numbers(Builder *builder, Directory *directory, int tag, int type, size_t count,
                        const uint64_t *numbers) {
    GByteArray *value = arena_bytes(builder->arena);
    for (size_t index = 0; index < count << (type == TYPE_RATIONAL); index++)
        bytes_add_number(value, numbers[index], tiff_number_bytes(type), false);
    add(directory, (Field){tag, type, count, blob_of(value)});
}

static void add_number(Builder *builder, Directory *directory, int tag, int type, uint64_t number) {
    add_numbers(builder, directory, tag, type, 1, &number);
}

static void add_text(Builder *builder, Directory *directory, int tag, const char *text) {
    const Blob value = {text, text ? strlen(text) + 1 : 0};
    if (text && (builder->copied_bytes += value.bytes) <= MAX_COPIED_BYTES)
        add(directory, (Field){tag, TYPE_ASCII, value.bytes, arena_copy(builder->arena, value)});
}

static void add_entry(Builder *builder, Directory *directory, TiffEntry entry) {
    const size_t size = tiff_number_bytes(entry.type);
    if (entry.is_big_endian && size > 1) {
        GByteArray *swapped = arena_bytes(builder->arena);
        for (size_t at = 0; at < entry.value.bytes; at += size)
            bytes_add_number(swapped, blob_big_endian(entry.value, at, size), size, false);
        entry.value = blob_of(swapped);
    }
    add(directory, (Field){entry.tag, entry.type, entry.count, entry.value});
}

/* The main directory also lays out the pixels, so only these of its tags are copied. */
static bool is_descriptive(int tag) {
    enum { RATING = 0x4746, RATING_PERCENT = 0x4749, XP_TITLE = 0x9c9b, XP_SUBJECT = 0x9c9f };
    return tag == TIFFTAG_IMAGEDESCRIPTION || tag == TIFFTAG_MAKE || tag == TIFFTAG_MODEL ||
           tag == TIFFTAG_SOFTWARE || tag == TIFFTAG_DATETIME || tag == TIFFTAG_ARTIST ||
           tag == TIFFTAG_HOSTCOMPUTER || tag == TIFFTAG_COPYRIGHT || tag == RATING ||
           tag == RATING_PERCENT || (tag >= XP_TITLE && tag <= XP_SUBJECT);
}

static void copy_directory(Builder *builder, Directory *to, const TiffDirectory *from) {
    for (int index = 0; index < from->count; index++) {
        const TiffEntry entry = tiff_entry(from, index);
        const bool is_wanted = to == &builder->main ? is_descriptive(entry.tag)
                                                    : entry.tag != EXIFTAG_MAKERNOTE &&
                                                          entry.tag != EXIFTAG_INTEROPERABILITY;
        if (!is_wanted || !entry.count ||
            builder->copied_bytes + entry.value.bytes > MAX_COPIED_BYTES)
            continue;
        builder->copied_bytes += entry.value.bytes;
        add_entry(builder, to, entry);
    }
}

static void copy_directories(Builder *builder, const Exif *exif) {
    copy_directory(builder, &builder->main, &exif->main);
    copy_directory(builder, &builder->gps, &exif->gps);
    copy_directory(builder, &builder->photo, &exif->photo);
    /* TIFF/EP, which many raw files follow, has these in the main directory. */
    static const int tags[] = {EXIFTAG_EXPOSURETIME, EXIFTAG_FNUMBER, EXIFTAG_ISOSPEEDRATINGS,
                               EXIFTAG_DATETIMEORIGINAL, EXIFTAG_FOCALLENGTH};
    for (int index = 0; index < COUNT_OF(tags); index++) {
        const TiffEntry entry = tiff_find(&exif->main, tags[index]);
        if (entry.count && entry.value.bytes <= DATE_TEXT_BYTES)
            add_entry(builder, &builder->photo, entry);
    }
}

/* Appends a directory to `bytes`, which lie at `base` in the file, and returns its offset there.
 * `word` is as in a TiffDirectory. */
static uint64_t write_directory(const Directory *directory, GByteArray *bytes, uint64_t base,
                                size_t word) {
    const size_t count_bytes = word == 8 ? 8 : 2;
    bytes_add_number(bytes, 0, (base + bytes->len) % 2, false);
    const uint64_t start = base + bytes->len;
    uint64_t value_at = start + count_bytes + (size_t)directory->count * (4 + 2 * word) + word;
    bytes_add_number(bytes, (uint64_t)directory->count, count_bytes, false);
    const Field *end = directory->fields + directory->count;
    for (const Field *field = directory->fields; field < end; field++) {
        const Blob value = field->value;
        const bool is_inline = value.bytes <= word;
        bytes_add_number(bytes, (uint64_t)field->tag, 2, false);
        bytes_add_number(bytes, (uint64_t)field->type, 2, false);
        bytes_add_number(bytes, field->count, word, false);
        bytes_add_number(bytes, is_inline ? blob_little_endian(value, 0, value.bytes) : value_at,
                         word, false);
        value_at += is_inline ? 0 : ROUND_UP(value.bytes, 2);
    }
    bytes_add_number(bytes, 0, word, false);
    for (const Field *field = directory->fields; field < end; field++)
        if (field->value.bytes > word) {
            bytes_add(bytes, field->value);
            bytes_add_number(bytes, 0, field->value.bytes % 2, false);
        }
    return start;
}

/* Returns the offset of the main directory. */
static uint64_t write_directories(Builder *builder, GByteArray *bytes, uint64_t base, size_t word) {
    const int type = word == 8 ? TIFF_IFD8 : TYPE_LONG;
    if (builder->photo.count)
        add_number(builder, &builder->main, TIFFTAG_EXIFIFD, type,
                   write_directory(&builder->photo, bytes, base, word));
    if (builder->gps.count)
        add_number(builder, &builder->main, TIFFTAG_GPSIFD, type,
                   write_directory(&builder->gps, bytes, base, word));
    return write_directory(&builder->main, bytes, base, word);
}

static Blob write_block(Builder *builder) {
    if (!builder->main.count && !builder->photo.count && !builder->gps.count)
        return (Blob){0};
    GByteArray *block = arena_bytes(builder->arena);
    bytes_add(block, BLOB("II*\0\0\0\0\0"));
    add_number(builder, &builder->main, TIFFTAG_ORIENTATION, TYPE_SHORT, 1);
    const uint64_t start = write_directories(builder, block, 0, 4);
    store_number(block->data + 4, start, 4, false);
    return blob_of(block);
}

Blob exif_copy(const Exif *exif, Arena *arena) {
    Builder builder = {.arena = arena};
    copy_directories(&builder, exif);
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

static void add_resolution(Builder *builder) {
    const uint64_t ratio[] = {PIXELS_AN_INCH, 1};
    add_number(builder, &builder->main, TIFFTAG_RESOLUTIONUNIT, TYPE_SHORT, RESUNIT_INCH);
    add_numbers(builder, &builder->main, TIFFTAG_XRESOLUTION, TYPE_RATIONAL, 1, ratio);
    add_numbers(builder, &builder->main, TIFFTAG_YRESOLUTION, TYPE_RATIONAL, 1, ratio);
}

Blob exif_of_developed(const Exif *exif, bool is_jpeg, Arena *arena) {
    Builder builder = {.arena = arena};
    Directory *photo = &builder.photo;
    copy_directories(&builder, exif);
    drop_blank_texts(&builder.main);
    drop_blank_texts(photo);
    add(photo, (Field){EXIFTAG_EXIFVERSION, TIFF_UNDEFINED, 4, BLOB("0231")});
    add(photo, (Field){EXIFTAG_FLASHPIXVERSION, TIFF_UNDEFINED, 4, BLOB("0100")});
    add_number(&builder, photo, EXIFTAG_COLORSPACE, TYPE_SHORT, EXIF_UNCALIBRATED);
    if (is_jpeg) {
        add(photo, (Field){EXIFTAG_COMPONENTSCONFIGURATION, TIFF_UNDEFINED, 4, BLOB("\1\2\3\0")});
        add_number(&builder, photo, EXIFTAG_PIXELXDIMENSION, TYPE_SHORT, 0);
        add_number(&builder, photo, EXIFTAG_PIXELYDIMENSION, TYPE_SHORT, 0);
        add_number(&builder, &builder.main, TIFFTAG_YCBCRPOSITIONING, TYPE_SHORT,
                   YCBCRPOSITION_CENTERED);
        add_resolution(&builder);
    }
    return write_block(&builder);
}

static void add_date(Builder *builder, const Date *date) {
    Directory *photo = &builder->photo;
    const time_t whole = date->microseconds / G_USEC_PER_SEC;
    const int fraction = (int)(date->microseconds % G_USEC_PER_SEC), zone = abs(date->zone_minutes);
    char text[DATE_TEXT_BYTES];
    struct tm fields;
    add(photo, (Field){EXIFTAG_EXIFVERSION, TIFF_UNDEFINED, 4, BLOB("0231")});
    strftime(text, sizeof text, "%Y:%m:%d %T", gmtime_r(&whole, &fields));
    add_text(builder, photo, EXIFTAG_DATETIMEORIGINAL, text);
    add_text(builder, photo, EXIFTAG_DATETIMEDIGITIZED, text);
    g_snprintf(text, sizeof text, "%06d", fraction);
    add_text(builder, photo, EXIFTAG_SUBSECTIMEORIGINAL, fraction ? text : NULL);
    add_text(builder, photo, EXIFTAG_SUBSECTIMEDIGITIZED, fraction ? text : NULL);
    g_snprintf(text, sizeof text, "%c%02d:%02d", date->zone_minutes < 0 ? '-' : '+', zone / 60,
               zone % 60);
    add_text(builder, photo, EXIFTAG_OFFSETTIMEORIGINAL, date->has_zone ? text : NULL);
    add_text(builder, photo, EXIFTAG_OFFSETTIMEDIGITIZED, date->has_zone ? text : NULL);
}

static void add_degrees(Builder *builder, int tag, double degrees) {
    const uint64_t second = 10000, parts = (uint64_t)llround(fabs(degrees) * 3600 * (double)second);
    add_numbers(builder, &builder->gps, tag, TYPE_RATIONAL, 3,
                (const uint64_t[]){parts / second / 3600, 1, parts / second / 60 % 60, 1,
                                   parts % (60 * second), second});
}

static void add_place(Builder *builder, const double place[3]) {
    Directory *gps = &builder->gps;
    add(gps, (Field){GPSTAG_VERSIONID, TYPE_BYTE, 4, BLOB("\2\3\0\0")});
    add_text(builder, gps, GPSTAG_LATITUDEREF, place[0] < 0 ? "S" : "N");
    add_degrees(builder, GPSTAG_LATITUDE, place[0]);
    add_text(builder, gps, GPSTAG_LONGITUDEREF, place[1] < 0 ? "W" : "E");
    add_degrees(builder, GPSTAG_LONGITUDE, place[1]);
    if (!(fabs(place[2]) < 1e6))
        return;
    add_number(builder, gps, GPSTAG_ALTITUDEREF, TYPE_BYTE, place[2] < 0);
    add_numbers(builder, gps, GPSTAG_ALTITUDE, TYPE_RATIONAL, 1,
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
    add_text(&builder, main, TIFFTAG_MAKE, metadata_get(metadata, "make"));
    add_text(&builder, main, TIFFTAG_MODEL, metadata_get(metadata, "model"));
    add_text(&builder, main, TIFFTAG_ARTIST, metadata_get(metadata, "artist"));
    add_text(&builder, main, TIFFTAG_COPYRIGHT, metadata_get(metadata, "copyright"));
    add_text(&builder, main, TIFFTAG_IMAGEDESCRIPTION, metadata_get(metadata, "description"));
    return write_block(&builder);
}

/* Changes a whole number if the directory has it. An entry has room for 32 bits of any type. */
static void set_number(const TiffDirectory *directory, int tag, int number) {
    const TiffEntry entry = tiff_find(directory, tag);
    if (entry.count != 1 || (entry.type != TYPE_SHORT && entry.type != TYPE_LONG))
        return;
    const int type = number > UINT16_MAX ? TYPE_LONG : entry.type;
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
    set_number(&exif.main, TIFFTAG_ORIENTATION, 1);
    set_number(&exif.main, TIFFTAG_IMAGEWIDTH, width);
    set_number(&exif.main, TIFFTAG_IMAGELENGTH, height);
    set_number(&exif.photo, EXIFTAG_PIXELXDIMENSION, width);
    set_number(&exif.photo, EXIFTAG_PIXELYDIMENSION, height);
    if (color_space)
        set_number(&exif.photo, EXIFTAG_COLORSPACE, color_space);
    return remove_thumbnail(block, &exif.main);
}

static void add_ratio(Builder *builder, int tag, int above, int below) {
    add_numbers(builder, &builder->main, tag, TYPE_RATIONAL, 1,
                (const uint64_t[]){(uint64_t)above, (uint64_t)below});
}

/* A TIFF stores a position in the unit of its resolution, and cannot store a negative one. A whole
 * number of pixels to the inch keeps it exact. */
static void add_placement(Builder *builder, const WeftPlacement *at) {
    Directory *main = &builder->main;
    add_resolution(builder);
    add_ratio(builder, TIFFTAG_XPOSITION, MAX(at->x, 0), PIXELS_AN_INCH);
    add_ratio(builder, TIFFTAG_YPOSITION, MAX(at->y, 0), PIXELS_AN_INCH);
    if (!at->canvas_width)
        return;
    add_number(builder, main, TIFFTAG_PIXAR_IMAGEFULLWIDTH, TYPE_LONG, (uint64_t)at->canvas_width);
    add_number(builder, main, TIFFTAG_PIXAR_IMAGEFULLLENGTH, TYPE_LONG,
               (uint64_t)at->canvas_height);
}

Blob exif_extend_tiff(Blob file, const TagSet *tags, const WeftPlacement *at, Arena *arena) {
    const bool is_placed = at->x || at->y || at->canvas_width;
    if (!is_placed && !tags->exif.bytes && !tags->iptc.bytes)
        return (Blob){0};
    Builder builder = {.arena = arena};
    Directory *main = &builder.main;
    if (is_placed)
        add_placement(&builder, at);
    const TiffDirectory own = tiff_first_directory(file);
    for (int index = 0; index < own.count; index++)
        add_entry(&builder, main, tiff_entry(&own, index));
    const Exif exif = exif_open(tags->exif);
    copy_directories(&builder, &exif);
    if (tags->iptc.bytes)
        add(main, (Field){TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED, tags->iptc.bytes, tags->iptc});
    GByteArray *tail = arena_bytes(arena);
    store_number((const char *)file.data + own.word,
                 write_directories(&builder, tail, file.bytes, own.word), own.word, false);
    return blob_of(tail);
}
