/* Adaptive homogeneity-directed demosaicing (Hirakawa and Parks, 2005). Candidate H interpolates
 * green along rows, candidate V along columns, and each pixel takes the smoother one. */
#ifndef WEFT_KERNELS_DEMOSAIC_AHD_H
#define WEFT_KERNELS_DEMOSAIC_AHD_H

#include "kernels/demosaic/directions.h"

enum {
    PLANE_LAB = PLANE_RED,        /* The planes of L, a and b for H, and then for V. */
    PLANE_GREENS = PLANE_LAB + 6, /* Both candidates' greens, placed by slot_of. */
    /* The homogeneity counts: H's in the low byte, and V's in the high byte. */
    PLANE_COUNTS,
};

INLINE void ahd_greens(Site site) {
    if (is_green(site))
        return;
    const Lanes along_row = estimate_along(site, 1, 0), along_column = estimate_along(site, 0, 1);
    put(slot_of(site, ALONG_ROW), PLANE_GREENS, along_row);
    put(slot_of(site, ALONG_COLUMN), PLANE_GREENS, along_column);
}

INLINE Lanes green_of(Site site, i32 candidate, i32 dx, i32 dy) {
    return get(slot_of(site_offset(site, dx, dy), candidate), PLANE_GREENS, 0, 0);
}

INLINE Lanes green_across(Site site, i32 candidate, i32 dx, i32 dy) {
    return mean(green_of(site, candidate, -dx, -dy), green_of(site, candidate, dx, dy));
}

/* Red and blue are green plus the mean difference from green where they were measured. */
INLINE Colour candidate_colour(Site site, i32 candidate) {
    const Lanes own = get(site, PLANE_MOSAIC, 0, 0);
    if (is_green(site))
        return colour_at(site,
                         add_difference(own, mean_across(site, PLANE_MOSAIC, 1, 0),
                                        green_across(site, candidate, 1, 0)),
                         own,
                         add_difference(own, mean_across(site, PLANE_MOSAIC, 0, 1),
                                        green_across(site, candidate, 0, 1)));
    const Lanes green = green_of(site, candidate, 0, 0);
    const Lanes around =
        mean(green_across(site, candidate, 1, 1), green_across(site, candidate, 1, -1));
    return colour_at(site, own, green,
                     add_difference(green, mean_diagonal(site, PLANE_MOSAIC), around));
}

INLINE Lanes weighted_sum(i32 base, Colour colour, i32 red, i32 green, i32 blue) {
    const Lanes sum = add_weighted(lanes_of(base), colour.red, red);
    return add_weighted(add_weighted(sum, colour.green, green), colour.blue, blue);
}

/* Converts to a form of CIELab with sRGB's primaries and a gamma of 1, in 15 bits: L is Y, a is 500
 * (X - Y) and b is 200 (Y - Z), the last two times 0.0014. */
INLINE void put_lab(Site site, i32 candidate) {
    const Colour c = candidate_colour(site, candidate);
    const i32 plane = PLANE_LAB + 3 * candidate;
    put(site, plane, weighted_sum(0, c, 6966, 23436, 2366));
    put(site, plane + 1, weighted_sum(16384, c, 10152, -15552, 5400));
    put(site, plane + 2, weighted_sum(16384, c, 3576, 11115, -14691));
}

INLINE void ahd_lab(Site site) {
    put_lab(site, ALONG_ROW);
    put_lab(site, ALONG_COLUMN);
}

typedef struct Distance {
    Lanes lightness;
    Squares chroma;
} Distance;

INLINE Distance lab_distance(Site site, i32 candidate, i32 dx, i32 dy) {
    const i32 l = PLANE_LAB + 3 * candidate, a = l + 1, b = l + 2;
    const Distance apart = {lanes_abs_diff15(get(site, l, 0, 0), get(site, l, dx, dy)),
                            squared_distance(get(site, a, 0, 0), get(site, b, 0, 0),
                                             get(site, a, dx, dy), get(site, b, dx, dy))};
    return apart;
}

/* Measures from the pixel at (-dx, -dy), as that pixel does, so that the compiler can share it. */
INLINE Distance lab_distance_before(Site site, i32 candidate, i32 dx, i32 dy) {
    return lab_distance(site_offset(site, -dx, -dy), candidate, dx, dy);
}

INLINE Distance max_distance_across(Site site, i32 candidate, i32 dx, i32 dy) {
    const Distance before = lab_distance_before(site, candidate, dx, dy);
    const Distance after = lab_distance(site, candidate, dx, dy);
    const Distance farther = {lanes_max(before.lightness, after.lightness),
                              squares_max(before.chroma, after.chroma)};
    return farther;
}

INLINE Distance tolerance_at(Site site) {
    const Distance h = max_distance_across(site, ALONG_ROW, 1, 0);
    const Distance v = max_distance_across(site, ALONG_COLUMN, 0, 1);
    /* Differences under 1% are ignored, or slightly unequal greens would cause maze artefacts. */
    const Lanes zero = lanes_of(0);
    const Lanes floor_value = add_weighted(zero, get(site, PLANE_LAB, 0, 0), 655);
    const Distance tolerance = {lanes_max(lanes_min(h.lightness, v.lightness), floor_value),
                                squares_max(squares_min(h.chroma, v.chroma),
                                            squared_distance(floor_value, zero, zero, zero))};
    return tolerance;
}

/* Decrements the count for each of the two pixels at (dx, dy) and (-dx, -dy) that is outside the
 * tolerance. */
INLINE Lanes count_pair(Lanes count, Site site, i32 candidate, Distance limit, i32 dx, i32 dy) {
    const Distance before = lab_distance_before(site, candidate, dx, dy);
    const Distance after = lab_distance(site, candidate, dx, dy);
    count =
        decrement_if_over(count, before.lightness, limit.lightness, before.chroma, limit.chroma);
    return decrement_if_over(count, after.lightness, limit.lightness, after.chroma, limit.chroma);
}

INLINE Lanes homogeneity(Site site, i32 candidate, Distance tolerance) {
    Lanes count = count_pair(lanes_of(9), site, candidate, tolerance, 1, 0);
    count = count_pair(count, site, candidate, tolerance, 0, 1);
    count = count_pair(count, site, candidate, tolerance, 1, 1);
    return count_pair(count, site, candidate, tolerance, 1, -1);
}

INLINE void ahd_count(Site site) {
    const Distance tolerance = tolerance_at(site);
    put(site, PLANE_COUNTS,
        homogeneity(site, ALONG_ROW, tolerance) | homogeneity(site, ALONG_COLUMN, tolerance) << 8);
}

/* Adds the sixteen pixels that radius 2 has beyond radius 1. The loop is not unrolled, since it is
 * seldom used. */
INLINE void ahd_count_ring(Site site) {
    const Distance tolerance = tolerance_at(site);
    Lanes counts = get(site, PLANE_COUNTS, 0, 0);
    ROLLED
    for (i32 index = 0; index < 16; index++) {
        const i32 candidate = index >> 3, along = (index & 3) - 2;
        const i32 dx = index & 4 ? 2 : along, dy = index & 4 ? along : -2;
        counts += count_pair(lanes_of(2), site, candidate, tolerance, dx, dy) << 8 * candidate;
    }
    put(site, PLANE_COUNTS, counts);
}

INLINE Lanes counts_in_row(Site site, i32 dy) {
    return get(site, PLANE_COUNTS, -1, dy) + get(site, PLANE_COUNTS, 0, dy) +
           get(site, PLANE_COUNTS, 1, dy);
}

typedef struct Votes {
    Lanes h, v;
} Votes;

INLINE Votes votes_at(Site site) {
    const Lanes sums = counts_in_row(site, -1) + counts_in_row(site, 0) + counts_in_row(site, 1);
    const Votes votes = {sums & 255, sums >> 8};
    return votes;
}

/* A lead this small is mostly noise, so it counts as a tie, which takes the mean of both
 * candidates. */
enum { TIE_MARGIN = 8 };

INLINE Lanes choose_candidate(Votes votes, Lanes h, Lanes v) {
    const Lanes margin = lanes_of(TIE_MARGIN);
    return mean(if_greater(votes.v, votes.h + margin, v, h),
                if_greater(votes.h, votes.v + margin, h, v));
}

/* For the dumps, a candidate is forced to win by giving it more votes than the other can have. */
INLINE void ahd_choose(Site site, i32 view) {
    Votes votes = votes_at(site);
    votes.h += lanes_of(view == VIEW_ALONG_ROWS ? 1000 : 0);
    votes.v += lanes_of(view == VIEW_ALONG_COLUMNS ? 1000 : 0);
    const Colour h = candidate_colour(site, ALONG_ROW), v = candidate_colour(site, ALONG_COLUMN);
    const Colour chosen = {choose_candidate(votes, h.red, v.red),
                           choose_candidate(votes, h.green, v.green),
                           choose_candidate(votes, h.blue, v.blue)};
    put_colour(site, chosen);
}

INLINE void ahd_show_votes(Site site) {
    const Lanes counts = get(site, PLANE_COUNTS, 0, 0);
    const Colour shown = {counts & 255, counts >> 8,
                          choose_candidate(votes_at(site), lanes_of(0), lanes_of(65535))};
    put_colour(site, shown);
}

/* `margin` is how far beyond the tile's output the later stages need the result. */
INLINE void ahd_stages(Tile tile, i32 margin, i32 radius, i32 view) {
    EACH_SITE(tile, margin + radius + 2, ahd_greens(site))
    STAGE_DONE();
    EACH_SITE(tile, margin + radius + 1, ahd_lab(site))
    STAGE_DONE();
    EACH_SITE(tile, margin + 1, ahd_count(site))
    if (radius == 2)
        EACH_SITE_ROLLED(tile, margin + 1, ahd_count_ring(site))
    STAGE_DONE();
    if (view == VIEW_VOTES) {
        EACH_SITE_ROLLED(tile, margin, ahd_show_votes(site))
    } else {
        EACH_SITE(tile, margin, ahd_choose(site, view))
    }
    STAGE_DONE();
}

#endif
