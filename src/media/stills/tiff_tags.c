/* Writes a TIFF's directories and its header. */
#include "base/util.h"
#include "media/scratch_file.h"
#include "media/stills/tiff_builder.h"
#include "media/stills/tiff_file.h"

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
}

/* Adds a number that is repeated `count` times, at most once for each channel. */
static void add_shorts(Builder *builder, int tag, int count, uint64_t number) {
    builder_add_numbers(builder, &builder->main, tag, TYPE_SHORT, (size_t)count,
                        (const uint64_t[]){number, number, number, number});
}

static void add_samples(Builder *builder, const TiffFile *tiff) {
    add_shorts(builder, TIFFTAG_SAMPLESPERPIXEL, 1, tiff->channels);
    add_shorts(builder, TIFFTAG_BITSPERSAMPLE, tiff->channels, tiff->bits);
    add_shorts(builder, TIFFTAG_SAMPLEFORMAT, tiff->channels, tiff->sample_format);
    add_shorts(builder, TIFFTAG_PLANARCONFIG, 1, PLANARCONFIG_CONTIG);
    add_shorts(builder, TIFFTAG_PHOTOMETRIC, 1, tiff->photometric);
    add_shorts(builder, TIFFTAG_COMPRESSION, 1, tiff->compression);
    if (tiff->predictor)
        add_shorts(builder, TIFFTAG_PREDICTOR, 1, tiff->predictor);
    if (tiff->channels == 4)
        add_shorts(builder, TIFFTAG_EXTRASAMPLES, 1, EXTRASAMPLE_UNASSALPHA);
    if (tiff->photometric != PHOTOMETRIC_YCBCR)
        return;
    add_shorts(builder, TIFFTAG_YCBCRSUBSAMPLING, 2, 2);
    builder_add_numbers(builder, &builder->main, TIFFTAG_REFERENCEBLACKWHITE, TYPE_RATIONAL, 6,
                        (const uint64_t[]){0, 1, 255, 1, 128, 1, 255, 1, 128, 1, 255, 1});
}

static void add_blocks(Builder *builder, const TiffFile *tiff, const TiffPage *page, size_t word) {
    Directory *main = &builder->main;
    const size_t count = (size_t)tiff_block_count(tiff, page);
    const bool is_tiled = tiff->is_tiled;
    builder_add_number(builder, main, TIFFTAG_IMAGEWIDTH, TYPE_LONG, page->width);
    builder_add_number(builder, main, TIFFTAG_IMAGELENGTH, TYPE_LONG, page->height);
    if (is_tiled)
        builder_add_number(builder, main, TIFFTAG_TILEWIDTH, TYPE_LONG, tiff->block_width);
    builder_add_number(builder, main, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                       TYPE_LONG, tiff->block_height);
    builder_add_numbers(builder, main, is_tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS,
                        word == 8 ? TIFF_LONG8 : TYPE_LONG, count, page->starts);
    builder_add_numbers(builder, main, is_tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS,
                        TYPE_LONG, count, page->lengths);
    add_shorts(builder, TIFFTAG_ORIENTATION, 1, ORIENTATION_TOPLEFT);
}

/* Appends the directories to `tail`, from the last to the first, whose offset it returns. */
static uint64_t write_pages(const TiffFile *tiff, const TagSet *tags,
                            const WeftPlacement *placement, size_t word, GByteArray *tail) {
    uint64_t next = 0;
    for (int index = tiff->page_count - 1; index >= 0; index--) {
        g_autoptr(GPtrArray) arena = arena_new();
        Builder builder = {.arena = arena, .main.next = next};
        builder_add_resolution(&builder);
        add_samples(&builder, tiff);
        add_blocks(&builder, tiff, &tiff->pages[index], word);
        add_blob(&builder, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, tags->icc);
        if (index) {
            builder_add_number(&builder, &builder.main, TIFFTAG_SUBFILETYPE, TYPE_LONG,
                               FILETYPE_REDUCEDIMAGE);
        } else {
            add_placement(&builder, placement);
            add_tags(&builder, tags);
        }
        next = builder_write(&builder, tail, tiff->end, word);
    }
    return next;
}

WeftStatus tiff_write_tags(const TiffFile *tiff, const TagSet *tags, const WeftPlacement *placement,
                           WeftError *error) {
    g_autoptr(GByteArray) tail = g_byte_array_new();
    uint64_t first = write_pages(tiff, tags, placement, 4, tail);
    const uint64_t unpacked = tiff_pixel_bytes(tiff) * tiff->pages[0].width * tiff->pages[0].height;
    const bool is_big = MAX(tiff->end + tail->len, unpacked) > UINT32_MAX;
    if (is_big)
        first = write_pages(tiff, tags, placement, 8, g_byte_array_set_size(tail, 0));
    TRY(file_write_at(tiff->output, tiff->end, tail->data, tail->len, error));
    g_autoptr(GByteArray) header = g_byte_array_new();
    bytes_add(header, is_big ? BLOB("II+\0\x08\0\0\0") : BLOB("II*\0"));
    bytes_add_number(header, first, is_big ? 8 : 4, false);
    return file_write_at(tiff->output, 0, header->data, header->len, error);
}
