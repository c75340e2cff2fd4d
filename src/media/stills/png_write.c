/* Writes a PNG. Each strip is deflated by itself and ends on a byte, so the strips join into one
 * zlib stream. The compression is light, since heavier levels take many times longer than a stitch.
 */
#include "base/util.h"
#include "media/pixels.h"
#include "media/stills/encoders.h"
#include "media/stills/strips.h"

#include <math.h>
#include <zlib.h>

enum { FILTER_SUB = 1, FILTER_UP = 2, LEVEL = 1, CHUNK_HEADER_BYTES = 8 };

typedef struct Png {
    const Encoding *encoding;
    OutputFile *file;
    size_t pixel_bytes, line_bytes; /* A line is a filter's number, and then a row. */
    int strip_rows;
    uLong checksum;
} Png;

static int rows_from(const Png *png, const Strip *strip) {
    return png->encoding->sink->picture.height - strip->index * png->strip_rows;
}

static int rows_in(const Png *png, const Strip *strip) {
    return MIN(rows_from(png, strip), png->strip_rows);
}

static void subtract_row(uint8_t *restrict row, const uint8_t *restrict above, size_t bytes) {
    for (size_t at = 0; at < bytes; at++)
        row[at] -= above[at];
}

/* The first row has none above it in its strip, so it is predicted from the left. */
static void filter(const Png *png, const Strip *strip) {
    for (int y = rows_in(png, strip) - 1; y > 0; y--) {
        uint8_t *line = strip->pixels + png->line_bytes * y;
        line[0] = FILTER_UP;
        subtract_row(line + 1, line + 1 - png->line_bytes, png->line_bytes - 1);
    }
    strip->pixels[0] = FILTER_SUB;
    for (size_t at = png->line_bytes - 1; at > png->pixel_bytes; at--)
        strip->pixels[at] -= strip->pixels[at - png->pixel_bytes];
}

/* Puts the strip into an IDAT chunk. */
static WeftStatus deflate_strip(const Png *png, Strip *strip, WeftError *error) {
    enum { MEMORY_LEVEL = 8, FLUSH_BYTES = 16 };
    const size_t bytes = png->line_bytes * rows_in(png, strip);
    const bool is_last = rows_from(png, strip) <= png->strip_rows;
    GByteArray *chunk = strip->packed;
    bytes_add(chunk, strip->index ? BLOB("\0\0\0\0IDAT") : BLOB("\0\0\0\0IDAT\x78\x01"));
    z_stream stream = {.next_in = strip->pixels, .avail_in = (uInt)bytes};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_FILTERED))
        return FAIL_MEMORY(error);
    const guint start = chunk->len;
    stream.avail_out = (uInt)deflateBound(&stream, bytes) + FLUSH_BYTES;
    stream.next_out = g_byte_array_set_size(chunk, start + stream.avail_out)->data + start;
    deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    g_byte_array_set_size(chunk, start + (guint)stream.total_out);
    deflateEnd(&stream);
    store_number(chunk->data, chunk->len - CHUNK_HEADER_BYTES, 4, true);
    bytes_add_number(chunk, crc32(0, chunk->data + 4, chunk->len - 4), 4, true);
    strip->checksum = (uint32_t)adler32(1, strip->pixels, (uInt)bytes);
    return WEFT_OK;
}

static WeftStatus pack(void *context, Strip *strip, WeftError *error) {
    const Png *png = context;
    for (int y = 0; y < rows_in(png, strip); y++) {
        uint8_t *row = strip->pixels + png->line_bytes * y + 1;
        TRY(row_queue_read(png->encoding->rows, strip->index * png->strip_rows + y, 1, row, error));
        if (weft_format_info(png->encoding->sink->picture.format)->sample_bytes == 2)
            pixels_swap_bytes(row, png->line_bytes - 1);
    }
    filter(png, strip);
    return deflate_strip(png, strip, error);
}

static WeftStatus store(void *context, const Strip *strip, WeftError *error) {
    Png *png = context;
    png->checksum = adler32_combine(png->checksum, strip->checksum,
                                    (z_off_t)png->line_bytes * rows_in(png, strip));
    return output_file_write(png->file, strip->packed->data, strip->packed->len, error);
}

static void add_chunk(GByteArray *bytes, const char *type, Blob prefix, Blob body) {
    if (body.bytes)
        chunk_append(bytes, CHUNKS_PNG, type, prefix, body);
}

/* PNG has no chunk for IPTC. ImageMagick's text in hexadecimal is what other programs read. */
static Blob raw_profile(Blob iptc, Arena *arena) {
    enum { BYTES_A_LINE = 36 };
    const Blob resource = iptc_resource(iptc, arena);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "\niptc\n%8zu", resource.bytes);
    for (size_t at = 0; at < resource.bytes; at++)
        g_string_append_printf(text, "%s%02x", at % BYTES_A_LINE ? "" : "\n",
                               ((const uint8_t *)resource.data)[at]);
    g_string_append_c(text, '\n');
    return arena_copy(arena, (Blob){text->str, text->len});
}

static WeftStatus add_tags(GByteArray *bytes, const TagSet *tags, Arena *arena, WeftError *error) {
    /* The last two codes say that the samples are RGB, and have the full range. */
    const uint8_t codes[] = {(uint8_t)tags->color.primaries, (uint8_t)tags->color.transfer, 0, 1};
    if (tags->color.primaries)
        add_chunk(bytes, "cICP", BLOB(""), (Blob){codes, sizeof codes});
    add_chunk(bytes, "eXIf", BLOB(""), tags->exif);
    add_chunk(bytes, "iTXt", PNG_XMP, tags->xmp);
    if (tags->iptc.bytes)
        add_chunk(bytes, "tEXt", BLOB("Raw profile type iptc\0"), raw_profile(tags->iptc, arena));
    if (!tags->icc.bytes)
        return WEFT_OK;
    uLongf length = compressBound(tags->icc.bytes);
    uint8_t *packed = arena_alloc(arena, length);
    if (compress(packed, &length, tags->icc.data, tags->icc.bytes))
        return FAIL_MEMORY(error);
    add_chunk(bytes, "iCCP", BLOB("icc\0\0"), (Blob){packed, length});
    return WEFT_OK;
}

static WeftStatus write_header(const Encoding *encoding, OutputFile *file, WeftError *error) {
    static const uint8_t color_types[] = {[1] = 0, [3] = 2, [4] = 6};
    const WeftImage *picture = &encoding->sink->picture;
    const WeftFormatInfo *format = weft_format_info(picture->format);
    uint8_t layout[13] = {[8] = (uint8_t)format->depth, color_types[format->component_count]};
    store_number(layout, (uint64_t)picture->width, 4, true);
    store_number(layout + 4, (uint64_t)picture->height, 4, true);
    uint8_t pixels_a_metre[9] = {[8] = 1};
    for (int at = 0; at < 8; at += 4)
        store_number(pixels_a_metre + at, (uint64_t)lround(PIXELS_AN_INCH / 0.0254), 4, true);
    g_autoptr(GPtrArray) arena = arena_new();
    GByteArray *bytes = arena_bytes(arena);
    bytes_add(bytes, BLOB("\x89PNG\r\n\x1a\n"));
    add_chunk(bytes, "IHDR", BLOB(""), (Blob){layout, sizeof layout});
    TRY(add_tags(bytes, &encoding->tags, arena, error));
    add_chunk(bytes, "pHYs", BLOB(""), (Blob){pixels_a_metre, sizeof pixels_a_metre});
    return output_file_write(file, bytes->data, bytes->len, error);
}

WeftStatus png_encode(const Encoding *encoding, OutputFile *file, WeftError *error) {
    const WeftImage *picture = &encoding->sink->picture;
    const size_t row_bytes = weft_image_row_bytes(picture, 0);
    const size_t line_bytes = 1 + row_bytes;
    const int rows = strip_rows(line_bytes);
    Png png = {encoding, file, row_bytes / (size_t)picture->width, line_bytes, rows, 1};
    const StripCodec codec = {DIVIDE_UP(picture->height, rows), line_bytes * rows, pack, store,
                              &png};
    TRY(write_header(encoding, file, error));
    TRY(strips_encode(encoding->sink, encoding->rows, &codec, error));
    uint8_t checksum[4];
    store_number(checksum, png.checksum, sizeof checksum, true);
    g_autoptr(GByteArray) end = g_byte_array_new();
    chunk_append(end, CHUNKS_PNG, "IDAT", BLOB(""), (Blob){checksum, sizeof checksum});
    chunk_append(end, CHUNKS_PNG, "IEND", BLOB(""), BLOB(""));
    return output_file_write(file, end->data, end->len, error);
}
