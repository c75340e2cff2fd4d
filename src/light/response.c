#include "light/response.h"

#include "base/exact_math.h"

#include <stddef.h>

void response_complete(Response *response) {
    response->light[RESPONSE_STEPS + 1] = 1;
    for (size_t value = 0; value < 256; value++)
        response->of_bytes[value] = response->light[value * (RESPONSE_STEPS / 255)];
}

void response_of_srgb(Response *response) {
    for (int step = 0; step <= RESPONSE_STEPS; step++) {
        const double value = (double)step / RESPONSE_STEPS;
        response->light[step] =
            (float)(value <= 0.04045 ? value / 12.92 : exact_pow((value + 0.055) / 1.055, 2.4));
    }
    response_complete(response);
}

void response_of_linear(Response *response) {
    for (int step = 0; step <= RESPONSE_STEPS; step++)
        response->light[step] = (float)step / RESPONSE_STEPS;
    response_complete(response);
}

void response_linearize(const Response *response, float *values, int count) {
    for (int x = 0; x < count; x++)
        values[x] = response_light(response, values[x]);
}

double response_value(const Response *response, double light) {
    if (light >= 1)
        return exact_pow(light, 1 / 2.2);
    int low = 0, high = RESPONSE_STEPS;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(response->light[middle] <= light ? &low : &high) = middle;
    }
    const double below = response->light[low], above = response->light[high];
    return (low + (light - below) / (above - below)) / RESPONSE_STEPS;
}
