#include "calib/clearance.h"

#include "base/error.h"
#include "calib/known_lens.h"

/* The map holds chamfer distances, in which a step to a neighbouring cell counts this much. */
enum { CELLS = 192, STRAIGHT = 3, DIAGONAL = 4 };

static void mark_seen(const WeftRig *rig, const WeftCamera *camera, const Gray *map) {
    for (int row = 0; row < map->height; row++)
        for (int column = 0; column < map->width; column++) {
            double direction[3];
            const bool is_seen = weft_rig_to_direction(
                                     rig, 0, (column + 0.5) * camera->width / map->width - 0.5,
                                     (row + 0.5) * camera->height / map->height - 0.5, direction) &&
                                 weft_rig_camera_sees(rig, 0, direction);
            map->pixels[row * map->width + column] = is_seen ? UINT8_MAX : 0;
        }
}

/* Carries the distances down and to the right, or if `way` is -1, up and to the left. */
static void spread(const Gray *map, int way) {
    static const int before[4][3] = {
        {-1, 0, STRAIGHT}, {-1, -1, DIAGONAL}, {0, -1, STRAIGHT}, {1, -1, DIAGONAL}};
    const int count = map->width * map->height;
    for (int step = 0; step < count; step++) {
        const int at = way > 0 ? step : count - 1 - step;
        for (int i = 0; i < COUNT_OF(before); i++) {
            const int x = at % map->width + way * before[i][0];
            const int y = at / map->width + way * before[i][1];
            if (x >= 0 && x < map->width && y >= 0 && y < map->height)
                map->pixels[at] =
                    (uint8_t)MIN(map->pixels[at], map->pixels[y * map->width + x] + before[i][2]);
        }
    }
}

static WeftStatus measure(const WeftRig *rig, const WeftCamera *camera, Gray *map,
                          WeftError *error) {
    const int longer = MAX(camera->width, camera->height);
    map->width = DIVIDE_UP(camera->width * CELLS, longer);
    map->height = DIVIDE_UP(camera->height * CELLS, longer);
    if (!(map->pixels = malloc((size_t)map->width * map->height)))
        return FAIL_MEMORY(error);
    mark_seen(rig, camera, map);
    spread(map, 1);
    spread(map, -1);
    return WEFT_OK;
}

WeftStatus clearance_create(const WeftCamera *camera, const WeftImage *mask, Gray *map,
                            WeftError *error) {
    WeftRig *rig;
    TRY(known_lens_rig(camera, mask, &rig, error));
    const WeftStatus status = measure(rig, camera, map, error);
    weft_rig_destroy(rig);
    return status;
}

/* What is unseen may begin anywhere between a seen cell's middle and its neighbour's. */
double clearance_at(const Gray *map, int width, int height, const double at[2]) {
    const double across = (double)width / map->width, down = (double)height / map->height;
    const double steps = gray_sample(map, (at[0] + 0.5) / across - 0.5, (at[1] + 0.5) / down - 0.5);
    return (steps / STRAIGHT - 1) * MIN(across, down);
}
