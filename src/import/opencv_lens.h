/* A lens as OpenCV has it: a camera matrix, and a list of coefficients. */
#ifndef WEFT_IMPORT_OPENCV_LENS_H
#define WEFT_IMPORT_OPENCV_LENS_H

#include "import/node.h"

void opencv_read_matrix(Node matrix, WeftIntrinsics *lens);

/* Reads the coefficients of the lens's model. A Mei lens keeps its xi. */
void opencv_read_terms(Node coefficients, WeftIntrinsics *lens);

/* Tells the model of a file that names none, for a camera that has its size and its matrix. Four
 * coefficients may be a fisheye's or a pinhole's, and then the hint or the numbers must settle it.
 */
WeftLensModel opencv_find_model(Node coefficients, const WeftCamera *camera);

#endif
