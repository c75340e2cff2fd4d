/* Lays out a TIFF, and writes its strips. */
#include "base/util.h"
#include "media/names.h"
#include "media/scratch_file.h"
#include "media/stills/encoders.h"
#include "media/stills/tiff_file.h"

#include <tiff.h>

WeftStatus tiff_read_rows(const TiffFile *tiff, int top, int count, uint8_t *pixels,
                          WeftError *error) {
    if (!tiff->light)
        return row_queue_read(tiff->rows, top, count, pixels, error);
    const size_t row_bytes = tiff_pixel_bytes(tiff) * tiff->pages[0].width;
    for (int y = 0; y < count; y++)
        TRY(linear_picture_read(tiff->light, top + y, (float *)(pixels + row_bytes * y), error));
    return WEFT_OK;
}

WeftStatus tiff_store(TiffFile *tiff, const TiffPage *page, int index, const Strip *block,
                      WeftError *error) {
    page->starts[index] = tiff->end;
    page->lengths[index] = block->packed->len;
    tiff->end += block->packed->len;
    return file_write_at(tiff->output, page->starts[index], block->packed->data, block->packed->len,
                         error);
}

static WeftStatus pack_strip(void *context, Strip *strip, WeftError *error) {
    const TiffFile *tiff = context;
    const int top = strip->index * tiff->block_height;
    const int rows = MIN(tiff->block_height, tiff->pages[0].height - top);
    TRY(tiff_read_rows(tiff, top, rows, strip->pixels, error));
    return tiff_compress(tiff, strip, rows, error);
}

static WeftStatus store_strip(void *context, const Strip *strip, WeftError *error) {
    TiffFile *tiff = context;
    return tiff_store(tiff, tiff->pages, strip->index, strip, error);
}

static WeftStatus write_strips(const Sink *sink, TiffFile *tiff, WeftError *error) {
    const StripCodec codec = {tiff_block_count(tiff, tiff->pages),
                              tiff_pixel_bytes(tiff) * tiff->block_width * tiff->block_height,
                              pack_strip, store_strip, tiff};
    return strips_encode(sink, tiff->rows, &codec, error);
}

static int compression_code(const char *name) {
    return !name || word_in_list(name, "lzw") ? COMPRESSION_LZW
           : word_in_list(name, "deflate")    ? COMPRESSION_ADOBE_DEFLATE
           : word_in_list(name, "packbits")   ? COMPRESSION_PACKBITS
           : word_in_list(name, "jpeg")       ? COMPRESSION_JPEG
                                              : COMPRESSION_NONE;
}

static void choose_samples(const Sink *sink, TiffFile *tiff) {
    const WeftFormatInfo *format = weft_format_info(sink->picture.format);
    tiff->channels = format->component_count;
    tiff->bits = tiff->light ? 32 : format->depth;
    tiff->sample_format = tiff->light ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT;
    tiff->quality = sink->params.quality;
    tiff->compression = compression_code(sink->params.compression);
    const bool is_subsampled =
        tiff->compression == COMPRESSION_JPEG && tiff->quality < FULL_CHROMA_QUALITY;
    tiff->photometric = tiff->channels == 1 ? PHOTOMETRIC_MINISBLACK
                        : is_subsampled     ? PHOTOMETRIC_YCBCR
                                            : PHOTOMETRIC_RGB;
    if (tiff->compression == COMPRESSION_LZW || tiff->compression == COMPRESSION_ADOBE_DEFLATE)
        tiff->predictor = tiff->light ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL;
}

static void choose_blocks(const Sink *sink, TiffFile *tiff) {
    enum { JPEG_BLOCK_ROWS = 16 };
    const WeftImage *picture = &sink->picture;
    const int rows = MIN(strip_rows(tiff_pixel_bytes(tiff) * picture->width), picture->height);
    const int multiple = tiff->compression == COMPRESSION_JPEG ? JPEG_BLOCK_ROWS : 1;
    tiff->is_tiled = sink->params.pyramid;
    tiff->block_width = tiff->is_tiled ? TIFF_TILE_SIDE : picture->width;
    tiff->block_height = tiff->is_tiled ? TIFF_TILE_SIDE : ROUND_UP(rows, multiple);
}

static void add_pages(TiffFile *tiff, int width, int height, Arena *arena) {
    for (bool is_last = false; !is_last; width = MAX(width / 2, 1), height = MAX(height / 2, 1)) {
        TiffPage *page = &tiff->pages[tiff->page_count++];
        *page = (TiffPage){.width = width, .height = height};
        const size_t count = (size_t)tiff_block_count(tiff, page);
        page->starts = arena_alloc(arena, 2 * count * sizeof *page->starts);
        page->lengths = page->starts + count;
        is_last = !tiff->is_tiled || count == 1;
    }
}

WeftStatus tiff_encode(void *context, OutputFile *file, WeftError *error) {
    const Encoding *encoding = context;
    const Sink *sink = encoding->sink;
    g_autofree LinearPicture *light = NULL;
    if (color_is_radiance(sink->picture.color))
        TRY(linear_picture_create(&sink->picture, encoding->rows, &light, error));
    TiffFile tiff = {
        .output = file, .end = TIFF_HEADER_BYTES, .rows = encoding->rows, .light = light};
    choose_samples(sink, &tiff);
    choose_blocks(sink, &tiff);
    g_autoptr(GPtrArray) arena = arena_new();
    add_pages(&tiff, sink->picture.width, sink->picture.height, arena);
    TRY((tiff.is_tiled ? tiff_write_pyramid : write_strips)(sink, &tiff, error));
    return tiff_write_tags(&tiff, &encoding->tags, &sink->params.placement, error);
}
