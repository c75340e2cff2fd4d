/* Which camera, and which point of its frame, each point of the output shows. The host plans a tile
 * with the renderer's own code, so that the answer is where the renderer really read. */
#ifndef WEFT_STITCH_PIXEL_MAP_H
#define WEFT_STITCH_PIXEL_MAP_H

#include "kernels/warp/patch.h"
#include "stitch/model.h"

/* The last frame's weights and bends, on the host. Threads may share it. */
typedef struct PixelMap {
    const Plan *plan;
    const RigModel *model;
    const RenderView *view;
    TilesArgs args;
    u8 *weights;
    Bend *field;
} PixelMap;

/* Release the map even after a failure. No work may be queued. */
WeftStatus pixel_map_init(PixelMap *map, const Plan *plan, const RigModel *model,
                          const RenderView *view, WeftError *error);
void pixel_map_release(PixelMap *map);

/* One planned tile. Points in the calls below are counted from its corner. */
typedef struct MappedTile {
    int index; /* It starts as NO_INDEX. */
    Tile tile;
    Patch *patches; /* The caller gives room for one of each camera. */
} MappedTile;

/* Returns the tile that holds a point of the output, or else the nearest. */
int pixel_map_tile_at(const PixelMap *map, float x, float y);

/* Does nothing if `tile` is that one already. */
void pixel_map_plan(const PixelMap *map, int index, MappedTile *tile);

/* Finds the positions that a camera gives some points, with and without the bend. The first are
 * valid where the camera sees the point. */
void pixel_map_positions(const PixelMap *map, const MappedTile *tile, int camera, int count,
                         const Points *points, Points *bent, Points *rest);

typedef struct Shares {
    int owners[POINT_BATCH]; /* the camera that has the most weight, or NO_INDEX */
    u8 own[POINT_BATCH];     /* the share of the camera that was asked about, out of 255 */
} Shares;

Shares pixel_map_shares(const PixelMap *map, const MappedTile *tile, int camera, int count,
                        const Points *points);

#endif
