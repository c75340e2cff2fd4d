/* A colour gain takes a camera's colours to the panorama's. */
#ifndef WEFT_STITCH_COLOR_GAIN_H
#define WEFT_STITCH_COLOR_GAIN_H

#include "base/coding.h"
#include "stitch/plan.h"

/* A gain G takes a coded value v, from 0 to 1, to G v / (1 + rolloff (G - 1) v). That
 * is what a change of exposure does in a camera whose response is a power law with a shoulder. A
 * rolloff of 0 is a plain power law.
 *
 * Each colour has its own G, which is its gain times its vignette. */
typedef struct ColorGain {
    double gains[3];
    double vignette[3][GAIN_STEPS + 1]; /* by squared radius */
    double rolloff;
    double pivot; /* Values are scaled about minus this, as in the sRGB curve. */
} ColorGain;

/* A luma between these is partly white, and one above them wholly. In a darkened camera the start
 * is lower. */
#define WHITE_START 0.935
#define WHITE_END 0.985

#define MOST_ROLLOFF 0.8

/* How a camera's matched colours are fitted into the output's range. */
typedef struct Tone {
    double level;    /* It multiplies the gain in brightness. */
    double shoulder; /* How far below white it may start. With 0, values simply clip. */
    double dimming;  /* The factor, up to 1, from which the way back to white is made gradual. */
    double white;    /* the luma at which the camera clips */
    bool has_map;
    double map[LEVEL_STEPS + 1][LEVEL_STEPS + 1]; /* a further factor, by the place in the frame */
} Tone;

/* The coding of an image on the 16-bit scale. */
Coding scaled_coding(const WeftImage *image);

ColorGain color_gain_none(void);

/* The rig's photometry, as nearly as a colour gain can express it. */
ColorGain color_gain_of_rig(const CameraMap *map);

/* Puts them in the kernels' terms. */
void color_gain_encode(const Plan *plan, int index, const ColorGain *gain, const Tone *tone,
                       CameraColor *camera);

#endif
