/* Interpolating a tile's samples from a frame. */
#include "kernels/warp/cubic_simd.h"

/* For each luma or chroma sample, the byte offset of its first tap and its two phases. Offsets go
 * through memory because loads from scalar addresses beat every processor's gather. */
typedef struct Taps {
    _Alignas(64) u32 offsets[TILE_PIXELS];
    _Alignas(64) i32 phases[TILE_PIXELS]; /* x in the low word, y in the high */
} Taps;

#ifdef X86
INLINE vu32 join_halves(const __m256i *halves) {
#if VECTOR_BYTES == 32
    return (vu32)halves[0];
#else
    return (vu32)_mm512_inserti64x4(_mm512_castsi256_si512(halves[0]), halves[1], 1);
#endif
}
#endif

INLINE vu32 gather(const u8 *base, const u32 *offsets) {
#if VECTOR_BYTES == 16
    return (vu32){word_at(base + offsets[0]), word_at(base + offsets[1]),
                  word_at(base + offsets[2]), word_at(base + offsets[3])};
#else
    /* Broadcasts and blends are used because inserts all compete for one execution port. */
    __m256i halves[LANES32 / 8];
    for (i32 half = 0; half < LANES32 / 8; half++, offsets += 8) {
#define WORD(lane) _mm256_set1_epi32((i32)word_at(base + offsets[lane]))
#define PAIR(lane) _mm256_blend_epi32(WORD(lane), WORD((lane) + 1), 2 << (lane))
        halves[half] = _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0x0c),
                                          _mm256_blend_epi32(PAIR(4), PAIR(6), 0xc0), 0xf0);
    }
    return join_halves(halves);
#endif
}

/* Two rows at once. Each offset is used up before the next is loaded, or registers run out. */
INLINE void gather_rows(const u8 *base, i32 stride, const u32 *offsets, vu32 *upper, vu32 *lower) {
#if VECTOR_BYTES == 16
    *upper = gather(base, offsets);
    *lower = gather(base + stride, offsets);
#else
    const u8 *below = base + stride;
    __m256i rows[2][LANES32 / 8];
    for (i32 half = 0; half < LANES32 / 8; half++, offsets += 8) {
        __m256i first = _mm256_set1_epi32((i32)word_at(base + offsets[0]));
        __m256i second = _mm256_set1_epi32((i32)word_at(below + offsets[0]));
#define TAKE(lane)                                                                                 \
    first = _mm256_blend_epi32(first, _mm256_set1_epi32((i32)word_at(base + offsets[lane])),       \
                               1 << (lane));                                                       \
    second = _mm256_blend_epi32(second, _mm256_set1_epi32((i32)word_at(below + offsets[lane])),    \
                                1 << (lane));                                                      \
    __asm__("" : "+x"(first), "+x"(second), "+r"(base), "+r"(below))
        TAKE(1);
        TAKE(2);
        TAKE(3);
        TAKE(4);
        TAKE(5);
        TAKE(6);
        TAKE(7);
        rows[0][half] = first;
        rows[1][half] = second;
    }
    *upper = join_halves(rows[0]);
    *lower = join_halves(rows[1]);
#endif
}

/* x and y lie in the high words. They count from the first tap of a small source box, and so fit
 * there together with their phases. */
INLINE void note_taps(vu32 x, vu32 y, vi16 pitches, Taps *taps, i32 at) {
    const vu16 both = (vu16)(x >> 16 | (y & 0xffff0000u));
    vstore(&taps->offsets[at], dot_pairs_i16((vi16)(both >> PHASE_BITS), pitches));
    vstore(&taps->phases[at], both & (PHASES - 1));
}

INLINE void note_far_taps(vi32 x, vi32 y, i32 step, i32 stride, Taps *taps, i32 at) {
    vstore(&taps->offsets[at], (x >> PHASE_BITS) * step + (y >> PHASE_BITS) * stride);
    vstore(&taps->phases[at], (x & (PHASES - 1)) | (y & (PHASES - 1)) << 16);
}

INLINE void find_taps(const RenderArgs *args, const Sampling *sampling, i32 chroma, i32 step,
                      i32 stride, bool near, Taps *taps) {
    const Mesh *mesh = &sampling->meshes[chroma];
    const i32 width = tile_width(args->source, chroma), height = tile_height(args->source, chroma);
    const i32 lead = args->taps / 2 - 1;
    const i32 corner[2] = {(mesh->source.x + lead) * PHASES, (mesh->source.y + lead) * PHASES};
    const vi16 pitches = (vi16)((vu32){0} + ((u32)step | (u32)stride << 16));
    if (sampling->maps) {
        const SampleMap *map = &sampling->maps[chroma];
        for (i32 at = 0; at < width * height; at += LANES32)
            note_far_taps(load_i32(map->axes[0] + at) - corner[0],
                          load_i32(map->axes[1] + at) - corner[1], step, stride, taps, at);
        return;
    }
    const i32 from[2] = {mesh->origin[0] - corner[0], mesh->origin[1] - corner[1]};
    for (i32 left = 0; left < width; left += LANES32) {
        const vu32 u = lane_numbers() + (u32)(left - width / 2);
        const u32 v = (u32)(-height / 2);
        vu32 value[2], slope[2], bend[2];
        for (i32 axis = 0; axis < 2; axis++) {
            const u32 *terms = (const u32 *)mesh->terms[axis];
            const vu32 linear = terms[3] + u * (terms[4] + u * terms[5]);
            const vu32 square = terms[6] + u * (terms[7] + u * terms[8]);
            value[axis] = terms[0] + u * (terms[1] + u * terms[2]) + v * (linear + v * square);
            slope[axis] = linear + (2 * v + 1) * square;
            bend[axis] = 2 * square;
            if (near) {
                value[axis] = (value[axis] << (16 - FIXED_SHIFT)) + ((u32)from[axis] << 16);
                slope[axis] <<= 16 - FIXED_SHIFT;
                bend[axis] <<= 16 - FIXED_SHIFT;
            }
        }
        for (i32 at = left; at < width * height; at += width) {
            if (near)
                note_taps(value[0], value[1], pitches, taps, at);
            else
                note_far_taps(((vi32)value[0] >> FIXED_SHIFT) + from[0],
                              ((vi32)value[1] >> FIXED_SHIFT) + from[1], step, stride, taps, at);
            for (i32 axis = 0; axis < 2; axis++) {
                value[axis] += slope[axis];
                slope[axis] += bend[axis];
            }
        }
    }
}

/* PHASES - phase in the low word and the phase in the high, for dot_pairs_i16. */
INLINE vi16 pair_weights(vi32 phase) {
    return (vi16)((phase << 16) - phase + PHASES);
}

/* Two rows of two taps, each row a pair of words that hold a byte. */
INLINE vi32 bilinear_bytes(vu16 upper, vu16 lower, vi32 phases) {
    const vu16 down = repeat_high_words((vu32)phases);
    const vu16 columns = (upper << PHASE_BITS) + (lower - upper) * down;
    return (dot_pairs_i16((vi16)columns, pair_weights(phases & 0xffff)) + 32) >> 6;
}

INLINE vu16 spread_low_bytes(vu32 words) {
#ifdef X86
    const vu32 picks = (lane_numbers() & 3) * 0x00040004 + 0x80018000u;
    return (vu16)pick_in_slices((vu8)words, (vu8)picks);
#else
    return (vu16)((words & 255) | (words << 8 & 0xff0000));
#endif
}

static void bilinear_plane(const u8 *base, i32 stride, const Taps *taps, i32 count,
                           Lookahead *ahead, i32 *values) {
    for (i32 row = 0; row < count; row += TILE) {
        look_ahead(ahead);
        for (i32 at = row; at < row + TILE; at += LANES32) {
            vu32 upper, lower;
            gather_rows(base, stride, taps->offsets + at, &upper, &lower);
            vstore(values + at, bilinear_bytes(spread_low_bytes(upper), spread_low_bytes(lower),
                                               load_i32(taps->phases + at)));
        }
    }
}

static void bilinear_interleaved(const u8 *base, i32 stride, const Taps *taps, i32 count,
                                 Lookahead *ahead, i32 *first, i32 *second) {
    for (i32 at = 0; at < count; at += LANES32) {
        look_ahead(ahead);
        vu32 words[2];
        gather_rows(base, stride, taps->offsets + at, &words[0], &words[1]);
        const vu16 upper = (vu16)words[0], lower = (vu16)words[1];
        const vi32 phases = load_i32(taps->phases + at);
        vstore(first + at, bilinear_bytes(upper & 255, lower & 255, phases));
        vstore(second + at, bilinear_bytes(upper >> 8, lower >> 8, phases));
    }
}

INLINE void tap_weights(i32 tap_count, vi32 t, vu32 weights[4]) {
    const vi32 s = PHASES - t;
    if (tap_count == 2) {
        weights[0] = (vu32)s;
        weights[1] = (vu32)t;
        return;
    }
    const i32 shift = 3 * PHASE_BITS + 2 - CUBIC_BITS, round = 1 << (shift - 1);
    const vi32 both = 3 * t * s;
    weights[0] = (vu32)((round - both * s) >> shift);
    weights[3] = (vu32)((round - both * t) >> shift);
    weights[1] = (vu32)((1 << CUBIC_BITS) + ((round + t * t * (5 * t - 9 * PHASES)) >> shift));
    weights[2] = (1 << CUBIC_BITS) - weights[0] - weights[1] - weights[3];
}

/* Components that lie within one word of each other, and are therefore read together. */
typedef struct Bundle {
    const u8 *base;
    i32 step, stride, bits, count;
    i32 shifts[3];
    i32 *values[3];
} Bundle;

INLINE vu32 weigh_sample(bool bytes, vu32 word, i32 shift, vu32 weight) {
    if (bytes) /* the weight's sign bits meet a zero word */
        return (vu32)dot_pairs_i16((vi16)(word >> shift & 255), (vi16)weight);
    return (word >> shift & 0xffff) * weight;
}

/* `adjacent`: the bundle is one component, whose samples follow each other directly. */
INLINE void interpolate_bundle(const Bundle *bundle, i32 tap_count, bool bytes, i32 members,
                               bool adjacent, const Taps *taps, i32 count, Lookahead *ahead) {
    const i32 bits = bytes ? 8 : bundle->bits, in_a_word = !adjacent ? 1 : bytes ? 4 : 2;
    const i32 shift = tap_count == 4 ? CUBIC_BITS + 1 : bits + 2 * PHASE_BITS - 16;
    for (i32 at = 0; at < count; at += LANES32) {
        look_ahead(ahead);
        const vi32 phases = load_i32(taps->phases + at);
        vu32 across[4], down[4], sums[3] = {0}, word = {0};
        tap_weights(tap_count, phases & 0xffff, across);
        tap_weights(tap_count, phases >> 16, down);
        for (i32 row = 0; row < tap_count; row++) {
            const u8 *line = bundle->base + (i64)row * bundle->stride;
            vu32 along[3] = {0};
            for (i32 tap = 0; tap < tap_count; tap++) {
                if (tap % in_a_word == 0)
                    word = gather(line + tap * bundle->step, taps->offsets + at);
                for (i32 member = 0; member < members; member++)
                    along[member] += weigh_sample(bytes, word,
                                                  adjacent ? tap % in_a_word * 32 / in_a_word
                                                           : bundle->shifts[member],
                                                  across[tap]);
            }
            for (i32 member = 0; member < members; member++) {
                if (tap_count == 4)
                    along[member] =
                        (vu32)((vi32)(along[member] + (1u << (bits - 7))) >> (bits - 6));
                sums[member] += along[member] * down[row];
            }
        }
        for (i32 member = 0; member < members; member++)
            vstore(bundle->values[member] + at,
                   (vi32)(sums[member] + (1u << (shift - 1))) >> shift);
    }
}

INLINE void interpolate_with(const Bundle *bundle, i32 tap_count, const Taps *taps, i32 count,
                             Lookahead *ahead) {
    const bool bytes = bundle->bits == 8;
    if (bytes && bundle->count == 3 && tap_count == 2)
        interpolate_bundle(bundle, tap_count, true, 3, false, taps, count, ahead);
    else if (bytes && bundle->step == 1)
        interpolate_bundle(bundle, tap_count, true, 1, true, taps, count, ahead);
    else if (bytes)
        interpolate_bundle(bundle, tap_count, true, bundle->count, false, taps, count, ahead);
    else if (bundle->step == 2)
        interpolate_bundle(bundle, tap_count, false, 1, true, taps, count, ahead);
    else
        interpolate_bundle(bundle, tap_count, false, bundle->count, false, taps, count, ahead);
}

static void cubic_packed(const Bundle *given, const Taps *taps, i32 count, Lookahead *ahead) {
    const Bundle bundle = *given;
    const vu32 picks = first_tap_picks(bundle.shifts, bundle.step);
    for (i32 at = 0; at < count; at += LANES32) {
        look_ahead(ahead);
        const vi32 phases = load_i32(taps->phases + at);
        vu32 across[4], down[4], sums[3];
        tap_weights(4, phases & 0xffff, across);
        tap_weights(4, phases >> 16, down);
        sum_cubic_taps(bundle.base, bundle.step, bundle.stride, picks, taps->offsets + at, across,
                       down, sums);
        for (i32 member = 0; member < 3; member++)
            vstore(bundle.values[member] + at,
                   (vi32)(sums[member] + (1u << CUBIC_BITS)) >> (CUBIC_BITS + 1));
    }
}

static void warp_bundle(const Bundle *bundle, i32 tap_count, const Taps *taps, i32 count,
                        Lookahead *ahead) {
    const bool bytes = bundle->bits == 8;
    if (tap_count == 4 && bytes && bundle->count == 3)
        cubic_packed(bundle, taps, count, ahead);
    else if (tap_count == 4)
        interpolate_with(bundle, 4, taps, count, ahead);
    else if (bytes && bundle->step == 1)
        bilinear_plane(bundle->base, bundle->stride, taps, count, ahead, bundle->values[0]);
    else if (bytes && bundle->step == 2 && bundle->count == 2 && !bundle->shifts[0])
        bilinear_interleaved(bundle->base, bundle->stride, taps, count, ahead, bundle->values[0],
                             bundle->values[1]);
    else
        interpolate_with(bundle, 2, taps, count, ahead);
}

/* The components from `first` on that can be read with it. */
static Bundle find_bundle(const SourceLayout *layout, const u8 *frames, const WarpCamera *camera,
                          const Box *source, i32 first, TileValues *values) {
    Bundle bundle = {.step = layout->steps[first > 0],
                     .stride = camera->strides[first],
                     .bits = layout->bits,
                     .count = 1};
    const i32 span = imin(bundle.step, 4) - (layout->bits == 8 ? 1 : 2);
    i64 low = camera->components[first], high = low;
    for (i32 next = first + 1; next < layout->components; next++, bundle.count++) {
        const i64 at = camera->components[next];
        if (is_chroma(*layout, next) != is_chroma(*layout, first) ||
            camera->strides[next] != bundle.stride || at - low > span || high - at > span ||
            at == low)
            break;
        low = at < low ? at : low;
        high = at > high ? at : high;
    }
    bundle.base = frames + low + (i64)source->y * bundle.stride + source->x * bundle.step;
    for (i32 member = 0; member < bundle.count; member++) {
        bundle.shifts[member] = 8 * (i32)(camera->components[first + member] - low);
        bundle.values[member] = values->components[first + member];
    }
    return bundle;
}

/* Returns how many components from `first` on are done. */
static i32 try_windows(const RenderArgs *args, const Sampling *sampling, i32 first,
                       Lookahead *ahead, TileValues *values) {
    const SourceLayout layout = args->source;
    const WarpCamera *camera = sampling->source;
    const i32 chroma = is_chroma(layout, first), step = layout.steps[first > 0];
    const bool is_pair = first == 1 && camera->strides[1] == camera->strides[2];
    const bool alternates =
        step == 2 && is_pair && camera->components[2] == camera->components[1] + 1;
    if (args->taps != 2 || layout.bits != 8 || sampling->maps || (step != 1 && !alternates))
        return 0;
    const Mesh *mesh = &sampling->meshes[chroma];
    WindowPlanes planes = {.stride = camera->strides[first],
                           .step = step,
                           .count = 1 + is_pair,
                           .rows = camera->heights[chroma]};
    for (i32 index = 0; index < planes.count; index++) {
        planes.bases[index] = sampling->frames + camera->components[first + index] +
                              mesh->source.y * planes.stride + mesh->source.x * step;
        planes.values[index] = values->components[first + index];
    }
    return warp_by_windows(mesh, &planes, tile_width(layout, chroma), tile_height(layout, chroma),
                           ahead)
               ? planes.count
               : 0;
}

void sample_inside(const RenderArgs *args, const Sampling *sampling, Lookahead *ahead,
                   TileValues *values) {
    const SourceLayout *layout = &args->source;
    const WarpCamera *camera = sampling->source;
    Taps taps;
    i32 known_chroma = NO_INDEX, known_stride = 0;
    for (i32 first = 0; first < layout->components;) {
        const i32 done = try_windows(args, sampling, first, ahead, values);
        first += done;
        if (done)
            continue;
        const i32 chroma = is_chroma(*layout, first);
        const Box *box = &sampling->meshes[chroma].source;
        const Bundle bundle = find_bundle(layout, sampling->frames, camera, box, first, values);
        if (chroma != known_chroma || bundle.stride != known_stride) {
            if (bundle.stride < 1 << 15 && coordinates_fit_words(box))
                find_taps(args, sampling, chroma, bundle.step, bundle.stride, true, &taps);
            else
                find_taps(args, sampling, chroma, bundle.step, bundle.stride, false, &taps);
        }
        known_chroma = chroma;
        known_stride = bundle.stride;
        warp_bundle(&bundle, args->taps, &taps, tile_samples(*layout, chroma), ahead);
        first += bundle.count;
    }
}
