#include "window.h"

#include <SDL_opengl.h>
#include <SDL_test_font.h>
#include <string.h>

#define WAY_OUT "to write a file instead, use weft stitch INPUT... -o pano.jpg"

enum { GLYPH = 8, LINE_HEIGHT = 12, PADDING = 6, MOST_LINES = 40 };

WeftStatus window_connect(WeftError *error) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    /* SDL's last resort is a driver that shows nothing. */
    const char *driver = SDL_Init(SDL_INIT_VIDEO) ? NULL : SDL_GetCurrentVideoDriver();
    if (!driver || !strcmp(driver, "offscreen") || !strcmp(driver, "dummy"))
        return FAIL(error, WEFT_ERROR_DEVICE, "there is no display; " WAY_OUT);
    return WEFT_OK;
}

WeftStatus window_open(Window *window, Size size, WeftError *error) {
    SDL_Rect room;
    if (!size.width) {
        size = (Size){1280, 720};
        if (!SDL_GetDisplayUsableBounds(0, &room))
            size = (Size){SDL_min(size.width, room.w), SDL_min(size.height, room.h)};
    }
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    window->handle = SDL_CreateWindow(
        "weft view", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.width, size.height,
        SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->handle || !(window->context = SDL_GL_CreateContext(window->handle)))
        return FAIL(error, WEFT_ERROR_DEVICE, "cannot open a window with OpenGL: %s; " WAY_OUT,
                    SDL_GetError());
    SDL_StopTextInput(); /* An input method would otherwise take the letter keys. */
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glMatrixMode(GL_PROJECTION);
    return WEFT_OK;
}

void window_close(Window *window) {
    if (window->context)
        SDL_GL_DeleteContext(window->context);
    if (window->handle)
        SDL_DestroyWindow(window->handle);
    *window = (Window){0};
}

Size window_size(const Window *window) {
    Size size;
    SDL_GL_GetDrawableSize(window->handle, &size.width, &size.height);
    return (Size){SDL_max(size.width, 1), SDL_max(size.height, 1)};
}

Point window_point(const Window *window, int x, int y) {
    int width;
    SDL_GetWindowSize(window->handle, &width, NULL);
    const double density = (double)window_size(window).width / SDL_max(width, 1);
    return (Point){(x + 0.5) * density, (y + 0.5) * density};
}

void window_begin(Size size) {
    const float backdrop = 32 / 255.0F;
    glViewport(0, 0, size.width, size.height);
    glClearColor(backdrop, backdrop, backdrop, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glLoadIdentity();
    glOrtho(0, size.width, size.height, 0, -1, 1);
}

unsigned texture_create(Size size) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 NULL);
    return texture;
}

void texture_fill(unsigned texture, Size size, const void *pixels) {
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE,
                    pixels);
}

typedef struct Lines {
    int count, longest;
    struct {
        const char *start;
        int length;
    } list[MOST_LINES];
} Lines;

static Lines break_lines(const char *text, int columns) {
    Lines lines = {0};
    while (*text && lines.count < MOST_LINES) {
        int length = (int)strcspn(text, "\n");
        if (length > columns) {
            const char *space = memrchr(text, ' ', (size_t)columns + 1);
            length = space && space > text ? (int)(space - text) : columns;
        }
        lines.list[lines.count].start = text;
        lines.list[lines.count++].length = length;
        lines.longest = SDL_max(lines.longest, length);
        text += length + (text[length] == '\n' || text[length] == ' ');
    }
    return lines;
}

static Size panel_size(const Lines *lines) {
    return (Size){lines->longest * GLYPH + 2 * PADDING, lines->count * LINE_HEIGHT + 2 * PADDING};
}

static void paint_panel(SDL_Renderer *renderer, const Lines *lines) {
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, 208);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 255, 255, 255);
    for (int row = 0; row < lines->count; row++) {
        char line[sizeof(WeftError)];
        SDL_snprintf(line, sizeof line, "%.*s", lines->list[row].length, lines->list[row].start);
        for (char *letter = line; *letter; letter++)
            *letter = *letter < ' ' || *letter > '~' ? '?' : *letter; /* The font has only ASCII. */
        SDLTest_DrawString(renderer, PADDING,
                           PADDING + (LINE_HEIGHT - GLYPH) / 2 + row * LINE_HEIGHT, line);
    }
    SDL_RenderPresent(renderer);
    SDLTest_CleanupTextDrawing();
}

static void draw_panel(const SDL_Surface *surface, int top, int scale) {
    const Size size = {surface->w, surface->h};
    const GLuint texture = texture_create(size);
    texture_fill(texture, size, surface->pixels);
    glPushAttrib(GL_ENABLE_BIT);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_BLEND);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord2i(corner & 1, corner >> 1);
        glVertex2i((corner & 1) * size.width * scale, top + (corner >> 1) * size.height * scale);
    }
    glEnd();
    glPopAttrib();
    glDeleteTextures(1, &texture);
}

int window_text_scale(Size size) {
    return SDL_max(1, SDL_min(size.width / 560, size.height / 340));
}

static Lines fit_lines(const char *text, int width) {
    return break_lines(text, SDL_max((width - 2 * PADDING) / GLYPH, 1));
}

void window_write(Size size, int kept, const char *text, bool at_top) {
    int scale = window_text_scale(size);
    Lines lines = fit_lines(text, size.width / scale);
    while (scale > 1 && panel_size(&lines).height * scale > size.height)
        lines = fit_lines(text, size.width / --scale);
    const Size panel = panel_size(&lines);
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormat(0, panel.width, panel.height, 32, SDL_PIXELFORMAT_RGBA32);
    SDL_Renderer *renderer = surface ? SDL_CreateSoftwareRenderer(surface) : NULL;
    if (renderer) {
        paint_panel(renderer, &lines);
        draw_panel(surface, at_top ? 0 : size.height - kept - panel.height * scale, scale);
        SDL_DestroyRenderer(renderer);
    }
    SDL_FreeSurface(surface);
}

WeftStatus window_read(Size size, WeftImage *picture, WeftError *error) {
    *picture = (WeftImage){.format = WEFT_FORMAT_RGB24, .width = size.width, .height = size.height};
    TRY(weft_image_alloc(picture, error));
    /* OpenGL's rows run upwards. */
    for (int y = 0; y < size.height; y++)
        glReadPixels(0, size.height - 1 - y, size.width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     (uint8_t *)picture->planes[0].data + (size_t)y * picture->planes[0].stride);
    return WEFT_OK;
}
