/* One picture of a bracket, and how its samples relate to light. */
#ifndef WEFT_LIGHT_SHOT_H
#define WEFT_LIGHT_SHOT_H

#include "light/radiance.h"
#include "light/rows.h"

/* A value over the first may be bent by clipping, and one over the second is taken as clipped. */
#define CLIP_BEGINS 0.85f
#define CLIP_ENDS 0.97f

/* Noise and compression roughen what is clipped, so that it may be as low as this. */
#define WHITE_VALUE 0.99f

typedef struct Shot {
    WeftImage image; /* grey or RGB, on the host */
    /* NULL for radiance, whose values are the square roots of the light over `clip`. */
    const Response *response;
    float clip;     /* the light that has the value 1 */
    float exposure; /* It is 1 for the reference, and more for a brighter shot. */
    /* A bit for each pixel, set where it is left out, or NULL. Each row starts a word. */
    const uint32_t *mask;
} Shot;

/* Reads values, which clip at 1. The alpha is 0 where the mask is set, and otherwise 1. */
void shot_read(const Shot *shot, RowSpan *span);

/* Reads light in their place, at the reference's exposure. */
void shot_read_light(const Shot *shot, RowSpan *span);

/* Returns the light of one value, at the reference's exposure. */
float shot_light(const Shot *shot, float value);

/* Returns the light at which the shot clips, at the reference's exposure. */
static inline float shot_ceiling(const Shot *shot) {
    return shot->clip / shot->exposure;
}

static inline size_t shot_mask_words(const Shot *shot) {
    return DIVIDE_UP((size_t)shot->image.width, 32);
}

static inline bool shot_is_masked(const Shot *shot, int x, int y) {
    return shot->mask && shot->mask[y * shot_mask_words(shot) + x / 32] >> x % 32 & 1;
}

#endif
