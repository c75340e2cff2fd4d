/* The window, and what is drawn in it that is not a panorama. Sizes are in the screen's pixels. */
#ifndef WEFT_VIEWER_WINDOW_H
#define WEFT_VIEWER_WINDOW_H

#include "viewport.h"

#include <SDL.h>

/* Initialise it to zeros, and close it even after a failure. */
typedef struct Window {
    SDL_Window *handle;
    SDL_GLContext context;
} Window;

/* Fails if there is no display. */
WeftStatus window_connect(WeftError *error);

/* A size of 0 takes the default. */
WeftStatus window_open(Window *window, Size size, WeftError *error);
void window_close(Window *window);

Size window_size(const Window *window);

/* Converts from the coordinates of SDL's events, which are coarser than pixels on a dense
 * screen. */
Point window_point(const Window *window, int x, int y);

/* Clears the window. OpenGL then takes pixels from its top-left corner. */
void window_begin(Size size);

/* How many of the screen's pixels a pixel of text is wide, if the text fits. */
int window_text_scale(Size size);

/* Lines of text on a dark panel, in the top-left corner or else the bottom-left one. The lowest
 * `kept` rows stay free. */
void window_write(Size size, int kept, const char *text, bool at_top);

/* What has been drawn since window_begin, as RGB. Free it with weft_image_free. */
WeftStatus window_read(Size size, WeftImage *picture, WeftError *error);

/* OpenGL textures of RGBA. */
unsigned texture_create(Size size);
void texture_fill(unsigned texture, Size size, const void *pixels);

#endif
