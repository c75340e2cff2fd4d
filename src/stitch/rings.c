#include "stitch/rings.h"

#include "base/cholesky.h"
#include "base/util.h"
#include "kernels/tiles/lens.h"

#include <string.h>

enum { VIDEO_SPOKES = 64, LEAST_SPOKES = 8, SLOPE_ROUNDS = 5 };

/* A fisheye needs rings if no overlap reaches inside this share of its largest squared radius. */
#define UNSEEN_MIDDLE 0.25

/* These are slopes, as changes of the logarithm from one ring to the next. */
#define PLAIN_SLOPE 0.01   /* Neighbouring spokes of a plain area agree to about this. */
#define FIRST_OUTLIER 0.16 /* This is halved in each round. */
#define LEAST_NOISE 0.0015
/* A scene does have a broad slope, as a sky darkens upwards. It changes over about SCENE_REACH
 * steps. Round a lens that looks up or down it is far larger, as the horizon is a ring there. */
#define SCENE_SLOPE 0.008
#define UPRIGHT_SCENE_SLOPE 0.05
#define SCENE_REACH 8.0

static bool needs_rings(const Plan *plan, const Shading *shading, int camera) {
    const int index = shading->curve_of[camera];
    if (index == NO_INDEX || plan->scene.lenses[camera].projection != LENS_EQUIDISTANT)
        return false;
    const Curve *curve = &shading->curves[index];
    return curve->outermost > 0 && curve->innermost > UNSEEN_MIDDLE * curve->outermost;
}

/* Aims a probe at a squared radius and an angle, with a square that is about as wide as the
 * outermost rings lie apart. Returns false if the camera does not see all of it. */
static bool aim_probe(const Plan *plan, double radius, SinCos angle, Probe *probe) {
    const Lens *lens = &plan->scene.lenses[probe->camera];
    const SourceLayout *layout = &plan->formats.layout;
    const int scale = 1 << plan->probe_levels[probe->camera];
    const double spacing =
        0.5 / SHADING_STEPS / scale / fmax(lens->vignette_scale[0], lens->vignette_scale[1]);
    probe->size_log2 = (u16)layout->shift_x;
    while (probe->size_log2 < LARGEST_PROBE_LOG2 && 2 << probe->size_log2 <= spacing)
        probe->size_log2++;
    const int side = 1 << probe->size_log2;
    float low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const int unit = 1 << (axis ? layout->shift_y : layout->shift_x);
        const double middle = lens->vignette_centre[axis] + sqrt(radius) *
                                                                (axis ? angle.sin : angle.cos) /
                                                                lens->vignette_scale[axis];
        const double corner = floor(((middle + 0.5) / scale - side / 2.0) / unit + 0.5) * unit;
        if (!(corner >= 0 && (corner + side) * scale <= (axis ? lens->height : lens->width)))
            return false;
        *(axis ? &probe->y : &probe->x) = (int)corner;
        low[axis] = (float)(corner * scale);
        high[axis] = (float)((corner + side) * scale - 1);
    }
    probe->radius = light_probe_radius(plan, probe);
    return box_visibility(lens, (float)scale, low, high) == SEES_ALL;
}

static double ring_radius(int ring) {
    return (double)(FIRST_RING + ring) / SHADING_STEPS;
}

static int list_probes(RingCamera *rings, const Plan *plan, int spokes, double outermost,
                       Probe *list, int count) {
    for (int spoke = 0; spoke < spokes; spoke++) {
        const SinCos angle = exact_sincos_degrees(360.0 * (spoke + 0.5) / spokes);
        for (int ring = 0; ring <= RING_STEPS; ring++) {
            list[count] = (Probe){.cell = count, .camera = (u16)rings->camera};
            const bool is_seen = ring_radius(ring) <= outermost &&
                                 aim_probe(plan, ring_radius(ring), angle, &list[count]);
            rings->probes[ring][spoke] = is_seen ? count++ : NO_INDEX;
        }
    }
    return count;
}

static void describe_camera(RingCamera *rings, const Scene *scene, int camera) {
    const double upward = scene->maps[camera].axis[1];
    rings->camera = camera;
    rings->scene_slope = SCENE_SLOPE + UPRIGHT_SCENE_SLOPE * upward * upward;
    for (int step = 0; step < RING_STEPS; step++) {
        double inner[CHANNELS], outer[CHANNELS];
        shading_saved(scene, camera, ring_radius(step), inner);
        shading_saved(scene, camera, ring_radius(step + 1), outer);
        for (int channel = 0; channel < CHANNELS; channel++)
            rings->saved[step][channel] = outer[channel] - inner[channel];
    }
}

int rings_plan(Rings *rings, Plan *plan, const Shading *shading, LightProbes *probes, int count) {
    *rings = (Rings){.spokes = plan->params.still ? MOST_SPOKES : VIDEO_SPOKES};
    rings->cameras = arena_host(&plan->model_arena, MOST_RING_CAMERAS * sizeof *rings->cameras);
    for (int camera = 0; rings->cameras && camera < plan->scene.count; camera++) {
        if (rings->count == MOST_RING_CAMERAS || !needs_rings(plan, shading, camera))
            continue;
        RingCamera *added = &rings->cameras[rings->count++];
        describe_camera(added, &plan->scene, camera);
        count =
            list_probes(added, plan, rings->spokes,
                        shading->curves[shading->curve_of[camera]].outermost, probes->list, count);
    }
    return count;
}

void rings_forget(Rings *rings) {
    for (int index = 0; index < rings->count; index++)
        memset(rings->cameras[index].steps, 0, sizeof rings->cameras[index].steps);
}

/* One spoke's part of a step. Its weight is 0 if it could not be read. */
typedef struct Spoke {
    double slope[CHANNELS], value, weight;
} Spoke;

static Spoke read_spoke(const LightProbes *probes, int inner, int outer) {
    Spoke spoke = {0};
    float from[3], to[3];
    if (inner == NO_INDEX || outer == NO_INDEX || !light_probes_read(probes, inner, from) ||
        !light_probes_read(probes, outer, to))
        return spoke;
    /* Probes lie on whole pixels, so they are not exactly a step apart. */
    const double steps =
        (probes->list[outer].radius - probes->list[inner].radius) * (SHADING_STEPS / 65535.0);
    if (steps < 0.5)
        return spoke;
    double logs[3];
    for (int color = 0; color < 3; color++)
        logs[color] = log_ratio(to[color], from[color]) * probes->log_scale / steps;
    channels_of_logs(logs, spoke.slope);
    spoke.value = from[1];
    spoke.weight = 1;
    return spoke;
}

static double squared_distance(const double a[CHANNELS], const double b[CHANNELS]) {
    double sum = 0;
    for (int channel = 0; channel < CHANNELS; channel++)
        sum += (a[channel] - b[channel]) * (a[channel] - b[channel]);
    return sum;
}

/* Favours plain areas, where a spoke has the same slope as its neighbours. */
static void weigh_spokes(Spoke *spokes, int count) {
    for (int at = 0; at < count; at++) {
        const Spoke *before = &spokes[(at + count - 1) % count], *after = &spokes[(at + 1) % count];
        const double roughness = squared_distance(spokes[at].slope, before->slope) +
                                 squared_distance(spokes[at].slope, after->slope);
        spokes[at].weight /= 1 + roughness / (PLAIN_SLOPE * PLAIN_SLOPE);
    }
}

/* Returns the weighted mean of the spokes, where those farther than `outlier` from an earlier mean
 * count less. */
static RingStep average_spokes(const Spoke *spokes, int count, const double earlier[CHANNELS],
                               double outlier) {
    RingStep mean = {0};
    double total = 0;
    for (const Spoke *spoke = spokes; spoke < spokes + count; spoke++) {
        const double distance = squared_distance(spoke->slope, earlier);
        const double weight = spoke->weight / (outlier * outlier + distance);
        for (int channel = 0; channel < CHANNELS; channel++)
            mean.slope[channel] += weight * spoke->slope[channel];
        mean.value += weight * spoke->value;
        mean.variance += weight * weight * (distance + PLAIN_SLOPE * PLAIN_SLOPE);
        total += weight;
    }
    for (int channel = 0; channel < CHANNELS; channel++)
        mean.slope[channel] /= total;
    mean.value /= total;
    mean.variance = mean.variance / (total * total) + LEAST_NOISE * LEAST_NOISE;
    return mean;
}

static void read_step(RingCamera *rings, int step, int count, const LightProbes *probes) {
    Spoke spokes[MOST_SPOKES];
    int readable = 0;
    for (int at = 0; at < count; at++) {
        spokes[at] = read_spoke(probes, rings->probes[step][at], rings->probes[step + 1][at]);
        readable += spokes[at].weight > 0;
    }
    if (readable < LEAST_SPOKES)
        return;
    weigh_spokes(spokes, count);
    RingStep found = {0}, *kept = &rings->steps[step];
    for (int round = 0; round < SLOPE_ROUNDS; round++)
        found = average_spokes(spokes, count, found.slope, FIRST_OUTLIER / (1 << round));
    const double share =
        kept->variance > 0 ? kept->variance / (kept->variance + found.variance) : 1;
    for (int channel = 0; channel < CHANNELS; channel++)
        kept->slope[channel] += share * (found.slope[channel] - kept->slope[channel]);
    kept->value += share * (found.value - kept->value);
    kept->variance += share * (found.variance - kept->variance);
}

void rings_read(Rings *rings, const LightProbes *probes) {
    for (int index = 0; index < rings->count; index++)
        for (int step = 0; step < RING_STEPS; step++)
            read_step(&rings->cameras[index], step, rings->spokes, probes);
}

/* One camera's measured steps as equations. Their errors are correlated, since each holds the
 * scene's own slope. */
typedef struct Equations {
    int count, steps[RING_STEPS];
    Term terms[RING_STEPS][2 * SHADING_TERMS];
    int lengths[RING_STEPS];
    double errors[CHANNELS][RING_STEPS];
    double covariance[RING_STEPS * RING_STEPS];
} Equations;

static void list_equations(const RingCamera *rings, const Shading *shading,
                           const double (*values)[CHANNELS], double rolloff, Equations *list) {
    list->count = 0;
    for (int step = 0; step < RING_STEPS; step++) {
        const RingStep *measured = &rings->steps[step];
        if (measured->variance == 0)
            continue;
        const int row = list->count++;
        Term *terms = list->terms[row];
        int length = shading_add_terms(shading, rings->camera, ring_radius(step), -1, terms, 0);
        length = shading_add_terms(shading, rings->camera, ring_radius(step + 1), 1, terms, length);
        list->lengths[row] = length;
        list->steps[row] = step;
        double modelled[CHANNELS];
        terms_sum(terms, length, values, modelled);
        for (int channel = 0; channel < CHANNELS; channel++)
            list->errors[channel][row] =
                measured->slope[channel] / response_slope(rolloff, measured->value) -
                rings->saved[step][channel] / response_slope(rolloff, MID_GREY) - modelled[channel];
    }
}

/* A step that stands out from its neighbours is likely an edge in the scene, such as the horizon,
 * so its noise is taken to be as large as that. */
static void find_covariance(const RingCamera *rings, Equations *list) {
    const double *errors = list->errors[BRIGHTNESS];
    const double stretch = rings->scene_slope / SCENE_SLOPE;
    for (int row = 0; row < list->count; row++) {
        double *line = list->covariance + (size_t)row * list->count;
        for (int column = 0; column <= row; column++) {
            const double apart = (list->steps[row] - list->steps[column]) / SCENE_REACH;
            line[column] = rings->scene_slope * rings->scene_slope / (1 + apart * apart);
        }
        const double excess =
            errors[row] - (errors[MAX(row - 1, 0)] + errors[MIN(row + 1, list->count - 1)]) / 2;
        line[row] += stretch * stretch * rings->steps[list->steps[row]].variance + excess * excess;
    }
}

/* Multiplying the equations by the inverse of their covariance's Cholesky factor makes their errors
 * independent, with a deviation of 1. */
static void add_whitened(Equations *list, LeastSquares *system, double unit) {
    enum { MOST_UNKNOWNS = SHADING_KNOTS + SHADING_TERMS };
    Term terms[MOST_UNKNOWNS];
    double columns[MOST_UNKNOWNS][RING_STEPS] = {0};
    int unknowns = 0;
    for (int row = 0; row < list->count; row++)
        for (int at = 0; at < list->lengths[row]; at++)
            unknowns = terms_add(terms, unknowns, list->terms[row][at].unknown, 0);
    for (int row = 0; row < list->count; row++)
        for (int column = 0, at = 0; at < list->lengths[row]; column++)
            if (terms[column].unknown == list->terms[row][at].unknown)
                columns[column][row] = list->terms[row][at++].factor;
    cholesky_factor(list->covariance, list->count, NULL, LEAST_NOISE * LEAST_NOISE);
    for (int column = 0; column < unknowns; column++)
        cholesky_forward(list->covariance, list->count, NULL, columns[column]);
    for (int channel = 0; channel < CHANNELS; channel++)
        cholesky_forward(list->covariance, list->count, NULL, list->errors[channel]);
    for (int row = 0; row < list->count; row++) {
        for (int column = 0; column < unknowns; column++)
            terms[column].factor = (float)columns[column][row];
        least_squares_add(system, terms, unknowns, unit,
                          (const double[RIGHT_SIDES]){list->errors[0][row], list->errors[1][row],
                                                      list->errors[2][row]});
    }
}

void rings_add_equations(const Rings *rings, const Shading *shading, LeastSquares *system,
                         const double (*values)[CHANNELS], double rolloff, double unit) {
    for (int index = 0; index < rings->count; index++) {
        Equations list;
        list_equations(&rings->cameras[index], shading, values, rolloff, &list);
        find_covariance(&rings->cameras[index], &list);
        add_whitened(&list, system, unit);
    }
}
