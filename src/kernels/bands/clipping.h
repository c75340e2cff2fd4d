/* Preferring unclipped pixels: the definition, shared by every device.
 *
 * A cell is marked where its camera is clipped and a darker camera is not. Where marks are dense,
 * the darker camera takes the blend weight. So it takes a whole sky with the roofs' edges, but not
 * the fringe of a lamp that parallax has displaced. */
#ifndef WEFT_KERNELS_BANDS_CLIPPING_H
#define WEFT_KERNELS_BANDS_CLIPPING_H

#include "kernels/bands/args.h"

enum {
    CLIPPING_START = 234, /* A cell whose brightest channel is over this is partly clipped. */
    CLIPPING_END = 248,
    FULL_MARK = 4,
    /* The marks of 7x7 cells hand over no weight at the first sum, and all at the second. */
    FEWEST_MARKS = 20,
    MOST_MARKS = 60,
};

typedef struct ClippingData {
    GLOBAL i16 *cells;
    GLOBAL u8 *marks;
    GLOBAL const Roi *rois;
    GLOBAL u8 *weights;
    GLOBAL const u8 *absent;
} ClippingData;

INLINE bool is_absent(const CentreArgs args, const ClippingData data, const Probe member) {
    return args.has_absent && data.absent[member.camera];
}

/* The fourth word of a probe's reading. */
typedef struct Exposed {
    i32 peak, gain;
} Exposed;

INLINE Exposed exposed_at(GLOBAL const i16 *cells, u32 cell) {
    const i32 word = (u16)cells[4 * (i64)cell + 3];
    const Exposed exposed = {word & 255, word >> 8};
    return exposed;
}

/* This rises from 0 at `start` to 256 at `end`. */
INLINE i32 ramp_of(i32 value, i32 start, i32 end) {
    return value <= start ? 0 : value >= end ? 256 : (value - start) * 256 / (end - start);
}

/* How surely the other camera is exposed less than ours. */
INLINE i32 darker_share(const Exposed own, const Exposed other) {
    return ramp_of(100 * other.gain, 103 * own.gain, 109 * own.gain);
}

INLINE i32 clipped_share(const Exposed exposed) {
    return ramp_of(exposed.peak, CLIPPING_START, CLIPPING_END);
}

INLINE void mark_group(GLOBAL const Probe *group, const ClippingData data) {
    for (i32 member = 0; member < group->group; member++) {
        const Exposed own = exposed_at(data.cells, group[member].cell);
        const i32 light = own.peak * own.gain;
        i32 best = 0;
        for (i32 index = 0; own.peak > CLIPPING_START && index < group->group; index++) {
            const Exposed other = exposed_at(data.cells, group[index].cell);
            /* A camera that finds less light here than would clip ours sees something else. */
            const i32 agrees = ramp_of(20 * other.peak * other.gain, 16 * light, 18 * light);
            best = imax(best,
                        imin(imin(darker_share(own, other), agrees), 256 - clipped_share(other)));
        }
        data.marks[group[member].cell] =
            (u8)((imin(best, clipped_share(own)) * FULL_MARK + 128) >> 8);
    }
}

INLINE i32 marks_around(GLOBAL const u8 *marks, i32 stride) {
#ifdef VECTOR_BYTES
    u64 columns = 0;
    for (i32 row = -MARK_REACH; row <= MARK_REACH; row++) {
        u64 eight;
        memcpy(&eight, marks + row * stride - MARK_REACH, sizeof eight);
        columns += eight;
    }
    return (i32)((columns << 8) * 0x0101010101010101u >> 56);
#else
    i32 sum = 0;
    for (i32 row = -MARK_REACH; row <= MARK_REACH; row++)
        for (i32 column = -MARK_REACH; column <= MARK_REACH; column++)
            sum += marks[row * stride + column];
    return sum;
#endif
}

/* How much of its weight a member should hand over, up to 256. */
INLINE i32 yielded_share(const ClippingData data, const Probe member) {
    return ramp_of(marks_around(data.marks + member.cell, data.rois[member.camera].box.width),
                   FEWEST_MARKS, MOST_MARKS);
}

/* Moves weight between a clipped member and the best of the darker ones. That one fades out towards
 * its own edge, beyond which the clipped picture has to serve. */
INLINE void hand_over(const CentreArgs args, const ClippingData data, GLOBAL const Probe *group,
                      i32 member, i32 share) {
    const Exposed own = exposed_at(data.cells, group[member].cell);
    i32 chosen = member, best = 0, darker = 0;
    for (i32 index = 0; index < group->group; index++) {
        const Exposed other = exposed_at(data.cells, group[index].cell);
        const i32 score =
            darker_share(own, other) * (288 - clipped_share(other)) * (group[index].depth + 1);
        if (score > best) {
            chosen = index;
            best = score;
            darker = darker_share(own, other);
        }
    }
    GLOBAL u8 *from = data.weights + group[member].cell, *to = data.weights + group[chosen].cell;
    /* The nearer that its colour is to white, the shorter a fade is needed to hide the change. */
    const i32 distance = iclamp(255 - exposed_at(data.cells, group[chosen].cell).peak, 8, 96);
    const i32 length = imin(group[member].depth, args.fade_depth * distance / 96 + 1);
    const i32 fade = ramp_of(group[chosen].depth, 0, length);
    const i32 wanted = (*from + *to) * (fade * fade * (768 - 2 * fade) >> 16) >> 8;
    const i32 moved = (wanted - *to) * share * darker / 65536;
    *from = (u8)(*from - moved);
    *to = (u8)(*to + moved);
}

/* Turns the fourth words into confidences. What is clipped and no longer shown says nothing about
 * the bands, and nor does an absent camera. */
INLINE void prefer_unclipped(const CentreArgs args, const ClippingData data,
                             GLOBAL const Probe *group) {
    bool has_any = false;
    for (i32 member = 0; args.has_marks && member < group->group; member++) {
        const i32 share = yielded_share(data, group[member]);
        if (share)
            hand_over(args, data, group, member, share);
        has_any |= share > 0;
    }
    for (i32 member = 0; member < group->group; member++) {
        const u32 cell = group[member].cell;
        const i32 yielded = has_any ? yielded_share(data, group[member]) : 0;
        data.cells[4 * (i64)cell + 3] =
            (i16)(is_absent(args, data, group[member])
                      ? 0
                      : imax(FULL_CONFIDENCE - yielded, data.weights[cell]));
    }
}

#endif
