/* The edge pixels of a grey picture. They are where the gradient peaks along its own direction, as
 * Canny and Haralick define it. Peaks along rows and columns would be cheaper, but in texture they
 * make upright and level chains far likelier than diagonal ones. */
#ifndef WEFT_MOTION_EDGE_MAP_H
#define WEFT_MOTION_EDGE_MAP_H

#include <weft/image.h>

typedef struct Pixel {
    int x, y;
} Pixel;

typedef struct Gradient {
    int16_t x, y;
} Gradient;

typedef struct EdgeMap {
    int width, height, min_gradient;
    Gradient *gradients;
    int16_t *magnitudes; /* of the gradients */
    int16_t *rises;      /* how the magnitude changes along the gradient, which is 0 on an edge */
    uint8_t *is_edge;    /* It is cleared as the pixels are taken. */
    int16_t *rows;       /* two rows of scratch space */
} EdgeMap;

/* Makes room for a GRAY picture, whose brightness where `seen` is not 0 sets the least gradient.
 * Returns false if there is no memory. The map must be freed even then. */
bool edge_map_alloc(EdgeMap *map, const WeftImage *picture, const WeftImage *seen);
void edge_map_free(EdgeMap *map);

/* Marks the edges of that picture, or of a copy that is `scale` times smaller, and counts their
 * pixels. None lies where `seen` is 0 or changes. */
int edge_map_mark(EdgeMap *map, const WeftImage *picture, const WeftImage *seen, int scale);

/* Takes the first edge pixel from `pixel` on, in raster order. Returns false if there is none. */
bool edge_map_take(EdgeMap *map, Pixel *pixel);

/* Moves to the next pixel of an edge, forwards or backwards by `sign`, and takes it. Returns false
 * at the edge's end or at a corner. */
bool edge_map_follow(EdgeMap *map, Pixel *pixel, int sign);

/* Finds where an edge crosses one of its pixels, to a fraction of a pixel. */
void edge_map_position(const EdgeMap *map, Pixel pixel, double position[2]);

/* Returns the gradient as a multiple of the least. */
static inline double edge_map_contrast(const EdgeMap *map, Pixel pixel) {
    return (double)map->magnitudes[pixel.y * map->width + pixel.x] / map->min_gradient;
}

#endif
