/* Joining the patches. Averaging them would blur, so each pixel takes one: that which is most like
 * the mean of all that lie on it. Colours are then matched as in Poisson image editing (Perez et
 * al., 2003), which keeps the patches' gradients and meets the seen pixels. */
#include "base/util.h"
#include "stitch/fill_sketch.h"

enum { CORNERS = 4, SWEEPS = 40 };

#define OVER_RELAXATION 1.7f

/* One of the patches that lie on a pixel. */
typedef struct Choice {
    const NodePatch *patch;
    int offset; /* from the pixel's index to that of its source */
    int x, y, weight;
} Choice;

/* A pixel whose colour is solved for. */
typedef struct Unknown {
    int at, neighbours[4], count;
    float gradients;
} Unknown;

static const int side_x[] = {-1, 1, 0, 0}, side_y[] = {0, 0, -1, 1};

static int list_choices(const Sketch *sketch, const NodePatch *patches, int x, int y,
                        Choice choices[CORNERS]) {
    int count = 0;
    for (int corner = 0; corner < CORNERS; corner++) {
        const int column = x / NODE_SPACING + corner % 2, row = y / NODE_SPACING + corner / 2;
        const NodePatch *patch =
            &patches[row * node_columns(sketch) + column % node_columns(sketch)];
        const int across = patch->x - column * NODE_SPACING, down = patch->y - row * NODE_SPACING;
        if (patch->x)
            choices[count++] =
                (Choice){patch, down * sketch->width + across, across, down,
                         patch_weight(x - column * NODE_SPACING, y - row * NODE_SPACING)};
    }
    return count;
}

/* Adds how far each choice is from what is seen, or from their mean, at a pixel near `at`. */
static void add_errors(const Sketch *sketch, const Choice *choices, int count, int at, int across,
                       int down, int errors[CORNERS]) {
    const int near = sketch_index(sketch, at % sketch->width + across, at / sketch->width + down);
    for (int component = 0; near != NO_INDEX && component < sketch->components; component++) {
        const u16 *colors = sketch->colors[component];
        int values[CORNERS], sum = 0, total = 0;
        for (int index = 0; index < count; index++) {
            values[index] = colors[at + choices[index].offset + down * sketch->width + across] +
                            choices[index].patch->biases[component];
            sum += values[index] * choices[index].weight;
            total += choices[index].weight;
        }
        const int wanted = sketch->kinds[near] == PIXEL_SEEN ? colors[near] : sum / MAX(total, 1);
        for (int index = 0; index < count; index++)
            errors[index] += abs(values[index] - wanted);
    }
}

static void choose_patch(const Sketch *sketch, const NodePatch *patches, int at,
                         SketchPixel *pixel) {
    Choice choices[CORNERS];
    const int count =
        list_choices(sketch, patches, at % sketch->width, at / sketch->width, choices);
    int errors[CORNERS] = {1, 1, 1, 1}, best = 0;
    if (!count)
        return;
    for (int near = 0; near < 9; near++)
        add_errors(sketch, choices, count, at, near % 3 - 1, near / 3 - 1, errors);
    for (int index = 1; index < count; index++)
        if ((i64)errors[index] * choices[best].weight < (i64)errors[best] * choices[index].weight)
            best = index;
    pixel->offset[0] = (i16)choices[best].x;
    pixel->offset[1] = (i16)choices[best].y;
    pixel->texture = sketch->textures[at];
    for (int component = 0; component < sketch->components; component++)
        pixel->corrections[component] = (i16)(choices[best].patch->biases[component] / 2);
}

static bool has_offset(const SketchPixel *pixel) {
    return pixel->offset[0] || pixel->offset[1];
}

static int source_of_pixel(const Sketch *sketch, const SketchPixel *pixels, int at) {
    return at + pixels[at].offset[1] * sketch->width + pixels[at].offset[0];
}

/* Between two pixels, the gradient is the mean of those of their patches. */
static void set_up(const Sketch *sketch, const SketchPixel *pixels, const u16 *colors,
                   Unknown *unknown) {
    const int at = unknown->at, own = source_of_pixel(sketch, pixels, at);
    *unknown = (Unknown){.at = at};
    for (int side = 0; side < 4; side++) {
        const int near = sketch_index(sketch, at % sketch->width + side_x[side],
                                      at / sketch->width + side_y[side]);
        if (near == NO_INDEX || !has_offset(&pixels[near]))
            continue;
        const int step = side_y[side] * sketch->width + side_x[side];
        const int other = source_of_pixel(sketch, pixels, near);
        unknown->gradients +=
            0.5f * (float)(colors[own] - colors[own + step] + colors[other - step] - colors[other]);
        unknown->neighbours[unknown->count++] = near;
    }
}

static void match_colors(const Sketch *sketch, int component, Unknown *unknowns, int count,
                         float *values, SketchPixel *pixels) {
    const u16 *colors = sketch->colors[component];
    for (int at = 0; at < sketch->width * sketch->height; at++)
        values[at] = (float)colors[at];
    for (Unknown *unknown = unknowns; unknown < unknowns + count; unknown++) {
        set_up(sketch, pixels, colors, unknown);
        values[unknown->at] = (float)(colors[source_of_pixel(sketch, pixels, unknown->at)] +
                                      2 * pixels[unknown->at].corrections[component]);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (const Unknown *unknown = unknowns; unknown < unknowns + count; unknown++) {
            float sum = unknown->gradients;
            for (int index = 0; index < unknown->count; index++)
                sum += values[unknown->neighbours[index]];
            if (unknown->count)
                values[unknown->at] +=
                    OVER_RELAXATION * (sum / (float)unknown->count - values[unknown->at]);
        }
    for (int at = 0; at < sketch->width * sketch->height; at++) {
        const int copied =
            has_offset(&pixels[at]) ? colors[source_of_pixel(sketch, pixels, at)] : 0;
        pixels[at].corrections[component] = (i16)(((int)CLAMP(values[at], 0, 65535) - copied) / 2);
    }
}

static bool touches_texture(const Sketch *sketch, int at) {
    for (int near = 0; near < 9; near++) {
        const int other = sketch_index(sketch, at % sketch->width + near % 3 - 1,
                                       at / sketch->width + near / 3 - 1);
        if (other != NO_INDEX && sketch->textures[other])
            return true;
    }
    return false;
}

bool sketch_join(const Sketch *sketch, const NodePatch *patches, SketchPixel *pixels) {
    const int area = sketch->width * sketch->height;
    int count = 0;
    for (int at = 0; at < area; at++) {
        const bool is_seen = sketch->kinds[at] == PIXEL_SEEN;
        if (is_seen ? touches_texture(sketch, at) : sketch->textures[at])
            choose_patch(sketch, patches, at, &pixels[at]);
        /* A gap that is too narrow to show in the sketch takes the colour round it. */
        if (is_seen)
            pixels[at].texture = FULL_TEXTURE;
        count += !is_seen && has_offset(&pixels[at]);
    }
    Unknown *unknowns = calloc((size_t)count + 1, sizeof *unknowns);
    float *values = calloc((size_t)area + 1, sizeof *values);
    const bool has_memory = unknowns && values;
    /* In the order of a chessboard's two colours, no step waits for the one before. */
    for (int color = 0, index = 0; has_memory && color < 2; color++)
        for (int y = 0; y < sketch->height; y++)
            for (int at = y * sketch->width + (y + color) % 2; at < (y + 1) * sketch->width;
                 at += 2)
                if (sketch->kinds[at] != PIXEL_SEEN && has_offset(&pixels[at]))
                    unknowns[index++].at = at;
    for (int component = 0; has_memory && component < sketch->components; component++)
        match_colors(sketch, component, unknowns, count, values, pixels);
    free(unknowns);
    free(values);
    return has_memory;
}
