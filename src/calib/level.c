/* People pan and tilt a camera but seldom roll it, so one edge of each picture is nearly level: its
 * upright width or, for a camera that is mounted on its side, its height. */
#include "calib/level.h"

#include "base/cholesky.h"
#include "calib/picture.h"

/* An edge that is tilted by up to this many radians still counts as level. */
#define TILT_SCALE 0.15
/* The weight of the pictures' own mean down direction, which decides when the pan is narrow. */
#define UPRIGHT_WEIGHT 0.01

enum { MOST_STARTS = 64 }; /* So many pictures give first guesses at the down direction. */

typedef struct Edges {
    double across[3], down[3];
} Edges;

typedef struct Orientations {
    Edges edges[MAX_PICTURES];
    int count;
    double down[3]; /* The mean of the pictures' down directions. */
} Orientations;

static Edges upright_edges(const Picture *picture, const Camera *camera) {
    /* These are the down directions in the stored picture, for each EXIF orientation. */
    static const int downs[9][2] = {{0, 1}, {0, 1}, {0, 1},  {0, -1}, {0, -1},
                                    {1, 0}, {1, 0}, {-1, 0}, {-1, 0}};
    const int *down = downs[picture->input->info.orientation];
    Edges edges;
    matrix_undo(&camera->rotation, (const double[]){down[0], down[1], 0}, edges.down);
    vector_cross(edges.down, camera->rotation.rows[2], edges.across);
    return edges;
}

static double tilt_cost(const double edge[3], const double down[3]) {
    const double squared_tilt = square(vector_dot(edge, down));
    return squared_tilt / (squared_tilt + TILT_SCALE * TILT_SCALE);
}

static const double *level_edge(const Edges *edges, const double down[3], double *cost) {
    const double upright = tilt_cost(edges->across, down),
                 sideways = 0.3 + tilt_cost(edges->down, down);
    *cost = MIN(upright, sideways);
    return upright <= sideways ? edges->across : edges->down;
}

/* Improves a guess at the down direction by iteratively reweighted least squares, and returns its
 * cost. */
static double refine_down(const Orientations *orientations, double down[3]) {
    double total = 0;
    for (int round = 0; round < 12; round++) {
        double normal[9] = {0}, next[3];
        total = -0.2 * vector_dot(orientations->down, down) -
                0.05 * vector_dot(orientations->edges[0].down, down);
        for (int i = 0; i < orientations->count; i++) {
            double cost;
            const double *edge = level_edge(&orientations->edges[i], down, &cost);
            total += cost / orientations->count;
            for (int j = 0; j < 9; j++)
                normal[j] += square(1 - tilt_cost(edge, down)) * edge[j / 3] * edge[j % 3] /
                             orientations->count;
        }
        for (int axis = 0; axis < 3; axis++) {
            normal[4 * axis] += UPRIGHT_WEIGHT;
            next[axis] = orientations->down[axis] + 0.1 * down[axis];
        }
        if (cholesky_solve(normal, 3, next) && vector_normalize(next))
            vector_set(down, next[0], next[1], next[2]);
    }
    return total;
}

static void find_down(const Orientations *orientations, double best[3]) {
    double best_cost = INFINITY;
    const int starts = MIN(orientations->count, MOST_STARTS);
    for (int i = 0; i < 2 * starts; i++) {
        const int picture = i / 2 * orientations->count / starts;
        const Edges *edges = &orientations->edges[picture];
        double down[3] = {edges->down[0], edges->down[1], edges->down[2]};
        if (i % 2)
            vector_cross(edges->across,
                         orientations->edges[(picture + 1) % orientations->count].across, down);
        const double sign = vector_dot(down, orientations->down) < 0 ? -1 : 1;
        vector_set(down, sign * down[0], sign * down[1], sign * down[2]);
        const double cost = vector_normalize(down) ? refine_down(orientations, down) : INFINITY;
        if (cost < best_cost) {
            best_cost = cost;
            vector_set(best, down[0], down[1], down[2]);
        }
    }
}

/* Samples two cues from a dual fisheye in one direction: the brightness, and the amount of
 * detail. */
static void sample_cues(const Calibration *calib, const Solution *solution,
                        const double direction[3], double cues[2]) {
    const int index = vector_dot(solution->cameras[0].rotation.rows[2], direction) < 0;
    const double step = calib->pictures[index].diameter / 128;
    const PyramidLevel source = picture_level(&calib->pictures[index], 0, step);
    double ray[3], at[2] = {0};
    matrix_apply(&solution->cameras[index].rotation, direction, ray);
    lens_project(&solution->cameras[index].lens, ray, at, NULL);
    cues[0] = level_sample(&source, at[0], at[1]);
    cues[1] = sqrt(length_2d(level_sample(&source, at[0] + step, at[1]) - cues[0],
                             level_sample(&source, at[0], at[1] + step) - cues[0]));
}

/* Scenes are stratified into ground, skyline and sky. This returns the fraction of the cues'
 * variance that height along the axis explains. `light` is positive if the scene gets brighter and
 * plainer in the axis's direction. */
static double stratification(const Calibration *calib, const Solution *solution,
                             const double axis[3], double *light) {
    enum { BANDS = 16, AROUND = 128 };
    Matrix3 frame;
    *light = 0;
    if (!rotation_from_axes(axis, solution->cameras[0].rotation.rows[2], &frame))
        return 0;
    double sums[2] = {0}, squares[2] = {0}, explained[2] = {0}, trends[2] = {0}, fraction = 0;
    for (int band = 0; band < BANDS; band++) {
        const double height = (2 * band + 1.0) / BANDS - 1, radius = sqrt(1 - square(height));
        double means[2] = {0};
        for (int i = 0; i < AROUND; i++) {
            const SinCos around = exact_sincos_degrees(360.0 * i / AROUND);
            double direction[3] = {radius * around.cos, radius * around.sin, height}, cues[2];
            matrix_undo(&frame, direction, direction);
            sample_cues(calib, solution, direction, cues);
            for (int cue = 0; cue < 2; cue++) {
                means[cue] += cues[cue] / AROUND;
                squares[cue] += square(cues[cue]) / AROUND;
            }
        }
        for (int cue = 0; cue < 2; cue++) {
            sums[cue] += means[cue];
            explained[cue] += square(means[cue]);
            trends[cue] += height * means[cue];
        }
    }
    for (int cue = 0; cue < 2; cue++) {
        const double level = square(sums[cue]) / BANDS;
        fraction += (explained[cue] - level) / (squares[cue] - level + 1) / 2;
        *light += (cue ? -1 : 1) * trends[cue] / sqrt(squares[cue] - level + 1);
    }
    return fraction;
}

static bool is_clearly_more(double stratification, double other) {
    return stratification > 2 * other + 0.05;
}

/* Circles above a black bar, as in a Ricoh Theta's 16:9 frames, usually lie on their sides. */
static bool is_above_bar(const Picture *picture) {
    return picture->radius && picture->height - 2 * picture->centre[1] > 0.15 * picture->radius;
}

/* Some dual fisheyes store their pictures on their sides. Only the scene can reveal that, and the
 * evidence must be clear. In that case, or if the two lenses disagree about down, the brighter side
 * is taken to be up. */
static void find_dual_down(const Calibration *calib, Solution *solution,
                           const Orientations *orientations, double down[3]) {
    const Edges *first = &orientations->edges[0];
    const bool agreed = vector_dot(first->down, orientations->edges[1].down) > 0.7;
    double lights[2];
    const double upright = stratification(calib, solution, first->down, &lights[0]);
    const double sideways = stratification(calib, solution, first->across, &lights[1]);
    const bool has_bar = is_above_bar(&calib->pictures[0]) && is_above_bar(&calib->pictures[1]);
    const bool is_sideways = !agreed   ? sideways > upright
                             : has_bar ? !is_clearly_more(upright, sideways)
                                       : is_clearly_more(sideways, upright);
    const double *axis = is_sideways ? first->across : agreed ? orientations->down : first->down;
    const double sign = (is_sideways || !agreed) && lights[is_sideways] > 0 ? -1 : 1;
    vector_set(down, sign * axis[0], sign * axis[1], sign * axis[2]);
    solution->turned = is_sideways && agreed;
}

void rotate_solution(const Calibration *calib, Solution *solution, const Matrix3 *frame) {
    for (int i = 0; i < calib->count; i++)
        if (solution->cameras[i].placed)
            solution->cameras[i].rotation =
                rotation_relative(frame, &solution->cameras[i].rotation);
}

void level_by_pose(const Calibration *calib, Solution *solution, const Matrix3 *first) {
    const Matrix3 to_rig = matrix_transpose(first);
    const Matrix3 frame = matrix_product(&to_rig, &solution->cameras[0].rotation);
    rotate_solution(calib, solution, &frame);
}

void level_solution(const Calibration *calib, Solution *solution) {
    Orientations orientations = {.count = 0};
    const Camera *first = NULL;
    const int placed = solution_placed(calib, solution);
    for (int i = 0; i < calib->count; i++) {
        if (!solution->cameras[i].placed)
            continue;
        first = first ? first : &solution->cameras[i];
        const Edges edges = upright_edges(&calib->pictures[i], &solution->cameras[i]);
        orientations.edges[orientations.count++] = edges;
        for (int axis = 0; axis < 3; axis++)
            orientations.down[axis] += edges.down[axis] / placed;
    }
    double down[3] = {0, 1, 0}, right[3], ahead[3];
    if (!first)
        return;
    if (calib->dual)
        find_dual_down(calib, solution, &orientations, down);
    else
        find_down(&orientations, down);
    vector_cross(down, first->rotation.rows[2], right);
    vector_cross(vector_dot(right, right) > 0.01 ? right : orientations.edges[0].across, down,
                 ahead);
    Matrix3 frame;
    if (rotation_from_axes(ahead, down, &frame))
        rotate_solution(calib, solution, &frame);
}
