#include "media/video/ambisonics.h"

#include <math.h>

int ambisonic_order(const AVChannelLayout *layout) {
    int count = 0;
    while (count < layout->nb_channels &&
           (int)av_channel_layout_channel_from_index(layout, (unsigned)count) ==
               AV_CHAN_AMBISONIC_BASE + count)
        count++;
    const int side = (int)sqrt(count);
    return count && side * side == count && layout->nb_channels <= MAX_SOUND_CHANNELS ? side - 1
                                                                                      : 0;
}

/* Gives each channel's level for a source in this direction: the real spherical harmonics. */
static void encode_direction(int order, const double direction[3], double *levels) {
    const double height = direction[2], azimuth = atan2(direction[1], direction[0]);
    /* The Legendre functions carry their SN3D factor through the recurrences. */
    double diagonal = 1;
    for (int m = 0; m <= order; m++) {
        if (m)
            diagonal *= hypot(direction[0], direction[1]) * (m > 1 ? sqrt(1 - 0.5 / m) : 1);
        double legendre = diagonal, previous = 0;
        for (int l = m; l <= order; l++) {
            levels[l * l + l - m] = legendre * sin(m * azimuth);
            levels[l * l + l + m] = legendre * cos(m * azimuth);
            const double next = ((2 * l + 1) * height * legendre - sqrt(l * l - m * m) * previous) /
                                sqrt((l + 1) * (l + 1) - m * m);
            previous = legendre;
            legendre = next;
        }
    }
}

/* Returns the weight of a node in Fejer's first rule. The weights of all nodes add up to 1. */
static double fejer_weight(int nodes, double angle) {
    double weight = 1;
    for (int term = 1; term <= nodes / 2; term++)
        weight -= 2 * cos(2 * term * angle) / (4 * term * term - 1);
    return weight / nodes;
}

/* The harmonics are orthogonal, so each entry is an integral over the sphere of a polynomial of up
 * to twice the order. Fejer's rule in height, with as many even steps in azimuth, is exact for it.
 */
void ambisonic_rotation(int order, int channels, const double rotation[9], double *matrix) {
    for (int at = 0; at < channels * channels; at++)
        matrix[at] = at / channels == at % channels && at % channels >= (order + 1) * (order + 1);
    const int nodes = 2 * order + 1;
    for (int point = 0; point < nodes * nodes; point++) {
        const int ring = point / nodes;
        const double angle = (ring + 0.5) * M_PI / nodes, azimuth = point * 2 * M_PI / nodes;
        const double weight = fejer_weight(nodes, angle) / nodes;
        const double from[3] = {sin(angle) * cos(azimuth), sin(angle) * sin(azimuth), cos(angle)};
        double to[3] = {0}, before[MAX_SOUND_CHANNELS], after[MAX_SOUND_CHANNELS];
        for (int at = 0; at < 9; at++)
            to[at / 3] += rotation[at] * from[at % 3];
        encode_direction(order, from, before);
        encode_direction(order, to, after);
        for (int l = 0; l <= order; l++)
            for (int row = l * l; row < (l + 1) * (l + 1); row++)
                for (int column = l * l; column < (l + 1) * (l + 1); column++)
                    matrix[row * channels + column] +=
                        after[row] * before[column] * (2 * l + 1) * weight;
    }
}

void ambisonic_stereo(int order, int channels, const double rotation[9], double *matrix) {
    enum { W, Y, Z, X };
    const int pair = (order + 1) * (order + 1);
    memset(matrix, 0, 2 * sizeof *matrix * channels);
    for (int side = 0; side < 2; side++, matrix += channels) {
        const double ahead = 0.5, left = side ? -sqrt(0.75) : sqrt(0.75);
        matrix[W] = 0.5;
        matrix[X] = (ahead * rotation[0] + left * rotation[3]) / 2;
        matrix[Y] = (ahead * rotation[1] + left * rotation[4]) / 2;
        matrix[Z] = (ahead * rotation[2] + left * rotation[5]) / 2;
        if (pair + side < channels)
            matrix[pair + side] = 1;
    }
}

void ambisonic_add_box(Moov *moov, int track, int order, int channels) {
    enum { HAS_STEREO_PAIR = 0x80 };
    AVIOContext *bytes = moov->addition;
    const int64_t box = box_start(bytes, "SA3D");
    avio_w8(bytes, 0);
    avio_w8(bytes, channels > (order + 1) * (order + 1) ? HAS_STEREO_PAIR : 0);
    avio_wb32(bytes, (unsigned)order);
    avio_wb16(bytes, 0); /* ACN and SN3D are each numbered 0. */
    avio_wb32(bytes, (unsigned)channels);
    for (int channel = 0; channel < channels; channel++)
        avio_wb32(bytes, (unsigned)channel);
    box_end(bytes, box);
    moov_insert(moov, BOX_IN_AUDIO_ENTRY, track);
}
