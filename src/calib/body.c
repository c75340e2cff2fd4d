/* On the side of its grip, a 360 camera's body hides a crescent of each circle. That crescent is
 * dark and plain, so it matches any shadow in the other lens and attracts seams.
 *
 * The scene can have such an edge too, but then the other lens sees the dark on the inner side of
 * it. Only the body is dark on the outer side in both lenses, in the same direction. */
#include "calib/body.h"

#include "calib/dual.h"
#include "calib/picture.h"

#include <stdio.h>
#include <string.h>

enum {
    SPOKES = 180,
    /* The ring along a rim is sampled at this many insets, which are INSET_STEP apart. */
    INSETS = 40,
    EDGE_STEPS = 3,  /* An edge's contrast is measured this many steps to each side. */
    LEAST_INSET = 5, /* Farther out, the rim's own edge would be measured. */
    LEAST_DEPTH = 2 * LEAST_INSET,
    BODY_DEPTH = 14, /* A shallower crescent is the soft rim of a circle that is a little off. */
    MOST_DEPTH = INSETS - 1 - EDGE_STEPS,
    /* A crescent reaches this many spokes to each side of its middle. */
    LEAST_REACH = SPOKES / 12,
    MOST_REACH = SPOKES / 4,
    BRIGHTEST_BODY = 96,
    /* These are grey levels. Contrast is clamped, so that no single bright stretch decides. */
    LEAST_CONTRAST = 4,
    MOST_CONTRAST = 16,
    /* A mask has this many sides along the body's edge, and OUTER_SIDES outside the rim. */
    INNER_SIDES = 16,
    OUTER_SIDES = 6,
    MASK_TEXT = 32 + 24 * (INNER_SIDES + OUTER_SIDES + 2),
};

/* These are fractions of the radius. */
#define INSET_STEP 0.0025
#define EDGE_BLUR 0.0075   /* The body is too near to be in focus, so its mask is wider by this. */
#define LEAST_OVERLAP 0.02 /* Masks leave this much overlap, even if the body then shows. */

/* In each lens, the edge must be seen on this fraction of the crescent's spokes. */
#define LEAST_SUPPORT 0.5

typedef struct Crescent {
    int middle, reach; /* in spokes */
    double depth;      /* in steps from the rim */
} Crescent;

/* Both lenses' spokes are numbered alike, so that one number is one direction from the rig. */
typedef struct Ring {
    SinCos first; /* The direction of spoke 0 in the picture. */
    int way;      /* It is 1 if the spokes' angles in the picture rise, and -1 if they fall. */
    float contrasts[SPOKES][INSETS];
} Ring;

typedef struct Body {
    const Calibration *calib;
    const Solution *solution;
    Ring rings[2];
} Body;

static void position_of(const Body *body, int lens, double spoke, double inset, double at[2]) {
    const Picture *picture = &body->calib->pictures[lens];
    const Ring *ring = &body->rings[lens];
    const SinCos turn = exact_sincos_degrees(ring->way * spoke * 360 / SPOKES);
    const double radius = picture->radius * (1 - inset);
    at[0] = picture->centre[0] + radius * (ring->first.cos * turn.cos - ring->first.sin * turn.sin);
    at[1] = picture->centre[1] + radius * (ring->first.sin * turn.cos + ring->first.cos * turn.sin);
}

static bool to_other_lens(const Body *body, int lens, double spoke, double inset, double at[2]) {
    const Camera *cameras = body->solution->cameras;
    double own[2];
    position_of(body, lens, spoke, inset, own);
    return camera_transfer(&cameras[lens], &cameras[!lens], own, at);
}

static bool orient_rings(Body *body) {
    const double *centre = body->calib->pictures[1].centre;
    double at[2];
    body->rings[0].first = (SinCos){.cos = 1};
    body->rings[0].way = 1;
    if (!to_other_lens(body, 0, 0, MOST_DEPTH * INSET_STEP / 2, at))
        return false;
    body->rings[1].first = exact_sincos(exact_atan2(at[1] - centre[1], at[0] - centre[0]));
    body->rings[1].way = -1;
    return true;
}

/* The brightest of all moments is used, in which dark parts of the scene hide the edge least. */
static void measure_spoke(Body *body, int lens, int spoke) {
    const Picture *picture = &body->calib->pictures[lens];
    float greys[INSETS] = {0}, brightest = 0;
    for (int inset = 0; inset < INSETS; inset++) {
        double at[2];
        position_of(body, lens, spoke, inset * INSET_STEP, at);
        for (int moment = 0; moment < picture->input->frame_count; moment++) {
            const PyramidLevel level = picture_level(picture, moment, picture->radius * INSET_STEP);
            greys[inset] = fmaxf(greys[inset], level_sample(&level, at[0], at[1]));
        }
    }
    for (int inset = LEAST_INSET; inset <= MOST_DEPTH; inset++) {
        const float outer = greys[inset - EDGE_STEPS], inner = greys[inset + EDGE_STEPS];
        brightest = fmaxf(brightest, outer);
        /* The body is dark and even all the way out to the rim, whereas vignetting falls on. */
        const float fall = fmaxf(outer - greys[MAX(inset - 3 * EDGE_STEPS, 0)], 0);
        const float contrast = brightest > BRIGHTEST_BODY ? 0 : inner - brightest - fall;
        body->rings[lens].contrasts[spoke][inset] = CLAMP(contrast, 0, MOST_CONTRAST);
    }
}

/* Returns the edge's inset in steps, this many spokes from the crescent's middle. */
static double edge_inset(Crescent crescent, double away) {
    return crescent.depth * (1 - away * away / (crescent.reach * crescent.reach));
}

/* Returns the sum of the contrasts along the edge, and sets the fraction of it that is seen. */
static double edge_contrast(const Ring *ring, Crescent crescent, double *support) {
    double sum = 0;
    int count = 0, seen = 0;
    for (int away = -crescent.reach; away <= crescent.reach; away++) {
        const int inset = (int)(edge_inset(crescent, away) + 0.5);
        if (inset < LEAST_INSET)
            continue;
        const float contrast = ring->contrasts[(crescent.middle + away + SPOKES) % SPOKES][inset];
        sum += contrast;
        seen += contrast >= LEAST_CONTRAST;
        count++;
    }
    *support = (double)seen / count;
    return sum;
}

static bool find_crescent(const Body *body, Crescent *best) {
    double most = 0;
    for (int middle = 0; middle < SPOKES; middle++)
        for (int reach = LEAST_REACH; reach <= MOST_REACH; reach += 2)
            for (int depth = LEAST_DEPTH; depth <= MOST_DEPTH; depth++) {
                const Crescent crescent = {middle, reach, depth};
                double sum = 0, support = 1;
                for (int lens = 0; lens < 2 && support >= LEAST_SUPPORT; lens++)
                    sum += edge_contrast(&body->rings[lens], crescent, &support);
                if (support >= LEAST_SUPPORT && sum > most) {
                    most = sum;
                    *best = crescent;
                }
            }
    return most > 0 && best->depth >= BODY_DEPTH;
}

/* Returns the inset of a mask's outline. The masks of both lenses give way equally, as far as is
 * needed for each to leave its part to the other lens. */
static double mask_inset(const Body *body, int lens, Crescent crescent, double away) {
    const Picture *other = &body->calib->pictures[!lens];
    double inset = edge_inset(crescent, away) * INSET_STEP + EDGE_BLUR, at[2];
    while (inset > 0 && !(to_other_lens(body, lens, crescent.middle + away, inset, at) &&
                          picture_margin(other, at) > (inset + LEAST_OVERLAP) * other->radius))
        inset -= INSET_STEP / 2;
    return inset;
}

/* Whole numbers are written alike in every locale. */
static char *write_point(const Body *body, int lens, double spoke, double inset, char *end) {
    double at[2];
    position_of(body, lens, spoke, inset, at);
    return end + sprintf(end, "%d %d ", (int)lround(at[0]), (int)lround(at[1]));
}

static char *write_mask(const Body *body, Crescent crescent, int camera, int lens, char *end) {
    const double beyond_rim = -0.05;
    end += sprintf(end, "k i%d t0 p\"", camera);
    for (int point = 0; point <= INNER_SIDES; point++) {
        const double away = crescent.reach * (2.0 * point / INNER_SIDES - 1);
        end = write_point(body, lens, crescent.middle + away,
                          mask_inset(body, lens, crescent, away), end);
    }
    for (int point = 0; point <= OUTER_SIDES; point++) {
        const double away = crescent.reach * (1 - 2.0 * point / OUTER_SIDES);
        end = write_point(body, lens, crescent.middle + away, beyond_rim, end);
    }
    end--;
    return end + sprintf(end, "\"\n");
}

/* A rig gets masks only from a project's text. */
static WeftStatus add_masks(const Body *body, Crescent crescent, const Shots *shots,
                            WeftRig **rig) {
    WeftError *error = body->calib->error;
    char *plain;
    TRY(weft_rig_format(*rig, NULL, &plain, error));
    const size_t length = strlen(plain);
    char *text = realloc(plain, length + (size_t)shots->count * MASK_TEXT + 1);
    if (!text) {
        free(plain);
        return FAIL_MEMORY(error);
    }
    char *end = text + length;
    for (int shot = 0; shot < shots->count; shot++)
        end = write_mask(body, crescent, shot, shots->items[shot].picture, end);
    WeftRig *masked;
    const WeftStatus status = weft_rig_parse(text, (size_t)(end - text), NULL, &masked, error);
    free(text);
    TRY(status);
    weft_rig_destroy(*rig);
    *rig = masked;
    return WEFT_OK;
}

WeftStatus body_mask(Calibration *calib, const Solution *solution, const Shots *shots,
                     WeftRig **rig) {
    if (!calib->dual || calib->knows_lenses || !dual_is_back_to_back(solution) ||
        calib->pictures[0].rim_is_assumed || calib->pictures[1].rim_is_assumed)
        return WEFT_OK;
    Body *body = calloc(1, sizeof *body);
    if (!body)
        return FAIL_MEMORY(calib->error);
    body->calib = calib;
    body->solution = solution;
    const bool is_oriented = orient_rings(body);
    for (int spoke = 0; is_oriented && spoke < 2 * SPOKES; spoke++)
        measure_spoke(body, spoke / SPOKES, spoke % SPOKES);
    Crescent crescent = {0};
    const WeftStatus status = is_oriented && find_crescent(body, &crescent)
                                  ? add_masks(body, crescent, shots, rig)
                                  : WEFT_OK;
    free(body);
    return status;
}
