/* The transform is separable. The first pass finds each cell's nearest site within its row. The
 * second pass works on one column at a time: each row's nearest site is mapped to a 2D point, such
 * that the nearest site overall has the largest dot product with a direction that depends on the
 * row. This holds on a plane and on a sphere. Only points on the convex hull can win, and the
 * direction turns steadily, so one walk along the hull serves the whole column. */
#include "seam/distance.h"

#include "base/util.h"

#include <math.h>

typedef struct Point {
    double along, across;
} Point;

size_t distance_scratch_bytes(const Layout *layout) {
    return ROUND_UP((layout->tallest + 1) * sizeof(Point), CACHE_LINE);
}

static void measure_row(u32 *row, int width, int period) {
    int first = 0, last = width - 1;
    while (first < width && row[first])
        first++;
    if (first == width) {
        for (int x = 0; x < width; x++)
            row[x] = DISTANCE_FAR;
        return;
    }
    while (row[last])
        last--;
    u32 gap = period ? (u32)(period - last - 1) : DISTANCE_FAR;
    for (int x = 0; x < width; x++)
        row[x] = gap = row[x] ? gap + 1 : 0;
    gap = period ? (u32)(period + first - width) : DISTANCE_FAR;
    for (int x = width - 1; x >= 0; x--)
        row[x] = gap = MIN(row[x], gap + 1);
}

static int build_hull(const Layout *layout, const SeamLayer *roi, const u32 *column, Point *hull) {
    int count = 0;
    for (int y = 0; y < roi->height; y++) {
        const u32 gap = column[(size_t)y * roi->width];
        if (gap >= DISTANCE_FAR)
            continue;
        const int row = roi->y + y;
        const Point point =
            layout->row_sin
                ? (Point){layout->row_sin[row], layout->row_cos[row] * layout->column_cos[gap]}
                : (Point){row, -((double)row * row + (double)gap * gap)};
        for (; count >= 2; count--) {
            const Point a = hull[count - 2], b = hull[count - 1];
            if ((b.across - a.across) * (point.along - a.along) >
                (point.across - a.across) * (b.along - a.along))
                break;
        }
        hull[count++] = point;
    }
    return count;
}

void distance_transform(const Layout *layout, const SeamLayer *roi, u32 *distances, void *scratch) {
    const SeamGrid *grid = &layout->grid;
    for (int y = 0; y < roi->height; y++)
        measure_row(distances + (size_t)y * roi->width, roi->width, grid->wrap ? grid->width : 0);
    const bool sphere = layout->row_sin;
    const double unit = sphere ? DISTANCE_UNIT * (grid->sphere_height / M_PI) : DISTANCE_UNIT;
    Point *hull = scratch;
    for (int x = 0; x < roi->width; x++) {
        const int count = build_hull(layout, roi, distances + x, hull);
        if (!count)
            return;
        for (int y = 0, at = 0; y < roi->height; y++) {
            const int row = roi->y + y;
            const Point direction = sphere ? (Point){layout->row_sin[row], layout->row_cos[row]}
                                           : (Point){2.0 * row, 1};
            double best = direction.along * hull[at].along + direction.across * hull[at].across;
            for (; at + 1 < count; at++) {
                const double next =
                    direction.along * hull[at + 1].along + direction.across * hull[at + 1].across;
                if (next < best)
                    break;
                best = next;
            }
            const double square = sphere ? 2 - 2 * best : (double)row * row - best;
            distances[(size_t)y * roi->width + x] = (u32)(sqrt(MAX(square, 0)) * unit + 0.5);
        }
    }
}
