#include "light/shot.h"

static void read_mask(const Shot *shot, RowSpan *span) {
    uint32_t any = 0;
    for (int word = span->x / 32; shot->mask && word <= (span->x + span->count - 1) / 32; word++)
        any |= shot->mask[span->y * shot_mask_words(shot) + word];
    for (int x = 0; x < span->count; x++)
        span->alpha[x] = 1;
    for (int x = 0; any && x < span->count; x++)
        span->alpha[x] = !shot_is_masked(shot, span->x + x, span->y);
}

void shot_read(const Shot *shot, RowSpan *span) {
    span_read(span, &shot->image);
    const float scale = shot->response ? 0 : RADIANCE_MOST / code_of_light(shot->clip);
    for (int color = 0; color < 3 && !shot->response; color++)
        for (int x = 0; x < span->count; x++) {
            const float root = span->colors[color][x] * scale;
            span->colors[color][x] = root * root * root;
        }
    read_mask(shot, span);
}

void shot_read_light(const Shot *shot, RowSpan *span) {
    const float ceiling = shot_ceiling(shot);
    const bool has_bytes = weft_format_info(shot->image.format)->sample_bytes == 1;
    if (has_bytes) {
        span_look_up(span, &shot->image, shot->response->of_bytes);
        read_mask(shot, span);
    } else {
        shot_read(shot, span);
    }
    for (int color = 0; color < 3; color++) {
        float *values = span->colors[color];
        if (!has_bytes && shot->response)
            response_linearize(shot->response, values, span->count);
        for (int x = 0; !shot->response && x < span->count; x++)
            values[x] *= values[x];
        for (int x = 0; x < span->count; x++)
            values[x] *= ceiling;
    }
}

float shot_light(const Shot *shot, float value) {
    return (shot->response ? response_light(shot->response, value) : value * value) *
           shot_ceiling(shot);
}
