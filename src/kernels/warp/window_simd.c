/* Bilinear bytes without a gather. Where the picture is not shrunk much, all the taps of 4x4
 * samples lie in a window of 8 rows of 16 bytes, and AVX-512 VBMI picks them with one permutation.
 */
#include "kernels/warp/tile_simd.h"

#if VECTOR_BYTES == 64

#define VBMI __attribute__((target("avx512vbmi")))

enum { SIDE = 4, WINDOW_ROWS = 8, WINDOW_BYTES = 16 };

/* Which of a block's samples is lowest along one axis, and by how much another may undercut it. */
typedef struct Lowest {
    i32 lane, slack;
} Lowest;

/* Returns whether every block's taps stay within `room` samples, from bounds on the mesh's slopes.
 */
static bool find_lowest(const i32 *terms, i32 half_width, i32 half_height, i32 room,
                        Lowest *lowest) {
    const i64 u = half_width, v = half_height;
    i64 size[9];
    for (i32 term = 0; term < 9; term++)
        size[term] = terms[term] < 0 ? -(i64)terms[term] : terms[term];
    const i64 across_varies =
        2 * u * (size[2] + v * (size[5] + v * size[8])) + v * (size[4] + v * size[7]);
    const i64 down_varies =
        2 * v * (size[6] + u * (size[7] + u * size[8])) + u * (size[4] + u * size[5]);
    const i64 against = (across_varies > size[1] ? across_varies - size[1] : 0) +
                        (down_varies > size[3] ? down_varies - size[3] : 0);
    const i64 slack = ((SIDE - 1) * against >> FIXED_SHIFT) + 1;
    const i64 span = (SIDE - 1) * (size[1] + across_varies + size[3] + down_varies) >> FIXED_SHIFT;
    *lowest = (Lowest){(SIDE - 1) * ((terms[1] < 0) + SIDE * (terms[3] < 0)), (i32)slack};
    return slack + span < (room - 2) * PHASES;
}

/* A quadratic's value, and its first and second differences from one block to the next. */
typedef struct Walk {
    vu32 value, step, bend;
} Walk;

INLINE Walk begin_walk(vu32 constant, vu32 linear, vu32 square, vu32 at) {
    return (Walk){constant + at * (linear + at * square),
                  SIDE * (linear + (2 * at + SIDE) * square), 2 * SIDE * SIDE * square};
}

INLINE void advance(Walk *walk) {
    walk->value += walk->step;
    walk->step += walk->bend;
}

/* One coordinate, counted from the source box, in each lane's high word. Its walk down a column of
 * blocks has three parts, and each of them walks along the row. */
INLINE void begin_axis(const Mesh *mesh, i32 axis, vu32 u, vu32 v, Walk parts[3]) {
    const u32 *terms = (const u32 *)mesh->terms[axis];
    const i32 from = mesh->origin[axis] - (axis ? mesh->source.y : mesh->source.x) * PHASES;
    const vu32 none = {0}, scale = none + (1 << (16 - FIXED_SHIFT));
    Walk powers[3]; /* of u */
    for (i32 m = 0; m < 3; m++)
        powers[m] = begin_walk(scale * terms[m], scale * terms[3 + m], scale * terms[6 + m], v);
    powers[0].value += (u32)from << 16;
    parts[0] = begin_walk(powers[0].value, powers[1].value, powers[2].value, u);
    parts[1] = begin_walk(powers[0].step, powers[1].step, powers[2].step, u);
    parts[2] = begin_walk(powers[0].bend, powers[1].bend, powers[2].bend, u);
}

INLINE __m512i four_rows(const u8 *first, i64 stride) {
#define ROW(row) _mm_loadu_si128((const __m128i *)(first + (row)*stride))
    __m512i rows = _mm512_broadcast_i32x4(ROW(0));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x00f0, ROW(1));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x0f00, ROW(2));
    return _mm512_mask_broadcast_i32x4(rows, 0xf000, ROW(3));
}

/* Every lane's bytes, picked from that lane: `picks` has an index, 0 to 3, in each byte. */
INLINE vu8 within_lanes(vu16 lanes, u32 picks) {
    const vu32 starts = (lane_numbers() & 3) * 0x04040404;
    return (vu8)_mm512_shuffle_epi8((__m512i)lanes, (__m512i)(starts + picks));
}

INLINE void store_block(i32 *to, i32 width, vi32 block) {
    _mm_store_si128((__m128i *)to, _mm512_castsi512_si128((__m512i)block));
    _mm_store_si128((__m128i *)(to + width), _mm512_extracti32x4_epi32((__m512i)block, 1));
    _mm_store_si128((__m128i *)(to + 2 * width), _mm512_extracti32x4_epi32((__m512i)block, 2));
    _mm_store_si128((__m128i *)(to + 3 * width), _mm512_extracti32x4_epi32((__m512i)block, 3));
}

/* `coordinates` has x and y in each lane's words, counted from the window's corner. */
VBMI INLINE void warp_square(const WindowPlanes *planes, i32 step, i32 count, i64 corner,
                             vu16 coordinates, i32 at, i32 width) {
    const vi16 pitches = (vi16)((vu32){0} + (u32)(step | WINDOW_BYTES << 16));
    const vu8 first_taps =
        within_lanes((vu16)dot_pairs_i16((vi16)(coordinates >> PHASE_BITS), pitches), 0);
    const u32 square = (u32)(step << 8 | WINDOW_BYTES << 16 | (WINDOW_BYTES + step) << 24);
    /* Weights are negated, so that PHASES fits a byte: phase - PHASES, then -phase. */
    const vu32 across_bits = ((vu32)within_lanes(coordinates, 0) & 0x7f7f7f7f) ^ 0xff80ff80;
    const vi8 across = (vi8)across_bits + (vi8)((vu32){0} + 0x01000100);
    const vu32 down_bits = ((vu32)within_lanes(coordinates, 0x02020202) & 0x007f007f) ^ 0xffffff80;
    const vi16 down = (vi16)(down_bits + 0x10000);
    for (i32 index = 0; index < count; index++) {
        const u8 *window = planes->bases[step == 1 ? index : 0] + corner;
        const vu32 picks = (vu32)first_taps + (square + (step == 2 && index ? 0x01010101 : 0));
        const vu8 taps =
            (vu8)_mm512_permutex2var_epi8(four_rows(window, planes->stride), (__m512i)picks,
                                          four_rows(window + 4 * planes->stride, planes->stride));
        store_block(planes->values[index] + at, width,
                    (dot_pairs_i16(dot_pairs_u8(taps, across), down) + 32) >> 6);
    }
}

/* For each block, column by column: its window, and its samples' coordinates within that. */
typedef struct Windows {
    vu16 coordinates[TILE_PIXELS / LANES32];
    u32 corners[TILE_PIXELS / LANES32];
} Windows;

static void find_windows(const Mesh *mesh, i32 width, i32 height, const Lowest lowest[2],
                         Lookahead *ahead, Windows *windows) {
    const vu32 u = (lane_numbers() & 3) - (u32)(width / 2);
    const vu32 v = (lane_numbers() >> 2) - (u32)(height / 2);
    Walk x_parts[3], y_parts[3];
    begin_axis(mesh, 0, u, v, x_parts);
    begin_axis(mesh, 1, u, v, y_parts);
    const __m512i lowest_words =
        _mm512_set1_epi32(2 * lowest[0].lane | (2 * lowest[1].lane + 1) << 16);
    const __m512i slack = _mm512_set1_epi32(lowest[0].slack | lowest[1].slack << 16);
    for (i32 left = 0, block = 0; left < width; left += SIDE) {
        Walk x = {x_parts[0].value, x_parts[1].value, x_parts[2].value};
        Walk y = {y_parts[0].value, y_parts[1].value, y_parts[2].value};
        look_ahead(ahead);
        for (i32 top = 0; top < height; top += SIDE, block++) {
            const __m512i coordinates =
                _mm512_mask_blend_epi16(0x55555555, (__m512i)y.value, (__m512i)(x.value >> 16));
            const vu16 corner = (vu16)_mm512_subs_epu16(
                                    _mm512_permutexvar_epi16(lowest_words, coordinates), slack) &
                                (u16)-PHASES;
            windows->corners[block] = ((vu32)corner)[0];
            windows->coordinates[block] = (vu16)coordinates - corner;
            advance(&x);
            advance(&y);
        }
        for (i32 part = 0; part < 3; part++) {
            advance(&x_parts[part]);
            advance(&y_parts[part]);
        }
    }
}

VBMI INLINE void warp_blocks(const Windows *windows, const WindowPlanes planes, i32 step, i32 count,
                             i32 width, i32 height, Lookahead *ahead) {
    for (i32 left = 0, block = 0; left < width; left += SIDE)
        for (i32 top = 0; top < height; top += SIDE, block++) {
            const u32 both = windows->corners[block];
            if (count == 2 || block % 2)
                look_ahead(ahead);
            warp_square(&planes, step, count,
                        (both >> (16 + PHASE_BITS)) * planes.stride +
                            ((u16)both >> PHASE_BITS) * step,
                        windows->coordinates[block], top * width + left, width);
        }
}

VBMI static void warp_planes(const Windows *windows, const WindowPlanes *planes, i32 width,
                             i32 height, Lookahead *ahead) {
    if (planes->count == 1)
        warp_blocks(windows, *planes, 1, 1, width, height, ahead);
    else if (planes->step == 1)
        warp_blocks(windows, *planes, 1, 2, width, height, ahead);
    else
        warp_blocks(windows, *planes, 2, 2, width, height, ahead);
}

bool warp_by_windows(const Mesh *mesh, const WindowPlanes *planes, i32 width, i32 height,
                     Lookahead *ahead) {
    const Box *box = &mesh->source;
    Lowest lowest[2];
    /* A window may run on past its row and the box, but not past the plane's last row. */
    if (!has_windows() || planes->stride < WINDOW_BYTES ||
        box->y + box->height + WINDOW_ROWS > planes->rows || !coordinates_fit_words(box) ||
        !find_lowest(mesh->terms[0], width / 2, height / 2, WINDOW_BYTES / planes->step,
                     &lowest[0]) ||
        !find_lowest(mesh->terms[1], width / 2, height / 2, WINDOW_ROWS, &lowest[1]))
        return false;
    Windows windows;
    find_windows(mesh, width, height, lowest, ahead, &windows);
    warp_planes(&windows, planes, width, height, ahead);
    return true;
}

#else

bool warp_by_windows(const Mesh *mesh, const WindowPlanes *planes, i32 width, i32 height,
                     Lookahead *ahead) {
    (void)mesh, (void)planes, (void)width, (void)height, (void)ahead;
    return false;
}

#endif
