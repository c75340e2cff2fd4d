/* Puts tags into a file that libvips has encoded, each where its file type keeps it. */
#include "media/stills/tags.h"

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

/* Adds a chunk whose body is `prefix` and then `body`, unless `body` is empty. */
static void put_chunk(Pieces *pieces, ChunkSyntax syntax, const char *type, Blob prefix,
                      Blob body) {
    if (!body.bytes)
        return;
    GByteArray *chunk = arena_bytes(pieces->arena);
    chunk_append(chunk, syntax, type, prefix, body);
    put(pieces, blob_of(chunk));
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

static bool embed(Pieces *pieces, Blob file, FileType type, const TagSet *tags) {
    if (type == FILE_WEBP)
        return embed_in_webp(pieces, file, tags);
    if (type == FILE_HEIF || type == FILE_AVIF)
        return embed_in_heif(pieces, file, tags);
    (type == FILE_JXL ? embed_in_jxl : embed_in_jp2)(pieces, file, tags);
    return true;
}

WeftStatus tags_embed(Blob encoded, FileType type, const TagSet *tags, OutputFile *file,
                      WeftError *error) {
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Blob));
    g_autoptr(GPtrArray) arena = arena_new();
    if (!embed(&(Pieces){list, arena}, encoded, type, tags))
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
