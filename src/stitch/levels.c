#include "stitch/levels.h"

#include "base/util.h"

/* A video camera's gain stays within this factor of 1, which is about a stop. */
#define VIDEO_RANGE 1.4
/* In a still, the shoulder alone takes a camera with highlights to this gain. */
#define SHOULDER_GAIN 1.2
/* A camera without highlights may be brightened until its top reaches this. */
#define TOP 1.05
/* Below the first gain shadows lose their detail, and below the second clipped areas turn grey. */
#define LEAST_GAIN 0.6
#define LEAST_CLIPPED_GAIN 1.0
/* A picture with this much of it clipped needs that second gain in full. */
#define LARGE_CLIPPED_SHARE 0.02
/* The whole panorama may move by this factor, so that less of it need be compressed. */
#define MOST_SHIFT 1.2
/* The shoulder's least height leaves room for small highlights, which a survey misses. */
#define LEAST_SHOULDER 0.04
#define MOST_SHOULDER 0.65

static void find_ray(const Scene *scene, int camera, double x, double y, float ray[3]) {
    const Lens *lens = &scene->lenses[camera];
    double found[3] = {x - lens->to_frame[0][2], y - lens->to_frame[1][2], 0};
    /* A fisheye's corners have no rays, and take one from nearer its middle. */
    for (int tries = 0; scene->is_rig && !camera_map_ray(&scene->maps[camera], x, y, found);
         tries++) {
        x += (lens->crop_centre[0] - x) / 8;
        y += (lens->crop_centre[1] - y) / 8;
        if (tries == LEVEL_STEPS) {
            vector_set(found, lens->axis[0], lens->axis[1], lens->axis[2]);
            break;
        }
    }
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = (float)found[axis];
}

void levels_plan(Levels *levels, Plan *plan) {
    const Scene *scene = &plan->scene;
    levels->wanted = arena_host(&plan->model_arena, scene->count * sizeof *levels->wanted);
    levels->urgencies = arena_host(&plan->model_arena, scene->count * sizeof *levels->urgencies);
    levels->rays = arena_host(&plan->model_arena, scene->count * sizeof *levels->rays);
    levels->is_uniform = true;
    for (int camera = 0; levels->rays && camera < scene->count; camera++)
        for (int row = 0; row <= LEVEL_STEPS; row++)
            for (int column = 0; column <= LEVEL_STEPS; column++)
                find_ray(scene, camera,
                         (double)column * scene->lenses[camera].width / LEVEL_STEPS - 0.5,
                         (double)row * scene->lenses[camera].height / LEVEL_STEPS - 0.5,
                         levels->rays[camera][row][column]);
}

/* The least and the greatest level that suit a camera, as logarithms. */
static void find_limits(const Plan *plan, const Survey *survey, int camera, const ColorGain *gain,
                        double limits[2]) {
    double least = 1 / VIDEO_RANGE, most = VIDEO_RANGE;
    if (plan->params.still) {
        const Highlights found = survey_highlights(survey, camera, gain);
        least = LEAST_GAIN +
                (LEAST_CLIPPED_GAIN - LEAST_GAIN) * fmin(found.clipped / LARGE_CLIPPED_SHARE, 1);
        most = fmax(SHOULDER_GAIN / gain->vignette[1][GAIN_STEPS / 2],
                    TOP * gain->gains[1] / found.top);
        least = fmin(least, most);
    }
    limits[0] = exact_log(least / gain->gains[1]);
    limits[1] = exact_log(most / gain->gains[1]);
}

/* The level nearest to 0 that suits all cameras. It fades out where there is none, or none near. */
static double common_level(double floor, double ceiling) {
    const double most = exact_log(MOST_SHIFT),
                 level = CLAMP(0, fmin(floor, ceiling), fmax(floor, ceiling));
    const double miss = fmax(fabs(level) - most, 0) + fmax(floor - ceiling, 0);
    return CLAMP(level, -most, most) * fmax(1 - miss / most, 0);
}

/* In video an absent camera keeps its say, by the gain that it had, so that no level jumps. */
static bool has_a_say(const Plan *plan, const Survey *survey, int camera) {
    return !scene_is_disabled(&plan->scene, camera) &&
           !(plan->params.still && survey->absent[camera]);
}

void levels_choose(Levels *levels, const Plan *plan, const Survey *survey, const ColorGain *gains) {
    const Scene *scene = &plan->scene;
    double limits[SEAM_MAX_LAYERS][2], floor = -INFINITY, ceiling = INFINITY;
    for (int camera = 0; camera < scene->count; camera++) {
        limits[camera][0] = -INFINITY;
        limits[camera][1] = INFINITY;
        if (has_a_say(plan, survey, camera))
            find_limits(plan, survey, camera, &gains[camera], limits[camera]);
        floor = fmax(floor, limits[camera][0]);
        ceiling = fmin(ceiling, limits[camera][1]);
    }
    const bool may_shift = plan->params.still && !plan->params.anchor;
    const double common = may_shift ? common_level(floor, ceiling) : 0;
    levels->is_uniform = true;
    for (int camera = 0; camera < scene->count; camera++) {
        levels->wanted[camera] = CLAMP(common, limits[camera][0], limits[camera][1]);
        /* Too low a level does less harm than too high a one, since white is restored anyway. */
        levels->urgencies[camera] = has_a_say(plan, survey, camera)
                                        ? exact_exp(fmax(common - levels->wanted[camera], 0))
                                        : 0;
        levels->is_uniform &= levels->wanted[camera] == levels->wanted[0];
    }
}

/* The squared distance from a camera's middle, where its farthest corner has about 1. */
static float spread_from(const Scene *scene, int camera, const float ray[3]) {
    const Lens *lens = &scene->lenses[camera];
    float across = ray[0] - lens->axis[0];
    const float down = ray[1] - lens->axis[1], ahead = ray[2] - lens->axis[2];
    float reach = lens->cone * lens->cone;
    if (!scene->is_rig) {
        reach =
            ((float)lens->width * (float)lens->width + (float)lens->height * (float)lens->height) /
            4;
        across -= lens->period ? lens->period * floorf(across / lens->period + 0.5f) : 0;
    }
    return (across * across + down * down + ahead * ahead) / reach;
}

/* A mean of the cameras' levels, in which the nearest count most. It is 0 within the anchor. */
static double level_towards(const Levels *levels, const Plan *plan, const float ray[3]) {
    const Scene *scene = &plan->scene;
    double sum = 0, total = 1e-300;
    for (int camera = 0; camera < scene->count; camera++) {
        if (scene_is_disabled(scene, camera))
            continue;
        const double falloff = 1 + 2 * spread_from(scene, camera, ray);
        const double weight = levels->urgencies[camera] / (falloff * falloff * falloff);
        sum += weight * levels->wanted[camera];
        total += weight;
    }
    if (!plan->params.anchor)
        return sum / total;
    const double away = CLAMP(spread_from(scene, plan->params.anchor - 1, ray) - 0.8, 0, 1);
    return sum / total * away * away * (3 - 2 * away);
}

void levels_apply(const Levels *levels, const Plan *plan, const Survey *survey, int camera,
                  const ColorGain *gain, Tone *tone) {
    const double asked = tone->level;
    double most = levels->wanted[camera], least = most;
    tone->level *= exact_exp(levels->wanted[camera]);
    tone->has_map = !levels->is_uniform && !scene_is_disabled(&plan->scene, camera);
    for (int row = 0; tone->has_map && row <= LEVEL_STEPS; row++)
        for (int column = 0; column <= LEVEL_STEPS; column++) {
            const double level = level_towards(levels, plan, levels->rays[camera][row][column]);
            tone->map[row][column] = exact_exp(level - levels->wanted[camera]);
            most = fmax(most, level);
            least = fmin(least, level);
        }
    const double own = gain->gains[1] * exact_exp((least + levels->wanted[camera]) / 2);
    /* Unless the camera clips, its bright tones are better matched to the others in full. */
    tone->dimming = fmin(asked * (1 + (own - 1) * survey->clipping[camera].followed), 1);
    tone->white = survey->white;
    const double brightest =
        plan->params.still ? survey_highlights(survey, camera, gain).top : gain->gains[1];
    const double top = brightest * tone->level * exact_exp((most - levels->wanted[camera]) / 2);
    tone->shoulder = levels_shoulder(plan->params.still ? 1.5 * (top - 0.98) : top - 1);
}

double levels_shoulder(double excess) {
    return CLAMP(excess, LEAST_SHOULDER, MOST_SHOULDER);
}
