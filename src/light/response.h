/* A camera's response curve: the light that each coded value stands for. */
#ifndef WEFT_LIGHT_RESPONSE_H
#define WEFT_LIGHT_RESPONSE_H

/* Every value of 8 bits falls on a step. */
enum { RESPONSE_STEPS = 4 * 255 };

/* The light rises from 0 to 1. Its last entry stands twice, for interpolation. */
typedef struct Response {
    float light[RESPONSE_STEPS + 2];
    float of_bytes[256]; /* the same for each value of 8 bits */
} Response;

/* Fills in what follows from the light of each step. */
void response_complete(Response *response);

void response_of_srgb(Response *response);
void response_of_linear(Response *response);

/* Returns the light of a value from 0 to 1. */
static inline float response_light(const Response *response, float value) {
    const float place = value * RESPONSE_STEPS;
    const float *at = &response->light[(int)place];
    return at[0] + (at[1] - at[0]) * (place - (float)(int)place);
}

void response_linearize(const Response *response, float *values, int count);

/* The inverse of response_light. Past 1 it goes on as a power law. */
double response_value(const Response *response, double light);

#endif
