/* The state that the stages of a calibration share.
 *
 * Positions are in a picture's own pixels, after any anamorphic squeeze has been undone. A moment
 * is one point in time at which every input gave a frame; a photo has one moment. */
#ifndef WEFT_CALIB_CALIBRATION_H
#define WEFT_CALIB_CALIBRATION_H

#include <pthread.h>
#include <stdatomic.h>
#include <weft/calibrate.h>

#include "base/error.h"
#include "base/pool.h"
#include "calib/input.h"
#include "calib/lens.h"
#include "calib/numeric.h"

enum { MAX_PICTURES = WEFT_MAX_CALIBRATION_INPUTS };

/* A corner is a point with gradient in every direction, which can therefore be tracked. */
typedef struct Corner {
    double at[2], strength;
    int moment;
} Corner;

/* A picture is the part of an input that one lens shows. It becomes a camera of the rig. */
typedef struct Picture {
    const Input *input;
    int width, height;
    /* The circle of a circular fisheye. For any other lens, these are the middle of the frame and
     * 0. */
    double centre[2], radius;
    bool rim_is_assumed; /* It is taken for a dual fisheye's lens, but shows no circle. */
    /* The diameter of that circle, or else the frame's diagonal. Most tolerances are fractions of
     * it. */
    double diameter;
    /* The focal length that the hints imply for a rectilinear lens, and for a fisheye; 0 if
     * unknown. */
    double hinted_focal[2];
    double zoom; /* Its focal length over its diameter, relative to the other pictures'. */
    int lens;    /* The index of the first picture that has the same lens. */
    /* Where some pictures are not placed: 1 more than the index of the first picture of those that
     * join each other with this one, or 0 if it joins none. */
    int group;
    Corner *corners;
    int corner_count;
    bool repeats; /* It shows a repeating pattern, which could be matched in several ways. */
} Picture;

typedef struct Match {
    double at[2][2]; /* The position in the pair's first picture, and in its second. */
    int moment;
} Match;

typedef struct Matches {
    Match *items;
    int count;
} Matches;

/* Counts how many of an overlap's textured corners were searched for in the other picture, and how
 * many were found. */
typedef struct TrackCounts {
    int tried, found;
} TrackCounts;

/* In a small set every two pictures have a pair, and in a large one those that may overlap. */
typedef struct Pair {
    int pictures[2];
    Matches candidates; /* Descriptor matches, which no rotation has verified yet. */
    bool is_foreign;    /* A picture is of another panorama than the one that is solved. */
    bool searched;      /* The current matching pass compares these two pictures. */
} Pair;

/* A link is an edge of the match graph: two pictures whose matches fit one rotation. Bundle
 * adjustment sees only the links that are `used`. */
typedef struct Link {
    int pictures[2];
    Matches matches;
    /* It maps the first picture's rays to the second's, by these matches alone. */
    Matrix3 rotation;
    TrackCounts tracked;
    double strength;
    bool used;
} Link;

typedef struct Camera {
    Matrix3 rotation; /* It maps the rig's space to the camera's. */
    Lens lens;
    int shares_with; /* The index of the first camera that has the same focal length. */
    bool placed;
    WeftLensOrigin origin;
    /* In a flat solution, the camera looks at the plane z = 1 from this position. */
    bool faces_plane;
    double position[3];
    int group; /* A flat solution gives its picture this group, once it is chosen. */
} Camera;

/* A solution is one estimate of all the cameras. It owns its links. */
typedef struct Solution {
    Camera cameras[MAX_PICTURES];
    Link *links;
    int link_count;
    bool turned; /* A dual fisheye was found to lie on its side. */
    bool hinted; /* The hinted focal lengths serve as priors. */
    /* If the matches clearly prefer other lenses than the known ones that are kept, this is the
     * noise with those. */
    double refined_noise;
    bool distrusts_lenses; /* The priors on known lenses are wide. */
    double noise;          /* The typical error of a match, as a fraction of the diameter. */
    /* The rest is for a flat subject, which is upright in `view`. */
    bool is_flat;
    bool has_travelled; /* The pictures lie apart because the camera moved, and did not turn. */
    bool has_tilts;     /* Its plane transforms are homographies. */
    double similarity_noise; /* The noise that the simplest plane transform leaves. */
    WeftView view;
} Solution;

typedef struct Calibration {
    const WeftCalibrateParams *params;
    Pool *pool;
    double frame_bytes; /* What the grey copies of all the inputs take. */
    WeftError *error;
    Picture pictures[MAX_PICTURES];
    int count, moments;
    bool knows_lenses; /* Every input has a known lens. */
    bool dual;         /* The pictures are those of a dual fisheye: two lenses, back to back. */
    bool is_stored;    /* Its lenses are the next two, which are those of a stored rig. */
    WeftCamera stored[2];
    Solution *flat_rival; /* The pictures as a flat subject, until a choice is made. */
    Pair *pairs;          /* They are sorted by their second picture, and then by their first. */
    int pair_count;
    double done;      /* The progress that was last reported. */
    pthread_t caller; /* Only this thread may report progress. */
    atomic_bool out_of_memory, cancelled;
} Calibration;

void calibration_destroy(Calibration *calib);

/* Runs `count` jobs on the thread pool, and fails if one of them ran out of memory. A cancel
 * leaves the remaining jobs undone, and fails too. */
WeftStatus calibration_run(Calibration *calib, int count, PoolJob *run, void *context);
/* Allocates zeroed memory from any thread. A failure is recorded, for calibration_run to report. */
void *calibration_alloc(Calibration *calib, size_t count, size_t size);
/* Gives back the part of an allocation that follows its first `count` items. */
void *shrink_to_fit(void *items, size_t count, size_t size);
WeftStatus calibration_progress(Calibration *calib, double done);
/* Any thread may ask this, and long work does so often. On the caller's thread it asks the progress
 * callback. */
bool calibration_is_cancelled(Calibration *calib);

/* Lists all the pairs of a small set. Those of a large one come from matching its features. */
WeftStatus calibration_list_pairs(Calibration *calib);

/* Returns NULL if the pictures have no pair. */
Pair *calibration_pair(const Calibration *calib, int a, int b);

/* NULL is allowed. */
void solution_destroy(Solution *solution);
int solution_placed(const Calibration *calib, const Solution *solution);

/* Maps a position from one camera's picture to another's. */
bool camera_transfer(const Camera *from, const Camera *to, const double at[2], double result[2]);

/* Returns the match's reprojection error, in pixels of the picture on the link's `side`. */
double match_error(const Solution *solution, const Link *link, const Match *match, int side);

#endif
