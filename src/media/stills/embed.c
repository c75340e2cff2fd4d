/* Puts tags into a file that libvips has encoded, each where its file type keeps it. */
#include "media/stills/exif.h"

#include <zlib.h>

/* The new file is a list of pieces, so that the encoded picture is not copied. */
typedef struct Pieces {
    GArray *list;
    Arena *arena;
} Pieces;

static void put(Pieces *pieces, Blob piece) {
    Blob *last =
        pieces->list->len ? &g_array_index(pieces->list, Blob, pieces->list->len - 1) : NULL;
    if (last && (const char *)last->data + last->bytes == piece.data)
        last->bytes += piece.bytes;
    else if (piece.bytes)
        g_array_append_val(pieces->list, piece);
}

/* Adds a chunk whose body is `prefix` and then `body`, unless `body` is empty. A JPEG segment's
 * type is given as its two bytes. */
static void put_chunk(Pieces *pieces, ChunkSyntax syntax, const char *type, Blob prefix,
                      Blob body) {
    if (!body.bytes)
        return;
    const size_t length = prefix.bytes + body.bytes;
    GByteArray *chunk = arena_bytes(pieces->arena);
    if (syntax == CHUNKS_PNG || syntax == CHUNKS_ISO)
        bytes_add_number(chunk, syntax == CHUNKS_ISO ? length + 8 : length, 4, true);
    bytes_add(chunk, (Blob){type, strlen(type)});
    if (syntax == CHUNKS_JPEG)
        bytes_add_number(chunk, length + 2, 2, true);
    if (syntax == CHUNKS_RIFF)
        bytes_add_number(chunk, length, 4, false);
    bytes_add(chunk, prefix);
    bytes_add(chunk, body);
    if (syntax == CHUNKS_PNG)
        bytes_add_number(chunk, crc32(0, chunk->data + 4, chunk->len - 4), 4, true);
    if (syntax == CHUNKS_RIFF)
        bytes_add_number(chunk, 0, length % 2, false);
    put(pieces, blob_of(chunk));
}

static void put_comment(Pieces *pieces, Blob text) {
    enum { SEGMENT_BYTES = 65533 };
    for (; text.bytes; text = blob_from(text, SEGMENT_BYTES))
        put_chunk(pieces, CHUNKS_JPEG, "\xff\xfe", BLOB(""),
                  blob_part(text, 0, MIN(text.bytes, SEGMENT_BYTES)));
}

static void embed_in_jpeg(Pieces *pieces, Blob file, const TagSet *tags) {
    put(pieces, blob_part(file, 0, JPEG_HEADER_BYTES));
    Blob rest = blob_from(file, JPEG_HEADER_BYTES), exif = tags->exif, comment = tags->comment;
    Blob iptc = tags->iptc.bytes ? iptc_resource(tags->iptc, pieces->arena) : (Blob){0};
    for (Chunk chunk; chunk_next(CHUNKS_JPEG, &rest, &chunk);) {
        /* EXIF comes first, but for JFIF's header, and IPTC after the other applications' data. */
        if (!chunk_is(&chunk, "E0")) {
            put_chunk(pieces, CHUNKS_JPEG, "\xff\xe1", JPEG_EXIF, exif);
            exif = (Blob){0};
        }
        if (chunk.type[0] != 'E') {
            put_chunk(pieces, CHUNKS_JPEG, "\xff\xed", JPEG_PHOTOSHOP, iptc);
            put_comment(pieces, comment);
            iptc = comment = (Blob){0};
        }
        if (!tags->exif.bytes || !chunk_is(&chunk, "E1") || !blob_starts(chunk.body, JPEG_EXIF))
            put(pieces, chunk.whole);
    }
    put(pieces, rest);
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

static void embed_in_png(Pieces *pieces, Blob file, const TagSet *tags) {
    put(pieces, blob_part(file, 0, PNG_HEADER_BYTES));
    Blob rest = blob_from(file, PNG_HEADER_BYTES);
    for (Chunk chunk; chunk_next(CHUNKS_PNG, &rest, &chunk);) {
        if (!tags->exif.bytes || !chunk_is(&chunk, "eXIf"))
            put(pieces, chunk.whole);
        if (!chunk_is(&chunk, "IHDR"))
            continue;
        /* The last two codes say that the samples are RGB, and have the full range. */
        const uint8_t codes[] = {(uint8_t)tags->color.primaries, (uint8_t)tags->color.transfer, 0,
                                 1};
        if (tags->color.primaries)
            put_chunk(pieces, CHUNKS_PNG, "cICP", BLOB(""), (Blob){codes, sizeof codes});
        put_chunk(pieces, CHUNKS_PNG, "eXIf", BLOB(""), tags->exif);
        put_chunk(pieces, CHUNKS_PNG, "iTXt", PNG_XMP, tags->xmp);
        if (tags->iptc.bytes)
            put_chunk(pieces, CHUNKS_PNG, "tEXt", BLOB("Raw profile type iptc\0"),
                      raw_profile(tags->iptc, pieces->arena));
    }
}

static bool embed_in_webp(Pieces *pieces, Blob file, const TagSet *tags) {
    put(pieces, blob_part(file, 0, RIFF_HEADER_BYTES));
    Blob rest = blob_from(file, RIFF_HEADER_BYTES);
    bool is_done = !tags->exif.bytes;
    size_t bytes = file.bytes;
    for (Chunk chunk; chunk_next(CHUNKS_RIFF, &rest, &chunk);) {
        if (is_done || !chunk_is(&chunk, "EXIF")) {
            put(pieces, chunk.whole);
            continue;
        }
        put_chunk(pieces, CHUNKS_RIFF, "EXIF", BLOB(""), tags->exif);
        bytes += 8 + tags->exif.bytes + tags->exif.bytes % 2 - chunk.whole.bytes;
        is_done = true;
    }
    store_number((const char *)file.data + 4, bytes - 8, 4, false);
    return is_done;
}

/* In a HEIF and a JPEG XL file, EXIF starts with the offset of its TIFF header. */
#define EXIF_OFFSET BLOB("\0\0\0\0")

static bool embed_in_heif(Pieces *pieces, Blob file, const TagSet *tags) {
    if (tags->color.primaries)
        heif_set_color(file, tags->color);
    put(pieces, file);
    put_chunk(pieces, CHUNKS_ISO, "mdat", EXIF_OFFSET, tags->exif);
    return !tags->exif.bytes ||
           heif_move_exif(file, file.bytes + 8, EXIF_OFFSET.bytes + tags->exif.bytes);
}

static void put_jxl_tags(Pieces *pieces, const TagSet *tags) {
    put_chunk(pieces, CHUNKS_ISO, "Exif", EXIF_OFFSET, tags->exif);
    put_chunk(pieces, CHUNKS_ISO, "xml ", BLOB(""), tags->xmp);
}

static void embed_in_jxl(Pieces *pieces, Blob file, const TagSet *tags) {
    if (!tags->exif.bytes && !tags->xmp.bytes) {
        put(pieces, file);
    } else if (blob_starts(file, BLOB("\xff\x0a"))) {
        /* A bare codestream gets a container, whose last box runs to the end of the file. */
        put_chunk(pieces, CHUNKS_ISO, "JXL ", BLOB(""), BLOB("\r\n\x87\n"));
        put_chunk(pieces, CHUNKS_ISO, "ftyp", BLOB(""), BLOB("jxl \0\0\0\0jxl "));
        put_jxl_tags(pieces, tags);
        put(pieces, BLOB("\0\0\0\0jxlc"));
        put(pieces, file);
    } else {
        bool is_done = false;
        for (Chunk box; chunk_next(CHUNKS_ISO, &file, &box);) {
            if (!is_done && (is_done = chunk_is(&box, "jxlc") || chunk_is(&box, "jxlp")))
                put_jxl_tags(pieces, tags);
            if (!chunk_is(&box, "Exif") &&
                !(chunk_is(&box, "brob") && blob_starts(box.body, BLOB("Exif"))))
                put(pieces, box.whole);
        }
    }
}

/* Returns a JPEG 2000 header whose colour box holds the profile. */
static Blob header_with_profile(Blob boxes, Blob icc, Arena *arena) {
    GByteArray *header = arena_bytes(arena);
    for (Chunk box; chunk_next(CHUNKS_ISO, &boxes, &box);) {
        if (!chunk_is(&box, "colr")) {
            bytes_add(header, box.whole);
            continue;
        }
        const Blob start = BLOB("colr\2\0\0");
        bytes_add_number(header, 4 + start.bytes + icc.bytes, 4, true);
        bytes_add(header, start);
        bytes_add(header, icc);
    }
    return blob_of(header);
}

static void embed_in_jp2(Pieces *pieces, Blob file, const TagSet *tags) {
    for (Chunk box; chunk_next(CHUNKS_ISO, &file, &box);) {
        if (chunk_is(&box, "jp2c")) {
            put_chunk(pieces, CHUNKS_ISO, "uuid", JP2_EXIF, tags->exif);
            put_chunk(pieces, CHUNKS_ISO, "uuid", JP2_XMP, tags->xmp);
            put_chunk(pieces, CHUNKS_ISO, "uuid", JP2_IPTC, tags->iptc);
        }
        if (chunk_is(&box, "jp2h") && tags->icc.bytes)
            put_chunk(pieces, CHUNKS_ISO, "jp2h", BLOB(""),
                      header_with_profile(box.body, tags->icc, pieces->arena));
        else
            put(pieces, box.whole);
    }
    put(pieces, file);
}

static bool embed(Pieces *pieces, Blob file, FileType type, const TagSet *tags,
                  const WeftPlacement *placement) {
    switch (type) {
    case FILE_WEBP:
        return embed_in_webp(pieces, file, tags);
    case FILE_HEIF:
    case FILE_AVIF:
        return embed_in_heif(pieces, file, tags);
    case FILE_JPEG:
        embed_in_jpeg(pieces, file, tags);
        break;
    case FILE_PNG:
        embed_in_png(pieces, file, tags);
        break;
    case FILE_JXL:
        embed_in_jxl(pieces, file, tags);
        break;
    case FILE_JP2:
        embed_in_jp2(pieces, file, tags);
        break;
    default:
        put(pieces, file);
        put(pieces, exif_extend_tiff(file, tags, placement, pieces->arena));
    }
    return true;
}

WeftStatus tags_embed(Blob encoded, FileType type, const TagSet *tags,
                      const WeftPlacement *placement, OutputFile *file, WeftError *error) {
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Blob));
    g_autoptr(GPtrArray) arena = arena_new();
    if (!embed(&(Pieces){list, arena}, encoded, type, tags, placement))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: the installed libvips writes no EXIF in this type of file; write a .jpg, "
                    ".png or .tif",
                    file->name);
    for (guint index = 0; index < list->len; index++) {
        const Blob piece = g_array_index(list, Blob, index);
        TRY(output_file_write(file, piece.data, piece.bytes, error));
    }
    return WEFT_OK;
}
