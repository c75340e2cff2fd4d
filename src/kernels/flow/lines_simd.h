/* The search along one of a strip's own axes, where each camera's patches all lie in one line of
 * pixels. The lines are copied out, so that a patch is consecutive in memory, and each patch's
 * energy is a difference of running sums. */
#ifndef WEFT_KERNELS_FLOW_LINES_SIMD_H
#define WEFT_KERNELS_FLOW_LINES_SIMD_H

#include "kernels/flow/patches.h"

/* A slice is the PATCH_SIDE pixels across a line. There is room for whole vectors at the end. */
enum {
    SLICES_A_VECTOR = LANES16 / PATCH_SIDE,
    MOST_SLICES = DISPARITIES + PATCH_SIDE + SLICES_A_VECTOR,
};

typedef struct PatchLine {
    _Alignas(64) i16 pixels[MOST_SLICES * PATCH_SIDE];
    i32 energies[MOST_SLICES + 1]; /* of all the slices before each */
} PatchLine;

INLINE void copy_slices(const i16 *from, i64 stride, bool runs_down, i32 count, i16 *to) {
    for (i32 slice = 0; runs_down && slice < count; slice++)
        memcpy(to + slice * PATCH_SIDE, from + slice * stride, PATCH_SIDE * sizeof *to);
    for (i32 slice = 0; !runs_down && slice < count; slice++) {
        FULL_UNROLL
        for (i32 across = 0; across < PATCH_SIDE; across++)
            to[slice * PATCH_SIDE + across] = from[across * stride + slice];
    }
    vstore(to + count * PATCH_SIDE, (vi16){0});
}

INLINE void sum_energies(PatchLine *line, i32 count) {
    i32 squares[MOST_SLICES][PATCH_SIDE / 2], sum = 0;
    for (i32 slice = 0; slice < count; slice += SLICES_A_VECTOR) {
        const vi16 pixels = (vi16)vload(line->pixels + slice * PATCH_SIDE);
        vstore(squares[slice], dot_pairs_i16(pixels, pixels));
    }
    line->energies[0] = 0;
    for (i32 slice = 0; slice < count; slice++) {
        sum += squares[slice][0] + squares[slice][1] + squares[slice][2] + squares[slice][3];
        line->energies[slice + 1] = sum;
    }
}

INLINE i32 patch_energy(const PatchLine *line, i32 slice) {
    return line->energies[slice + PATCH_SIDE] - line->energies[slice];
}

/* The two cameras' lines, and the second once more at half a pixel farther. */
typedef struct PatchLines {
    PatchLine first, second, halfway;
    i32 slices[2][DISPARITIES]; /* where each disparity's patches start */
} PatchLines;

/* As the disparity grows, the first patch moves forwards along its line, and the second backwards.
 * The second line starts a slice early. */
INLINE void copy_lines(const i16 *details, const Strip *strip, const Site site, bool runs_down,
                       i32 aside, i32 lowest, PatchLines *lines) {
    const i32 middle = runs_down ? site.y : site.x, size = runs_down ? strip->height : strip->width;
    const i32 highest = lowest + DISPARITIES - 1;
    const i32 start = patch_start(middle + shared_move(site, lowest), size);
    const i32 other_start = patch_start(middle + shared_move(site, highest) - highest, size) - 1;
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES; at++) {
        const i32 moved = middle + shared_move(site, lowest + at);
        lines->slices[0][at] = patch_start(moved, size) - start;
        lines->slices[1][at] = patch_start(moved - lowest - at, size) - other_start;
    }
    const PatchPair low =
        find_patches(strip, site, runs_down ? aside : lowest, runs_down ? lowest : aside);
    const PatchPair high =
        find_patches(strip, site, runs_down ? aside : highest, runs_down ? highest : aside);
    const i32 count = lines->slices[0][DISPARITIES - 1] + PATCH_SIDE;
    const i32 other_count = lines->slices[1][0] + PATCH_SIDE;
    copy_slices(details + low.sides[0], strip->stride, runs_down, count, lines->first.pixels);
    copy_slices(details + high.sides[1] - (runs_down ? strip->stride : 1), strip->stride, runs_down,
                other_count, lines->second.pixels);
    sum_energies(&lines->first, count);
    sum_energies(&lines->second, other_count);
    for (i32 at = 0; at < (other_count - 1) * PATCH_SIDE; at += LANES16)
        vstore(lines->halfway.pixels + at, ((vi16)vload(lines->second.pixels + at) +
                                            (vi16)vload(lines->second.pixels + at + PATCH_SIDE)) >>
                                               1);
    sum_energies(&lines->halfway, other_count - 1);
}

/* Whether the patches lie in lines. They do not if they follow an epipolar line, or pass the join
 * of a strip that wraps. */
INLINE bool lie_in_lines(const Strip *strip, const Site site, bool runs_down) {
    return !strip->has_epipole && (runs_down || !strip->wraps ||
                                   (site.x >= DISPARITIES && site.x < strip->width - DISPARITIES));
}

/* Raises each disparity's likeness in `best` to that of its patches, `aside` pixels off the axis.
 */
INLINE void compare_lines(const i16 *details, const Strip *strip, const Site site, bool runs_down,
                          i32 aside, i32 lowest, float *restrict best) {
    PatchLines lines;
    i32 products[2 * DISPARITIES], energies[3][DISPARITIES];
    copy_lines(details, strip, site, runs_down, aside, lowest, &lines);
    for (i32 pair = 0; pair < DISPARITIES; pair += 2) {
        Products sums[4] = {0};
        FULL_UNROLL
        for (i32 turn = 0; turn < 2; turn++) {
            const i32 at = pair + turn;
            const i64 slice = lines.slices[0][at], other = lines.slices[1][at];
            const i16 *first = lines.first.pixels + slice * PATCH_SIDE;
            const i16 *second = lines.second.pixels + other * PATCH_SIDE;
            const i16 *halfway = lines.halfway.pixels + (other - 1) * PATCH_SIDE;
            FULL_UNROLL
            for (i32 pixel = 0; pixel < PATCH_SIDE * PATCH_SIDE; pixel += LANES16) {
                const vi16 own = (vi16)vload(first + pixel);
                sums[2 * turn] += dot_pairs_i16(own, (vi16)vload(second + pixel));
                sums[2 * turn + 1] += dot_pairs_i16(own, (vi16)vload(halfway + pixel));
            }
            energies[0][at] = patch_energy(&lines.first, (i32)slice);
            energies[1][at] = patch_energy(&lines.second, (i32)other);
            energies[2][at] = patch_energy(&lines.halfway, (i32)other - 1);
        }
        add_products(sums, products + 2 * pair);
    }
    VECTORIZE
    for (i32 at = 0; at < DISPARITIES; at++) {
        const i32 whole[4] = {products[2 * at], energies[0][at], energies[1][at]};
        const i32 half[4] = {products[2 * at + 1], energies[0][at], energies[2][at]};
        best[at] = real_max(real_max(best[at], likeness_of(whole)), likeness_of(half));
    }
}

#endif
