/* What the stages of a calibration share. Positions are in a picture's own pixels, unsqueezed. */
#ifndef WEFT_CALIB_JOB_H
#define WEFT_CALIB_JOB_H

#include <stdatomic.h>
#include <weft/calibrate.h>

#include "base/error.h"
#include "base/pool.h"
#include "calib/gray.h"
#include "calib/lens.h"
#include "calib/numeric.h"

enum { MAX_PICTURES = WEFT_MAX_CALIBRATION_INPUTS, MAX_MOMENTS = WEFT_MAX_CALIBRATION_MOMENTS };

typedef struct Input {
    WeftCalibrateInput about; /* its strings are ours */
    WeftFormat format;
    int width, height, frame_count;
    double max_pixels; /* that are kept of a frame */
    Pyramid frames[MAX_MOMENTS];
} Input;

/* A place with detail in every direction. */
typedef struct Spot {
    double at[2], strength;
    int moment;
} Spot;

/* What one lens shows of an input: a camera of the rig. */
typedef struct Picture {
    const Input *input;
    int width, height;
    double centre[2], radius; /* of its circle; without one, the middle and 0 */
    double span;              /* the diameter or the diagonal, which tolerances are shares of */
    double hinted_focal[2];   /* if it is rectilinear, and if a fisheye; 0 if unknown */
    double zoom;              /* its focal length over its span, relative to the others' */
    int lens;                 /* the first picture that has the same lens */
    Spot *spots;
    int spot_count;
    bool repeats; /* it shows a pattern that fits in several ways */
} Picture;

typedef struct Match {
    double at[2][2]; /* in the pair's first picture, and in its second */
    int moment;
} Match;

typedef struct Matches {
    Match *items;
    int count;
} Matches;

/* Of the textured spots in an overlap, how many were looked for in the other picture, and found. */
typedef struct Agreement {
    int tried, found;
} Agreement;

typedef struct Pair {
    int pictures[2];
    Matches candidates; /* features that look alike */
    bool searched;      /* in this pass */
} Pair;

/* Two pictures that are held together. */
typedef struct Link {
    int pictures[2];
    Matches matches;
    Matrix3 rotation; /* from the first's rays to the second's, by these matches alone */
    Agreement agreement;
    double strength;
    bool used;
} Link;

typedef struct Camera {
    Matrix3 rotation; /* from the rig's space */
    Lens lens;
    int shares_with; /* the first camera with the same focal length */
    bool placed;
    WeftLensOrigin origin;
} Camera;

/* One explanation of the pictures. It owns its links. */
typedef struct Solution {
    Camera cameras[MAX_PICTURES];
    Link *links;
    int link_count;
    bool turned;  /* a dual fisheye was found to lie on its side */
    bool hinted;  /* the hinted focal lengths are believed */
    double noise; /* the typical error of a match, as a share of the span */
} Solution;

typedef struct Job {
    const WeftCalibrateParams *params;
    Pool *pool;
    WeftError *error;
    Picture pictures[MAX_PICTURES];
    int count, moments;
    bool dual; /* two lenses, back to back */
    Pair *pairs;
    int pair_count;
    double done; /* the progress that was last told */
    atomic_bool out_of_memory;
} Job;

void job_destroy(Job *job);

/* Runs tasks on the pool, and fails if one of them could not allocate. */
WeftStatus job_run(Job *job, int count, PoolJob *run, void *context);
/* Cleared; NULL is noted in the job, for job_run. */
void *job_alloc(Job *job, size_t count, size_t size);
WeftStatus job_progress(Job *job, double done);

static inline Pair *job_pair(const Job *job, int a, int b) {
    return &job->pairs[MAX(a, b) * (MAX(a, b) - 1) / 2 + MIN(a, b)];
}

/* NULL is fine. */
void solution_destroy(Solution *solution);
int solution_placed(const Job *job, const Solution *solution);

/* Carries a position from one camera's picture to another's. */
bool camera_transfer(const Camera *from, const Camera *to, const double at[2], double result[2]);

/* How far the match is from where the solution puts it, in the pixels of the link's `side`. */
double match_error(const Solution *solution, const Link *link, const Match *match, int side);

#endif
