/* Finds the tags in each type of file: those that libvips has read, and those that it passes by. */
#include "base/util.h"
#include "media/stills/exif.h"

/* Writers disagree on what comes before the TIFF header: JPEG's prefix, an offset, or nothing. */
static Blob from_tiff_header(Blob block) {
    enum { MAX_PREFIX = 16 };
    for (size_t at = 0; at <= MAX_PREFIX; at++)
        if (blob_starts(blob_from(block, at), BLOB("II*\0")) ||
            blob_starts(blob_from(block, at), BLOB("MM\0*")))
            return blob_from(block, at);
    return (Blob){0};
}

static void prefer(Blob *tag, Blob found) {
    if (found.bytes)
        *tag = found;
}

/* The index of a Multi-Picture file gives each picture's type in the first word of its entry. */
static bool lists_stereo_pair(Blob index) {
    enum { ENTRIES = 0xb002, ENTRY_BYTES = 16, DISPARITY = 0x020002 };
    const TiffDirectory directory = tiff_first_directory(index);
    const Blob entries = tiff_find(&directory, ENTRIES).value;
    for (size_t at = 0; at < entries.bytes; at += ENTRY_BYTES) {
        const uint64_t word =
            (directory.is_big_endian ? blob_big_endian : blob_little_endian)(entries, at, 4);
        if ((word & 0xffffff) == DISPARITY)
            return true;
    }
    return false;
}

/* Encoders sign their work in a comment, and some cameras keep binary data in one. */
static void add_comment(GByteArray *comments, Blob segment) {
    static const char *const encoders[] = {
        "Lavc",      "CS=ITU601",         "CREATOR: gd-jpeg",  "Intel(R) ",
        "AppleMark", "LEAD Technologies", "Created with GIMP", "File written by Adobe"};
    g_autofree char *text = text_to_utf8(segment);
    for (int index = 0; index < COUNT_OF(encoders); index++)
        if (g_str_has_prefix(text, encoders[index]))
            return;
    for (size_t at = 0; at < segment.bytes; at++) {
        const char letter = ((const char *)segment.data)[at];
        if (letter && g_ascii_iscntrl(letter) && !g_ascii_isspace(letter))
            return;
    }
    if (comments->len && *text)
        bytes_add(comments, BLOB("\n"));
    bytes_add(comments, (Blob){text, strlen(text)});
}

static void extract_from_jpeg(Blob file, TagSet *tags, Arena *arena) {
    /* Each part of Extended XMP starts with a digest, the whole length and its own offset. */
    enum { PART_OFFSET_AT = 36, PART_AT = 40, JPS_TYPE_AT = 5, JPS_STEREO = 1 };
    GByteArray *more_xmp = arena_bytes(arena), *resources = arena_bytes(arena);
    GByteArray *comments = arena_bytes(arena);
    Blob rest = blob_from(file, JPEG_HEADER_BYTES);
    prefer(&tags->exif, chunk_find(CHUNKS_JPEG, rest, "E1", JPEG_EXIF));
    prefer(&tags->xmp, chunk_find(CHUNKS_JPEG, rest, "E1", JPEG_XMP));
    tags->is_stereo = lists_stereo_pair(chunk_find(CHUNKS_JPEG, rest, "E2", BLOB("MPF\0"))) ||
                      blob_big_endian(chunk_find(CHUNKS_JPEG, rest, "E3", BLOB("_JPSJPS_")),
                                      JPS_TYPE_AT, 1) == JPS_STEREO;
    tags->has_gain_map =
        chunk_find(CHUNKS_JPEG, rest, "E2", BLOB("urn:iso:std:iso:ts:21496:-1\0")).data;
    for (Chunk chunk; chunk_next(CHUNKS_JPEG, &rest, &chunk);) {
        const Blob part = blob_after(chunk.body, BLOB("http://ns.adobe.com/xmp/extension/\0"));
        if (blob_big_endian(part, PART_OFFSET_AT, 4) == more_xmp->len)
            bytes_add(more_xmp, blob_from(part, PART_AT));
        if (chunk_is(&chunk, "ED"))
            bytes_add(resources, blob_after(chunk.body, JPEG_PHOTOSHOP));
        if (chunk_is(&chunk, "FE"))
            add_comment(comments, chunk.body);
    }
    tags->comment = blob_of(comments);
    tags->more_xmp = blob_of(more_xmp);
    tags->iptc = blob_of(resources);
}

/* Decodes one of ImageMagick's raw profiles: a line with its name, one with its length, and then
 * hexadecimal digits. libvips names a PNG's texts "png-comment-NUMBER-KEYWORD". */
static Blob find_raw_profile(VipsImage *header, const char *keyword, Arena *arena) {
    g_auto(GStrv) fields = vips_image_get_fields(header);
    GByteArray *bytes = arena_bytes(arena);
    for (char **field = fields; *field && !bytes->len; field++) {
        const char *text;
        if (!g_str_has_suffix(*field, keyword) || vips_image_get_string(header, *field, &text))
            continue;
        for (int line = 0; text && line < 3; line++)
            text = (text = strchr(text, '\n')) ? text + 1 : NULL;
        for (; text && text[0] && text[1]; text++)
            if (g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1])) {
                const int high = g_ascii_xdigit_value(*text++);
                const uint8_t byte = (uint8_t)(high * 16 + g_ascii_xdigit_value(*text));
                bytes_add(bytes, (Blob){&byte, 1});
            }
    }
    return blob_of(bytes);
}

static void extract_from_png(Blob file, VipsImage *header, TagSet *tags, Arena *arena) {
    prefer(&tags->exif, find_raw_profile(header, "Raw profile type APP1", arena));
    prefer(&tags->exif, find_raw_profile(header, "Raw profile type exif", arena));
    prefer(&tags->xmp, find_raw_profile(header, "Raw profile type xmp", arena));
    prefer(&tags->iptc, find_raw_profile(header, "Raw profile type iptc", arena));
    /* libvips's header lacks the chunks that follow the pixels. */
    Blob rest = blob_from(file, PNG_HEADER_BYTES);
    for (Chunk chunk; chunk_next(CHUNKS_PNG, &rest, &chunk);) {
        if (chunk_is(&chunk, "eXIf"))
            tags->exif = chunk.body;
        if (chunk_is(&chunk, "iTXt"))
            prefer(&tags->xmp, blob_after(chunk.body, PNG_XMP));
        if (chunk_is(&chunk, "cICP"))
            tags->color = (WeftColor){.primaries = (int)blob_big_endian(chunk.body, 0, 1),
                                      .transfer = (int)blob_big_endian(chunk.body, 1, 1)};
        tags->is_stereo |= chunk_is(&chunk, "sTER");
        tags->is_animated |= chunk_is(&chunk, "acTL") && blob_big_endian(chunk.body, 0, 4) > 1;
    }
}

static void extract_from_heif(Blob file, TagSet *tags) {
    tags->color = heif_color(file);
    tags->is_animated = box_find(file, "moov").data;
    tags->has_gain_map = blob_contains(box_find(file, "meta"), BLOB("aux:hdrgainmap"));
    prefer(&tags->xmp, heif_xmp(file));
}

/* A CR3 has each of EXIF's directories as a TIFF of its own, and a RAF has a JPEG preview with
 * EXIF. Nearly all other raw files are TIFFs. */
static Exif find_raw_exif(Blob file) {
    enum { RAF_PREVIEW_AT = 84 };
    const Blob canon =
        chunk_find(CHUNKS_ISO, box_find(file, "moov"), "uuid",
                   BLOB("\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48"));
    if (canon.data)
        return (Exif){tiff_first_directory(box_find(canon, "CMT1")),
                      tiff_first_directory(box_find(canon, "CMT2")),
                      tiff_first_directory(box_find(canon, "CMT4"))};
    if (!blob_starts(file, BLOB("FUJIFILM")))
        return exif_open(file);
    const uint64_t preview = blob_big_endian(file, RAF_PREVIEW_AT, 4);
    return exif_open(
        chunk_find(CHUNKS_JPEG, blob_from(file, preview + JPEG_HEADER_BYTES), "E1", JPEG_EXIF));
}

static void extract_from_tiff(const Exif *exif, TagSet *tags, Arena *arena) {
    tags->exif = exif_copy(exif, arena);
    prefer(&tags->xmp, tiff_find(&exif->main, TIFFTAG_XMLPACKET).value);
    tags->iptc = tiff_find(&exif->main, TIFFTAG_RICHTIFFIPTC).value;
    if (!tags->iptc.bytes)
        tags->iptc = tiff_find(&exif->main, TIFFTAG_PHOTOSHOP).value;
}

TagSet tags_extract(Blob file, FileType type, VipsImage *header, Arena *arena) {
    TagSet tags = {0};
    if (header) {
        tags.exif = stills_blob(header, VIPS_META_EXIF_NAME);
        tags.xmp = stills_blob(header, VIPS_META_XMP_NAME);
        /* The pixels of these have been converted to sRGB. */
        if (header->Type != VIPS_INTERPRETATION_CMYK && header->Type != VIPS_INTERPRETATION_LAB &&
            header->Type != VIPS_INTERPRETATION_LABS && header->Type != VIPS_INTERPRETATION_LABQ)
            tags.icc = stills_blob(header, VIPS_META_ICC_NAME);
    }
    if (type == FILE_JPEG) {
        extract_from_jpeg(file, &tags, arena);
    } else if (type == FILE_PNG) {
        extract_from_png(file, header, &tags, arena);
    } else if (type == FILE_HEIF || type == FILE_AVIF) {
        extract_from_heif(file, &tags);
    } else if (type == FILE_TIFF || type == FILE_CAMERA_RAW) {
        const Exif exif = type == FILE_TIFF ? exif_open(file) : find_raw_exif(file);
        extract_from_tiff(&exif, &tags, arena);
    } else if (type == FILE_JP2) {
        const Blob color = chunk_find(CHUNKS_ISO, box_find(file, "jp2h"), "colr", BLOB("\2"));
        prefer(&tags.icc, blob_from(color, 2));
        tags.exif = chunk_find(CHUNKS_ISO, file, "uuid", JP2_EXIF);
        tags.xmp = chunk_find(CHUNKS_ISO, file, "uuid", JP2_XMP);
        tags.iptc = chunk_find(CHUNKS_ISO, file, "uuid", JP2_IPTC);
    } else {
        if (type == FILE_JXL) {
            prefer(&tags.exif, box_find(file, "Exif"));
            prefer(&tags.xmp, box_find(file, "xml "));
            tags.has_packed_tags =
                box_find(file, "brob").data && !tags.exif.bytes && !tags.xmp.bytes;
        }
        tags.is_animated = vips_image_get_n_pages(header) > 1;
    }
    tags.exif = from_tiff_header(tags.exif);
    tags.iptc = iptc_records(tags.iptc);
    return tags;
}
