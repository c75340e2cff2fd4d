#include "light/cells.h"

#include "base/util.h"

enum { LEAST_SHIFT = 2, LARGE_PICTURE = 4 << 20 };

Cells cells_of(const WeftImage *image) {
    const int shift = LEAST_SHIFT + ((int64_t)image->width * image->height > LARGE_PICTURE);
    return (Cells){shift, DIVIDE_UP(image->width, 1 << shift),
                   DIVIDE_UP(image->height, 1 << shift)};
}

static float largest(float a, float b, float c) {
    return MAX(a, MAX(b, c));
}

static float least(float a, float b, float c) {
    return MIN(a, MIN(b, c));
}

static float mean(float a, float b, float c) {
    return (a + b + c) / 3;
}

static inline void filter(const Cells *cells, float *map, float *spare,
                          float (*combine)(float, float, float)) {
    const size_t width = cells->columns, last = width - 1;
    for (int row = 0; row < cells->rows; row++) {
        const float *above = map + MAX(row - 1, 0) * width, *own = map + row * width;
        const float *below = map + MIN(row + 1, cells->rows - 1) * width;
        for (size_t x = 0; x < width; x++)
            spare[row * width + x] = combine(above[x], own[x], below[x]);
    }
    for (int row = 0; row < cells->rows; row++, map += width, spare += width) {
        map[0] = combine(spare[0], spare[0], spare[last > 0]);
        for (size_t x = 1; x < last; x++)
            map[x] = combine(spare[x - 1], spare[x], spare[x + 1]);
        map[last] = combine(spare[last - (last > 0)], spare[last], spare[last]);
    }
}

void cells_dilate(const Cells *cells, float *map, float *spare) {
    filter(cells, map, spare, largest);
}

void cells_erode(const Cells *cells, float *map, float *spare) {
    filter(cells, map, spare, least);
}

void cells_blur(const Cells *cells, float *map, float *spare) {
    filter(cells, map, spare, mean);
}

int cells_beside(const Cells *cells, int cell, int neighbours[4]) {
    const int column = cell % cells->columns, row = cell / cells->columns;
    int count = 0;
    if (column > 0)
        neighbours[count++] = cell - 1;
    if (column + 1 < cells->columns)
        neighbours[count++] = cell + 1;
    if (row > 0)
        neighbours[count++] = cell - cells->columns;
    if (row + 1 < cells->rows)
        neighbours[count++] = cell + cells->columns;
    return count;
}

void cells_sample(const Cells *cells, const float *map, const RowSpan *span, float *values) {
    const int side = 1 << cells->shift, first = (span->x >> cells->shift) - 1;
    const float step = 1.0f / (float)side;
    const float down = CLAMP(((float)span->y + 0.5f) * step - 0.5f, 0.0f, (float)(cells->rows - 1));
    const float *above = map + (size_t)down * cells->columns;
    const float *below = map + (size_t)MIN((int)down + 1, cells->rows - 1) * cells->columns;
    const int length = (span->count >> cells->shift) + 3;
    const float corner = above[MAX(first, 0)];
    int varies = 0;
    for (int column = MAX(first, 0); column < MIN(first + length, cells->columns); column++)
        varies |= (above[column] != corner) | (below[column] != corner);
    for (int x = 0; x < span->count; x++)
        values[x] = corner;
    if (!varies)
        return;
    float line[(SPAN_PIXELS >> LEAST_SHIFT) + 3] = {0};
    for (int index = 0; index < length; index++) {
        const int column = CLAMP(first + index, 0, cells->columns - 1);
        line[index] = above[column] + (below[column] - above[column]) * (down - (float)(int)down);
    }
    for (int x = 0; x < span->count; x++) {
        const float *at = &line[(x + side / 2) >> cells->shift];
        values[x] = at[0] + (at[1] - at[0]) * ((float)((x + side / 2) & (side - 1)) + 0.5f) * step;
    }
}
