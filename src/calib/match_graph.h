/* The graph whose nodes are pictures and whose edges are links, for a panorama or a flat subject. A
 * group is a connected component of it, and has the number of its first picture. */
#ifndef WEFT_CALIB_MATCH_GRAPH_H
#define WEFT_CALIB_MATCH_GRAPH_H

#include "calib/calibration.h"

/* Makes a link for each pair by calling `link_pair` with the pair's index. It keeps the links that
 * have got a strength, strongest first. */
WeftStatus match_graph_build(Calibration *calib, Solution *solution, PoolJob *link_pair,
                             void *context);

/* Puts each picture into a group of its own. */
void match_graph_separate(const Calibration *calib, int *groups);

/* Merges the groups of two pictures. Returns false if they were in one group already. */
bool match_graph_merge(const Calibration *calib, int *groups, const int pictures[2]);

/* Finds the groups that the used links make. */
void match_graph_groups(const Calibration *calib, const Solution *solution, int *groups);

/* Keeps at most `most` of the matches, evenly spaced, and frees the room of the others. */
void matches_thin(Matches *matches, int most);

#endif
