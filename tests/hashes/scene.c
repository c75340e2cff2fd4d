#include "scene.h"

#include <string.h>

enum {
    UNIT = 1 << 14, /* The length of a ray. */
    WHITE = 0xffff,
    BALL_RADIUS = UNIT / 7,
    BALL_STEP = UNIT / 12, /* How far a ball moves in a frame. */
    PARALLAX = UNIT / 20,  /* How far a ball seems to move, from the rig's centre to a lens. */
};

typedef struct Vector {
    int64_t x, y, z;
} Vector;

static int64_t dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The root is rounded down, and is under 2^20. */
static int64_t square_root(int64_t value) {
    int64_t root = 0;
    for (int64_t bit = (int64_t)1 << 19; bit; bit >>= 1)
        if ((root + bit) * (root + bit) <= value)
            root += bit;
    return root;
}

static Vector normalize(Vector v) {
    const int64_t length = square_root(dot(v, v));
    return (Vector){v.x * UNIT / length, v.y * UNIT / length, v.z * UNIT / length};
}

static Vector rotate(Vector v, int yaw, int pitch) {
    for (int turn = 0; turn < (pitch & 3); turn++)
        v = (Vector){v.x, -v.z, v.y};
    for (int turn = 0; turn < (yaw & 3); turn++)
        v = (Vector){v.z, v.y, -v.x};
    return v;
}

/* Lengths are in half pixels here, because the centre may lie between two pixels. */
static Vector ray_at(const SceneCamera *camera, const WeftImage *image, int column, int row) {
    const int64_t x = 2 * (column + camera->shift[0]) + 1 - image->width;
    const int64_t y = 2 * (row + camera->shift[1]) + 1 - image->height;
    const int64_t f = 2 * camera->focal;
    const Vector ray = camera->stereographic
                           ? (Vector){4 * f * x, 4 * f * y, 4 * f * f - x * x - y * y}
                           : (Vector){64 * x, 64 * y, 64 * f};
    return rotate(normalize(ray), camera->yaw, camera->pitch);
}

/* A byte that is constant in each cube of space with sides of 2^`scale`. */
static int block_noise(Vector at, int scale, int channel) {
    const int64_t origin = 4 * UNIT;
    uint64_t mixed = (uint64_t)(((at.x + origin) >> scale) + ((at.y + origin) >> scale << 16) +
                                ((at.z + origin) >> scale << 32) + ((int64_t)channel << 48));
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return (int)(mixed >> 56);
}

/* Four balls start short of the diagonals and the sides, where rigs have their seams. */
static int light_along(const SceneCamera *camera, int frame, Vector ray, int channel) {
    const Vector lens = rotate((Vector){0, 0, PARALLAX}, camera->yaw, camera->pitch);
    for (int ball = 0; ball < 4; ball++) {
        const int64_t along = (frame - 3) * BALL_STEP + (ball < 2 ? 0 : UNIT * 7 / 10);
        const Vector start = {along, (ball - 1) * UNIT / 5, ball < 2 ? UNIT : UNIT * 7 / 10};
        const Vector centre = rotate(start, 2 * ball + 1, 0);
        const Vector offset = {ray.x + lens.x - centre.x, ray.y + lens.y - centre.y,
                               ray.z + lens.z - centre.z};
        if (dot(offset, offset) < BALL_RADIUS * BALL_RADIUS)
            return block_noise(offset, 10, channel) * 257;
    }
    const int64_t slope = channel == 0 ? ray.y : channel == 1 ? ray.x : ray.z;
    return (int)(WHITE / 4 + slope / 2) + 72 * block_noise(ray, 12, channel) +
           40 * block_noise(ray, 9, 0);
}

static int colour_at(const SceneCamera *camera, int frame, Vector ray, int channel) {
    const int value = light_along(camera, frame, ray, channel) * camera->gain / 256;
    return value < WHITE ? value : WHITE;
}

static int alpha_at(const WeftImage *image, int x, int y) {
    const int from_corner = 8 * (x + y) - image->width;
    return from_corner < 0 ? 0 : from_corner < 64 ? from_corner << 10 : WHITE;
}

/* The value of a component at a pixel, on a scale of 16 bits. */
static int sample_at(const SceneCamera *camera, int frame, const WeftImage *image, int component,
                     int x, int y) {
    const WeftModel model = weft_format_info(image->format)->model;
    const Vector ray = ray_at(camera, image, x, y);
    if (component == 3)
        return alpha_at(image, x, y);
    if (model == WEFT_MODEL_BAYER)
        return colour_at(camera, frame, ray, x % 2 + y % 2);
    if (model != WEFT_MODEL_YUV || component == 0)
        return colour_at(camera, frame, ray, component);
    return WHITE / 2 +
           (colour_at(camera, frame, ray, component) - colour_at(camera, frame, ray, 0)) / 4;
}

/* Signed colours in ten bits each, and coverage in the top bit. */
static uint32_t rgb210_at(const SceneCamera *camera, int frame, const WeftImage *image, int x,
                          int y) {
    uint32_t word = alpha_at(image, x, y) ? 1u << 31 : 0;
    for (int channel = 0; channel < 3; channel++)
        word |= ((uint32_t)(sample_at(camera, frame, image, channel, x, y) / 128 - 128) & 1023)
                << 10 * channel;
    return word;
}

void scene_film(const SceneCamera *camera, int frame, const WeftImage *image) {
    const WeftFormatInfo *info = weft_format_info(image->format);
    for (int index = 0; index < info->component_count; index++) {
        const WeftComponent component = info->components[index];
        const int shift_x = index ? info->chroma_shift_x : 0;
        const int shift_y = index ? info->chroma_shift_y : 0;
        for (int y = 0; y < image->height; y += 1 << shift_y) {
            uint8_t *row = image_row(image, component.plane, y >> shift_y);
            for (int x = 0; x < image->width; x += 1 << shift_x) {
                const uint32_t word =
                    info->model == WEFT_MODEL_DETAIL
                        ? rgb210_at(camera, frame, image, x, y)
                        : (uint32_t)sample_at(camera, frame, image, index, x, y) >>
                              (16 - info->depth) << info->shift;
                memcpy(row + component.offset + (x >> shift_x) * component.step, &word,
                       (size_t)info->sample_bytes);
            }
        }
    }
}
