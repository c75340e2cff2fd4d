#include "media/stills/tiff_tags.h"

#include "media/scratch_file.h"
#include "media/stills/tiff_builder.h"

#include <sys/mman.h>
#include <unistd.h>

static void add_ratio(Builder *builder, int tag, int above, int below) {
    builder_add_numbers(builder, &builder->main, tag, TYPE_RATIONAL, 1,
                        (const uint64_t[]){(uint64_t)above, (uint64_t)below});
}

/* A TIFF stores a position in the unit of its resolution, and cannot store a negative one. A whole
 * number of pixels to the inch keeps it exact. */
static void add_placement(Builder *builder, const WeftPlacement *at) {
    if (!at->x && !at->y && !at->canvas_width)
        return;
    Directory *main = &builder->main;
    builder_add_resolution(builder);
    add_ratio(builder, TIFFTAG_XPOSITION, MAX(at->x, 0), PIXELS_AN_INCH);
    add_ratio(builder, TIFFTAG_YPOSITION, MAX(at->y, 0), PIXELS_AN_INCH);
    if (!at->canvas_width)
        return;
    builder_add_number(builder, main, TIFFTAG_PIXAR_IMAGEFULLWIDTH, TYPE_LONG,
                       (uint64_t)at->canvas_width);
    builder_add_number(builder, main, TIFFTAG_PIXAR_IMAGEFULLLENGTH, TYPE_LONG,
                       (uint64_t)at->canvas_height);
}

static void add_blob(Builder *builder, int tag, int type, Blob blob) {
    if (blob.bytes)
        field_add(&builder->main, (Field){tag, type, blob.bytes, blob});
}

static void add_tags(Builder *builder, const TagSet *tags) {
    const Exif exif = exif_open(tags->exif);
    builder_copy_exif(builder, &exif);
    add_blob(builder, TIFFTAG_XMLPACKET, TYPE_BYTE, tags->xmp);
    add_blob(builder, TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED, tags->iptc);
    add_blob(builder, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, tags->icc);
}

/* Adds a number that is repeated `count` times, at most once for each channel. */
static void add_shorts(Builder *builder, int tag, int count, uint64_t number) {
    builder_add_numbers(builder, &builder->main, tag, TYPE_SHORT, (size_t)count,
                        (const uint64_t[]){number, number, number, number});
}

static void add_samples(Builder *builder, const TiffLayout *layout) {
    add_shorts(builder, TIFFTAG_SAMPLESPERPIXEL, 1, layout->channels);
    add_shorts(builder, TIFFTAG_BITSPERSAMPLE, layout->channels, layout->bits);
    add_shorts(builder, TIFFTAG_SAMPLEFORMAT, layout->channels, layout->sample_format);
    add_shorts(builder, TIFFTAG_PLANARCONFIG, 1, PLANARCONFIG_CONTIG);
    add_shorts(builder, TIFFTAG_PHOTOMETRIC, 1, layout->photometric);
    add_shorts(builder, TIFFTAG_COMPRESSION, 1, layout->compression);
    if (layout->predictor)
        add_shorts(builder, TIFFTAG_PREDICTOR, 1, layout->predictor);
    if (layout->channels == 4)
        add_shorts(builder, TIFFTAG_EXTRASAMPLES, 1, EXTRASAMPLE_UNASSALPHA);
    if (layout->photometric != PHOTOMETRIC_YCBCR)
        return;
    add_shorts(builder, TIFFTAG_YCBCRSUBSAMPLING, 2, 2);
    builder_add_numbers(builder, &builder->main, TIFFTAG_REFERENCEBLACKWHITE, TYPE_RATIONAL, 6,
                        (const uint64_t[]){0, 1, 255, 1, 128, 1, 255, 1, 128, 1, 255, 1});
}

static void add_strips(Builder *builder, const TiffLayout *layout, size_t word) {
    Directory *main = &builder->main;
    const size_t count = (size_t)tiff_strip_count(layout);
    g_autofree uint64_t *lengths = g_new(uint64_t, count);
    for (size_t index = 0; index < count; index++)
        lengths[index] = layout->starts[index + 1] - layout->starts[index];
    builder_add_number(builder, main, TIFFTAG_IMAGEWIDTH, TYPE_LONG, layout->width);
    builder_add_number(builder, main, TIFFTAG_IMAGELENGTH, TYPE_LONG, layout->height);
    builder_add_number(builder, main, TIFFTAG_ROWSPERSTRIP, TYPE_LONG, layout->strip_rows);
    builder_add_numbers(builder, main, TIFFTAG_STRIPOFFSETS, word == 8 ? TIFF_LONG8 : TYPE_LONG,
                        count, layout->starts);
    builder_add_numbers(builder, main, TIFFTAG_STRIPBYTECOUNTS, TYPE_LONG, count, lengths);
    add_shorts(builder, TIFFTAG_ORIENTATION, 1, ORIENTATION_TOPLEFT);
}

/* Writes the directories at `end`, and a header that points to them. */
static WeftStatus write_directories(OutputFile *file, Builder *builder, uint64_t end, size_t word,
                                    WeftError *error) {
    GByteArray *tail = arena_bytes(builder->arena), *header = arena_bytes(builder->arena);
    const uint64_t start = builder_write(builder, tail, end, word);
    bytes_add(header, word == 8 ? BLOB("II+\0\x08\0\0\0") : BLOB("II*\0"));
    bytes_add_number(header, start, word, false);
    TRY(file_write_at(file, end, tail->data, tail->len, error));
    return file_write_at(file, 0, header->data, header->len, error);
}

WeftStatus tiff_write_tags(OutputFile *file, const TiffLayout *layout, const TagSet *tags,
                           const WeftPlacement *placement, WeftError *error) {
    /* The tables of strips and the EXIF take less than this. */
    enum { DIRECTORY_BYTES = 4 << 20 };
    const uint64_t end = layout->starts[tiff_strip_count(layout)];
    const uint64_t unpacked =
        (uint64_t)layout->width * layout->height * layout->channels * layout->bits / 8;
    const uint64_t size =
        end + DIRECTORY_BYTES + tags->xmp.bytes + tags->iptc.bytes + tags->icc.bytes;
    const size_t word = MAX(size, unpacked) > UINT32_MAX ? 8 : 4;
    g_autoptr(GPtrArray) arena = arena_new();
    Builder builder = {.arena = arena};
    builder_add_resolution(&builder);
    add_placement(&builder, placement);
    add_samples(&builder, layout);
    add_strips(&builder, layout, word);
    add_tags(&builder, tags);
    return write_directories(file, &builder, end, word, error);
}

WeftStatus tiff_extend_tags(OutputFile *file, const TagSet *tags, const WeftPlacement *placement,
                            WeftError *error) {
    /* Only the pages of the directory are read. */
    const size_t size = (size_t)lseek(file->descriptor, 0, SEEK_END);
    const Blob mapped = {mmap(NULL, size, PROT_READ, MAP_SHARED, file->descriptor, 0), size};
    if (mapped.data == MAP_FAILED)
        return FAIL_SYSTEM(error, file->name, "read back what was written");
    const TiffDirectory own = tiff_first_directory(mapped);
    g_autoptr(GPtrArray) arena = arena_new();
    Builder builder = {.arena = arena, .main.next = tiff_next_offset(&own)};
    add_placement(&builder, placement);
    for (int index = 0; index < own.count; index++)
        builder_add_entry(&builder, &builder.main, tiff_entry(&own, index));
    add_tags(&builder, tags);
    const WeftStatus status = write_directories(file, &builder, size, own.word, error);
    blob_unmap(mapped);
    return status;
}
