/* Builds an initial solution from the pairs' candidate matches and a guess at the lens. */
#ifndef WEFT_CALIB_ASSEMBLE_H
#define WEFT_CALIB_ASSEMBLE_H

#include "calib/guess.h"

/* Sets the lenses, and makes a link for each pair whose matches and pixels fit one rotation. The
 * links are sorted, strongest first. */
WeftStatus links_from_features(Calibration *calib, const LensGuess *guess, Solution *solution);

/* Places the largest connected group of pictures along a maximum spanning tree of the links, and
 * then closes its loops. */
WeftStatus assemble(Calibration *calib, Solution *solution);

/* Returns a measure of how many of all the pairs' candidate matches the solution explains. */
double solution_score(const Calibration *calib, const Solution *solution);

#endif
