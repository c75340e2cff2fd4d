/* Finds which way is down from the upright edges of a scene. */
#ifndef WEFT_MOTION_VERTICALS_H
#define WEFT_MOTION_VERTICALS_H

#include <weft/view.h>

typedef struct Verticals {
    bool is_clear;  /* The scene settles it. Otherwise the other fields mean nothing. */
    double down[3]; /* a unit vector in the rig's axes */
    double error;   /* its standard error in degrees, including how far such scenes mislead */
} Verticals;

/* Chooses the view, in the rig's axes, that the picture is to show. `seen` is a GRAY picture of the
 * whole sphere, equirectangular and of any size, which is not 0 where the rig sees. */
WeftView verticals_choose_view(const WeftImage *seen);

/* `picture` and `seen` are GRAY pictures in that view. No edge counts where `seen` changes, so if
 * it numbers the cameras from 1, their seams cannot mislead. Down is sought within `reach` degrees
 * of `guess`; with 180 the rig may lie any way up. The result is the same on every machine. */
WeftStatus verticals_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                          const double guess[3], double reach, Verticals *verticals,
                          WeftError *error);

#endif
