#include "calib/shading.h"

#include "calib/picture.h"
#include "calib/track.h"

/* The grid of samples has an odd size, so that it catches a small hole at the zenith. Comparisons
 * use every STRIDE-th sample. */
enum { GRID = 25, SAMPLES = GRID * GRID, STRIDE = 4, MAX_CORNERS = 12, MIN_SHADING = 3 };

#define POSE_TOLERANCE 0.08 /* A guess may be wrong by this fraction of the diameter. */
#define MAX_VIGNETTING 0.4  /* In log grey level, at a corner. */
#define GREY_NOISE 0.003    /* In log grey level. */

static double grey_at(const Picture *picture, const double at[2]) {
    const PyramidLevel level = picture_level(picture, 0, picture->diameter / GRID);
    return level_sample(&level, at[0], at[1]);
}

static void sample_position(const Picture *picture, int sample, double at[2]) {
    const int column = sample % GRID, row = sample / GRID;
    at[0] = (column + 0.5) * picture->width / GRID;
    at[1] = (row + 0.5) * picture->height / GRID;
}

bool shading_is_plain(const Picture *picture) {
    int textured = 0;
    for (int i = 0; i < picture->corner_count; i++)
        textured +=
            picture->corners[i].strength > TEXTURED &&
            picture_margin(picture, picture->corners[i].at) > POSE_TOLERANCE * picture->diameter;
    double low = INFINITY, high = 0, at[2];
    for (int sample = 0; sample < SAMPLES; sample++) {
        sample_position(picture, sample, at);
        low = MIN(low, grey_at(picture, at));
        high = MAX(high, grey_at(picture, at));
    }
    return textured <= MAX_CORNERS && high - low > MIN_SHADING;
}

/* Lists the placed pictures that the guess may overlap, and returns their number. */
static int list_near(const Calibration *calib, const Solution *solution, int index,
                     const Camera *guess, int *near) {
    const double reach = camera_cone_angle(&calib->pictures[index], guess);
    int count = 0;
    for (int other = 0; other < calib->count; other++) {
        const Camera *camera = &solution->cameras[other];
        if (camera->placed &&
            vector_angle(camera->rotation.rows[2], guess->rotation.rows[2]) <
                1.1 * (reach + camera_cone_angle(&calib->pictures[other], camera)))
            near[count++] = other;
    }
    return count;
}

static bool hides_detail(const Calibration *calib, const Solution *solution, int index,
                         const Camera *guess) {
    const Picture *picture = &calib->pictures[index];
    int hidden = 0, near[MAX_PICTURES];
    const int count = list_near(calib, solution, index, guess, near);
    for (const int *other = near; other < near + count; other++)
        for (int i = 0; i < calib->pictures[*other].corner_count; i++) {
            const Corner *corner = &calib->pictures[*other].corners[i];
            double at[2];
            hidden += corner->strength > TEXTURED &&
                      camera_transfer(&solution->cameras[*other], guess, corner->at, at) &&
                      picture_margin(picture, at) > POSE_TOLERANCE * picture->diameter;
        }
    return hidden > MAX_CORNERS;
}

/* The picture must fill a hole, and be shaded roughly like the pictures round that hole. */
static bool fills_hole(const Calibration *calib, const Solution *solution, int index,
                       const Camera *guess) {
    const Picture *picture = &calib->pictures[index];
    double sum = 0, squares = 0;
    int shared = 0, near[MAX_PICTURES];
    const int count = list_near(calib, solution, index, guess, near);
    for (int sample = 0; sample < SAMPLES; sample++) {
        double at[2], there[2];
        sample_position(picture, sample, at);
        for (const int *other = near; other < near + count; other++)
            if (camera_transfer(guess, &solution->cameras[*other], at, there) &&
                picture_margin(&calib->pictures[*other], there) > 0) {
                const double ratio = exact_log((grey_at(picture, at) + 1) /
                                               (grey_at(&calib->pictures[*other], there) + 1));
                sum += ratio;
                squares += square(ratio);
                shared++;
                break;
            }
    }
    return shared > SAMPLES / 10 && shared < SAMPLES && fabs(sum / shared) < 0.7 &&
           squares / shared - square(sum / shared) < square(0.3);
}

bool shading_accepts(const Calibration *calib, const Solution *solution, int index,
                     const Camera *guess) {
    return fills_hole(calib, solution, index, guess) &&
           !hides_detail(calib, solution, index, guess);
}

static double squared_radius(const Picture *picture, const double at[2]) {
    return square(2 * distance_2d(at, picture->centre) / picture->diameter);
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

void shading_compare(const Calibration *calib, const Solution *solution, int index,
                     const Camera *guess, Shading *shading) {
    const Picture *picture = &calib->pictures[index];
    /* Pictures that are farther apart share a corner at most. */
    const double reach = 1.7 * lens_reach(&guess->lens, picture->diameter / 2);
    const double near = exact_sincos(MIN(reach, EXACT_PI)).cos;
    for (int other = 0; other < calib->count; other++) {
        const Camera *camera = &solution->cameras[other];
        if (camera->placed && vector_dot(camera->rotation.rows[2], guess->rotation.rows[2]) > near)
            compare_pair(picture, guess, &calib->pictures[other], camera, shading);
    }
}

double shading_error(const Shading *shading) {
    if (!shading->count)
        return INFINITY;
    const double vignetting = CLAMP(shading->products / (shading->radii + 1e-9), 0, MAX_VIGNETTING);
    const double noise = shading->count * square(GREY_NOISE);
    return (shading->differences - 2 * vignetting * shading->products +
            square(vignetting) * shading->radii + noise) /
           (shading->contrast + noise);
}
