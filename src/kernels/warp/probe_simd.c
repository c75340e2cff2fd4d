/* Probes' squares are at most 16 samples wide, so these are 16-byte vectors at every level. */
#include "kernels/warp/interleave.h"

#include "kernels/warp/gains_simd.h"
#include "kernels/warp/words_simd.h"

enum { PROBES_AHEAD = 32, BATCH = POINT_BATCH };

/* A camera's planes, held in registers for a batch of its probes. */
typedef struct Planes {
    const u8 *corners[3];
    i64 strides[3];
} Planes;

INLINE SliceHalves add_bytes(SliceHalves bytes) {
#ifdef X86
    return (SliceHalves)_mm_sad_epu8((__m128i)bytes, _mm_setzero_si128());
#else
    return (SliceHalves)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)bytes)));
#endif
}

/* The bytes are loaded as an integer, since a partial vector load would go through the stack and
 * stall. */
INLINE u64 load_row(const u8 *corner, i64 stride, i32 bytes, i32 row, i32 rows) {
    u64 whole = 0;
    if (row < rows)
        memcpy(&whole, corner + row * stride, (size_t)imin(bytes, sizeof whole));
    return whole;
}

/* Loads as many rows of at most 16 bytes as fit, from `row` on. */
INLINE SliceHalves load_rows(const u8 *corner, i64 stride, i32 bytes, i32 row, i32 rows) {
#define ROW(down) load_row(corner, stride, bytes, row + (down), rows)
    SliceHalves some;
    if (bytes == 16)
        memcpy(&some, corner + row * stride, sizeof some);
    else if (bytes == 8 && row + 1 < rows)
        some = (SliceHalves)load_halves(corner + row * stride, corner + (row + 1) * stride);
    else if (bytes == 8)
        some = (SliceHalves){ROW(0)};
    else
        some = (SliceHalves)(SliceLanes){(u32)ROW(0), (u32)ROW(1), (u32)ROW(2), (u32)ROW(3)};
    return some;
}

/* Adds up `rows` rows of bytes. With `odd`, the odd bytes are added apart. */
INLINE u32 add_byte_rows(const u8 *corner, i64 stride, i32 bytes, i32 rows, u32 *odd) {
    SliceHalves all = {0}, odds = {0};
    for (i32 row = 0; row < rows; row += 16 / imax(bytes, 4)) {
        const SliceHalves some = load_rows(corner, stride, bytes, row, rows);
        all += add_bytes(some);
        odds += add_bytes(some & 0xff00ff00ff00ff00u);
    }
    const SliceHalves both = odd ? (all - odds) | odds << 32 : all;
    const SliceLanes sums = (SliceLanes)(both + __builtin_shufflevector(both, both, 1, 0));
    if (odd)
        *odd = sums[1];
    return sums[0];
}

/* The same for words, whose rows may have up to 32 bytes. */
INLINE u32 add_word_rows(const u8 *corner, i64 stride, i32 bytes, i32 rows, u32 *odd) {
    SliceLanes all = {0}, odds = {0};
    for (i32 left = 0; left < bytes; left += 16)
        for (i32 row = 0; row < rows; row += 16 / iclamp(bytes, 4, 16)) {
            const SliceLanes some =
                (SliceLanes)load_rows(corner + left, stride, imin(bytes, 16), row, rows);
            all += some;
            odds += some >> 16;
        }
    const SliceLanes evens = all - (odds << 16);
    SliceLanes sums = __builtin_shufflevector(evens, odds, 0, 4, 1, 5) +
                      __builtin_shufflevector(evens, odds, 2, 6, 3, 7);
    sums += __builtin_shufflevector(sums, sums, 2, 3, 0, 1);
    if (odd)
        *odd = sums[1];
    return odd ? sums[0] : sums[0] + sums[1];
}

INLINE bool chroma_alternates(const SourceLayout layout) {
    return layout.steps[1] > layout.steps[0];
}

INLINE const u8 *corner_of(const Planes *planes, const SourceLayout layout, const Probe *probe,
                           i32 component) {
    const i32 chroma = component > 0;
    return planes->corners[component] + (probe->y >> chroma) * planes->strides[component] +
           (probe->x >> chroma) * layout.steps[chroma];
}

INLINE void sum_420(const Planes *planes, const SourceLayout layout, const Probe *probe, i32 side,
                    u32 sums[3][BATCH], i32 at) {
    FULL_UNROLL
    for (i32 component = 0; component < 3 - chroma_alternates(layout); component++) {
        const i32 chroma = component > 0, rows = side >> chroma;
        sums[component][at] = (layout.bits == 8 ? add_byte_rows : add_word_rows)(
            corner_of(planes, layout, probe, component), planes->strides[component],
            rows * layout.steps[chroma], rows,
            chroma && chroma_alternates(layout) ? &sums[2][at] : NULL);
    }
}

/* Adds up a square of a frame that is not subsampled, such as a photo. */
INLINE void sum_444(const Planes *planes, const SourceLayout layout, const Probe *probe, i32 side,
                    u32 sums[3][BATCH], i32 at) {
    for (i32 component = 0; component < 3; component++) {
        const i64 stride = planes->strides[component], step = layout.steps[component > 0];
        const u8 *row = planes->corners[component] + probe->y * stride + probe->x * step;
        u32 sum = 0;
        for (i32 y = 0; y < side; y++, row += stride)
            for (i32 x = 0; x < side; x++)
                sum += read_sample(layout, row + x * step);
        sums[component][at] = sum;
    }
}

/* Asks for the lines in which a usual square's rows end. Its neighbour has brought the others. */
INLINE void ask_for(const Planes *planes, const SourceLayout layout, const Probe *probe) {
    enum { SIDE = 8 };
    FULL_UNROLL
    for (i32 component = 0; component < 3 - chroma_alternates(layout); component++) {
        const i32 side = SIDE >> (component > 0);
        const u8 *end =
            corner_of(planes, layout, probe, component) + (side - 1) * layout.steps[component > 0];
        FULL_UNROLL
        for (i32 row = 0; row < side; row++)
            __builtin_prefetch(end + row * planes->strides[component], 0, 3);
    }
}

/* The gains at a batch of probes, and what a seam pays there by its radius. */
typedef struct ProbeGains {
    float fields[FIELDS][BATCH];
    i32 penalties[BATCH];
    /* Unless this is NULL, those are that camera's, and the same at every probe. */
    const WarpCamera *even_camera;
    i32 least_penalties[BATCH]; /* These hold at any radius. */
} ProbeGains;

static void find_probe_gains(const WarpCamera *camera, const Probe *probes, i32 count,
                             ProbeGains *found) {
    const CameraColor *color = &camera->color;
    if (found->even_camera == camera)
        return;
    found->even_camera = has_even_gains(color) ? camera : NULL;
    if (found->even_camera) {
        find_even_gains(color, found->fields);
        for (i32 at = 0; at < BATCH; at++)
            found->penalties[at] = color->radial[0][3];
        return;
    }
    GainBatch gains;
    clear_gains(&gains);
    for (i32 at = 0; at < count; at++)
        look_up_radial(color, probes[at].radius, at, &gains);
    for (i32 at = 0; at < count && color->has_levels; at++)
        gains.levels[at] = probe_level(camera, probes[at]);
    find_batch_gains(color, &gains, found->fields);
    for (i32 first = 0; first < BATCH; first += LANES32)
        vstore(found->penalties + first, load_words(&gains.radial, 3, first));
}

static void read_batch(const KernelCall *call, const WarpCamera *camera, const Probe *probes,
                       i32 count, i32 means[3][BATCH], ProbeGains *gains) {
    const ProbeArgs args = *(const ProbeArgs *)call->args;
    i16 *colors = (i16 *)call->buffers[PROBE_COLORS];
    u32 *cells = (u32 *)call->buffers[PROBE_CELLS];
    if (!args.raw)
        find_probe_gains(camera, probes, count, gains);
    u32 words[3][BATCH];
    for (i32 first = 0; first < count; first += LANES32) {
        vi32 color[3];
        for (i32 component = 0; component < 3; component++)
            color[component] = load_i32(means[component] + first);
        Fields fields;
        FULL_UNROLL
        for (i32 field = 0; field < FIELDS; field++)
            fields.of[field] = (Floats)vload(gains->fields[field] + first);
        const Reading reading =
            args.raw ? raw_reading(color)
                     : reading_by_fields(&camera->color, args.source, fields,
                                         max_i32(load_i32(gains->penalties + first),
                                                 load_i32(gains->least_penalties + first)),
                                         color);
        vstore(words[0] + first, reading.words[0]);
        vstore(words[1] + first, reading.words[1]);
        vstore(words[2] + first, reading.cell);
    }
    for (i32 at = 0; at < count; at++)
        probe_write(args, probes[at].cell, words[0][at], words[1][at], words[2][at], colors, cells);
}

/* Takes probes while they are one camera's, and returns how many. */
INLINE i32 probe_batch(const KernelCall *call, const ProbeArgs args, const Probe *probes, i32 left,
                       ProbeGains *gains) {
    const WarpCamera *camera = (const WarpCamera *)call->buffers[PROBE_CAMERAS] + probes->camera;
    i16 *colors = (i16 *)call->buffers[PROBE_COLORS];
    Planes planes;
    for (i32 component = 0; component < 3; component++) {
        planes.corners[component] = call->buffers[PROBE_FRAMES] + camera->components[component];
        planes.strides[component] = camera->strides[component];
    }
    u32 sums[3][BATCH];
    for (i32 component = 0; component < 3; component++)
        clear_batch((i32 *)sums[component]);
    i32 means[3][BATCH], sizes[BATCH], count = 0;
    for (i32 at = 0; at < BATCH; at++)
        sizes[at] = 1;
    for (; count < imin(left, BATCH) && probes[count].camera == probes->camera; count++) {
        const Probe *probe = &probes[count], *later = &probes[imin(count + PROBES_AHEAD, left - 1)];
        if (args.source.shift_y && count % 2 == 0 && later->camera == probe->camera)
            ask_for(&planes, args.source, later);
        __builtin_prefetch(colors + 4 * (i64)probe->cell, 1);
        if (!args.source.shift_y && probe->size_log2 == 2)
            sum_444(&planes, args.source, probe, 4, sums, count);
        else if (!args.source.shift_y)
            sum_444(&planes, args.source, probe, 1 << probe->size_log2, sums, count);
        else if (probe->size_log2 == 3)
            sum_420(&planes, args.source, probe, 8, sums, count);
        else if (probe->size_log2 == 4)
            sum_420(&planes, args.source, probe, 16, sums, count);
        else if (probe->size_log2 == 2)
            sum_420(&planes, args.source, probe, 4, sums, count);
        else
            sum_420(&planes, args.source, probe, 2, sums, count);
        sizes[count] = probe->size_log2;
        gains->least_penalties[count] = probe->depth == BENT_OUT ? MOST_PENALTY : 0;
    }
    for (i32 component = 0; component < 3; component++)
        for (i32 at = 0; at < BATCH; at++)
            means[component][at] =
                probe_mean(args.source, sizes[at], component, sums[component][at]);
    read_batch(call, camera, probes, count, means, gains);
    return count;
}

/* The layout is the call's own, as a constant. */
INLINE void probe_as(const KernelCall *call, int job, const SourceLayout layout) {
    const ProbeArgs *given = call->args;
    const ProbeArgs args = {layout, given->count, given->raw};
    const Probe *probes = (const Probe *)call->buffers[PROBE_LIST];
    const i32 end = imin((job + 1) * PROBES_A_JOB, args.count);
    ProbeGains gains = {0};
    for (i32 at = job * PROBES_A_JOB; at < end;)
        at += probe_batch(call, args, probes + at, end - at, &gains);
}

void SIMD_NAME(probe)(const KernelCall *call, int job) {
    const SourceLayout *layout = &((const ProbeArgs *)call->args)->source;
    const i32 step = layout->steps[0];
    const bool is_packed = layout->components == 3 && layout->bits == 8 && !layout->shift_x &&
                           !layout->shift_y && layout->steps[1] == step;
    if (is_packed && step == 3)
        probe_as(call, job, (SourceLayout){3, 8, 0, 0, {3, 3}});
    else if (is_packed && step == 4)
        probe_as(call, job, (SourceLayout){3, 8, 0, 0, {4, 4}});
    else if (!layout->shift_y)
        probe_scalar(call, job);
    else if (layout->bits == 8 && chroma_alternates(*layout))
        probe_as(call, job, (SourceLayout){3, 8, 1, 1, {1, 2}});
    else if (layout->bits == 8)
        probe_as(call, job, (SourceLayout){3, 8, 1, 1, {1, 1}});
    else if (chroma_alternates(*layout))
        probe_as(call, job, (SourceLayout){3, 16, 1, 1, {2, 4}});
    else
        probe_as(call, job, (SourceLayout){3, layout->bits == 10 ? 10 : 16, 1, 1, {2, 2}});
}
