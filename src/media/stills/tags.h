/* A still's tags are EXIF, XMP, IPTC and an ICC profile. libvips rewrites EXIF, which destroys text
 * that is not UTF-8, and leaves tags out of some file types. So these files carry them instead.
 *
 * In a Source, `exif` starts at its TIFF header, `iptc` is bare IIM records, and `xmp` has only the
 * properties that stay true in another picture. */
#ifndef WEFT_MEDIA_STILLS_TAGS_H
#define WEFT_MEDIA_STILLS_TAGS_H

#include "media/stills/bytes.h"
#include "media/stills/stills.h"

#define JPEG_EXIF BLOB("Exif\0\0")
#define JPEG_XMP BLOB("http://ns.adobe.com/xap/1.0/\0")
#define JPEG_PHOTOSHOP BLOB("Photoshop 3.0\0")
#define PNG_XMP BLOB("XML:com.adobe.xmp\0\0\0\0\0")
#define JP2_EXIF BLOB("JpgTiffExif->JP2")
#define JP2_XMP BLOB("\xbe\x7a\xcf\xcb\x97\xa9\x42\xe8\x9c\x71\x99\x94\x91\xe3\xaf\xac")
#define JP2_IPTC BLOB("\x33\xc7\xa4\xd2\xb8\x1d\x47\x23\xa0\xba\xf1\xa3\xe0\x97\xad\x38")

/* These are the tags of one file, as it is read or written. Any may be empty. */
typedef struct TagSet {
    Blob exif, xmp, more_xmp, iptc, icc; /* `more_xmp` is a JPEG's Extended XMP. */
    Blob comment;                        /* This is the text of a JPEG's COM segments. */
    WeftColor color;                     /* The codes of a PNG's cICP or a HEIF's nclx. */
    bool is_stereo, has_gain_map, is_animated;
    bool has_packed_tags; /* A JPEG XL file has compressed tags that this libvips cannot read. */
} TagSet;

/* ---- Reading ---- */

/* Fills in a source's tags, and what they tell of it, from its file and libvips's header of it.
 * `info.picture` is set already. Free the result even if this fails. */
WeftStatus still_tags_read(Source *source, FileType type, VipsImage *header, StillTags **tags,
                           WeftError *error);

/* Finds a file's tags. They point into the file, the header or the arena. A camera raw file has no
 * header. */
TagSet tags_extract(Blob file, FileType type, VipsImage *header, Arena *arena);

/* Returns text as UTF-8, up to its first NUL and without outer spaces, for g_free. Text that is not
 * UTF-8 is taken to be Windows-1252, which includes Latin-1. */
char *text_to_utf8(Blob text);

/* These work as metadata_add does, and add nothing that is empty or invalid. A date is ISO 8601.
 * The altitude may be NaN. */
WeftStatus tag_add_text(Metadata *metadata, const char *key, Blob text, WeftError *error);
WeftStatus tag_add_date(Metadata *metadata, const char *date, WeftError *error);
WeftStatus tag_add_place(Metadata *metadata, double latitude, double longitude, double altitude,
                         WeftError *error);

/* Reads ISO 6709 into a latitude, a longitude and an altitude, which is NaN if there is none. */
bool place_parse(const char *text, double place[3]);

/* Returns the IIM records of a block, which may hold Photoshop's resources instead. The result is
 * empty if they say nothing. */
Blob iptc_records(Blob block);
WeftStatus iptc_list(Blob iptc, Metadata *metadata, WeftError *error);

/* Tells whether there are records that iptc_list passes over. */
bool iptc_has_others(Blob iptc);

/* Wraps IIM records as Photoshop's resource. */
Blob iptc_resource(Blob iptc, Arena *arena);

/* Returns the primaries and the transfer of a HEIF's main picture. */
WeftColor heif_color(Blob file);

/* Older releases of libvips find a HEIF's XMP only if it lacks the usual wrapper. */
Blob heif_xmp(Blob file);

/* ---- Writing ---- */

/* Writes a file that libvips has encoded, with these tags in it. It changes the encoded bytes. */
WeftStatus tags_embed(Blob encoded, FileType type, const TagSet *tags, OutputFile *file,
                      WeftError *error);

/* Points a HEIF's EXIF item at other bytes of the file. Returns false if it has no such item. */
bool heif_move_exif(Blob file, uint64_t at, uint64_t bytes);

/* Changes the primaries and the transfer of a HEIF's main picture, if it states any. */
void heif_set_color(Blob file, WeftColor color);

#endif
