/* People pan and tilt a camera but seldom lean it, so one edge of each picture is nearly level: its
 * upright width or, for a camera mounted on its side, its height. */
#include "calib/level.h"

#include "calib/picture.h"

#define LEAN 0.15    /* radians by which an edge may miss, and still be taken for level */
#define UPRIGHT 0.01 /* the pull towards the pictures' own down, which decides a narrow pan */

typedef struct Edges {
    double across[3], down[3];
} Edges;

typedef struct Stance {
    Edges edges[MAX_PICTURES];
    int count;
    double down[3]; /* the mean */
} Stance;

static Edges upright_edges(const Picture *picture, const Camera *camera) {
    /* Where down is in the stored picture, for each EXIF orientation. */
    static const int downs[9][2] = {{0, 1}, {0, 1}, {0, 1},  {0, -1}, {0, -1},
                                    {1, 0}, {1, 0}, {-1, 0}, {-1, 0}};
    const int *down = downs[picture->input->about.orientation];
    Edges edges;
    matrix_undo(&camera->rotation, (const double[]){down[0], down[1], 0}, edges.down);
    vector_cross(edges.down, camera->rotation.rows[2], edges.across);
    return edges;
}

static double misfit(const double edge[3], const double down[3]) {
    const double lean = square(vector_dot(edge, down));
    return lean / (lean + LEAN * LEAN);
}

static const double *level_edge(const Edges *edges, const double down[3], double *cost) {
    const double upright = misfit(edges->across, down), sideways = 0.3 + misfit(edges->down, down);
    *cost = MIN(upright, sideways);
    return upright <= sideways ? edges->across : edges->down;
}

/* Improves a guess at down by reweighted least squares, and returns its cost. */
static double settle(const Stance *stance, double down[3]) {
    double total = 0;
    for (int round = 0; round < 12; round++) {
        double normal[9] = {0}, next[3];
        total =
            -0.2 * vector_dot(stance->down, down) - 0.05 * vector_dot(stance->edges[0].down, down);
        for (int i = 0; i < stance->count; i++) {
            double cost;
            const double *edge = level_edge(&stance->edges[i], down, &cost);
            total += cost / stance->count;
            for (int j = 0; j < 9; j++)
                normal[j] +=
                    square(1 - misfit(edge, down)) * edge[j / 3] * edge[j % 3] / stance->count;
        }
        for (int axis = 0; axis < 3; axis++) {
            normal[4 * axis] += UPRIGHT;
            next[axis] = stance->down[axis] + 0.1 * down[axis];
        }
        if (cholesky_solve(normal, 3, next) && vector_normalize(next))
            vector_set(down, next[0], next[1], next[2]);
    }
    return total;
}

static void find_down(const Stance *stance, double best[3]) {
    double best_cost = INFINITY;
    for (int i = 0; i < 2 * stance->count; i++) {
        const Edges *edges = &stance->edges[i / 2];
        double down[3] = {edges->down[0], edges->down[1], edges->down[2]};
        if (i % 2)
            vector_cross(edges->across, stance->edges[(i / 2 + 1) % stance->count].across, down);
        const double sign = vector_dot(down, stance->down) < 0 ? -1 : 1;
        vector_set(down, sign * down[0], sign * down[1], sign * down[2]);
        const double cost = vector_normalize(down) ? settle(stance, down) : INFINITY;
        if (cost < best_cost) {
            best_cost = cost;
            vector_set(best, down[0], down[1], down[2]);
        }
    }
}

/* What a dual fisheye sees in one direction: the brightness, and how much detail there is. */
static void look(const Job *job, const Solution *solution, const double direction[3],
                 double seen[2]) {
    const int index = vector_dot(solution->cameras[0].rotation.rows[2], direction) < 0;
    const double step = job->pictures[index].span / 128;
    const Layer layer = picture_layer(&job->pictures[index], 0, step);
    double ray[3], at[2] = {0};
    matrix_apply(&solution->cameras[index].rotation, direction, ray);
    lens_project(&solution->cameras[index].lens, ray, at, NULL);
    seen[0] = layer_sample(&layer, at[0], at[1]);
    seen[1] = sqrt(length2(layer_sample(&layer, at[0] + step, at[1]) - seen[0],
                           layer_sample(&layer, at[0], at[1] + step) - seen[0]));
}

/* Scenes lie in layers: ground, skyline, sky. Returns the share of what varies that height along
 * the axis explains; `light` is positive if it is brighter and plainer that way. */
static double layering(const Job *job, const Solution *solution, const double axis[3],
                       double *light) {
    enum { LAYERS = 16, AROUND = 128 };
    Matrix3 frame;
    *light = 0;
    if (!rotation_from_axes(axis, solution->cameras[0].rotation.rows[2], &frame))
        return 0;
    double sums[2] = {0}, squares[2] = {0}, explained[2] = {0}, trends[2] = {0}, share = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        const double height = (2 * layer + 1.0) / LAYERS - 1, radius = sqrt(1 - square(height));
        double means[2] = {0};
        for (int i = 0; i < AROUND; i++) {
            const SinCos way = exact_sincos_degrees(360.0 * i / AROUND);
            double direction[3] = {radius * way.cos, radius * way.sin, height}, seen[2];
            matrix_undo(&frame, direction, direction);
            look(job, solution, direction, seen);
            for (int cue = 0; cue < 2; cue++) {
                means[cue] += seen[cue] / AROUND;
                squares[cue] += square(seen[cue]) / AROUND;
            }
        }
        for (int cue = 0; cue < 2; cue++) {
            sums[cue] += means[cue];
            explained[cue] += square(means[cue]);
            trends[cue] += height * means[cue];
        }
    }
    for (int cue = 0; cue < 2; cue++) {
        const double level = square(sums[cue]) / LAYERS;
        share += (explained[cue] - level) / (squares[cue] - level + 1) / 2;
        *light += (cue ? -1 : 1) * trends[cue] / sqrt(squares[cue] - level + 1);
    }
    return share;
}

static bool is_clearly_more(double layering, double other) {
    return layering > 2 * other + 0.05;
}

/* Circles above a black bar, as in a Ricoh Theta's 16:9 frames, usually lie on their sides. */
static bool is_above_bar(const Picture *picture) {
    return picture->height - 2 * picture->centre[1] > 0.15 * picture->radius;
}

/* Some dual fisheyes store their pictures on their sides, which only the scene can tell; it must
 * say so clearly. Then, or if the lenses disagree on down, the light comes from above. */
static void find_dual_down(const Job *job, Solution *solution, const Stance *stance,
                           double down[3]) {
    const Edges *first = &stance->edges[0];
    const bool agreed = vector_dot(first->down, stance->edges[1].down) > 0.7;
    double lights[2];
    const double upright = layering(job, solution, first->down, &lights[0]);
    const double sideways = layering(job, solution, first->across, &lights[1]);
    const bool barred = is_above_bar(&job->pictures[0]) && is_above_bar(&job->pictures[1]);
    const bool turn = !agreed  ? sideways > upright
                      : barred ? !is_clearly_more(upright, sideways)
                               : is_clearly_more(sideways, upright);
    const double *axis = turn ? first->across : agreed ? stance->down : first->down;
    const double sign = (turn || !agreed) && lights[turn] > 0 ? -1 : 1;
    vector_set(down, sign * axis[0], sign * axis[1], sign * axis[2]);
    solution->turned = turn && agreed;
}

void turn_solution(const Job *job, Solution *solution, const Matrix3 *frame) {
    for (int i = 0; i < job->count; i++)
        if (solution->cameras[i].placed)
            solution->cameras[i].rotation = rotation_between(frame, &solution->cameras[i].rotation);
}

void level_solution(const Job *job, Solution *solution) {
    Stance stance = {.count = 0};
    const Camera *first = NULL;
    const int placed = solution_placed(job, solution);
    for (int i = 0; i < job->count; i++) {
        if (!solution->cameras[i].placed)
            continue;
        first = first ? first : &solution->cameras[i];
        const Edges edges = upright_edges(&job->pictures[i], &solution->cameras[i]);
        stance.edges[stance.count++] = edges;
        for (int axis = 0; axis < 3; axis++)
            stance.down[axis] += edges.down[axis] / placed;
    }
    double down[3] = {0, 1, 0}, right[3], ahead[3];
    if (!first)
        return;
    if (job->dual)
        find_dual_down(job, solution, &stance, down);
    else
        find_down(&stance, down);
    vector_cross(down, first->rotation.rows[2], right);
    vector_cross(vector_dot(right, right) > 0.01 ? right : stance.edges[0].across, down, ahead);
    Matrix3 frame;
    if (rotation_from_axes(ahead, down, &frame))
        turn_solution(job, solution, &frame);
}
