/* The public calls that map points between the panorama and the cameras' frames. */
#include "stitch/pixel_map.h"
#include "stitch/shutter.h"
#include "stitch/stitcher.h"

#include "base/error.h"
#include "base/util.h"

#define NO_POINT (-1.0f)
/* A point of the panorama counts as found once it shows a pixel this near to the wanted one. */
#define CLOSE_ENOUGH 0.005f
/* A pixel on the very rim would count as outside the picture on its way back. */
#define INSIDE_RIM 0.01f

enum { POINTS_A_JOB = 256, MOST_ROUNDS = 24 };

typedef struct Mapping {
    PixelMap map;
    const ViewMap *view;
    MappedTile *tiles; /* one for each thread */
    int camera, count;
    const float *given;
    float *found;
    int *cameras;
    u8 *weights;
} Mapping;

static void set_result(float *result, bool exists, double x, double y) {
    result[0] = exists ? (float)x : NO_POINT;
    result[1] = exists ? (float)y : NO_POINT;
}

static bool is_in_output(const Mapping *mapping, double x, double y) {
    const RenderView *view = mapping->map.view;
    return x >= -0.5 && y >= -0.5 && x <= view->width - 0.5 && y <= view->height - 0.5;
}

/* Plans the tile that holds a point of the output, and returns the point as counted in it. */
static Points locate(const Mapping *mapping, MappedTile *tile, float x, float y) {
    Points point = {.valid = {true}};
    pixel_map_plan(&mapping->map, pixel_map_tile_at(&mapping->map, x, y), tile);
    set_point(&point, 0, x - (float)tile->tile.pixels.x, y - (float)tile->tile.pixels.y, 0);
    return point;
}

/* As in the renderer, a bend does not lead out of the picture. */
static void find_pixels(const Mapping *mapping, const MappedTile *tile, int camera, int count,
                        const Points *points, float *pixels) {
    Points bent, rest;
    pixel_map_positions(&mapping->map, tile, camera, count, points, &bent, &rest);
    const Lens *lens = &mapping->map.plan->scene.lenses[camera];
    pull_into_region(crop_region(lens, INSIDE_RIM), count, &bent);
    EACH_POINT set_result(pixels + 2 * at, bent.valid[at], (double)bent.x[at] + lens->corner[0],
                          (double)bent.y[at] + lens->corner[1]);
}

static void to_source(void *context, int job, int worker) {
    const Mapping *mapping = context;
    MappedTile *tile = &mapping->tiles[worker];
    const size_t end = MIN((size_t)(job + 1) * POINTS_A_JOB, (size_t)mapping->count);
    for (size_t index = (size_t)job * POINTS_A_JOB; index < end; index++) {
        const float x = mapping->given[2 * index], y = mapping->given[2 * index + 1];
        mapping->cameras[index] = NO_INDEX;
        set_result(mapping->found + 2 * index, false, 0, 0);
        if (!is_in_output(mapping, x, y))
            continue;
        const Points point = locate(mapping, tile, x, y);
        const int owner = pixel_map_shares(&mapping->map, tile, NO_INDEX, 1, &point).owners[0];
        mapping->cameras[index] = owner;
        if (owner != NO_INDEX)
            find_pixels(mapping, tile, owner, 1, &point, mapping->found + 2 * index);
    }
}

/* Finds where a pixel would lie in the output without any bend. */
static bool project_pixel(const Mapping *mapping, double x, double y, double point[2]) {
    const Scene *scene = &mapping->map.plan->scene;
    if (!scene->is_rig) {
        const Lens *layer = &scene->lenses[mapping->camera];
        point[0] = x - layer->to_frame[0][2];
        point[1] = y - layer->to_frame[1][2];
        point[0] -= layer->period > 0 ? layer->period * floor((point[0] + 0.5) / layer->period) : 0;
        return true;
    }
    double ray[3];
    if (!camera_map_ray(&scene->maps[mapping->camera], x, y, ray))
        return false;
    shutter_undo(&mapping->map.view->shutter, ray);
    return view_map_position(mapping->view, ANY_FACE, ray, point);
}

/* Outside the output, the bend is taken to be that at its edge. */
static Bend bend_near(const Mapping *mapping, MappedTile *tile, const double point[2]) {
    const RenderView *view = mapping->map.view;
    const float period = mapping->map.plan->scene.lenses[mapping->camera].period;
    const Points inside = locate(mapping, tile, (float)CLAMP(point[0], -0.5, view->width - 0.5),
                                 (float)CLAMP(point[1], -0.5, view->height - 0.5));
    Points bent, rest;
    pixel_map_positions(&mapping->map, tile, mapping->camera, 1, &inside, &bent, &rest);
    return (Bend){real_wrap(bent.x[0] - rest.x[0], 0, period, period > 0 ? 1 / period : 0),
                  bent.y[0] - rest.y[0]};
}

/* Looks for the bend that leads to the pixel. A step that does not come nearer is halved, since the
 * bend changes fast at the edge of a near thing. There it may leave out a few pixels, which get the
 * point that comes nearest. */
static bool find_point(const Mapping *mapping, MappedTile *tile, float x, float y, double best[2]) {
    Bend kept = {0, 0}, step = {0, 0};
    float least = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && least > CLOSE_ENOUGH; round++) {
        const Bend tried = {kept.x + step.x, kept.y + step.y};
        double point[2];
        step = (Bend){step.x / 2, step.y / 2};
        if (!project_pixel(mapping, (double)x - tried.x, (double)y - tried.y, point))
            continue;
        const Bend there = mapping->map.args.render.field.scale > 0
                               ? bend_near(mapping, tile, point)
                               : (Bend){0, 0};
        const float miss = fabsf(there.x - tried.x) + fabsf(there.y - tried.y);
        if (miss >= least)
            continue;
        least = miss;
        kept = tried;
        step = (Bend){there.x - tried.x, there.y - tried.y};
        best[0] = point[0];
        best[1] = point[1];
    }
    return least < INFINITY && is_in_output(mapping, best[0], best[1]);
}

static void from_source(void *context, int job, int worker) {
    const Mapping *mapping = context;
    const Scene *scene = &mapping->map.plan->scene;
    const bool is_used =
        !scene_is_disabled(scene, mapping->camera) && !mapping->map.model->absent[mapping->camera];
    const size_t end = MIN((size_t)(job + 1) * POINTS_A_JOB, (size_t)mapping->count);
    for (size_t index = (size_t)job * POINTS_A_JOB; index < end; index++) {
        const i32 *corner = scene->lenses[mapping->camera].corner;
        const float x = mapping->given[2 * index] - (float)corner[0];
        const float y = mapping->given[2 * index + 1] - (float)corner[1];
        Points pixel = {{x}, {y}, {0}, {is_used && isfinite(x + y)}};
        double point[2] = {0, 0};
        if (pixel.valid[0])
            keep_seen(&scene->lenses[mapping->camera], 0, 1, &pixel);
        const bool exists =
            pixel.valid[0] && find_point(mapping, &mapping->tiles[worker], x, y, point);
        set_result(mapping->found + 2 * index, exists, point[0], point[1]);
    }
}

static void map_tile(void *context, int index, int worker) {
    const Mapping *mapping = context;
    MappedTile *tile = &mapping->tiles[worker];
    pixel_map_plan(&mapping->map, index, tile);
    const Box box = tile->tile.pixels;
    const int count = box.width;
    for (int y = 0; y < box.height; y++) {
        const size_t first = (size_t)(box.y + y) * mapping->map.view->width + box.x;
        Points points = {0};
        EACH_POINT set_point(&points, at, (float)at, (float)y, 0);
        if (mapping->found)
            find_pixels(mapping, tile, mapping->camera, count, &points, mapping->found + 2 * first);
        if (!mapping->weights)
            continue;
        Shares shares = {0};
        if (tile->patches[mapping->camera].kind != PATCH_UNSEEN)
            shares = pixel_map_shares(&mapping->map, tile, mapping->camera, count, &points);
        EACH_POINT mapping->weights[first + at] = shares.own[at];
    }
}

static WeftStatus run_mapping(WeftStitcher *stitcher, Mapping *mapping, int jobs, PoolJob *run,
                              WeftError *error) {
    const Plan *plan = &stitcher->plan;
    Pool *pool = device_pool(plan->device);
    const size_t threads = pool_threads(pool), cameras = plan->scene.count;
    Patch *patches = malloc(threads * cameras * sizeof *patches);
    mapping->tiles = malloc(threads * sizeof *mapping->tiles);
    mapping->view = &stitcher->view_map;
    WeftStatus status =
        patches && mapping->tiles
            ? pixel_map_init(&mapping->map, plan, &stitcher->model, &stitcher->view, error)
            : FAIL_MEMORY(error);
    for (size_t worker = 0; !status && worker < threads; worker++)
        mapping->tiles[worker] = (MappedTile){NO_INDEX, .patches = patches + worker * cameras};
    if (!status)
        pool_run(pool, jobs, run, mapping);
    pixel_map_release(&mapping->map);
    free(mapping->tiles);
    free(patches);
    return status;
}

static WeftStatus check_call(const WeftStitcher *stitcher, int camera, int count, bool has_arrays,
                             WeftError *error) {
    TRY(check_at_rest(stitcher, error));
    if (!stitcher->model.has_frame)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "the seams and the flow come from a frame; stitch one first");
    if (camera < 0 || camera >= stitcher->plan.scene.count)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the stitcher has no camera %d", camera);
    if (count < 0 || (count && !has_arrays))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the count is negative, or an array is NULL");
    return WEFT_OK;
}

static int jobs_for(int count) {
    return (int)DIVIDE_UP((i64)count, POINTS_A_JOB);
}

WeftStatus weft_stitcher_to_source(WeftStitcher *stitcher, const float *points, int count,
                                   int *cameras, float *pixels, WeftError *error) {
    TRY(check_call(stitcher, 0, count, points && cameras && pixels, error));
    Mapping mapping = {.count = count, .given = points, .found = pixels, .cameras = cameras};
    return run_mapping(stitcher, &mapping, jobs_for(count), to_source, error);
}

WeftStatus weft_stitcher_from_source(WeftStitcher *stitcher, int camera, const float *pixels,
                                     int count, float *points, WeftError *error) {
    TRY(check_call(stitcher, camera, count, pixels && points, error));
    Mapping mapping = {.camera = camera, .count = count, .given = pixels, .found = points};
    return run_mapping(stitcher, &mapping, jobs_for(count), from_source, error);
}

WeftStatus weft_stitcher_maps(WeftStitcher *stitcher, int camera, float *map, uint8_t *weights,
                              WeftError *error) {
    TRY(check_call(stitcher, camera, 0, true, error));
    Mapping mapping = {.camera = camera, .found = map, .weights = weights};
    return run_mapping(stitcher, &mapping, stitcher->view.tile_count, map_tile, error);
}
