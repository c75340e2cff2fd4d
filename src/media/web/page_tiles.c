#include "media/web/page_tiles.h"

#include "media/stills/encoders.h"
#include "media/stills/vips_stream.h"
#include "media/web/page_geometry.h"

/* A tile is its core and a border of its neighbours' pixels, which filters and mip levels read.
 * Both are whole blocks of a JPEG, so that two tiles code the pixels that they share alike. */
enum { BORDER = 16, CORE = 1024 - 2 * BORDER, TILE = CORE + 2 * BORDER };

typedef struct Tiling {
    const Sink *sink;
    Blob icc;
    size_t pixel_bytes, row_bytes;
    uint8_t *band; /* the rows from `top` to `bottom` */
    int top, bottom;
    uint8_t *tile;
} Tiling;

/* Keeps the rows that the band before shares with this one, since a row can be read only once. */
static WeftStatus read_band(Tiling *tiling, RowQueue *rows, int core_top, WeftError *error) {
    const int top = MAX(core_top - BORDER, 0), kept = tiling->bottom - top;
    const int bottom = MIN(core_top + CORE + BORDER, tiling->sink->picture.height);
    memmove(tiling->band, tiling->band + (top - tiling->top) * tiling->row_bytes,
            kept * tiling->row_bytes);
    for (int y = top + kept; y < bottom; y++)
        TRY(row_queue_read(rows, y, 1, tiling->band + (y - top) * tiling->row_bytes, error));
    tiling->top = top;
    tiling->bottom = bottom;
    return WEFT_OK;
}

/* Columns outside the picture come from its other end. */
static void cut_tile(const Tiling *tiling, int left, int right) {
    const int width = tiling->sink->picture.width;
    uint8_t *target = tiling->tile;
    for (int row = 0; row < tiling->bottom - tiling->top; row++)
        for (int x = left; x < right;) {
            const int from = (x % width + width) % width, count = MIN(right - x, width - from);
            memcpy(target, tiling->band + row * tiling->row_bytes + from * tiling->pixel_bytes,
                   count * tiling->pixel_bytes);
            target += count * tiling->pixel_bytes;
            x += count;
        }
}

/* Returns the tile as a JPEG in base 64, for g_free, or NULL if libvips fails. */
static char *encode_tile(const Tiling *tiling, int width, int height) {
    WeftImage shape = tiling->sink->picture;
    shape.width = width;
    shape.height = height;
    VipsImage *image =
        vips_image_new_from_memory(tiling->tile, tiling->pixel_bytes * width * height, width,
                                   height, (int)tiling->pixel_bytes, VIPS_FORMAT_UCHAR);
    if (!image)
        return NULL;
    image_describe_picture(image, &shape);
    if (tiling->icc.bytes)
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, tiling->icc.data, tiling->icc.bytes);
    g_autofree void *data = NULL;
    size_t bytes = 0;
    const bool is_saved = !vips_jpegsave_buffer(
        image, &data, &bytes, "Q", tiling->sink->params.quality, "optimize_coding", TRUE, NULL);
    /* This removes the operations that point to these pixels from libvips's cache. */
    vips_image_invalidate_all(image);
    g_object_unref(image);
    return is_saved ? g_base64_encode(data, bytes) : NULL;
}

static WeftStatus write_tile(const Tiling *tiling, int core_left, int core_top, OutputFile *file,
                             WeftError *error) {
    const WeftImage *picture = &tiling->sink->picture;
    const int core_right = MIN(core_left + CORE, picture->width);
    const int beyond = page_wraps(tiling->sink) ? BORDER : 0;
    const int left = MAX(core_left - BORDER, -beyond);
    const int width = MIN(core_right + BORDER, picture->width + beyond) - left;
    const int top = tiling->top, height = tiling->bottom - top;
    cut_tile(tiling, left, left + width);
    g_autofree char *data = encode_tile(tiling, width, height);
    if (!data)
        return stills_fail(error, WEFT_ERROR_UNSUPPORTED, file->name, "cannot encode it");
    g_autofree char *style = g_strdup_printf(
        "left:calc(100%%*%d/%d);top:calc(100%%*%d/%d);width:calc(100%%*%d/%d);"
        "height:calc(100%%*%d/%d)",
        left, picture->width, top, picture->height, width, picture->width, height, picture->height);
    g_autofree char *element = g_strdup_printf(
        "<img alt=\"\" style=\"%s\" data-box=\"%d %d %d %d\" data-core=\"%d %d %d %d\" "
        "src=\"data:image/jpeg;base64,%s\">\n",
        style, left, top, width, height, core_left, core_top, core_right,
        MIN(core_top + CORE, picture->height), data);
    return output_file_write(file, element, strlen(element), error);
}

static WeftStatus write_bands(Tiling *tiling, RowQueue *rows, OutputFile *file, WeftError *error) {
    const WeftImage *picture = &tiling->sink->picture;
    for (int top = 0; top < picture->height; top += CORE) {
        TRY(read_band(tiling, rows, top, error));
        for (int left = 0; left < picture->width; left += CORE)
            TRY(write_tile(tiling, left, top, file, error));
    }
    return WEFT_OK;
}

WeftStatus page_write_tiles(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    g_autoptr(GPtrArray) arena = arena_new();
    Tiling tiling = {.sink = sink, .icc = output_tags(sink, FILE_JPEG, arena).icc};
    tiling.pixel_bytes = weft_format_info(sink->picture.format)->component_count;
    tiling.row_bytes = tiling.pixel_bytes * sink->picture.width;
    const size_t band_rows = MIN(sink->picture.height, TILE);
    tiling.band = malloc(band_rows * tiling.row_bytes);
    tiling.tile = malloc(band_rows * TILE * tiling.pixel_bytes);
    const WeftStatus status =
        tiling.band && tiling.tile ? write_bands(&tiling, rows, file, error) : FAIL_MEMORY(error);
    free(tiling.band);
    free(tiling.tile);
    return status;
}
