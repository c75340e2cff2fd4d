/* Ambisonic sound is a sphere of sound. This is its AmbiX form: the channels are in ACN order with
 * SN3D levels, and may be followed by a stereo pair that does not turn with the listener. */
#ifndef WEFT_MEDIA_VIDEO_AMBISONICS_H
#define WEFT_MEDIA_VIDEO_AMBISONICS_H

#include "media/video/mp4_boxes.h"

enum { MAX_SOUND_CHANNELS = 64 };

/* Returns the ambisonic order of a layout, or 0 if it is not ambisonic. */
int ambisonic_order(const AVChannelLayout *layout);

/* Fills the square matrix, with a row for each of the channels, that turns the sound by a rotation
 * as WeftWriterParams describes it. */
void ambisonic_rotation(int order, int channels, const double rotation[9], double *matrix);

/* Fills the two rows that give what cardioid microphones hear of the turned sound, if they point 60
 * degrees to the left and to the right. So what is ahead is louder than what is behind. */
void ambisonic_stereo(int order, int channels, const double rotation[9], double *matrix);

/* Marks a track as ambisonic with the SA3D box of Google's Spatial Audio. */
void ambisonic_add_box(Moov *moov, int track, int order, int channels);

#endif
