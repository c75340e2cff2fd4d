#include "calib/shade.h"

#include "calib/picture.h"
#include "calib/track.h"

/* The grid is odd, so that a small hole at the zenith is seen. Comparing takes a part of it. */
enum { GRID = 25, SAMPLES = GRID * GRID, STRIDE = 4, MOST_SPOTS = 12, LEAST_SHADING = 3 };

#define DOUBT 0.08          /* of the span: how far a guess may be out */
#define MOST_VIGNETTING 0.4 /* in log grey, at a corner */
#define GREY_NOISE 0.003    /* likewise */

static double grey_at(const Picture *picture, const double at[2]) {
    const Layer layer = picture_layer(picture, 0, picture->span / GRID);
    return layer_sample(&layer, at[0], at[1]);
}

static void sample_position(const Picture *picture, int sample, double at[2]) {
    const int column = sample % GRID, row = sample / GRID;
    at[0] = (column + 0.5) * picture->width / GRID;
    at[1] = (row + 0.5) * picture->height / GRID;
}

bool shade_is_plain(const Picture *picture) {
    int textured = 0;
    for (int i = 0; i < picture->spot_count; i++)
        textured += picture->spots[i].strength > TEXTURED &&
                    picture_margin(picture, picture->spots[i].at) > DOUBT * picture->span;
    double low = INFINITY, high = 0, at[2];
    for (int sample = 0; sample < SAMPLES; sample++) {
        sample_position(picture, sample, at);
        low = MIN(low, grey_at(picture, at));
        high = MAX(high, grey_at(picture, at));
    }
    return textured <= MOST_SPOTS && high - low > LEAST_SHADING;
}

static bool hides_detail(const Job *job, const Solution *solution, int index, const Camera *guess) {
    const Picture *picture = &job->pictures[index];
    int hidden = 0;
    for (int other = 0; other < job->count; other++)
        for (int i = 0; solution->cameras[other].placed && i < job->pictures[other].spot_count;
             i++) {
            const Spot *spot = &job->pictures[other].spots[i];
            double at[2];
            hidden += spot->strength > TEXTURED &&
                      camera_transfer(&solution->cameras[other], guess, spot->at, at) &&
                      picture_margin(picture, at) > DOUBT * picture->span;
        }
    return hidden > MOST_SPOTS;
}

/* It must fill a hole, and be shaded about as the pictures round that hole are. */
static bool fills_hole(const Job *job, const Solution *solution, int index, const Camera *guess) {
    const Picture *picture = &job->pictures[index];
    double sum = 0, squares = 0;
    int shared = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double at[2], there[2];
        sample_position(picture, sample, at);
        for (int other = 0; other < job->count; other++)
            if (solution->cameras[other].placed &&
                camera_transfer(guess, &solution->cameras[other], at, there) &&
                picture_margin(&job->pictures[other], there) > 0) {
                const double ratio = exact_log((grey_at(picture, at) + 1) /
                                               (grey_at(&job->pictures[other], there) + 1));
                sum += ratio;
                squares += square(ratio);
                shared++;
                break;
            }
    }
    return shared > SAMPLES / 10 && shared < SAMPLES && fabs(sum / shared) < 0.7 &&
           squares / shared - square(sum / shared) < square(0.3);
}

bool shade_admits(const Job *job, const Solution *solution, int index, const Camera *guess) {
    return fills_hole(job, solution, index, guess) && !hides_detail(job, solution, index, guess);
}

static double squared_radius(const Picture *picture, const double at[2]) {
    return square(2 * distance2(at, picture->centre) / picture->span);
}

static void compare_pair(const Picture *picture, const Camera *guess, const Picture *other,
                         const Camera *camera, Shading *shading) {
    enum { OURS, THEIRS, DIFFERENCE, RADII, TERMS };
    double sums[TERMS] = {0}, squares[TERMS] = {0}, products = 0;
    int count = 0;
    for (int sample = 0; sample < SAMPLES; sample += STRIDE) {
        double at[2], there[2];
        sample_position(picture, sample, at);
        if (!camera_transfer(guess, camera, at, there) || picture_margin(other, there) < 0)
            continue;
        const double ours = exact_log(grey_at(picture, at) + 1);
        const double theirs = exact_log(grey_at(other, there) + 1);
        const double terms[TERMS] = {ours, theirs, ours - theirs,
                                     squared_radius(other, there) - squared_radius(picture, at)};
        for (int term = 0; term < TERMS; term++) {
            sums[term] += terms[term];
            squares[term] += square(terms[term]);
        }
        products += terms[DIFFERENCE] * terms[RADII];
        count++;
    }
    if (!count)
        return;
    for (int term = 0; term < TERMS; term++)
        squares[term] -= square(sums[term]) / count;
    shading->differences += squares[DIFFERENCE];
    shading->radii += squares[RADII];
    shading->products += products - sums[DIFFERENCE] * sums[RADII] / count;
    shading->contrast += squares[OURS] + squares[THEIRS];
    shading->count += count;
}

void shade_compare(const Job *job, const Solution *solution, int index, const Camera *guess,
                   Shading *shading) {
    const Picture *picture = &job->pictures[index];
    /* Pictures that are farther apart share a corner at most. */
    const double reach = 1.7 * lens_angle(&guess->lens, picture->span / 2);
    const double near = exact_sincos(MIN(reach, EXACT_PI)).cos;
    for (int other = 0; other < job->count; other++) {
        const Camera *camera = &solution->cameras[other];
        if (camera->placed && vector_dot(camera->rotation.rows[2], guess->rotation.rows[2]) > near)
            compare_pair(picture, guess, &job->pictures[other], camera, shading);
    }
}

double shade_misfit(const Shading *shading) {
    if (!shading->count)
        return INFINITY;
    const double vignetting =
        CLAMP(shading->products / (shading->radii + 1e-9), 0, MOST_VIGNETTING);
    const double noise = shading->count * square(GREY_NOISE);
    return (shading->differences - 2 * vignetting * shading->products +
            square(vignetting) * shading->radii + noise) /
           (shading->contrast + noise);
}
