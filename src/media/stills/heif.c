/* Reads and changes the boxes of a HEIF or an AVIF that libvips gives no access to. The layouts are
 * those of ISO 14496-12 and 23008-12. */
#include "media/stills/tags.h"

/* Most boxes here start with a version in one byte and flags in three. */
enum { FULL_BOX_BYTES = 4 };

typedef struct Cursor {
    Blob box;
    uint64_t at;
} Cursor;

static uint64_t take(Cursor *cursor, size_t bytes) {
    cursor->at += bytes;
    return blob_big_endian(cursor->box, cursor->at - bytes, bytes);
}

static int version_of(Blob box) {
    return (int)blob_big_endian(box, 0, 1);
}

static Blob find_in_meta(Blob file, const char *type) {
    return box_find(blob_from(box_find(file, "meta"), FULL_BOX_BYTES), type);
}

/* Returns the codes of the property with this number, from 1, if it is an nclx colour box. */
static Blob nclx_at(Blob properties, uint64_t number) {
    for (Chunk box; number && chunk_next(CHUNKS_ISO, &properties, &box);)
        if (!--number && chunk_is(&box, "colr"))
            return blob_part(blob_after(box.body, BLOB("nclx")), 0, 4);
    return (Blob){0};
}

static Blob nclx_of_item(Blob file, uint64_t item) {
    const Blob properties = find_in_meta(file, "iprp");
    Cursor links = {box_find(properties, "ipma"), FULL_BOX_BYTES};
    const size_t link_bytes = 1 + (blob_big_endian(links.box, 3, 1) & 1);
    for (uint64_t count = take(&links, 4); count && links.at < links.box.bytes; count--) {
        const uint64_t owner = take(&links, version_of(links.box) ? 4 : 2);
        for (uint64_t left = take(&links, 1); left; left--) {
            /* The top bit says whether the property is essential. */
            const uint64_t number = take(&links, link_bytes) & (link_bytes == 2 ? 0x7fff : 0x7f);
            const Blob nclx = nclx_at(box_find(properties, "ipco"), owner == item ? number : 0);
            if (nclx.data)
                return nclx;
        }
    }
    return (Blob){0};
}

static uint64_t find_main_item(Blob file) {
    const Blob primary = find_in_meta(file, "pitm");
    return blob_big_endian(primary, FULL_BOX_BYTES, version_of(primary) ? 4 : 2);
}

/* A picture that is a grid of tiles may leave its colour to the first of those. */
static Blob find_nclx(Blob file) {
    const Blob references = find_in_meta(file, "iref");
    const uint64_t item = find_main_item(file);
    const size_t id_bytes = version_of(references) ? 4 : 2;
    Blob nclx = nclx_of_item(file, item), rest = blob_from(references, FULL_BOX_BYTES);
    for (Chunk box; !nclx.data && chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "dimg") && blob_big_endian(box.body, 0, id_bytes) == item)
            return nclx_of_item(file, blob_big_endian(box.body, id_bytes + 2, id_bytes));
    return nclx;
}

WeftColor heif_color(Blob file) {
    const Blob nclx = find_nclx(file);
    return (WeftColor){.primaries = (int)blob_big_endian(nclx, 0, 2),
                       .transfer = (int)blob_big_endian(nclx, 2, 2)};
}

void heif_set_color(Blob file, WeftColor color) {
    const Blob nclx = find_nclx(file);
    if (nclx.data)
        store_number(nclx.data, (uint64_t)color.primaries << 16 | (uint64_t)color.transfer, 4,
                     true);
}

/* Returns the number of the next item of this type among the boxes of `rest`, or 0. */
static uint64_t next_item(Blob *rest, Blob type) {
    for (Chunk box; chunk_next(CHUNKS_ISO, rest, &box);) {
        const size_t id_bytes = version_of(box.body) > 2 ? 4 : 2;
        if (blob_starts(blob_from(box.body, FULL_BOX_BYTES + id_bytes + 2), type))
            return blob_big_endian(box.body, FULL_BOX_BYTES, id_bytes);
    }
    return 0;
}

static Blob list_items(Blob file) {
    const Blob items = find_in_meta(file, "iinf");
    return blob_from(items, FULL_BOX_BYTES + (version_of(items) ? 4 : 2));
}

/* These are the fields that say where an item lies. They are empty unless it is in one piece. */
typedef struct Extent {
    uint64_t base;
    Blob offset, length;
    bool is_in_idat;
} Extent;

static Extent find_extent(Blob file, uint64_t wanted) {
    Cursor list = {find_in_meta(file, "iloc"), FULL_BOX_BYTES};
    const int version = version_of(list.box);
    const uint64_t sizes = take(&list, 2);
    const size_t offset_bytes = sizes >> 12, length_bytes = sizes >> 8 & 15;
    const size_t base_bytes = sizes >> 4 & 15, index_bytes = version ? sizes & 15 : 0;
    const size_t id_bytes = version > 1 ? 4 : 2;
    for (uint64_t count = take(&list, id_bytes); count && list.at < list.box.bytes; count--) {
        const uint64_t item = take(&list, id_bytes), method = take(&list, version ? 2 : 0);
        take(&list, 2);
        const uint64_t base = take(&list, base_bytes), extents = take(&list, 2);
        const uint64_t at = list.at + index_bytes;
        if (item == wanted && extents == 1)
            return (Extent){base, blob_part(list.box, at, offset_bytes),
                            blob_part(list.box, at + offset_bytes, length_bytes), method};
        list.at += extents * (index_bytes + offset_bytes + length_bytes);
    }
    return (Extent){0};
}

/* Tells whether an item is linked to the main picture, and not to a depth map or a gain map. */
static bool describes_main_picture(Blob file, uint64_t item) {
    const Blob references = find_in_meta(file, "iref");
    const size_t id_bytes = version_of(references) ? 4 : 2;
    Blob rest = blob_from(references, FULL_BOX_BYTES);
    for (Chunk box; chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "cdsc") && blob_big_endian(box.body, 0, id_bytes) == item)
            return blob_big_endian(box.body, id_bytes + 2, id_bytes) == find_main_item(file);
    return true;
}

Blob heif_xmp(Blob file) {
    Blob items = list_items(file);
    for (uint64_t item; (item = next_item(&items, BLOB("mime")));) {
        const Extent extent = find_extent(file, item);
        const Blob data =
            blob_part(extent.is_in_idat ? find_in_meta(file, "idat") : file,
                      extent.base + blob_big_endian(extent.offset, 0, extent.offset.bytes),
                      blob_big_endian(extent.length, 0, extent.length.bytes));
        if (blob_contains(data, BLOB(":RDF")) && describes_main_picture(file, item))
            return data;
    }
    return (Blob){0};
}

bool heif_move_exif(Blob file, uint64_t at, uint64_t bytes) {
    Blob items = list_items(file);
    const Extent extent = find_extent(file, next_item(&items, BLOB("Exif")));
    if (extent.is_in_idat || !extent.offset.bytes || !extent.length.bytes)
        return false;
    store_number(extent.offset.data, at - extent.base, extent.offset.bytes, true);
    store_number(extent.length.data, bytes, extent.length.bytes, true);
    return true;
}
