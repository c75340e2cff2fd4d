/* From the pairs' candidate matches and a guess at the lens to a first solution. */
#ifndef WEFT_CALIB_ASSEMBLE_H
#define WEFT_CALIB_ASSEMBLE_H

#include "calib/guess.h"

/* Sets the lenses, and makes a link for each pair whose matches and pixels fit one rotation. */
WeftStatus links_from_features(Job *job, const Guess *guess, Solution *solution);

/* Places the largest group of pictures that the links join, and closes its rings. */
WeftStatus assemble(Job *job, Solution *solution);

/* How much of all the pairs' candidates the solution explains. */
double solution_score(const Job *job, const Solution *solution);

#endif
