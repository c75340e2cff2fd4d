#include "tiles.h"

#include "window.h"

#include <SDL_opengl.h>
#include <math.h>
#include <stdlib.h>
#include <weft/convert.h>
#include <weft/scale.h>

/* A texture has a margin of its neighbours' pixels, for the filter. Both numbers are even, so that
 * no tile starts between two chroma samples. */
enum {
    TEXTURE_SIDE = 512,
    MARGIN = 2,
    TILE_SIDE = TEXTURE_SIDE - 2 * MARGIN,
    MOST_PIXEL_BYTES = 8
};

/* A picture's pixel is drawn as a sharp square once it covers this many of the window's. */
#define BLOCKY_SCALE 3.0

typedef struct Tile {
    WeftRect own, held;      /* the part of the picture that it draws, without and with margin */
    Point stretch;           /* the scale from that picture to the viewport's */
    double middle[3], reach; /* a cone round its directions; 0 until perspective needs it */
    GLuint texture, mesh;
    uint64_t version;
} Tile;

static void drop(Tile *tile) {
    if (tile->texture)
        glDeleteTextures(1, &tile->texture);
    if (tile->mesh)
        glDeleteLists(tile->mesh, 1);
    tile->texture = tile->mesh = 0;
    tile->version = 0;
}

void tiles_release(Tiles *tiles) {
    for (int index = 0; index < tiles->count; index++)
        drop(&tiles->list[index]);
    free(tiles->list);
    free(tiles->shrunk);
    free(tiles->converted);
    *tiles = (Tiles){0};
}

static WeftRect cut_to(const WeftImage *picture, int left, int top, int side) {
    return (WeftRect){left < 0 ? 0 : left, top < 0 ? 0 : top,
                      (int)fmin(left + side, picture->width),
                      (int)fmin(top + side, picture->height)};
}

static WeftStatus lay_out(Tiles *tiles, const WeftImage *picture, int factor, Point stretch,
                          WeftError *error) {
    const int side = TILE_SIDE * factor, margin = MARGIN * factor;
    const int columns = (picture->width + side - 1) / side,
              rows = (picture->height + side - 1) / side;
    tiles_release(tiles);
    tiles->list = calloc((size_t)columns * rows, sizeof *tiles->list);
    tiles->shrunk = malloc((size_t)TEXTURE_SIDE * TEXTURE_SIDE * MOST_PIXEL_BYTES);
    tiles->converted = malloc((size_t)TEXTURE_SIDE * TEXTURE_SIDE * 4);
    if (!tiles->list || !tiles->shrunk || !tiles->converted)
        return FAIL_MEMORY(error);
    tiles->factor = factor;
    for (int top = 0; top < picture->height; top += side)
        for (int left = 0; left < picture->width; left += side)
            tiles->list[tiles->count++] =
                (Tile){.own = cut_to(picture, left, top, side),
                       .held = cut_to(picture, left - margin, top - margin, side + 2 * margin),
                       .stretch = stretch};
    return WEFT_OK;
}

static WeftImage part_of(const WeftImage *picture, WeftRect rect) {
    WeftImage part = *picture, before = *picture;
    before.width = rect.left;
    before.height = rect.top;
    for (int plane = 0; plane < weft_format_info(picture->format)->plane_count; plane++)
        part.planes[plane].offset +=
            (size_t)weft_image_rows(&before, plane) * part.planes[plane].stride +
            weft_image_row_bytes(&before, plane);
    part.width = rect.right - rect.left;
    part.height = rect.bottom - rect.top;
    return part;
}

static Size texture_size(const Tile *tile, int factor) {
    return (Size){(tile->held.right - tile->held.left + factor - 1) / factor,
                  (tile->held.bottom - tile->held.top + factor - 1) / factor};
}

static WeftStatus upload(const Tiles *tiles, Tile *tile, WeftDevice *device,
                         const WeftImage *picture, WeftError *error) {
    const Size size = texture_size(tile, tiles->factor);
    const WeftImage part = part_of(picture, tile->held);
    WeftImage shrunk = part;
    if (tiles->factor > 1) {
        shrunk.width = size.width;
        shrunk.height = size.height;
        weft_image_wrap(&shrunk, tiles->shrunk);
        TRY(weft_scale_down(device, &part, &shrunk, tiles->factor, NULL, error));
    }
    WeftImage rgba = {.format = WEFT_FORMAT_RGBA, .width = size.width, .height = size.height};
    weft_image_wrap(&rgba, tiles->converted);
    TRY(weft_convert(device, &shrunk, &rgba, error));
    if (!tile->texture)
        tile->texture = texture_create(size);
    texture_fill(tile->texture, size, tiles->converted);
    return WEFT_OK;
}

/* The point of the picture at these fractions of a tile's width and height. */
static Point point_in(const Tile *tile, double across, double down) {
    const WeftRect own = tile->own;
    return (Point){own.left + across * (own.right - own.left),
                   own.top + down * (own.bottom - own.top)};
}

static Point stretched(const Tile *tile, Point point) {
    return (Point){point.x * tile->stretch.x, point.y * tile->stretch.y};
}

static bool ray_at(const Tile *tile, const Viewport *viewport, Point point, double ray[3]) {
    /* Rounding must not take an edge past a pole. */
    const double inset = 1e-6;
    point = stretched(tile, point);
    point.x = fmax(inset, fmin(point.x, viewport->picture.width - inset));
    point.y = fmax(inset, fmin(point.y, viewport->picture.height - inset));
    return direction_of_point(&viewport->view, point, ray);
}

static void find_cone(Tile *tile, const Viewport *viewport) {
    enum { STEPS = 2 };
    const double slack = 1.1; /* This allows for the points between those that are sampled. */
    tile->reach = ray_at(tile, viewport, point_in(tile, 0.5, 0.5), tile->middle) ? 1e-6 : M_PI;
    for (int row = 0; row <= STEPS; row++)
        for (int column = 0; column <= STEPS; column++) {
            double ray[3];
            const Point point = point_in(tile, (double)column / STEPS, (double)row / STEPS);
            const double cosine = ray_at(tile, viewport, point, ray) ? dot(ray, tile->middle) : -1;
            tile->reach = fmax(tile->reach, slack * acos(fmax(-1, fmin(cosine, 1))));
        }
}

static bool is_in_sight(Tile *tile, const Viewport *viewport) {
    if (!viewport->in_perspective) {
        Point first, last;
        viewport_to_window(viewport, stretched(tile, point_in(tile, 0, 0)), &first);
        viewport_to_window(viewport, stretched(tile, point_in(tile, 1, 1)), &last);
        return last.x > 0 && last.y > 0 && first.x < viewport->window.width &&
               first.y < viewport->window.height;
    }
    if (!tile->reach)
        find_cone(tile, viewport);
    const double(*axes)[3] = viewport->axes;
    for (int axis = 0; axis < 2 && tile->reach < M_PI / 2; axis++) {
        const double side = axis ? viewport->window.height : viewport->window.width;
        const double half = atan(side / 2 / viewport_focal_length(viewport));
        const double outside = fabs(dot(tile->middle, axes[axis])) * cos(half) -
                               dot(tile->middle, axes[2]) * sin(half);
        if (outside > sin(tile->reach))
            return false;
    }
    return true;
}

static void set_texture_point(const Tile *tile, int factor, Point point) {
    const Size size = texture_size(tile, factor);
    glTexCoord2d((point.x - tile->held.left) / factor / size.width,
                 (point.y - tile->held.top) / factor / size.height);
}

static void draw_flat(const Tile *tile, int factor, const Viewport *viewport) {
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        const Point point = point_in(tile, corner & 1, corner >> 1);
        Point shown;
        viewport_to_window(viewport, stretched(tile, point), &shown);
        set_texture_point(tile, factor, point);
        glVertex2d(shown.x, shown.y);
    }
    glEnd();
}

static void build_mesh(Tile *tile, int factor, const Viewport *viewport) {
    /* Flat quads of this many pixels stray from the sphere by a quarter of a texel at most. */
    const double cell = fmin(sqrt(viewport->pixels_per_radian * factor * tile->stretch.x),
                             viewport->pixels_per_radian / 12);
    const int columns = (int)ceil((tile->own.right - tile->own.left) * tile->stretch.x / cell);
    const int rows = (int)ceil((tile->own.bottom - tile->own.top) * tile->stretch.y / cell);
    tile->mesh = glGenLists(1);
    glNewList(tile->mesh, GL_COMPILE);
    for (int row = 0; row < rows; row++) {
        glBegin(GL_TRIANGLE_STRIP);
        for (int column = 0; column <= columns; column++) {
            const Point ends[2] = {point_in(tile, (double)column / columns, (double)row / rows),
                                   point_in(tile, (double)column / columns, (row + 1.0) / rows)};
            double rays[2][3];
            if (!ray_at(tile, viewport, ends[0], rays[0]) ||
                !ray_at(tile, viewport, ends[1], rays[1])) {
                glEnd();
                glBegin(GL_TRIANGLE_STRIP);
                continue;
            }
            for (int end = 0; end < 2; end++) {
                set_texture_point(tile, factor, ends[end]);
                glVertex3dv(rays[end]);
            }
        }
        glEnd();
    }
    glEndList();
}

static void use_perspective(const Viewport *viewport) {
    const double near = 0.05, unit = near / 2 / viewport_focal_length(viewport);
    const double right = viewport->window.width * unit, top = viewport->window.height * unit;
    const double(*axes)[3] = viewport->axes;
    double turn[16] = {[15] = 1};
    /* In OpenGL's eye coordinates, y is up and the camera looks along -z. */
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            turn[4 * column + row] = row ? -axes[row][column] : axes[row][column];
    glLoadIdentity();
    glFrustum(-right, right, -top, top, near, 2);
    glMultMatrixd(turn);
}

static WeftStatus draw_tile(const Tiles *tiles, Tile *tile, WeftDevice *device,
                            const WeftImage *picture, uint64_t version, const Viewport *viewport,
                            WeftError *error) {
    if (tile->version != version)
        TRY(upload(tiles, tile, device, picture, error));
    tile->version = version;
    const GLint filter =
        viewport_scale(viewport) * tile->stretch.y >= BLOCKY_SCALE ? GL_NEAREST : GL_LINEAR;
    glBindTexture(GL_TEXTURE_2D, tile->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    if (viewport->in_perspective && !tile->mesh)
        build_mesh(tile, tiles->factor, viewport);
    if (viewport->in_perspective)
        glCallList(tile->mesh);
    else
        draw_flat(tile, tiles->factor, viewport);
    return WEFT_OK;
}

WeftStatus tiles_draw(Tiles *tiles, WeftDevice *device, const WeftImage *picture, uint64_t version,
                      const Viewport *viewport, WeftError *error) {
    const Point stretch = {(double)viewport->picture.width / picture->width,
                           (double)viewport->picture.height / picture->height};
    const double pixels = 1 / (viewport_scale(viewport) * stretch.y);
    const int factor = (int)fmax(1, fmin(pixels + 1e-6, WEFT_MAX_SCALE_FACTOR));
    if (factor != tiles->factor)
        TRY(lay_out(tiles, picture, factor, stretch, error));
    glPushMatrix();
    glPushAttrib(GL_ENABLE_BIT);
    if (viewport->in_perspective)
        use_perspective(viewport);
    glEnable(GL_TEXTURE_2D);
    if (weft_format_info(picture->format)->component_count == 4)
        glEnable(GL_BLEND);
    WeftStatus status = WEFT_OK;
    for (Tile *tile = tiles->list; tile < tiles->list + tiles->count && !status; tile++)
        if (is_in_sight(tile, viewport))
            status = draw_tile(tiles, tile, device, picture, version, viewport, error);
        else
            drop(tile);
    glPopAttrib();
    glPopMatrix();
    return status;
}
