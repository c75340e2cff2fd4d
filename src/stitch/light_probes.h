/* The squares of the cameras' frames that automatic exposure reads, and their colours. */
#ifndef WEFT_STITCH_LIGHT_PROBES_H
#define WEFT_STITCH_LIGHT_PROBES_H

#include "stitch/parallax.h"

/* A colour's logarithm is split into the brightness, and the casts of red and blue against green.
 */
typedef enum Channel { BRIGHTNESS, RED_CAST, BLUE_CAST, CHANNELS } Channel;

/* Coded values are taken to be light to the power of one over this, apart from the rolloff. */
#define CODING_GAMMA 2.2
#define RADIANCE_ROOT 6

typedef struct LightProbes {
    Probe *list;        /* Each probe's `cell` is its index here. */
    u32 *cells;         /* of the overlaps, for which the pairs' probes stand */
    const bool *absent; /* for each camera, in the frame whose colours these are */
    BentProbes on_device;
    DeviceRef colors;
    i16 (*host_colors)[4];
    double (*to_rgb)[3][4]; /* Each camera's matrix from a probe's colour to RGB. */
    double darkest, brightest;
    /* Logarithms of samples are multiplied by this, which makes radiance's like any picture's. */
    double log_scale;
} LightProbes;

/* A pair is one cell in two cameras. Each side has a probe of the cell, and then one beside it,
 * which tells whether the picture is plain there. */
enum { PAIR_PROBES = 4 };

static inline int pair_probe(int pair, int side) {
    return PAIR_PROBES * pair + 2 * side;
}

/* Makes room for this many probes. The caller lists them, and then calls light_probes_upload. */
void light_probes_plan(LightProbes *probes, Plan *plan, int room);
void light_probes_upload(LightProbes *probes, Plan *plan, const Overlaps *overlaps, int pair_count,
                         int count);

/* Lists up to `wanted` pairs, spread evenly over the overlaps, and returns how many there are. */
int light_probes_choose_pairs(LightProbes *probes, const Plan *plan, const Overlaps *overlaps,
                              int wanted);

/* Returns the squared radius of a probe's middle, as `Probe.radius` has it. */
u16 light_probe_radius(const Plan *plan, const Probe *probe);

/* Queues the first `count` probes, which include all the pairs, and the download of their colours.
 */
void light_probes_queue(LightProbes *probes, const Plan *plan, const Flow *flow, int count,
                        DeviceRef frames, DeviceRef cameras);

/* Gives a probe's red, green and blue, where white is 1. Returns false if the colour says nothing
 * about gain: it is clipped, lost in noise, or of an absent camera. */
bool light_probes_read(const LightProbes *probes, int index, float rgb[3]);

/* Returns by what fraction a probe's green differs from this one. */
float light_probes_contrast(const LightProbes *probes, int index, float green);

/* Turns logarithms of red, green and blue into channels, and back. */
static inline void channels_of_logs(const double logs[3], double channels[CHANNELS]) {
    channels[BRIGHTNESS] = (logs[0] + 2 * logs[1] + logs[2]) / 4;
    channels[RED_CAST] = logs[0] - logs[1];
    channels[BLUE_CAST] = logs[2] - logs[1];
}

static inline void logs_of_channels(const double channels[CHANNELS], double logs[3]) {
    logs[1] = channels[BRIGHTNESS] - (channels[RED_CAST] + channels[BLUE_CAST]) / 4;
    logs[0] = logs[1] + channels[RED_CAST];
    logs[2] = logs[1] + channels[BLUE_CAST];
}

/* Returns the logarithm of a over b, which are positive, to within 1e-5. It is several times faster
 * than exact_log, and as repeatable. */
static inline double log_ratio(double a, double b) {
    int halvings = 0;
    for (; a > 1.5 * b; halvings++)
        b *= 2;
    for (; b > 1.5 * a; halvings--)
        a *= 2;
    const double z = (a - b) / (a + b), square = z * z;
    return halvings * M_LN2 + z * (2 + square * (2.0 / 3 + square * 0.4));
}

#endif
