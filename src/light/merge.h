/* Merging a bracket into one picture of radiance. */
#ifndef WEFT_LIGHT_MERGE_H
#define WEFT_LIGHT_MERGE_H

#include "light/ghosts.h"

/* The target is on the host, and gets the light at the reference's exposure, times `gain`. What
 * moved between the shots shows where the reference has it. */
WeftStatus bracket_merge(Pool *pool, const Bracket *bracket, double gain, const WeftImage *target,
                         WeftError *error);

#endif
