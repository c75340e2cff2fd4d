/* A view's numbers for a picture of another size. */
#ifndef WEFT_BASE_VIEW_SIZE_H
#define WEFT_BASE_VIEW_SIZE_H

#include <math.h>
#include <weft/view.h>

/* Scales a canvas and the start of its window along one axis, for a window of a new length. */
static inline void scale_axis(int *canvas, int *start, int *end, int length) {
    const double scale = (double)length / (*end - *start);
    const int before = (int)lround(*start * scale), after = (int)lround((*canvas - *end) * scale);
    *start = before;
    *end = before + length;
    *canvas = before + length + after;
}

/* Returns the view that a panorama has once it is scaled to this size. */
static inline WeftView view_at_size(const WeftView *view, int width, int height) {
    WeftView scaled = *view;
    scaled.window = weft_view_window(view);
    scale_axis(&scaled.width, &scaled.window.left, &scaled.window.right, width);
    scale_axis(&scaled.height, &scaled.window.top, &scaled.window.bottom, height);
    scaled.stretch *= (double)scaled.height / view->height * view->width / scaled.width;
    return scaled;
}

#endif
