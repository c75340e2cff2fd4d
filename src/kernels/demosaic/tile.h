/* A tile's planes, and the loops that run a stage over them. Include one of the lanes headers
 * first.
 *
 * A tile starts at a red site, so the stages handle only one pattern: quads of RGGB. Each row of a
 * plane holds its even columns and then its odd ones, so all lanes of a vector are at the same kind
 * of site. Samples have 16 bits, whatever the mosaic's depth. */
#ifndef WEFT_KERNELS_DEMOSAIC_TILE_H
#define WEFT_KERNELS_DEMOSAIC_TILE_H

#include "kernels/demosaic/args.h"

#ifdef THREAD_X
#ifdef LITTLE_SHARED_MEMORY
enum { TILE_WIDTH = NARROW_GPU_TILE_WIDTH };
#else
enum { TILE_WIDTH = GPU_TILE_WIDTH };
#endif
enum { TILE_HEIGHT = GPU_TILE_HEIGHT, PLANE_GAP = 0 };
#define EACH_ROW(row, first, last)                                                                 \
    ROLLED for (i32 row = (first) + THREAD_Y; row <= (last); row += THREAD_ROWS(GPU_TILE_WARPS))
#define EACH_COLUMN(column, first, last)                                                           \
    const i32 column = THREAD_X;                                                                   \
    if (column >= (first) && column <= (last))
#define STAGE_DONE() BARRIER()
#define ROLLED _Pragma("unroll 1")
#else
/* The gap spreads the planes over the sets of the cache. */
enum { TILE_WIDTH = CPU_TILE_WIDTH, TILE_HEIGHT = CPU_TILE_HEIGHT, PLANE_GAP = 96 };
#define EACH_ROW(row, first, last) for (i32 row = (first); row <= (last); row++)
#define EACH_COLUMN(column, first, last)                                                           \
    for (i32 column = (first) & -LANE_COUNT; column <= (last); column += LANE_COUNT)
#define STAGE_DONE() (void)0
#define ROLLED _Pragma("GCC unroll 1")
#endif

enum { TILE_QUADS = TILE_WIDTH / 2, PLANE_SIZE = TILE_WIDTH * TILE_HEIGHT + PLANE_GAP };

/* A method reads the first plane and leaves its result in the next three. */
enum { PLANE_MOSAIC, PLANE_RED, PLANE_GREEN, PLANE_BLUE, PLANE_SPARE };

typedef struct Tile {
    LOCAL u16 *planes;
    i32 x, y, width, height; /* The part of the area that the tile outputs. */
    i32 left, top;           /* Where that part starts in the planes. */
    i32 source_x, source_y;  /* Where the planes start in the mosaic. */
    i32 halo;
} Tile;

INLINE Tile tile_at(LOCAL u16 *planes, const DemosaicArgs *args, i32 column, i32 row) {
    Tile tile;
    tile.planes = planes;
    tile.halo = demosaic_halo(args->method, args->radius, args->passes);
    const i32 width = tile_output_size(TILE_WIDTH, tile.halo, COLUMN_MULTIPLE);
    const i32 height = tile_output_size(TILE_HEIGHT, tile.halo, ROW_MULTIPLE);
    tile.x = column * width;
    tile.y = row * height;
    tile.width = imin(width, args->area_width - tile.x);
    tile.height = imin(height, args->area_height - tile.y);
    tile.left = tile.halo + ((args->area_x + tile.halo + args->red_x) & 1);
    tile.top = tile.halo + ((args->area_y + tile.halo + args->red_y) & 1);
    tile.source_x = args->area_x + tile.x - tile.left;
    tile.source_y = args->area_y + tile.y - tile.top;
    return tile;
}

/* Reflects a coordinate without repeating the edge, which preserves the Bayer pattern. */
INLINE i32 mirrored(i32 at, i32 length) {
    while ((u32)at >= (u32)length)
        at = at < 0 ? -at : 2 * length - 2 - at;
    return at;
}

INLINE i32 plane_index(i32 plane, i32 x, i32 y) {
    return plane * PLANE_SIZE + y * TILE_WIDTH + (x & 1) * TILE_QUADS + (x >> 1);
}

/* A site is a pixel's offset from the red pixel of a quad. After inlining, x and y are
 * constants. */
typedef struct Site {
    LOCAL u16 *quad;
    i32 x, y;
#ifdef THREAD_X
    Lanes *window; /* If it is not null, a thread's own window takes the place of the planes. */
#endif
} Site;

/* A window has columns -2 to 3 and rows -1 to 7 of each plane. Every index is a constant, so only
 * the samples that a stage reads take up a register. */
enum { WINDOW_WIDTH = 6, WINDOW_HEIGHT = 9, WINDOW_SIZE = WINDOW_WIDTH * WINDOW_HEIGHT };

INLINE i32 window_index(i32 plane, i32 x, i32 y) {
    return plane * WINDOW_SIZE + (y + 1) * WINDOW_WIDTH + x + 2;
}

INLINE Site site_offset(Site site, i32 dx, i32 dy) {
    site.x += dx;
    site.y += dy;
    return site;
}

INLINE bool is_green(Site site) {
    return (site.x ^ site.y) & 1;
}

INLINE Lanes get(Site site, i32 plane, i32 dx, i32 dy) {
#ifdef THREAD_X
    if (site.window)
        return site.window[window_index(plane, site.x + dx, site.y + dy)];
#endif
    return lanes_load(site.quad + plane_index(plane, site.x + dx, site.y + dy));
}

INLINE void put(Site site, i32 plane, Lanes value) {
#ifdef THREAD_X
    if (site.window) {
        site.window[window_index(plane, site.x, site.y)] = value;
        return;
    }
#endif
    lanes_store(site.quad + plane_index(plane, site.x, site.y), value);
}

/* Returns the mean of the samples at (dx, dy) and (-dx, -dy). */
INLINE Lanes mean_across(Site site, i32 plane, i32 dx, i32 dy) {
    return mean(get(site, plane, -dx, -dy), get(site, plane, dx, dy));
}

INLINE Lanes mean_diagonal(Site site, i32 plane) {
    return mean(mean_across(site, plane, 1, 1), mean_across(site, plane, 1, -1));
}

typedef struct Colour {
    Lanes red, green, blue;
} Colour;

/* `in_row` is red in a row that measures red, and blue in the others. */
INLINE Colour colour_at(Site site, Lanes in_row, Lanes green, Lanes other) {
    const Colour colour = {site.y & 1 ? other : in_row, green, site.y & 1 ? in_row : other};
    return colour;
}

INLINE void put_colour(Site site, Colour colour) {
    put(site, PLANE_RED, colour.red);
    put(site, PLANE_GREEN, colour.green);
    put(site, PLANE_BLUE, colour.blue);
}

/* Returns 32768 + (a - b) / 2. */
INLINE Lanes half_difference(Lanes a, Lanes b) {
    return mean(a, lanes_of(65535) - b);
}

/* Runs a statement for each `site` within `margin` of the tile's output. It also runs for the rest
 * of their quads and vectors, on stale data that no output pixel depends on. */
#define EACH_SITE(tile, margin, statement)                                                         \
    EACH_QUAD(tile, margin, statement; site.x = 1; statement; site.y = 1; statement; site.x = 0;   \
              statement)

/* Does the same without unrolling, for stages that gain little from a constant site. */
#define EACH_SITE_ROLLED(tile, margin, statement)                                                  \
    EACH_QUAD(                                                                                     \
        tile, margin, ROLLED for (i32 corner = 0; corner < 4; corner++) {                          \
            site.x = corner & 1;                                                                   \
            site.y = corner >> 1;                                                                  \
            statement;                                                                             \
        })

#define EACH_QUAD(tile, margin, statements)                                                        \
    EACH_ROW(row, ((tile).top - (margin)) >> 1,                                                    \
             ((tile).top + (tile).height - 1 + (margin)) >> 1) {                                   \
        EACH_COLUMN(column, ((tile).left - (margin)) >> 1,                                         \
                    ((tile).left + (tile).width - 1 + (margin)) >> 1) {                            \
            Site site = {(tile).planes + (2 * row * TILE_WIDTH + column), 0, 0};                   \
            statements;                                                                            \
        }                                                                                          \
    }

/* Stretches a sample of `bits` to 16 by repeating its top bits. */
INLINE Lanes widened(Lanes sample, i32 bits) {
    const Lanes value = lanes_min(sample, lanes_of((1 << bits) - 1));
    return value << (16 - bits) | value >> (bits - 8) >> (bits - 8);
}

/* Rounds to a sample of `bits`, which undoes `widened`. */
INLINE Lanes narrowed(Lanes value, i32 bits) {
    return (value - (value >> 1 >> (bits - 1)) + lanes_of(32768 >> bits)) >> (16 - bits);
}

#endif
