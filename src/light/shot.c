#include "light/shot.h"

void shot_read(const Shot *shot, RowSpan *span) {
    span_read(span, &shot->image);
    const float scale = shot->response ? 0 : RADIANCE_MOST / code_of_light(shot->clip);
    for (int color = 0; color < 3 && !shot->response; color++)
        for (int x = 0; x < span->count; x++) {
            const float root = span->colors[color][x] * scale;
            span->colors[color][x] = root * root * root;
        }
    for (int x = 0; x < span->count; x++)
        span->alpha[x] = 1;
    for (int x = 0; shot->mask && x < span->count; x++)
        span->alpha[x] = !shot_is_masked(shot, span->x + x, span->y);
}

void shot_light(const Shot *shot, const float *values, int count, float *light) {
    const float ceiling = shot_ceiling(shot);
    if (shot->response)
        for (int x = 0; x < count; x++)
            light[x] = response_light(shot->response, values[x]) * ceiling;
    else
        for (int x = 0; x < count; x++)
            light[x] = values[x] * values[x] * ceiling;
}
