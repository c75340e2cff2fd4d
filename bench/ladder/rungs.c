#include "rungs.h"

#include "args.h"
#include "base/util.h"
#include "ops/edges.h"

extern const GpuProgram gpu_program_classic, gpu_program_beyond;

/* clang-format off */
#define CLASSIC(entry, x, y) {&gpu_program_classic, entry, {x, y}, {x, y}}
#define TWO_ROWS(entry) {&gpu_program_classic, entry, {32, 8}, {32, 16}}
#define WORDS(entry, rows) {&gpu_program_beyond, entry, {32, 8}, {128, 8 * (rows)}}
#define WALK(entry) {&gpu_program_beyond, entry, {WALK_LANES, 1}, {STRIP_PIXELS, 0}}

#define PLAIN(x, y) \
    {CLASSIC("gray_plain", x, y), CLASSIC("blur_plain", x, y), CLASSIC("sobel_plain", x, y)}
#define BETWEEN_PLAIN(blur) {CLASSIC("gray_plain", 32, 4), blur, CLASSIC("sobel_plain", 32, 4)}
#define BETWEEN_READ_ONLY(blur, y) \
    {CLASSIC("gray_read_only", 32, y), blur, CLASSIC("sobel_read_only", 32, y)}
#define BETWEEN_WORDS(blur) {WORDS("gray_words", 1), blur, WORDS("sobel_words", 1)}

const Rung rungs[] = {
    {"1", "three plain kernels, 8x8 blocks", PLAIN(8, 8)},
    {"2a", "32x2 blocks", PLAIN(32, 2)},
    {"2b", "32x4 blocks", PLAIN(32, 4)},
    {"3", "a register limit", BETWEEN_PLAIN(CLASSIC("blur_limited", 32, 4))},
    {"4", "a shared-memory tile", BETWEEN_PLAIN(CLASSIC("blur_tiled", 32, 8))},
    {"5", "read-only loads", BETWEEN_READ_ONLY(CLASSIC("blur_read_only", 32, 8), 4)},
    {"6", "the separable filter", BETWEEN_READ_ONLY(CLASSIC("blur_separable", 32, 8), 4)},
    {"7", "two rows a thread", BETWEEN_READ_ONLY(TWO_ROWS("blur_two_rows"), 4)},
    {"8", "floats, 32x8 blocks", BETWEEN_READ_ONLY(TWO_ROWS("blur_float"), 8)},
    {"9", "grey and Sobel on words", BETWEEN_WORDS(TWO_ROWS("blur_float"))},
    {"10", "the blur on words", BETWEEN_WORDS(WORDS("blur_words", PACKED_BLUR_ROWS))},
    {"11", "one kernel, walking in registers", {WALK("walk")}},
    {"12", "loads further ahead", {WALK("walk_ahead")}},
    {"13", "bands meet head-on", {WALK("walk_head_on")}},
    {"14", "shared-memory tiles: weft_edges", {{0}}},
    {0},
};
/* clang-format on */

static void pass_shape(const void *untyped, KernelShape *shape) {
    const LadderArgs *args = untyped;
    shape->blocks[0] = DIVIDE_UP(args->picture.width, args->tile[0]);
    shape->blocks[1] = DIVIDE_UP(args->picture.height, args->tile[1]);
    shape->threads[0] = args->threads[0];
    shape->threads[1] = args->threads[1];
}

static void pass_queue(WeftDevice *device, const Pass *pass, const WeftImage *source,
                       const WeftImage *target) {
    LadderArgs args = {.picture = {.width = source->width,
                                   .height = source->height,
                                   .source_stride = (u32)source->planes[0].stride,
                                   .target_stride = (u32)target->planes[0].stride,
                                   .pixel = PIXEL_RGBA,
                                   .blur = true,
                                   .sobel = true},
                       .threads = {pass->threads[0], pass->threads[1]},
                       .tile = {pass->tile[0], pass->tile[1]}};
    if (!args.tile[1])
        args.tile[1] = band_height(&args.picture);
    const Kernel kernel = {pass->entry, 2, sizeof args, pass_shape, {NULL}, pass->program};
    const DeviceRef buffers[] = {plane_ref(source, 0), plane_ref(target, 0)};
    device_launch(device, &kernel, buffers, &args);
}

void rung_queue(WeftDevice *device, const Rung *rung, const Stages *stages) {
    if (rung_kernels(rung) == 3) {
        pass_queue(device, &rung->passes[0], &stages->source, &stages->gray);
        pass_queue(device, &rung->passes[1], &stages->gray, &stages->blurred);
        pass_queue(device, &rung->passes[2], &stages->blurred, &stages->edges);
    } else if (rung->passes[0].entry) {
        pass_queue(device, &rung->passes[0], &stages->source, &stages->edges);
    } else {
        edges_queue(device, &stages->source, &stages->edges, true, true, WEFT_BORDER_CLAMP);
    }
}
