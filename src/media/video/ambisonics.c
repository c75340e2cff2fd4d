#include "media/video/ambisonics.h"

#include <math.h>

enum { DIRECTIONS = 8192 };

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

/* The harmonics are orthogonal, so each entry is an integral over the sphere. It is taken as a sum
 * over a Fibonacci lattice, which serves for any order. */
void ambisonic_rotation(int order, int channels, const double rotation[9], double *matrix) {
    for (int at = 0; at < channels * channels; at++)
        matrix[at] = at / channels == at % channels && at % channels >= (order + 1) * (order + 1);
    for (int point = 0; point < DIRECTIONS; point++) {
        const double height = (2 * point + 1.0) / DIRECTIONS - 1,
                     radius = sqrt(1 - height * height);
        const double azimuth = point * M_PI * (3 - sqrt(5));
        const double from[3] = {radius * cos(azimuth), radius * sin(azimuth), height};
        double to[3] = {0}, before[MAX_SOUND_CHANNELS], after[MAX_SOUND_CHANNELS];
        for (int at = 0; at < 9; at++)
            to[at / 3] += rotation[at] * from[at % 3];
        encode_direction(order, from, before);
        encode_direction(order, to, after);
        for (int l = 0; l <= order; l++)
            for (int row = l * l; row < (l + 1) * (l + 1); row++)
                for (int column = l * l; column < (l + 1) * (l + 1); column++)
                    matrix[row * channels + column] +=
                        after[row] * before[column] * (2 * l + 1) / DIRECTIONS;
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
