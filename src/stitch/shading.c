#include "stitch/shading.h"

#include "base/util.h"

/* So many cameras are one lens that was turned, and own terms would only slow the solving. */
enum { MOST_CAMERAS_WITH_OWN_TERMS = 32 };
enum { OWN_SLOPE, OWN_RIM, OWN_TERMS };

/* Fields of view that differ by less than this fraction are taken for the same lens. */
#define ALIKE_FOCAL_LENGTHS 0.1

/* These are standard deviations, in units of the shading that the overlaps show. A curve's bend is
 * the change of its slope from one step to the next. Lenses bend little until near the rim. */
#define OWN_DEVIATION 0.3
#define INNER_BEND_DEVIATION 0.005
#define RIM_BEND_DEVIATION 0.15

/* These are the standard deviations of a step's slope where no overlap shows it. */
#define LEAST_SLOPE 0.0007
#define NATURAL_SLOPE 0.01
#define RIM_SLOPE 0.03
/* Overlaps show about this much shading, at most, of a lens's natural falloff. */
#define NATURAL_SHADING 0.03

static bool are_alike(const CameraMap *a, const CameraMap *b) {
    /* Over a flat subject, the pixels to a radian also change with the camera's distance. */
    const double focal_ratio = a->plane_normal[2] > 0 && (a->translated || b->translated)
                                   ? a->optics.to_frame[0][0] / b->optics.to_frame[0][0]
                                   : a->pixels_per_radian / b->pixels_per_radian;
    return a->optics.projection == b->optics.projection &&
           MAX(a->width, a->height) == MAX(b->width, b->height) &&
           MIN(a->width, a->height) == MIN(b->width, b->height) &&
           a->crop.is_ellipse == b->crop.is_ellipse && fabs(focal_ratio - 1) < ALIKE_FOCAL_LENGTHS;
}

static int choose_curve(Shading *shading, const Scene *scene, int camera) {
    if (!scene->is_rig || scene->maps[camera].disabled)
        return NO_INDEX;
    for (int curve = 0; curve < shading->curve_count; curve++)
        if (are_alike(&scene->maps[camera], &scene->maps[shading->curves[curve].camera]))
            return curve;
    if (shading->curve_count == MOST_CURVES)
        return NO_INDEX;
    shading->curves[shading->curve_count] = (Curve){.camera = camera, .innermost = 1};
    return shading->curve_count++;
}

static int own_unknown(const Shading *shading, int camera) {
    return shading->first_unknown + camera * shading->own_terms;
}

static int knot_unknown(const Shading *shading, int curve) {
    return own_unknown(shading, shading->camera_count) + curve * SHADING_KNOTS;
}

void shading_plan(Shading *shading, Plan *plan, int first_unknown) {
    const Scene *scene = &plan->scene;
    const bool has_own_terms = scene->is_rig && scene->count <= MOST_CAMERAS_WITH_OWN_TERMS;
    *shading = (Shading){.camera_count = scene->count,
                         .own_terms = has_own_terms ? OWN_TERMS : 0,
                         .first_unknown = first_unknown};
    shading->curve_of = arena_host(&plan->model_arena, scene->count * sizeof *shading->curve_of);
    for (int camera = 0; shading->curve_of && camera < scene->count; camera++)
        shading->curve_of[camera] = choose_curve(shading, scene, camera);
    shading->end_unknown = knot_unknown(shading, shading->curve_count);
}

void shading_reach(Shading *shading, const Probe *probe) {
    if (shading->curve_of[probe->camera] == NO_INDEX)
        return;
    Curve *curve = &shading->curves[shading->curve_of[probe->camera]];
    curve->innermost = fmin(curve->innermost, probe->radius / 65535.0);
    curve->outermost = fmax(curve->outermost, probe->radius / 65535.0);
}

/* This rises from 0 to 1 over the outer part of the picture, given the squared radius's share of
 * the largest. */
static double nearness_to_rim(double share) {
    const double cube = share * share * share;
    return fmin(cube * cube, 1);
}

int shading_add_terms(const Shading *shading, int camera, double radius, double factor, Term *terms,
                      int count) {
    const int index = shading->curve_of[camera];
    const Curve *curve =
        index == NO_INDEX ? &(const Curve){.outermost = 1} : &shading->curves[index];
    if (curve->outermost == 0)
        return count;
    radius = fmin(radius, curve->outermost);
    if (shading->own_terms) {
        const int own = own_unknown(shading, camera);
        const double rim = nearness_to_rim(radius / curve->outermost);
        count =
            terms_add(terms, count, own + OWN_SLOPE, factor * fmax(radius - curve->innermost, 0));
        count = terms_add(terms, count, own + OWN_RIM, factor * rim * rim);
    }
    if (index == NO_INDEX)
        return count;
    const int step = MIN((int)(radius * SHADING_STEPS), SHADING_STEPS - 1);
    const int knot = knot_unknown(shading, index) + step;
    const double phase = radius * SHADING_STEPS - step;
    count = terms_add(terms, count, knot, factor * (1 - phase));
    return terms_add(terms, count, knot + 1, factor * phase);
}

typedef struct Priors {
    LeastSquares *system;
    const double (*values)[CHANNELS];
    double unit;
} Priors;

/* Draws a sum of terms towards 0. The pull stops growing past one deviation, as with Huber's loss,
 * so that clear evidence can put a sharp bend anywhere. */
static void draw_to_zero(const Priors *priors, const Term *terms, int count, double deviation) {
    double sums[CHANNELS];
    terms_sum(terms, count, priors->values, sums);
    const double size = sqrt(deviation * deviation + sums[BRIGHTNESS] * sums[BRIGHTNESS]);
    least_squares_add(priors->system, terms, count, priors->unit / (deviation * size),
                      (const double[RIGHT_SIDES]){-sums[0], -sums[1], -sums[2]});
}

/* A gentle falloff is the lens's natural one, which goes on to its middle. A steep one comes from
 * its barrel, and says nothing of the middle. */
static double unseen_slope(double size, double rim) {
    const double steepness = size / NATURAL_SHADING;
    return LEAST_SLOPE + NATURAL_SLOPE / (1 + steepness * steepness) + (RIM_SLOPE + size) * rim;
}

static void add_curve_priors(const Priors *priors, const Curve *curve, int first, double size) {
    draw_to_zero(priors, &(const Term){first, 1}, 1, LEAST_SLOPE);
    for (int step = 0; step < SHADING_STEPS; step++) {
        const int knot = first + step;
        const double radius = (step + 1.0) / SHADING_STEPS;
        const double rim =
            radius < curve->outermost ? nearness_to_rim(radius / curve->outermost) : 1;
        const double slope = radius < curve->innermost ? fmin(size, unseen_slope(size, rim)) : size;
        draw_to_zero(priors, (const Term[]){{knot, -1}, {knot + 1, 1}}, 2, slope);
        if (step + 1 < SHADING_STEPS)
            draw_to_zero(priors, (const Term[]){{knot, 1}, {knot + 1, -2}, {knot + 2, 1}}, 3,
                         size * (INNER_BEND_DEVIATION + RIM_BEND_DEVIATION * rim));
    }
}

void shading_add_priors(const Shading *shading, LeastSquares *system,
                        const double (*values)[CHANNELS], double size, double unit) {
    const Priors priors = {system, values, unit};
    for (int own = shading->first_unknown; own < knot_unknown(shading, 0); own++)
        draw_to_zero(&priors, &(const Term){own, 1}, 1, OWN_DEVIATION * size);
    for (int curve = 0; curve < shading->curve_count; curve++)
        add_curve_priors(&priors, &shading->curves[curve], knot_unknown(shading, curve), size);
}

void shading_saved(const Scene *scene, int camera, double radius, double channels[CHANNELS]) {
    double logs[3] = {0};
    for (int color = 0; scene->is_rig && color < 3; color++)
        logs[color] = log_ratio(camera_map_shading(&scene->maps[camera], color, radius), 1);
    channels_of_logs(logs, channels);
}

void shading_undo_saved(const Plan *plan, int camera, ColorGain *gain) {
    const CameraMap *map = &plan->scene.maps[camera];
    if (camera_map_has_vignetting(map))
        return;
    for (int color = 0; color < 3; color++)
        for (int step = 0; step <= GAIN_STEPS; step++) {
            const double shown =
                MID_GREY * camera_map_shading(map, color, (double)step / GAIN_STEPS);
            const double factor = (MID_GREY + gain->pivot) / (shown + gain->pivot);
            gain->vignette[color][step] *=
                plan_has_radiance(plan) ? exact_pow(factor, CODING_GAMMA / RADIANCE_ROOT) : factor;
        }
}
