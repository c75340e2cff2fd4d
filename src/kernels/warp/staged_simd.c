/* The bilinear warp of 4:2:0. A tile's source box is first staged: copied so that each sample lies
 * beside the one under it. One load then fetches all four taps, where the frame would need two. */
#include "kernels/warp/tile_simd.h"

/* A staged row has room for PHASES positions. So a coordinate y without its phase is the index of
 * its row's first position. A position has two bytes for 8-bit luma, and otherwise four. */
enum { STAGED_PITCH = PHASES, CHUNK_BYTES = 16 };

/* How a plane of the frame is staged. */
typedef enum Samples {
    BYTES,       /* luma, or the alternating chroma of NV12 */
    BYTE_PLANES, /* two planes of chroma, which are staged as if they were NV12 */
    WORDS,
    WORD_PAIRS, /* P010's alternating chroma, which is staged as two planes */
} Samples;

/* Two planes of words are staged side by side, so the second starts this far into each row. */
enum { SECOND_PLANE_BYTES = 4 * STAGED_PITCH / 2 };

INLINE SliceBytes load_chunk(Samples samples, const u8 *first, const u8 *second) {
    SliceBytes chunk;
    if (samples == BYTE_PLANES) {
        u64 halves[2];
        memcpy(&halves[0], first, sizeof *halves);
        memcpy(&halves[1], second, sizeof *halves);
        return __builtin_shufflevector((SliceBytes)(SliceHalves){halves[0]},
                                       (SliceBytes)(SliceHalves){halves[1]}, 0, 16, 1, 17, 2, 18, 3,
                                       19, 4, 20, 5, 21, 6, 22, 7, 23);
    }
    memcpy(&chunk, first, sizeof chunk);
    if (samples == WORD_PAIRS)
        chunk = __builtin_shufflevector(chunk, chunk, 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11,
                                        14, 15);
    /* Words are multiplied as signed numbers. */
    return samples == BYTES ? chunk : (SliceBytes)((SliceWords)chunk ^ 0x8000);
}

INLINE void store_chunks(Samples samples, SliceBytes upper, SliceBytes lower, u8 *to) {
    SliceBytes *second = (SliceBytes *)(to + (samples == WORD_PAIRS ? SECOND_PLANE_BYTES : 16));
    if (samples == BYTES || samples == BYTE_PLANES) {
        *(SliceBytes *)to = __builtin_shufflevector(upper, lower, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20,
                                                    5, 21, 6, 22, 7, 23);
        *second = __builtin_shufflevector(upper, lower, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                          29, 14, 30, 15, 31);
    } else {
        const SliceWords above = (SliceWords)upper, below = (SliceWords)lower;
        *(SliceWords *)to = __builtin_shufflevector(above, below, 0, 8, 1, 9, 2, 10, 3, 11);
        *second = (SliceBytes)__builtin_shufflevector(above, below, 4, 12, 5, 13, 6, 14, 7, 15);
    }
}

/* Stages the box of a component, and of the next if `samples` has two. */
INLINE void stage_box(Samples samples, const Sampling *sampling, i32 component, i32 step,
                      const Box box, i64 pitch, u8 *to) {
    const WarpCamera *camera = sampling->source;
    const i32 other = component + (samples == BYTE_PLANES);
    const i64 strides[2] = {camera->strides[component], camera->strides[other]};
    const i32 chunk_bytes = samples == BYTE_PLANES ? CHUNK_BYTES / 2 : CHUNK_BYTES;
    for (i32 left = box.x * step; left < (box.x + box.width) * step; left += chunk_bytes) {
        const u8 *corner = sampling->frames + left;
        const u8 *first = corner + camera->components[component] + box.y * strides[0];
        const u8 *second = corner + camera->components[other] + box.y * strides[1];
        SliceBytes upper = load_chunk(samples, first, second);
#pragma GCC unroll 4
        for (u8 *row = to; row != to + (box.height - 1) * pitch; row += pitch) {
            const SliceBytes lower = load_chunk(samples, first += strides[0], second += strides[1]);
            store_chunks(samples, upper, lower, row);
            upper = lower;
        }
        to += samples == WORD_PAIRS ? CHUNK_BYTES : 2 * CHUNK_BYTES;
    }
}

/* Widens a source box to whole chunks, within its plane. Returns false if it is then too large. */
INLINE bool fit_box(const Sampling *sampling, i32 chroma, i32 chunk, i32 most_width,
                    i32 most_height, Box *box) {
    *box = sampling->meshes[chroma].source;
    box->width = (box->width + chunk - 1) & -chunk;
    box->x = imin(box->x, sampling->source->widths[chroma] - box->width);
    return box->x >= 0 && box->width <= most_width && box->height <= most_height;
}

/* A polynomial c0 + c1 u + c2 u^2 at each lane's u, its change from there to u + 1, and c2. */
typedef struct Parabola {
    vu32 value, change, c2;
} Parabola;

INLINE Parabola parabola_at(u32 c0, u32 c1, u32 c2, vu32 u) {
    const vu32 u_c2 = u * c2, inner = c1 + u_c2, all_c2 = (vu32){0} + c2;
    return (Parabola){c0 + u * inner, inner + u_c2 + all_c2, all_c2};
}

/* Moves a parabola on by k, which needs no multiplication if k is a constant power of 2. */
INLINE void move_parabola(Parabola *parabola, u32 k) {
    const vu32 k_c2 = k * parabola->c2;
    parabola->value += k * (parabola->change + k_c2 - parabola->c2);
    parabola->change += k_c2 + k_c2;
}

/* A coordinate on its way down the tile, with its first and second differences. It counts from the
 * staged box's corner, and lies in each lane's high word. */
typedef struct Walk {
    vu32 value, slope, bend;
} Walk;

/* The three parts of a walk along the tile's top row. */
typedef struct WalkStart {
    Parabola value, slope, bend;
} WalkStart;

INLINE WalkStart find_start(const Mesh *mesh, const Box *box, i32 axis, i32 side, i32 lane_step) {
    const u32 *terms = (const u32 *)mesh->terms[axis], v = (u32)(-side / 2);
    const vu32 u = lane_numbers() * (u32)lane_step - (u32)(side / 2);
    u32 value[3], slope[3], bend[3];
    FULL_UNROLL
    for (i32 m = 0; m < 3; m++) {
        value[m] = (terms[m] + v * (terms[3 + m] + v * terms[6 + m])) << (16 - FIXED_SHIFT);
        slope[m] = (terms[3 + m] + (2 * v + 1) * terms[6 + m]) << (16 - FIXED_SHIFT);
        bend[m] = 2 * terms[6 + m] << (16 - FIXED_SHIFT);
    }
    value[0] += (u32)(mesh->origin[axis] - (axis ? box->y : box->x) * PHASES) << 16;
    return (WalkStart){parabola_at(value[0], value[1], value[2], u),
                       parabola_at(slope[0], slope[1], slope[2], u),
                       parabola_at(bend[0], bend[1], bend[2], u)};
}

/* Starts the walks of both axes for each column of vectors. With `ways` 2, a column has one walk
 * for its even samples, and then one for its odd samples. */
INLINE void begin_walks(const Mesh *mesh, const Box *box, i32 side, i32 ways, Walk walks[][2]) {
    for (i32 axis = 0; axis < 2; axis++) {
        WalkStart start = find_start(mesh, box, axis, side, ways);
        FULL_UNROLL
        for (i32 at = 0; at < side / LANES32; at += ways) {
            const Walk even = walks[at][axis] =
                (Walk){start.value.value, start.slope.value, start.bend.value};
            if (ways == 2)
                walks[at + 1][axis] =
                    (Walk){even.value + start.value.change, even.slope + start.slope.change,
                           even.bend + start.bend.change};
            move_parabola(&start.value, (u32)ways * LANES32);
            move_parabola(&start.slope, (u32)ways * LANES32);
            move_parabola(&start.bend, (u32)ways * LANES32);
        }
    }
}

INLINE vu32 take_step(Walk *walk) {
    const vu32 value = walk->value;
    walk->value += walk->slope;
    walk->slope += walk->bend;
    return value;
}

/* The coordinates of a vector of samples, with their phases. */
typedef struct Coordinates {
    vu16 x, y;
} Coordinates;

INLINE vu16 position_indices(const Coordinates at) {
    return (at.y & (u16)-PHASES) | at.x >> PHASE_BITS;
}

INLINE vu32 join_slices(const SliceLanes *slices) {
#if VECTOR_BYTES == 64
    const __m256i low = _mm256_set_m128i((__m128i)slices[1], (__m128i)slices[0]);
    const __m256i high = _mm256_set_m128i((__m128i)slices[3], (__m128i)slices[2]);
    return (vu32)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif VECTOR_BYTES == 32
    return (vu32)_mm256_set_m128i((__m128i)slices[1], (__m128i)slices[0]);
#else
    return slices[0];
#endif
}

/* The taps on the left and on the right of a vector of samples. Each is an upper and a lower one.
 */
typedef struct TapColumns {
    vu16 left, right;
} TapColumns;

/* For positions of two bytes, with an index for each word of a vector. */
INLINE TapColumns gather_narrow(const u8 *staged, const u16 *indices) {
    SliceLanes slices[2][LANES32 / 4];
    FULL_UNROLL
    for (i32 slice = 0; slice < LANES32 / 4; slice++) {
#define TAPS(lane) word_at(staged + 2 * (size_t)indices[8 * slice + 2 * (lane) + odd])
        FULL_UNROLL
        for (i32 odd = 0; odd < 2; odd++)
            slices[odd][slice] = (SliceLanes){TAPS(0), TAPS(1), TAPS(2), TAPS(3)};
    }
    const vu32 even = join_slices(slices[0]), odd = join_slices(slices[1]);
    return (TapColumns){zip_low_words(even, odd), zip_high_words(even, odd)};
}

/* For positions of four bytes. Of the indices, every other one counts. */
INLINE TapColumns gather_wide(const u8 *staged, const u16 *indices) {
    SliceLanes slices[2][LANES32 / 4];
    FULL_UNROLL
    for (i32 pair = 0; pair < LANES32 / 2; pair++)
        slices[pair % 2][pair / 2] = load_halves(staged + 4 * (size_t)indices[4 * pair],
                                                 staged + 4 * (size_t)indices[4 * pair + 2]);
    const vf32 first = (vf32)join_slices(slices[0]), second = (vf32)join_slices(slices[1]);
#ifdef X86
    return (TapColumns){(vu16)X86(shuffle_ps)(first, second, 0x88),
                        (vu16)X86(shuffle_ps)(first, second, 0xdd)};
#else
    return (TapColumns){(vu16)__builtin_shufflevector(first, second, 0, 2, 4, 6),
                        (vu16)__builtin_shufflevector(first, second, 1, 3, 5, 7)};
#endif
}

/* The definition's (left * (128 - x) + right * x + 32) >> 6 is the sum of the two columns, plus
 * their difference times (x - 64) / 64, rounded. All of that fits in words. */
INLINE vu16 interpolate_bytes(const TapColumns taps, const Coordinates at) {
    /* The weights are negated, so that PHASES fits a byte: y - PHASES, then -y. */
    vu16 factor = (vu16){0} + (u16)-255;
    /* Hidden from the compiler, this takes one multiplication and not three other steps. */
    __asm__("" : "+" VECTOR_REGISTER(factor));
    const vi8 down = (vi8)((at.y & (PHASES - 1)) * factor + PHASES);
    const vi16 left = dot_pairs_u8((vu8)taps.left, down);
    const vi16 right = dot_pairs_u8((vu8)taps.right, down);
    const vi16 across = (vi16)(at.x << (16 - PHASE_BITS) ^ 0x8000);
    return (vu16)multiply_rounded_i16(left - right, across) - ((vu16)left + (vu16)right);
}

/* Each lane has its coordinates in both of its words. */
INLINE vu32 interpolate_words(const TapColumns taps, const Coordinates at, i32 bits) {
    const vu16 down = (vu16)(((vu32)(at.y & (PHASES - 1)) ^ (PHASES - 1)) + 1);
    const vu16 right = down * (at.x & (PHASES - 1)), left = (down << PHASE_BITS) - right;
    const i32 shift = bits + 2 * PHASE_BITS - 16;
    return (vu32)(dot_pairs_i16((vi16)taps.left, (vi16)left) +
                  dot_pairs_i16((vi16)taps.right, (vi16)right) +
                  ((0x8000 << 2 * PHASE_BITS) + (1 << (shift - 1)))) >>
           shift;
}

/* What a column of vectors computes. Each vector of results has LANES16 words. */
typedef enum Plane { LUMA_BYTES, CHROMA_BYTES, LUMA_WORDS, CHROMA_WORDS } Plane;

/* Where a vector of samples lies. The indices go through memory, since taking them out of a vector
 * is slower. */
typedef struct Places {
    Coordinates at;
    u16 indices[LANES16];
} Places;

INLINE void note_places(const Coordinates at, Places *places) {
    places->at = at;
    vstore(places->indices, position_indices(at));
}

/* Finds the places down a column of results. The luma of words has two for each row: those of its
 * even samples, and then those of its odd ones. */
INLINE void find_places(Plane plane, Walk starts[][2], i32 rows, Places *places) {
    const i32 ways = plane == LUMA_WORDS ? 2 : 1;
    for (i32 way = 0; way < ways; way++) {
        Walk x = starts[way][0], y = starts[way][1];
        Walk odd_x = starts[plane == LUMA_BYTES][0], odd_y = starts[plane == LUMA_BYTES][1];
#pragma GCC unroll 2
        for (i32 row = 0; row < rows; row++) {
            const vu32 even[2] = {take_step(&x), take_step(&y)};
            note_places(plane == LUMA_BYTES
                            ? (Coordinates){zip_high_words(even[0], take_step(&odd_x)),
                                            zip_high_words(even[1], take_step(&odd_y))}
                            : (Coordinates){repeat_high_words(even[0]), repeat_high_words(even[1])},
                        &places[row * ways + way]);
        }
    }
}

/* The taps of a vector of results. Words need two sets: for the low and the high word of a lane. */
typedef struct Gathered {
    TapColumns sets[2];
} Gathered;

INLINE Gathered gather_row(Plane plane, const u8 *staged, const Places *places) {
    Gathered taps = {
        {(plane == LUMA_BYTES ? gather_narrow : gather_wide)(staged, places->indices)}};
    if (plane == LUMA_WORDS)
        taps.sets[1] = gather_wide(staged, places[1].indices);
    if (plane == CHROMA_WORDS)
        taps.sets[1] = gather_wide(staged + SECOND_PLANE_BYTES, places->indices);
    return taps;
}

/* `excess` collects the bits of any result that does not fit a word. */
INLINE vu16 interpolate_row(Plane plane, i32 bits, const Gathered taps, const Places *places,
                            vu32 *excess) {
    if (plane == LUMA_BYTES || plane == CHROMA_BYTES)
        return interpolate_bytes(taps.sets[0], places->at);
    const vu32 low = interpolate_words(taps.sets[0], places->at, bits);
    const vu32 high = interpolate_words(taps.sets[1], places[plane == LUMA_WORDS].at, bits);
    *excess |= low | high;
    return zip_low_words(low, high);
}

/* Returns false if a result does not fit a word. Each row's taps are gathered a turn ahead, so that
 * its arithmetic need not wait for them. */
INLINE bool warp_plane(Plane plane, i32 bits, const Mesh *mesh, const Box *box, const u8 *staged,
                       Lookahead *ahead, u16 *words) {
    const i32 ways = plane == LUMA_BYTES || plane == LUMA_WORDS ? 2 : 1, side = ways * TILE / 2;
    const i32 sets = plane == LUMA_WORDS ? 2 : 1;
    Walk starts[TILE / LANES32][2];
    vu32 excess = {0};
    begin_walks(mesh, box, side, ways, starts);
    for (i32 column = 0; column < TILE / LANES16; column++) {
        Places places[2 * TILE];
        find_places(plane, starts + ways * column, side, places);
        Gathered taps = gather_row(plane, staged, places);
        u16 *to = words + column * LANES16;
        const Places *row = places;
        for (i32 y = 1; y < side; y++, row += sets, to += RUN_PITCH) {
            if (y % 4 == 1)
                look_ahead(ahead);
            const Gathered next = gather_row(plane, staged, row + sets);
            vstore(to, interpolate_row(plane, bits, taps, row, &excess));
            taps = next;
        }
        vstore(to, interpolate_row(plane, bits, taps, row, &excess));
    }
    return !any_lane(excess > 0xffff);
}

static bool warp_bytes(const Sampling *sampling, bool alternates, Lookahead *ahead, u8 *staged,
                       u16 *words) {
    Box luma, chroma;
    if (!fit_box(sampling, 0, CHUNK_BYTES, STAGED_PITCH, STAGED_BYTES / (2 * STAGED_PITCH),
                 &luma) ||
        !fit_box(sampling, 1, CHUNK_BYTES / 2, STAGED_PITCH, STAGED_BYTES / (4 * STAGED_PITCH),
                 &chroma))
        return false;
    stage_box(BYTES, sampling, 0, 1, luma, 2 * STAGED_PITCH, staged);
    warp_plane(LUMA_BYTES, 8, &sampling->meshes[0], &luma, staged, ahead, words);
    if (alternates)
        stage_box(BYTES, sampling, 1, 2, chroma, 4 * STAGED_PITCH, staged);
    else
        stage_box(BYTE_PLANES, sampling, 1, 1, chroma, 4 * STAGED_PITCH, staged);
    warp_plane(CHROMA_BYTES, 8, &sampling->meshes[1], &chroma, staged, ahead, words + RUN_CHROMA);
    return true;
}

INLINE bool warp_deep(const Sampling *sampling, i32 bits, bool alternates, Lookahead *ahead,
                      u8 *staged, u16 *words) {
    const i32 pitch = 4 * STAGED_PITCH, rows = STAGED_BYTES / pitch;
    Box luma, chroma;
    if (!fit_box(sampling, 0, CHUNK_BYTES / 2, STAGED_PITCH, rows, &luma) ||
        !fit_box(sampling, 1, CHUNK_BYTES / 2, STAGED_PITCH / 2, rows, &chroma))
        return false;
    stage_box(WORDS, sampling, 0, 2, luma, pitch, staged);
    if (!warp_plane(LUMA_WORDS, bits, &sampling->meshes[0], &luma, staged, ahead, words))
        return false;
    if (alternates)
        stage_box(WORD_PAIRS, sampling, 1, 4, chroma, pitch, staged);
    for (i32 side = 0; side < 2 && !alternates; side++)
        stage_box(WORDS, sampling, 1 + side, 2, chroma, pitch, staged + side * SECOND_PLANE_BYTES);
    return warp_plane(CHROMA_WORDS, bits, &sampling->meshes[1], &chroma, staged, ahead,
                      words + RUN_CHROMA);
}

bool warp_staged(const SourceLayout *layout, const Sampling *sampling, Lookahead *ahead, u8 *staged,
                 u16 *words) {
    const bool alternates = layout->steps[1] > layout->steps[0];
    if (layout->bits == 8)
        return warp_bytes(sampling, alternates, ahead, staged, words);
    return layout->bits == 10 ? warp_deep(sampling, 10, alternates, ahead, staged, words)
                              : warp_deep(sampling, 16, alternates, ahead, staged, words);
}
