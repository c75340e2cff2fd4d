/* Writes the tiles of a pyramid, with the layout that libvips gives one. libvips 8.14's own saver
 * uses freed memory when it is cancelled or the disk is full.
 *
 * Each page has a buffer for one row of tiles. As a tile is compressed, it is also halved into the
 * next page's buffer, which is written in its turn once it is full. */
#include "media/stills/tiff_file.h"

enum { SIDE = TIFF_TILE_SIDE, ALPHA = 3 };

typedef struct Level {
    TiffFile *tiff;
    const TiffPage *page;
    struct Level *next; /* It is NULL for the last page. */
    uint8_t *pixels;
    int top; /* This is the page's row at the top of `pixels`. */
} Level;

static uint8_t *pixel_at(const Level *level, int x, int y) {
    const size_t index = (size_t)(y % SIDE) * level->page->width + x;
    return level->pixels + index * tiff_pixel_bytes(level->tiff);
}

/* Past the page's edges a tile repeats the last pixels, which JPEG compression needs. */
static void copy_tile(const Level *level, int left, uint8_t *tile) {
    const size_t pixel = tiff_pixel_bytes(level->tiff);
    const size_t bytes = pixel * MIN(SIDE, level->page->width - left);
    for (int y = level->top; y < level->top + SIDE; y++, tile += pixel * SIDE) {
        memcpy(tile, pixel_at(level, left, MIN(y, level->page->height - 1)), bytes);
        for (size_t at = bytes; at < pixel * SIDE; at++)
            tile[at] = tile[at - pixel];
    }
}

static inline double load(const void *samples, int at, int bits) {
    return bits == 8    ? ((const uint8_t *)samples)[at]
           : bits == 16 ? ((const uint16_t *)samples)[at]
                        : (double)((const float *)samples)[at];
}

static inline void save(void *samples, int at, int bits, double value) {
    if (bits == 8)
        ((uint8_t *)samples)[at] = (uint8_t)(value + 0.5);
    else if (bits == 16)
        ((uint16_t *)samples)[at] = (uint16_t)(value + 0.5);
    else
        ((float *)samples)[at] = (float)value;
}

/* Colours are weighted by alpha, so that those of transparent pixels do not darken an edge. */
static inline void halve_row(const void *pair, void *row, int count, int channels, int bits) {
    const int corners[] = {0, channels, SIDE * channels, (SIDE + 1) * channels};
    for (int at = 0; at < count * channels; at += channels) {
        double weights[4], total = 0;
        for (int corner = 0; corner < 4; corner++) {
            weights[corner] =
                channels > ALPHA ? load(pair, 2 * at + corners[corner] + ALPHA, bits) : 1;
            total += weights[corner];
        }
        for (int color = 0; color < MIN(channels, ALPHA); color++) {
            double sum = 0;
            for (int corner = 0; corner < 4; corner++)
                sum += weights[corner] * load(pair, 2 * at + corners[corner] + color, bits);
            save(row, at + color, bits, total > 0 ? sum / total : 0);
        }
        if (channels > ALPHA)
            save(row, at + ALPHA, bits, total / 4);
    }
}

static void halve_tile(const Level *level, int left, const uint8_t *tile) {
    const TiffFile *tiff = level->tiff;
    const TiffPage *half = level->next->page;
    const int count = MIN(SIDE / 2, half->width - left / 2), top = level->top / 2;
    for (int y = top; y < MIN(top + SIDE / 2, half->height); y++) {
        const uint8_t *pair = tile + tiff_pixel_bytes(tiff) * SIDE * 2 * (y - top);
        uint8_t *row = pixel_at(level->next, left / 2, y);
        /* With constants, the compiler makes a much faster loop for the usual pixels. */
        if (tiff->channels == 3 && tiff->bits == 8)
            halve_row(pair, row, count, 3, 8);
        else
            halve_row(pair, row, count, tiff->channels, tiff->bits);
    }
}

static WeftStatus pack_tile(void *context, Strip *tile, WeftError *error) {
    const Level *level = context;
    copy_tile(level, tile->index * SIDE, tile->pixels);
    if (level->next)
        halve_tile(level, tile->index * SIDE, tile->pixels);
    return tiff_compress(level->tiff, tile, SIDE, error);
}

static int tiles_across(const Level *level) {
    return DIVIDE_UP(level->page->width, SIDE);
}

static WeftStatus store_tile(void *context, const Strip *tile, WeftError *error) {
    const Level *level = context;
    const int index = level->top / SIDE * tiles_across(level) + tile->index;
    return tiff_store(level->tiff, level->page, index, tile, error);
}

/* Tells whether the rows that a level has written complete a row of tiles of the next one. */
static bool fills_next(const Level *level) {
    const Level *next = level->next;
    return next->top < next->page->height &&
           level->top / 2 >= MIN(next->top + SIDE, next->page->height);
}

static WeftStatus write_tile_row(const Sink *sink, Level *level, WeftError *error) {
    const StripCodec codec = {tiles_across(level), tiff_pixel_bytes(level->tiff) * SIDE * SIDE,
                              pack_tile, store_tile, level};
    TRY(strips_encode(sink, level->tiff->rows, &codec, error));
    level->top += SIDE;
    return WEFT_OK;
}

WeftStatus tiff_write_pyramid(const Sink *sink, TiffFile *tiff, WeftError *error) {
    Level levels[TIFF_MAX_PAGES] = {0};
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    for (int index = 0; index < tiff->page_count; index++) {
        const TiffPage *page = &tiff->pages[index];
        uint8_t *pixels =
            g_try_malloc(tiff_pixel_bytes(tiff) * page->width * MIN(SIDE, page->height));
        if (!pixels)
            return FAIL_MEMORY(error);
        g_ptr_array_add(buffers, pixels);
        levels[index] = (Level){
            tiff, page, index + 1 < tiff->page_count ? &levels[index + 1] : NULL, pixels, 0};
    }
    for (int top = 0, height = tiff->pages[0].height; top < height; top += SIDE) {
        TRY(tiff_read_rows(tiff, top, MIN(SIDE, height - top), levels[0].pixels, error));
        for (int index = 0; index < tiff->page_count && (!index || fills_next(&levels[index - 1]));
             index++)
            TRY(write_tile_row(sink, &levels[index], error));
    }
    return WEFT_OK;
}
