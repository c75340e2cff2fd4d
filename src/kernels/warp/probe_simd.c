/* Probes' squares are at most 16 samples wide, so these are 16-byte vectors at every level. */
#include "kernels/warp/gains_simd.h"

enum { PROBES_AHEAD = 32, BATCH = POINT_BATCH };

typedef u64 Halves __attribute__((vector_size(16)));
typedef u32 Quarters __attribute__((vector_size(16)));

/* A camera's planes, held in registers for a batch of its probes. */
typedef struct Planes {
    const u8 *corners[3];
    i64 strides[3];
} Planes;

INLINE Halves add_bytes(Halves bytes) {
#ifdef X86
    return (Halves)_mm_sad_epu8((__m128i)bytes, _mm_setzero_si128());
#else
    return (Halves)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)bytes)));
#endif
}

/* The bytes are loaded as an integer, since a partial vector load would go through the stack and
 * stall. */
INLINE u64 load_row(const u8 *corner, i64 stride, i32 bytes, i32 row, i32 rows) {
    u64 whole = 0;
    if (row < rows)
        memcpy(&whole, corner + row * stride, (size_t)bytes);
    return whole;
}

/* Adds up `rows` rows of at most 16 bytes. With `odd`, the odd bytes are added apart. */
INLINE u32 add_rows(const u8 *corner, i64 stride, i32 bytes, i32 rows, u32 *odd) {
    Halves all = {0}, odds = {0};
    for (i32 row = 0; row < rows; row += 16 / imax(bytes, 4)) {
#define ROW(down) load_row(corner, stride, bytes, row + (down), rows)
        Halves some;
        if (bytes == 16)
            memcpy(&some, corner + row * stride, sizeof some);
        else if (bytes == 8)
            some = (Halves){ROW(0), ROW(1)};
        else
            some = (Halves)(Quarters){(u32)ROW(0), (u32)ROW(1), (u32)ROW(2), (u32)ROW(3)};
        all += add_bytes(some);
        odds += add_bytes(some & 0xff00ff00ff00ff00u);
    }
    if (odd)
        *odd = (u32)(odds[0] + odds[1]);
    return (u32)(all[0] + all[1]) - (odd ? *odd : 0);
}

INLINE const u8 *corner_of(const Planes *planes, i32 chroma_step, const Probe *probe,
                           i32 component) {
    return planes->corners[component] + (probe->y >> (component > 0)) * planes->strides[component] +
           (component ? probe->x / 2 * chroma_step : probe->x);
}

INLINE void sum_420(const Planes *planes, i32 chroma_step, const Probe *probe, i32 side,
                    u32 sums[3][BATCH], i32 at) {
    sums[0][at] =
        add_rows(corner_of(planes, chroma_step, probe, 0), planes->strides[0], side, side, NULL);
    for (i32 component = 1; component < 3; component += chroma_step)
        sums[component][at] =
            add_rows(corner_of(planes, chroma_step, probe, component), planes->strides[component],
                     side / 2 * chroma_step, side / 2, chroma_step == 2 ? &sums[2][at] : NULL);
}

INLINE void ask_for(const Planes *planes, i32 chroma_step, const Probe *probe) {
    for (i32 component = 0; component < 4 - chroma_step; component++) {
        const u8 *corner = corner_of(planes, chroma_step, probe, component);
        for (i32 row = 0; row < 1 << probe->size_log2 >> (component > 0); row++)
            __builtin_prefetch(corner + row * planes->strides[component], 0, 2);
    }
}

INLINE void read_batch(const KernelCall *call, const ProbeArgs args, const WarpCamera *camera,
                       const Probe *probes, i32 count, i32 means[3][BATCH]) {
    GainBatch gains;
    i32 least_penalties[BATCH] = {0};
    clear_gains(&gains);
    for (i32 at = 0; at < count && !args.raw; at++) {
        look_up_radial(&camera->color, probes[at].radius, at, &gains);
        least_penalties[at] = probes[at].depth == BENT_OUT ? MOST_PENALTY : 0;
    }
    for (i32 at = 0; at < count && !args.raw && camera->color.has_levels; at++)
        gains.levels[at] = probe_level(camera, probes[at]);
    u32 words[3][BATCH];
    for (i32 first = 0; first < count; first += LANES32) {
        vi32 color[3];
        for (i32 component = 0; component < 3; component++)
            color[component] = (vi32)vload(means[component] + first);
        const TableGains table = load_gains(&gains, first);
        const vi32 penalty =
            max_i32(load_words(&gains.radial, 3, first), (vi32)vload(least_penalties + first));
        const Reading reading =
            args.raw ? raw_reading(color)
                     : corrected_reading(&camera->color, args.source, table, penalty, color);
        vstore(words[0] + first, reading.words[0]);
        vstore(words[1] + first, reading.words[1]);
        vstore(words[2] + first, reading.cell);
    }
    for (i32 at = 0; at < count; at++)
        probe_write(args, probes[at].cell, words[0][at], words[1][at], words[2][at],
                    (i16 *)call->buffers[PROBE_COLORS], (u32 *)call->buffers[PROBE_CELLS]);
}

/* Takes probes while they are one camera's, and returns how many. */
INLINE i32 probe_batch(const KernelCall *call, const ProbeArgs args, const Probe *probes,
                       i32 left) {
    const WarpCamera *camera = (const WarpCamera *)call->buffers[PROBE_CAMERAS] + probes->camera;
    const i32 chroma_step = args.source.steps[1];
    i16 *colors = (i16 *)call->buffers[PROBE_COLORS];
    Planes planes;
    for (i32 component = 0; component < 3; component++) {
        planes.corners[component] = call->buffers[PROBE_FRAMES] + camera->components[component];
        planes.strides[component] = camera->strides[component];
    }
    u32 sums[3][BATCH] = {0};
    i32 means[3][BATCH], sizes[BATCH], count = 0;
    for (i32 at = 0; at < BATCH; at++)
        sizes[at] = 1;
    for (; count < imin(left, BATCH) && probes[count].camera == probes->camera; count++) {
        const Probe *probe = &probes[count], *later = &probes[imin(count + PROBES_AHEAD, left - 1)];
        if (count % 2 == 0 && later->camera == probe->camera)
            ask_for(&planes, chroma_step, later);
        __builtin_prefetch(colors + 4 * (i64)probe->cell, 1);
        if (probe->size_log2 == 3)
            sum_420(&planes, chroma_step, probe, 8, sums, count);
        else if (probe->size_log2 == 4)
            sum_420(&planes, chroma_step, probe, 16, sums, count);
        else if (probe->size_log2 == 2)
            sum_420(&planes, chroma_step, probe, 4, sums, count);
        else
            sum_420(&planes, chroma_step, probe, 2, sums, count);
        sizes[count] = probe->size_log2;
    }
    for (i32 component = 0; component < 3; component++)
        for (i32 at = 0; at < BATCH; at++)
            means[component][at] =
                probe_mean(args.source, sizes[at], component, sums[component][at]);
    read_batch(call, args, camera, probes, count, means);
    return count;
}

INLINE void probe_420(const KernelCall *call, int job, i32 chroma_step) {
    const ProbeArgs *given = call->args;
    const ProbeArgs args = {{3, 8, 1, 1, {1, chroma_step}}, given->count, given->raw};
    const Probe *probes = (const Probe *)call->buffers[PROBE_LIST];
    const i32 end = imin((job + 1) * PROBES_A_JOB, args.count);
    for (i32 at = job * PROBES_A_JOB; at < end;)
        at += probe_batch(call, args, probes + at, end - at);
}

void SIMD_NAME(probe)(const KernelCall *call, int job) {
    const SourceLayout *layout = &((const ProbeArgs *)call->args)->source;
    if (layout->bits != 8 || !layout->shift_y)
        probe_scalar(call, job);
    else if (layout->steps[1] == 2)
        probe_420(call, job, 2);
    else
        probe_420(call, job, 1);
}
