#include "media/stills/tiff_builder.h"

enum { MAX_COPIED_BYTES = 56000 };

void field_add(Directory *directory, Field field) {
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

void builder_add_numbers(Builder *builder, Directory *directory, int tag, int type, size_t count,
                         const uint64_t *numbers) {
    GByteArray *value = arena_bytes(builder->arena);
    for (size_t index = 0; index < count << (type == TYPE_RATIONAL); index++)
        bytes_add_number(value, numbers[index], tiff_number_bytes(type), false);
    field_add(directory, (Field){tag, type, count, blob_of(value)});
}

void builder_add_number(Builder *builder, Directory *directory, int tag, int type,
                        uint64_t number) {
    builder_add_numbers(builder, directory, tag, type, 1, &number);
}

void builder_add_text(Builder *builder, Directory *directory, int tag, const char *text) {
    const Blob value = {text, text ? strlen(text) + 1 : 0};
    if (text && (builder->copied_bytes += value.bytes) <= MAX_COPIED_BYTES)
        field_add(directory,
                  (Field){tag, TYPE_ASCII, value.bytes, arena_copy(builder->arena, value)});
}

void builder_add_entry(Builder *builder, Directory *directory, TiffEntry entry) {
    const size_t size = tiff_number_bytes(entry.type);
    if (entry.is_big_endian && size > 1) {
        GByteArray *swapped = arena_bytes(builder->arena);
        for (size_t at = 0; at < entry.value.bytes; at += size)
            bytes_add_number(swapped, blob_big_endian(entry.value, at, size), size, false);
        entry.value = blob_of(swapped);
    }
    field_add(directory, (Field){entry.tag, entry.type, entry.count, entry.value});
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
        builder_add_entry(builder, to, entry);
    }
}

void builder_copy_exif(Builder *builder, const Exif *exif) {
    copy_directory(builder, &builder->main, &exif->main);
    copy_directory(builder, &builder->gps, &exif->gps);
    copy_directory(builder, &builder->photo, &exif->photo);
    /* TIFF/EP, which many raw files follow, has these in the main directory. */
    static const int tags[] = {EXIFTAG_EXPOSURETIME, EXIFTAG_FNUMBER, EXIFTAG_ISOSPEEDRATINGS,
                               EXIFTAG_DATETIMEORIGINAL, EXIFTAG_FOCALLENGTH};
    for (int index = 0; index < COUNT_OF(tags); index++) {
        const TiffEntry entry = tiff_find(&exif->main, tags[index]);
        if (entry.count && entry.value.bytes <= DATE_TEXT_BYTES)
            builder_add_entry(builder, &builder->photo, entry);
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
    bytes_add_number(bytes, directory->next, word, false);
    for (const Field *field = directory->fields; field < end; field++)
        if (field->value.bytes > word) {
            bytes_add(bytes, field->value);
            bytes_add_number(bytes, 0, field->value.bytes % 2, false);
        }
    return start;
}

uint64_t builder_write(Builder *builder, GByteArray *bytes, uint64_t base, size_t word) {
    const int type = word == 8 ? TIFF_IFD8 : TYPE_LONG;
    if (builder->photo.count)
        builder_add_number(builder, &builder->main, TIFFTAG_EXIFIFD, type,
                           write_directory(&builder->photo, bytes, base, word));
    if (builder->gps.count)
        builder_add_number(builder, &builder->main, TIFFTAG_GPSIFD, type,
                           write_directory(&builder->gps, bytes, base, word));
    return write_directory(&builder->main, bytes, base, word);
}

void builder_add_resolution(Builder *builder) {
    const uint64_t ratio[] = {PIXELS_AN_INCH, 1};
    builder_add_number(builder, &builder->main, TIFFTAG_RESOLUTIONUNIT, TYPE_SHORT, RESUNIT_INCH);
    builder_add_numbers(builder, &builder->main, TIFFTAG_XRESOLUTION, TYPE_RATIONAL, 1, ratio);
    builder_add_numbers(builder, &builder->main, TIFFTAG_YRESOLUTION, TYPE_RATIONAL, 1, ratio);
}
