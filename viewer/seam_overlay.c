#include "seam_overlay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A stroke is at most this many cells long, so that a seam follows the projection's curves. */
enum { LONGEST_STROKE = 4 };

static const uint8_t *row_of(const WeftImage *image, int y) {
    const WeftPlane *plane = image->planes;
    return (const uint8_t *)plane->data + plane->offset + (size_t)y * plane->stride;
}

static const uint16_t *labels_of(const WeftSeamMap *map, int y) {
    return (const uint16_t *)row_of(&map->labels, y);
}

typedef struct Tracer {
    Outline *outline;
    const WeftSeamMap *map;
    const WeftView *view;
    const FootageInfo *info;
    bool is_short_of_memory;
} Tracer;

static bool project_corner(const Tracer *tracer, Point corner, Point *point) {
    const WeftImage *picture = &tracer->info->picture;
    double direction[3];
    return direction_of_point(tracer->map->view, corner, direction) &&
           point_of_direction(tracer->view, direction, point) && point->x >= 0 && point->y >= 0 &&
           point->x <= picture->width && point->y <= picture->height;
}

/* The stroke runs from the corner (x, y), to the right or down. */
static void add_stroke(Tracer *tracer, int x, int y, int right, int down, int one, int other) {
    /* An end may lie on the join or on a pole. The inset keeps it on the same side as the rest of
     * the stroke. */
    const double inset = 1e-3;
    Stroke stroke = {.cameras = {one < other ? one : other, one < other ? other : one}};
    const Point *ends = stroke.ends;
    const Point last = {x + (right ? right - inset : inset), y + (down ? down - inset : inset)};
    const WeftImage *picture = &tracer->info->picture;
    if (!project_corner(tracer, (Point){x + inset, y + inset}, &stroke.ends[0]) ||
        !project_corner(tracer, last, &stroke.ends[1]) ||
        /* A stroke this long crosses a cut. */
        hypot(ends[0].x - ends[1].x, ends[0].y - ends[1].y) >
            fmax(fmax(picture->width, picture->height) / 8, 8 * LONGEST_STROKE))
        return;
    Outline *outline = tracer->outline;
    if (outline->count == outline->capacity) {
        const int capacity = 2 * outline->capacity + 1024;
        Stroke *grown = realloc(outline->strokes, (size_t)capacity * sizeof *grown);
        tracer->is_short_of_memory |= !grown;
        if (!grown)
            return;
        outline->strokes = grown;
        outline->capacity = capacity;
    }
    outline->strokes[outline->count++] = stroke;
}

static bool is_seam(int one, int other) {
    return one != other && one != WEFT_NO_LAYER && other != WEFT_NO_LAYER;
}

static void trace_above(Tracer *tracer, int y) {
    const int width = tracer->map->labels.width;
    const uint16_t *upper = labels_of(tracer->map, y - 1), *row = labels_of(tracer->map, y);
    for (int x = 0, length; x < width; x += length) {
        length = 1;
        if (!is_seam(upper[x], row[x]))
            continue;
        while (length < LONGEST_STROKE && x + length < width && row[x + length] == row[x] &&
               upper[x + length] == upper[x])
            length++;
        add_stroke(tracer, x, y, length, 0, upper[x], row[x]);
    }
}

static bool has_pair(const WeftSeamMap *map, int y, int left, int x, const uint16_t *like) {
    return y < map->labels.height && labels_of(map, y)[left] == like[left] &&
           labels_of(map, y)[x] == like[x];
}

/* Upright strokes end at every LONGEST_STROKE rows, so each row can tell which ones start in it. */
static void trace_beside(Tracer *tracer, int y) {
    const WeftSeamMap *map = tracer->map;
    const int width = map->labels.width;
    const uint16_t *row = labels_of(map, y);
    for (int x = width == map->view->width ? 0 : 1; x < width; x++) {
        const int left = (x ? x : width) - 1;
        if (!is_seam(row[left], row[x]) ||
            (y % LONGEST_STROKE && has_pair(map, y - 1, left, x, row)))
            continue;
        int length = 1;
        while ((y + length) % LONGEST_STROKE && has_pair(map, y + length, left, x, row))
            length++;
        add_stroke(tracer, x, y, 0, length, row[left], row[x]);
    }
}

WeftStatus outline_trace(Outline *outline, const WeftSeamMap *map, const WeftView *view,
                         const FootageInfo *info, WeftError *error) {
    Tracer tracer = {outline, map, view, info, false};
    outline->count = 0;
    for (int y = 0; y < map->labels.height; y++) {
        if (y)
            trace_above(&tracer, y);
        trace_beside(&tracer, y);
    }
    return tracer.is_short_of_memory ? FAIL_MEMORY(error) : WEFT_OK;
}

static int32_t cell_at(const WeftSeamMap *map, const WeftView *view, Point point) {
    double direction[3];
    Point cell;
    if (!direction_of_point(view, point, direction) ||
        !point_of_direction(map->view, direction, &cell) || cell.x < 0 || cell.y < 0 ||
        cell.x >= map->labels.width || cell.y >= map->labels.height)
        return -1;
    return (int32_t)cell.y << 16 | (int32_t)cell.x;
}

static WeftStatus fill_table(CellTable *table, const WeftSeamMap *map, const WeftView *view,
                             const FootageInfo *info, WeftError *error) {
    const double width = info->picture.width, height = info->picture.height;
    const double scale = sqrt(map->labels.width / width * map->labels.height / height);
    const Size size = {(int)fmax(round(width * scale), 1), (int)fmax(round(height * scale), 1)};
    table->size = size;
    table->view = *view;
    if (!table->cells)
        table->cells = calloc((size_t)size.width * size.height, sizeof *table->cells);
    if (!table->cells)
        return FAIL_MEMORY(error);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            table->cells[y * size.width + x] =
                cell_at(map, view,
                        (Point){(x + 0.5) * width / size.width, (y + 0.5) * height / size.height});
    return WEFT_OK;
}

/* Hues are a golden angle apart, so that cameras with near numbers never look alike. */
static void camera_color(int camera, uint8_t color[4]) {
    const double golden_angle = M_PI * (3 - sqrt(5));
    for (int channel = 0; channel < 3; channel++) {
        const double wave = cos(camera * golden_angle - channel * 2 * M_PI / 3);
        color[channel] = (uint8_t)(255 * fmax(0, fmin(0.5 + wave, 1)));
    }
    color[3] = 112;
}

WeftStatus overlay_paint(WeftImage *overlay, CellTable *table, const WeftSeamMap *map,
                         const WeftView *view, const FootageInfo *info, bool cost,
                         WeftError *error) {
    if (!table->cells || view->yaw != table->view.yaw || view->pitch != table->view.pitch ||
        view->roll != table->view.roll)
        TRY(fill_table(table, map, view, info, error));
    if (!overlay->planes[0].data) {
        *overlay = (WeftImage){
            .format = WEFT_FORMAT_RGBA, .width = table->size.width, .height = table->size.height};
        TRY(weft_image_alloc(overlay, error));
    }
    uint8_t colors[WEFT_MAX_CAMERAS][4];
    for (int camera = 0; camera < weft_rig_camera_count(info->rig); camera++)
        camera_color(camera, colors[camera]);
    uint8_t *pixel = overlay->planes[0].data;
    for (int index = 0; index < overlay->width * overlay->height; index++, pixel += 4) {
        const int32_t cell = table->cells[index], x = cell & 0xffff, y = cell >> 16;
        if (cost) {
            memset(pixel, cell < 0 ? 0 : row_of(&map->cost, y)[x], 3);
            pixel[3] = 255;
        } else if (cell < 0 || labels_of(map, y)[x] == WEFT_NO_LAYER) {
            memset(pixel, 0, 4);
        } else {
            memcpy(pixel, colors[labels_of(map, y)[x]], 4);
        }
    }
    return WEFT_OK;
}
